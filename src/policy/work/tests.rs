use super::*;
use crate::machine::Direction;
use crate::policy::goal::{CheckResult, Evidence, Goal, Judged, Judgement, Retry, Ruling};
use crate::settings::Settings;
use crate::status::GoalStatus;
use crate::time::Timestamp;
use crate::verdict::Claim;

const AT_REST: AgentAt = AgentAt::Rest {
    claim: None,
    reply: None,
    context_percent: None,
};

struct Bench {
    attempt: Attempt,
    settings: Settings,
    agent: AgentAt<'static>,
}

impl Bench {
    fn new(checks: &[&str]) -> Self {
        let checks = checks.iter().map(|check| check.to_string()).collect();
        Self {
            attempt: Attempt::toward(Goal::draft("ship it", checks).ok()),
            settings: Settings::default(),
            agent: AgentAt::Busy,
        }
    }

    /// Returns what the agent is told. It saves and loads first, so that every test is also one of a restart.
    fn play(&mut self, change: impl FnOnce(&mut Life)) -> Option<Direction> {
        self.attempt =
            serde_json::from_value(serde_json::to_value(&self.attempt).unwrap()).unwrap();
        let mut life = Life {
            attempt: &mut self.attempt,
            backlog: None,
            settings: &self.settings,
            now: Timestamp::UNIX_EPOCH,
            agent: self.agent,
            is_stopping: false,
            may_verify: true,
            is_on_credits: false,
            said: Said::default(),
        };
        change(&mut life);
        while life.said.direction.is_none() && life.advance() {}
        if life.said.direction.is_some() {
            self.agent = AgentAt::Busy;
        }
        life.said.direction
    }

    fn agent_is(&mut self, agent: AgentAt<'static>) -> Option<Direction> {
        self.agent = agent;
        self.play(|_| {})
    }

    fn request(&mut self, request: GoalRequest) -> Option<Direction> {
        self.play(|life| life.attempt.hear_person(&request))
    }

    fn submit(&mut self, result: &str) -> Option<Direction> {
        self.play(|life| life.attempt.hear_agent(&AgentWord::Done(result.into())))
    }

    fn turn(&mut self, verdict: Ruling, work_tree: Option<&str>) -> Option<Direction> {
        self.agent_is(AT_REST);
        self.checked(verdict, [work_tree; 2])
    }

    /// A turn whose checks pass, and in which the agent says that it is done.
    fn claiming_turn(&mut self, work_tree: &str) -> Option<Direction> {
        self.submit("done");
        self.turn(Ruling::Pass, Some(work_tree))
    }

    /// The session drops the result of a chore whose stage is over, and so does this.
    fn answer(
        &mut self,
        stage: Stage,
        judgement: Judgement,
        evidence: Evidence,
    ) -> Option<Direction> {
        let result = ChoreResult::Judged(Judged {
            by: "gate".into(),
            judgement,
            retry: Some(Retry::AfterError),
            evidence,
        });
        if self.attempt.stage != stage {
            return None;
        }
        self.play(|life| life.on_result(&result))
    }

    fn checked(&mut self, verdict: Ruling, work_tree: [Option<&str>; 2]) -> Option<Direction> {
        let result = |command: &String| CheckResult {
            command: command.clone(),
            verdict,
            end: "ended".into(),
            output: "boom".into(),
        };
        let evidence = Evidence {
            checks: self
                .attempt
                .goal
                .as_ref()?
                .checks
                .iter()
                .map(result)
                .collect(),
            work_tree: work_tree.map(|tree| tree.map(String::from)),
            ..Evidence::default()
        };
        self.answer(Stage::Check, evidence.judgement_of_checks(), evidence)
    }

    fn verified(&mut self, verdict: Ruling) -> Option<Direction> {
        let details = "the details".into();
        self.answer(
            Stage::Verify,
            Judgement { verdict, details },
            Evidence::default(),
        )
    }

    fn status(&self) -> GoalStatus {
        self.attempt.stage.goal_status()
    }

