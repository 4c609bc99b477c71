use super::*;
use crate::policy::goal::CheckResult;

const SETTLED: Event = Event::TurnSettled {
    signal: None,
    context_percent: None,
};

struct Bench {
    pursuit: Pursuit,
    settings: Settings,
}

impl Bench {
    fn new(checks: &[&str]) -> Self {
        let goal =
            Goal::draft("ship it", checks.iter().map(|it| it.to_string()).collect()).unwrap();
        Self {
            pursuit: Pursuit::approved(goal),
            settings: Settings::default(),
        }
    }

    /// Saves and loads before each event, so that every test is also one of a restart.
    fn feed(&mut self, event: Event) -> Vec<Effect> {
        self.pursuit =
            serde_json::from_str(&serde_json::to_string(&self.pursuit).unwrap()).unwrap();
        self.pursuit
            .step(&self.settings, Timestamp::UNIX_EPOCH, &event)
    }

    fn turn(&mut self, verdict: Ruling, work_tree: Option<&str>) -> Vec<Effect> {
        self.feed(SETTLED);
        self.checked(verdict, work_tree)
    }

    fn checked(&mut self, verdict: Ruling, work_tree: Option<&str>) -> Vec<Effect> {
        let result = |it: &String| CheckResult {
            command: it.clone(),
            verdict,
            end: "ended".into(),
            output: "boom".into(),
        };
        let checked = Checked {
            results: self.pursuit.goal.checks.iter().map(result).collect(),
            work_tree: [work_tree; 2].map(|it| it.map(String::from)),
        };
        self.feed(Event::Checked {
            ticket: self.pursuit.last_ticket,
            checked,
        })
    }

    fn verified(&mut self, verdict: Ruling) -> Vec<Effect> {
        let judgement = Judgement {
            verdict,
            details: "the details".into(),
        };
        self.feed(Event::Verified {
            ticket: self.pursuit.last_ticket,
            judgement,
        })
    }

    fn gave_up_for(&self, effects: &[Effect], words: &str) -> bool {
        effects.last() == Some(&Effect::End)
            && self.pursuit.status == Status::Paused
            && self.pursuit.reason.as_ref().unwrap().contains(words)
    }
}

fn prompt(effects: &[Effect]) -> &str {
    let mut prompts = effects.iter().filter_map(|it| {
        if let Effect::Prompt(text) = it {
            Some(text.as_str())
        } else {
            None
        }
    });
    let only = prompts.next().expect("no prompt");
    assert!(prompts.next().is_none());
    only
}

#[test]
fn checks_then_the_verifier_complete_a_goal() {
    let mut bench = Bench::new(&["t"]);
    assert!(prompt(&bench.turn(Ruling::Fail, Some("a"))).contains("boom"));
    assert!(matches!(
        bench.turn(Ruling::Pass, Some("b")).last(),
        Some(Effect::Job(Job::Verify { .. }))
    ));
    assert_eq!(bench.pursuit.status, Status::Verifying);
    assert!(prompt(&bench.verified(Ruling::Fail)).contains("the details"));
    assert!(bench.pursuit.brief("").contains("the details"));
    bench.turn(Ruling::Pass, Some("c"));
    assert_eq!(
        (bench.verified(Ruling::Pass).last(), bench.pursuit.status),
        (Some(&Effect::End), Status::Complete)
    );
    assert_eq!(bench.feed(Event::Person(Wish::Cancel)), []);
}

#[test]
fn with_the_verifier_off_checks_decide_but_a_bare_claim_does_not() {
    for (checks, status) in [(&["t"][..], Status::Complete), (&[], Status::Paused)] {
        let mut bench = Bench::new(checks);
        bench.settings.verifier = "off".into();
        bench.feed(Event::Submit("done".into()));
        bench.turn(Ruling::Pass, Some("a"));
        assert_eq!(bench.pursuit.status, status);
    }
}

#[test]
fn an_error_is_neither_a_pass_nor_fed_back() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    let effects = bench.verified(Ruling::Error);
    assert!(
        bench.gave_up_for(&effects, "the details")
            && !bench.pursuit.brief("").contains("the details")
    );
    let mut bench = Bench::new(&["t"]);
    let effects = bench.turn(Ruling::Error, Some("a"));
    assert!(bench.gave_up_for(&effects, "could not run"));
}

#[test]
fn a_goal_with_no_checks_ends_by_a_submission_or_a_pause() {
    let mut bench = Bench::new(&[]);
    assert!(prompt(&bench.turn(Ruling::Pass, Some("a"))).contains("goal submit"));
    assert_eq!(bench.feed(Event::Submit("my result".into())), []);
    let effects = bench.turn(Ruling::Pass, Some("b"));
    assert!(
        matches!(effects.last(), Some(Effect::Job(Job::Verify { result: Some(it), .. })) if it == "my result")
    );
    bench.verified(Ruling::Fail);
    bench.feed(Event::TurnSettled {
        signal: Some(Claim::Done),
        context_percent: None,
    });
    bench.checked(Ruling::Pass, Some("c"));
    assert_eq!(bench.pursuit.status, Status::Verifying);
    bench.verified(Ruling::Fail);
    assert_eq!(bench.feed(Event::AgentPause("no network".into())), []);
    let effects = bench.feed(SETTLED);
    assert!(bench.gave_up_for(&effects, "no network"));
}

