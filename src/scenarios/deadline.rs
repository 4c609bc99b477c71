//! After the deadline no new work begins: the turn ends, the hand-off is written, and the run stops.

use super::prelude::*;

fn pass_deadline(sim: &mut Sim) {
    sim.host.until = Some(sim.now);
    sim.feed(Event::Tick {});
}

#[test]
fn in_every_phase_only_a_hand_off_follows_the_deadline() {
    for (phase, expected) in [
        (ConfirmingIdle, &[Step::Update][..]),
        (SendingUpdate, &[Step::Update]),
        (WaitingUpdate, &[]),
        (SendingClear, &[]),
        (WaitingClear, &[]),
        (WaitingInit, &[]),
        (SendingKickstart, &[]),
        (WaitingKickstart, &[Step::Update]),
    ] {
        let mut sim = Sim::at(phase, &[]);
        let sent = sim.steps_sent().len();
        pass_deadline(&mut sim);
        sim.reach(Stopped);
        assert_eq!(
            (&sim.steps_sent()[sent..], sim.state.stop_reason),
            (expected, Some(StopReason::Until)),
            "{phase:?}"
        );
        assert_eq!(sim.calls(), [], "{phase:?}");
    }
}

#[test]
fn max_duration_is_a_deadline_too_and_a_waiting_prompt_is_not_typed() {
    let mut sim = Sim::new(&["max_duration=1m"]);
    sim.show(working());
    sim.feed(Event::Prompt {
        text: "more work".into(),
    });
    sim.wait("2m");
    sim.reach(Stopped);
    assert_eq!(
        (sim.steps_sent(), sim.state.stop_reason),
        (vec![Step::Update], Some(StopReason::MaxDuration))
    );
}

#[test]
fn a_turn_that_runs_far_past_the_deadline_is_reported_once_and_not_cut_short() {
    let mut sim = Sim::new(&["hung_warning=0"]);
    sim.show(working());
    pass_deadline(&mut sim);
    assert_eq!(sim.until(|sim| !sim.calls().is_empty()), 900_000);
    sim.does_nothing_for("3h");
    assert_eq!(
        (sim.calls(), sim.state.stop_reason),
        (vec![Attention::Overrun], None)
    );
}

#[test]
fn a_limit_that_resets_after_the_deadline_is_reported_at_once() {
    for (minutes, calls) in [(30, vec![]), (90, vec![Attention::LimitPastDeadline])] {
        let mut sim = Sim::new(&["max_duration=1h"]);
        sim.turn(Verdict {
            resets_at: Some(sim.now + Period::minutes(minutes)),
            ..limited()
        });
        assert_eq!(sim.calls(), calls);
    }
}

#[test]
fn neither_a_retry_nor_a_restart_follows_the_deadline() {
    for screen in [error(Kind::Api), limited(), exited()] {
        let mut sim = Sim::new(&[]);
        sim.host.owns_agent = true;
        sim.turn(screen);
        pass_deadline(&mut sim);
        sim.does_nothing_for("1m");
        assert_eq!(sim.state.stop_reason, Some(StopReason::Until));
    }
}

#[test]
fn a_last_hand_off_that_cannot_be_written_is_reported() {
    for phase in [WaitingKickstart, WaitingUpdate] {
        let mut sim = Sim::at(phase, &[]);
        sim.turn(error(Kind::Api));
        pass_deadline(&mut sim);
        assert_eq!(
            (sim.calls(), sim.state.stop_reason),
            (vec![Attention::NoLastHandOff], Some(StopReason::Until)),
            "{phase:?}"
        );
    }
}