    fn brief(&self) -> String {
        self.attempt.brief("").unwrap()
    }

    fn gave_up_for(&self, words: &str) -> bool {
        self.attempt.stage.has_ended()
            && self.status() == GoalStatus::Paused
            && self.attempt.reason().unwrap().contains(words)
    }
}

#[track_caller]
fn prompt(direction: Option<Direction>) -> String {
    match direction {
        Some(Direction::Prompt(text)) => text,
        other => panic!("no prompt: {other:?}"),
    }
}

#[test]
fn checks_then_the_verifier_complete_a_goal() {
    let mut bench = Bench::new(&["t"]);
    assert!(prompt(bench.turn(Ruling::Fail, Some("a"))).contains("boom"));
    bench.claiming_turn("b");
    assert_eq!(bench.attempt.stage, Stage::Verify);
    assert!(prompt(bench.verified(Ruling::Fail)).contains("the details"));
    assert!(bench.brief().contains("the details"));
    bench.claiming_turn("c");
    bench.verified(Ruling::Pass);
    bench.request(GoalRequest::Cancel);
    assert_eq!(bench.attempt.stage, Stage::End(Ending::Done));
}

#[test]
fn with_the_verifier_off_checks_decide_but_a_bare_claim_does_not() {
    for (checks, status) in [
        (&["t"][..], GoalStatus::Complete),
        (&[], GoalStatus::Paused),
    ] {
        let mut bench = Bench::new(checks);
        bench.settings.verifier = "off".into();
        bench.submit("done");
        bench.turn(Ruling::Pass, Some("a"));
        assert_eq!(bench.status(), status);
    }
}

#[test]
fn an_error_is_neither_a_pass_nor_fed_back() {
    let mut bench = Bench::new(&["t"]);
    bench.claiming_turn("a");
    bench.verified(Ruling::Error);
    assert!(bench.gave_up_for("the details") && !bench.brief().contains("the details"));
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Error, Some("a"));
    assert!(bench.gave_up_for("could not run"));
}

#[test]
fn a_goal_with_no_checks_ends_by_a_submission_or_a_pause() {
    let mut bench = Bench::new(&[]);
    assert!(prompt(bench.turn(Ruling::Pass, Some("a"))).contains("<promise>COMPLETE</promise>"));
    assert_eq!(bench.submit("my result"), None);
    bench.turn(Ruling::Pass, Some("b"));
    assert!(
        matches!(bench.attempt.chore(None), Some(Chore::Judge { claim: Some(claim), .. }) if claim == "my result")
    );
    bench.verified(Ruling::Fail);
    bench.agent_is(AgentAt::Rest {
        claim: Some(Claim::Done),
        reply: None,
        context_percent: None,
    });
    bench.checked(Ruling::Pass, [Some("c"); 2]);
    assert_eq!(bench.status(), GoalStatus::Verifying);
    bench.verified(Ruling::Fail);
    bench
        .attempt
        .hear_agent(&AgentWord::Blocked("no network".into()));
    bench.agent_is(AT_REST);
    assert!(bench.gave_up_for("no network"));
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
        bench.request(GoalRequest::Pause);
        assert_eq!(
            (bench.request(request), bench.status()),
            (None, GoalStatus::Active)
        );
        bench.submit("done");
        assert_eq!(
            (bench.agent_is(AT_REST), bench.attempt.chore(None)),
            (None, None)
        );
        assert_eq!((bench.status(), bench.attempt.word), (status, None));
    }
}

#[test]
fn a_request_beats_a_passing_verdict() {
    let mut bench = Bench::new(&["t"]);
    bench.claiming_turn("a");
    bench.attempt.ticket = Some(1);
    bench.request(GoalRequest::Pause);
    assert_eq!(
        (bench.attempt.ticket, bench.status()),
        (None, GoalStatus::Paused)
    );
}

