use super::*;
use crate::policy::goal::CheckResult;

const SETTLED: GoalEvent = GoalEvent::TurnSettled {
    signal: None,
    context_percent: None,
};

struct Bench {
    progress: GoalProgress,
    settings: Settings,
}

impl Bench {
    fn new(checks: &[&str]) -> Self {
        let goal =
            Goal::draft("ship it", checks.iter().map(|it| it.to_string()).collect()).unwrap();
        Self {
            progress: GoalProgress::approved(goal),
            settings: Settings::default(),
        }
    }

    /// Saves and loads before each event, so that every test is also one of a restart.
    fn feed(&mut self, event: GoalEvent) -> Vec<GoalEffect> {
        self.progress =
            serde_json::from_str(&serde_json::to_string(&self.progress).unwrap()).unwrap();
        let mut effects = self
            .progress
            .step(&self.settings, Timestamp::UNIX_EPOCH, &event);
        if self.progress.verify_at() == Some(Timestamp::UNIX_EPOCH) {
            effects.extend(self.feed(GoalEvent::VerifierMayRun));
        }
        effects
    }

    fn turn(&mut self, verdict: Ruling, work_tree: Option<&str>) -> Vec<GoalEffect> {
        self.feed(SETTLED);
        self.checked(verdict, work_tree)
    }

    fn checked(&mut self, verdict: Ruling, work_tree: Option<&str>) -> Vec<GoalEffect> {
        let result = |it: &String| CheckResult {
            command: it.clone(),
            verdict,
            end: "ended".into(),
            output: "boom".into(),
        };
        let checked = Checked {
            results: self.progress.goal.checks.iter().map(result).collect(),
            work_tree: [work_tree; 2].map(|it| it.map(String::from)),
        };
        self.feed(GoalEvent::Checked {
            ticket: self.progress.examinations.last_ticket,
            checked,
        })
    }

    fn verified(&mut self, verdict: Ruling) -> Vec<GoalEffect> {
        let judgement = Judgement {
            verdict,
            details: "the details".into(),
        };
        self.feed(GoalEvent::Verified {
            ticket: self.progress.examinations.last_ticket,
            judgement,
            retry: Some(Retry::AfterError),
        })
    }

    fn gave_up_for(&self, effects: &[GoalEffect], words: &str) -> bool {
        effects.last() == Some(&GoalEffect::End)
            && self.progress.status == GoalStatus::Paused
            && self.progress.reason.as_ref().unwrap().contains(words)
    }
}

fn prompt(effects: &[GoalEffect]) -> &str {
    let mut prompts = effects.iter().filter_map(|it| {
        if let GoalEffect::Prompt(text) = it {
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
        Some(GoalEffect::Examine(Examination::Verify { .. }))
    ));
    assert_eq!(bench.progress.status, GoalStatus::Verifying);
    assert!(prompt(&bench.verified(Ruling::Fail)).contains("the details"));
    assert!(bench.progress.brief("").contains("the details"));
    bench.turn(Ruling::Pass, Some("c"));
    assert_eq!(
        (bench.verified(Ruling::Pass).last(), bench.progress.status),
        (Some(&GoalEffect::End), GoalStatus::Complete)
    );
    assert_eq!(bench.feed(GoalEvent::Person(GoalRequest::Cancel)), []);
}

#[test]
fn with_the_verifier_off_checks_decide_but_a_bare_claim_does_not() {
    for (checks, status) in [
        (&["t"][..], GoalStatus::Complete),
        (&[], GoalStatus::Paused),
    ] {
        let mut bench = Bench::new(checks);
        bench.settings.verifier = "off".into();
        bench.feed(GoalEvent::Submit("done".into()));
        bench.turn(Ruling::Pass, Some("a"));
        assert_eq!(bench.progress.status, status);
    }
}

#[test]
fn an_error_is_neither_a_pass_nor_fed_back() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    let effects = bench.verified(Ruling::Error);
    assert!(
        bench.gave_up_for(&effects, "the details")
            && !bench.progress.brief("").contains("the details")
    );
    let mut bench = Bench::new(&["t"]);
    let effects = bench.turn(Ruling::Error, Some("a"));
    assert!(bench.gave_up_for(&effects, "could not run"));
}

