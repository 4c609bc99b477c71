//! Events and whoever reads them. The machine returns its events, so it has no listeners that could fail it.
//! The one listener of a run is its notify command, so `ee_002` is a test of `run` in tests/it/run.rs.

use super::prelude::*;

#[test]
fn ee_001_a_driver_that_reads_only_actions_gets_the_whole_cycle() {
    let mut sim = Sim::new(&["max_cycles=1"]);
    let (mut screen, mut typed) = (idle(), Vec::new());
    for _ in 0..60 {
        sim.now = sim.now + Period::seconds(1);
        for action in sim.show(screen.clone()).actions {
            let Action::Type { step, .. } = action else {
                panic!("{action:?}")
            };
            typed.push(step);
            screen = idle();
        }
    }
    assert_eq!(
        (typed, sim.state.stop_reason),
        (CYCLE.into(), Some(StopReason::MaxCycles))
    );
}

#[test]
fn ee_003_an_event_is_handed_out_once() {
    let mut sim = Sim::new(&[]);
    sim.show(dialog(Kind::Permission));
    sim.until(|sim| !sim.calls().is_empty());
    for _ in 0..10 {
        sim.wait("1m");
        assert_eq!(sim.show(sim.state.screen.clone()).events, []);
    }
    assert_eq!(sim.calls(), [Attention::Permission]);
}

#[test]
fn ee_004_nothing_ticks_while_waiting_or_after_a_stop() {
    let mut sim = Sim::new(&[]);
    sim.show(working());
    assert_eq!(sim.wake_at, Some(sim.now + Period::minutes(15)));
    sim.stop();
    assert_eq!(sim.show(idle()), Output::default());
}

#[test]
fn ee_005_a_stop_wins_over_timers_that_are_due() {
    let mut sim = Sim::at(SendingClear, &[]);
    sim.now = sim.now + Period::minutes(1);
    let output = sim.feed(Event::Stop {
        reason: StopReason::Requested,
    });
    assert_eq!((output.actions, output.wake_at), (vec![], None));
    assert_none!(output.events, Notice::TimerCompleted { .. });
}