#[test]
fn only_a_person_resumes_and_that_resets_the_bounds() {
    let mut bench = Bench::new(&["t"]);
    bench.turn(Ruling::Fail, Some("a"));
    bench.request(GoalRequest::Pause);
    bench.turn(Ruling::Fail, Some("a"));
    assert_eq!([bench.submit("x"), bench.agent_is(AT_REST)], [None, None]);
    assert!(prompt(bench.request(GoalRequest::Resume)).contains("ship it"));
    assert_eq!(
        (bench.status(), bench.attempt.effort),
        (GoalStatus::Active, Default::default())
    );
}

#[test]
fn an_edit_approved_early_goes_straight_to_work() {
    let mut bench = Bench::new(&[]);
    bench.request(GoalRequest::Edit(Goal::draft("ship more", vec![]).unwrap()));
    bench.request(GoalRequest::Resume);
    assert!(prompt(bench.agent_is(AT_REST)).contains("ship more"));
}

#[test]
fn new_work_voids_the_evidence_and_it_is_gathered_again() {
    let mut bench = Bench::new(&["t"]);
    bench.claiming_turn("a");
    bench.attempt.ticket = Some(1);
    bench.agent_is(AgentAt::Busy);
    assert_eq!(
        (bench.attempt.ticket, bench.status()),
        (None, GoalStatus::Active)
    );
    bench.agent_is(AT_REST);
    assert_eq!(bench.attempt.stage, Stage::Check);
}

#[test]
fn each_bound_ends_the_run() {
    let turns_until_end = |work_tree: fn(u32) -> Option<String>, checks, words| {
        let mut bench = Bench::new(&["t"]);
        (1..100).find(|&turn| {
            bench.submit("done");
            bench.turn(checks, work_tree(turn).as_deref());
            bench.verified(Ruling::Fail);
            bench.gave_up_for(words)
        })
    };
    let (same, changing) = (|_| Some("same".into()), |turn: u32| Some(turn.to_string()));
    assert_eq!(turns_until_end(same, Ruling::Fail, "no progress"), Some(3));
    assert_eq!(
        turns_until_end(changing, Ruling::Fail, "automatic turns"),
        Some(25)
    );
    assert_eq!(
        turns_until_end(|_| None, Ruling::Fail, "automatic turns"),
        Some(25)
    );
    assert_eq!(
        turns_until_end(changing, Ruling::Pass, "failed verifications"),
        Some(5)
    );
}

#[test]
fn a_cycle_comes_by_turns_or_by_context() {
    let mut bench = Bench::new(&["t"]);
    let directions: Vec<_> = (1..=10)
        .map(|turn| (turn, bench.turn(Ruling::Fail, None)))
        .collect();
    let cycles = directions
        .into_iter()
        .filter(|(_, direction)| *direction == Some(Direction::Cycle));
    assert_eq!(cycles.map(|(turn, _)| turn).collect::<Vec<_>>(), [5, 10]);
    bench.agent_is(AgentAt::Rest {
        claim: None,
        reply: None,
        context_percent: Some(70),
    });
    assert_eq!(
        bench.checked(Ruling::Fail, [None; 2]),
        Some(Direction::Cycle)
    );
}

#[test]
fn what_a_check_writes_is_not_progress() {
    let mut bench = Bench::new(&["t"]);
    let last_turn = (1..100).find(|turn| {
        bench.agent_is(AT_REST);
        let [found, left] = [turn - 1, *turn].map(|number| number.to_string());
        bench.checked(Ruling::Fail, [Some(&found), Some(&left)]);
        bench.gave_up_for("no progress")
    });
    assert_eq!(last_turn, Some(3));
}

#[test]
fn green_checks_call_the_verifier_only_on_a_claim_or_a_stall() {
    let mut bench = Bench::new(&["t"]);
    for work_tree in ["a", "b", "c"] {
        assert!(prompt(bench.turn(Ruling::Pass, Some(work_tree))).contains("Carry on"));
    }
    bench.turn(Ruling::Pass, Some("c"));
    assert_eq!(bench.attempt.stage, Stage::Verify);
}