#[test]
fn a_goal_with_no_checks_ends_by_a_submission_or_a_pause() {
    let mut bench = Bench::new(&[]);
    assert!(prompt(&bench.turn(Ruling::Pass, Some("a"))).contains("<promise>COMPLETE</promise>"));
    assert_eq!(bench.feed(GoalEvent::Submit("my result".into())), []);
    let effects = bench.turn(Ruling::Pass, Some("b"));
    assert!(
        matches!(effects.last(), Some(GoalEffect::Examine(Examination::Verify { result: Some(it), .. })) if it == "my result")
    );
    bench.verified(Ruling::Fail);
    bench.feed(GoalEvent::TurnSettled {
        signal: Some(Claim::Done),
        context_percent: None,
    });
    bench.checked(Ruling::Pass, Some("c"));
    assert_eq!(bench.progress.status, GoalStatus::Verifying);
    bench.verified(Ruling::Fail);
    assert_eq!(bench.feed(GoalEvent::AgentPause("no network".into())), []);
    let effects = bench.feed(SETTLED);
    assert!(bench.gave_up_for(&effects, "no network"));
}

#[test]
fn a_request_waits_for_the_turn_and_beats_a_submission() {
    let edited = Goal::draft("ship more", vec![]).unwrap();
    for (request, status) in [
        (GoalRequest::Pause, GoalStatus::Paused),
        (GoalRequest::Cancel, GoalStatus::Cancelled),
        (GoalRequest::Edit(edited), GoalStatus::Refining),
    ] {
        let mut bench = Bench::new(&["t"]);
        bench.feed(GoalEvent::Person(GoalRequest::Pause));
        assert_eq!(
            (
                bench.feed(GoalEvent::Person(request)),
                bench.progress.status
            ),
            (vec![], GoalStatus::Active)
        );
        bench.feed(GoalEvent::Submit("done".into()));
        assert!(
            !bench
                .feed(SETTLED)
                .iter()
                .any(|it| matches!(it, GoalEffect::Examine(_) | GoalEffect::Prompt(_)))
        );
        assert_eq!((bench.progress.status, bench.progress.word), (status, None));
    }
}

#[test]
fn a_request_beats_a_passing_verdict() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    assert!(matches!(
        bench.feed(GoalEvent::Person(GoalRequest::Pause))[0],
        GoalEffect::Examine(Examination::Cancel { .. })
    ));
    assert_eq!(
        (bench.verified(Ruling::Pass), bench.progress.status),
        (vec![], GoalStatus::Paused)
    );
}

#[test]
fn only_a_person_resumes_and_that_resets_the_bounds() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Fail, Some("a"));
    bench.feed(GoalEvent::Person(GoalRequest::Pause));
    bench.turn(Ruling::Fail, Some("a"));
    assert_eq!(
        [
            bench.feed(GoalEvent::Submit("x".into())),
            bench.feed(SETTLED)
        ],
        [vec![], vec![]]
    );
    assert!(prompt(&bench.feed(GoalEvent::Person(GoalRequest::Resume))).contains("ship it"));
    assert_eq!(
        (
            bench.progress.status,
            bench.progress.effort.turns,
            bench.progress.effort.stalled_turns
        ),
        (GoalStatus::Active, 0, 0)
    );
}

#[test]
fn an_edit_approved_early_goes_straight_to_work() {
    let mut bench = Bench::new(&[]);
    bench.feed(GoalEvent::Person(GoalRequest::Edit(
        Goal::draft("ship more", vec![]).unwrap(),
    )));
    bench.feed(GoalEvent::Person(GoalRequest::Resume));
    assert!(prompt(&bench.feed(SETTLED)).contains("ship more"));
}

#[test]
fn new_work_voids_the_evidence_and_it_is_gathered_again() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Pass, Some("a"));
    bench.feed(GoalEvent::TurnStarted);
    assert_eq!(
        (bench.verified(Ruling::Pass), bench.progress.status),
        (vec![], GoalStatus::Active)
    );
    assert!(matches!(
        bench.feed(SETTLED)[..],
        [GoalEffect::Examine(Examination::Check { .. })]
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
        .filter(|_| bench.turn(Ruling::Fail, None).contains(&GoalEffect::Cycle))
        .collect();
    assert_eq!(cycles, [5, 10]);
    bench.feed(GoalEvent::TurnSettled {
        signal: None,
        context_percent: Some(70),
    });
    assert!(
        bench
            .checked(Ruling::Fail, None)
            .contains(&GoalEffect::Cycle)
    );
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
        let effects = bench.feed(GoalEvent::Checked {
            ticket: bench.progress.examinations.last_ticket,
            checked,
        });
        bench.gave_up_for(&effects, "no progress")
    });
    assert_eq!(last_turn, Some(3));
}
