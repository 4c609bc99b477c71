//! Recovering from errors.

use proptest::collection::vec;
use proptest::prelude::*;

use super::ai_idle_check::checking;
use super::prelude::*;
use crate::os::process::{End, Job};

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn er_001_malformed_output_does_not_stop_the_reading(chunks in vec(vec(any::<u8>(), 0..200), 0..8)) {
        let mut pane = Pane::new(None, &[]);
        pane.write("\x1b[Hstarting\r\n");
        for chunk in chunks.iter().map(Vec::as_slice).chain([&b"\xe2\x9c"[..], b"\x1b[38;5", b"\x1b]0;open"]) {
            pane.write(chunk);
        }
        prop_assert_eq!(pane.write("\x07\x1bcWorked for 5s\r\n").completion_seconds, Some(5));
        pane.sim.types(Step::Update);
    }
}

#[test]
fn er_002_a_failed_write_is_reported_and_tried_three_times() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    for back_off in [2000, 4000] {
        sim.sent(SendOutcome::Failed, None);
        assert_eq!(sim.types(Step::Update), back_off);
    }
    sim.sent(SendOutcome::Failed, None);
    assert_some!(
        sim.events,
        Notice::SendFailed {
            step: Step::Update,
            ..
        }
    );
    assert_some!(sim.events, Notice::CycleAbandoned { cycle: 1 });
    assert!(sim.state.phase().is_detecting());
    assert_eq!(sim.calls(), [Attention::Undelivered]);
}

#[test]
fn er_003_a_new_cycle_follows_an_abandoned_one() {
    let mut sim = Sim::new(&[]);
    for _ in 0..3 {
        sim.reach(WaitingClear);
        sim.sent(SendOutcome::Failed, None);
    }
    assert_eq!(sim.timers(), [Timer::CompletionConfirm]);
    sim.events.clear();
    sim.finish_cycle();
    assert_eq!(
        (sim.steps_sent(), sim.state.cycles(), sim.state.attention),
        (CYCLE.into(), 2, None)
    );
}

#[test]
fn er_004_a_checker_that_cannot_start_is_an_error() {
    let (mut sim, end) = (
        checking(),
        Job::new(&["/nonexistent/checker".into()]).run().end,
    );
    assert!(matches!(end, End::NotStarted(_)));
    sim.feed(Event::AiResult {
        ticket: sim.ticket(),
        verdict: AiVerdict::Error,
        reason: end.to_string(),
    });
    assert_some!(sim.events, Notice::AiCheckFailed { reason, .. } if reason.contains("was not found"));
    assert_eq!(
        (sim.state.phase(), sim.state.idle_check.errors),
        (Watching, 1)
    );
    sim.finish_cycle();
}

#[test]
fn er_005_a_check_uses_pipes_and_leaves_nothing_to_clean_up() {
    let (mut sim, dir) = (checking(), tempfile::tempdir().unwrap());
    let checker = Job::shell(
        r#"test -p /dev/stdin && test -p /dev/stdout && read -r word && printf '"%s"' "$word""#,
    );
    let outcome = checker.dir(&dir).stdin("IDLE\n").separate_stdout().run();
    assert_eq!(
        (outcome.saved, dir.path().read_dir().unwrap().count()),
        (None, 0)
    );
    sim.answer(serde_json::from_str(&outcome.stdout).unwrap());
    assert_eq!(sim.state.phase(), SendingUpdate);
}