#[test]
fn a_wish_waits_for_the_turn_and_beats_a_submission() {
    let edited = Goal::draft("ship more", vec![]).unwrap();
    for (wish, status) in [
        (Wish::Pause, Status::Paused),
        (Wish::Cancel, Status::Cancelled),
        (Wish::Edit(edited), Status::Refining),
    ] {
        let mut bench = Bench::new(&["t"]);
        bench.feed(Event::Person(Wish::Pause));
        assert_eq!(
            (bench.feed(Event::Person(wish)), bench.pursuit.status),
            (vec![], Status::Active)
        );
        bench.feed(Event::Submit("done".into()));
        assert!(
            !bench
                .feed(SETTLED)
                .iter()
                .any(|it| matches!(it, Effect::Job(_) | Effect::Prompt(_)))
        );
        assert_eq!(
            (bench.pursuit.status, bench.pursuit.submission),
            (status, None)
        );
    }
}

#[test]
fn a_wish_beats_a_passing_verdict() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    assert!(matches!(
        bench.feed(Event::Person(Wish::Pause))[0],
        Effect::Job(Job::Cancel { .. })
    ));
    assert_eq!(
        (bench.verified(Ruling::Pass), bench.pursuit.status),
        (vec![], Status::Paused)
    );
}

#[test]
fn only_a_person_resumes_and_that_resets_the_bounds() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Fail, Some("a"));
    bench.feed(Event::Person(Wish::Pause));
    bench.turn(Ruling::Fail, Some("a"));
    assert_eq!(
        [bench.feed(Event::Submit("x".into())), bench.feed(SETTLED)],
        [vec![], vec![]]
    );
    assert!(prompt(&bench.feed(Event::Person(Wish::Resume))).contains("ship it"));
    assert_eq!(
        (
            bench.pursuit.status,
            bench.pursuit.turns,
            bench.pursuit.stalled_turns
        ),
        (Status::Active, 0, 0)
    );
}

#[test]
fn an_edit_approved_early_goes_straight_to_work() {
    let mut bench = Bench::new(&[]);
    bench.feed(Event::Person(Wish::Edit(
        Goal::draft("ship more", vec![]).unwrap(),
    )));
    bench.feed(Event::Person(Wish::Resume));
    assert!(prompt(&bench.feed(SETTLED)).contains("ship more"));
}

#[test]
fn new_work_voids_the_evidence_and_it_is_gathered_again() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    bench.feed(Event::TurnStarted);
    assert_eq!(
        (bench.verified(Ruling::Pass), bench.pursuit.status),
        (vec![], Status::Active)
    );
    assert!(matches!(
        bench.feed(SETTLED)[..],
        [Effect::Job(Job::Check { .. })]
    ));
    // A verdict cannot pose as the answer to the checks.
    assert_eq!(bench.verified(Ruling::Pass), []);
}

#[test]
fn each_bound_ends_the_run() {
    let turns_until_end = |work_tree: fn(u32) -> Option<String>, checks, words| {
        let mut bench = Bench::new(&["t"]);
        (1..100).find(|&turn| {
            let effects = [
                bench.turn(checks, work_tree(turn).as_deref()),
                bench.verified(Ruling::Fail),
            ]
            .concat();
            bench.gave_up_for(&effects, words)
        })
    };
    assert_eq!(
        turns_until_end(|_| Some("same".into()), Ruling::Fail, "no progress"),
        Some(3)
    );
    assert_eq!(
        turns_until_end(
            |turn| Some(turn.to_string()),
            Ruling::Fail,
            "automatic turns"
        ),
        Some(25)
    );
    assert_eq!(
        turns_until_end(|_| None, Ruling::Fail, "automatic turns"),
        Some(25)
    );
    assert_eq!(
        turns_until_end(
            |turn| Some(turn.to_string()),
            Ruling::Pass,
            "failed verifications"
        ),
        Some(5)
    );
}

#[test]
fn a_cycle_comes_by_turns_or_by_context() {
    let mut bench = Bench::new(&["t"]);
    let cycles: Vec<_> = (1..=10)
        .filter(|_| bench.turn(Ruling::Fail, None).contains(&Effect::Cycle))
        .collect();
    assert_eq!(cycles, [5, 10]);
    bench.feed(Event::TurnSettled {
        signal: None,
        context_percent: Some(70),
    });
    assert!(bench.checked(Ruling::Fail, None).contains(&Effect::Cycle));
}

#[test]
fn what_a_check_writes_is_not_progress() {
    let mut bench = Bench::new(&["t"]);
    let last_turn = (1..100).find(|turn| {
        bench.feed(SETTLED);
        let result = CheckResult {
            command: "t".into(),
            verdict: Ruling::Fail,
            end: "ended".into(),
            output: "".into(),
        };
        let checked = Checked {
            results: vec![result],
            work_tree: [turn - 1, *turn].map(|it| Some(it.to_string())),
        };
        let effects = bench.feed(Event::Checked {
            ticket: bench.pursuit.last_ticket,
            checked,
        });
        bench.gave_up_for(&effects, "no progress")
    });
    assert_eq!(last_turn, Some(3));
}
