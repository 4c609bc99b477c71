//! Events and whoever reads them. The machine returns its events, so it has no listeners that could fail it.

use super::prelude::*;
use crate::os::process::{End, Job};

#[test]
fn ee_001_a_driver_that_reads_only_actions_gets_the_whole_cycle() {
    let Sim {
        mut state,
        settings,
        host,
        mut now,
        ..
    } = Sim::new(&["max_cycles=1"]);
    let (mut screen, mut typed) = (idle(), Vec::new());
    for _ in 0..60 {
        now = now + Period::seconds(1);
        for action in step(
            &mut state,
            &settings.machine,
            &host,
            now,
            &Event::Screen(screen.clone().into()),
        )
        .actions
        {
            let Action::Type { step, .. } = action else {
                panic!("{action:?}")
            };
            typed.push(step);
            screen = idle();
        }
    }
    assert_eq!(
        (typed, state.stop_reason),
        (CYCLE.into(), Some(StopReason::MaxCycles))
    );
}

#[test]
fn ee_002_a_failing_listener_does_not_stop_the_loop() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    let events = serde_json::to_vec(&sim.events).unwrap();
    let listener = |script| Job::shell(script).stdin(events.clone());
    assert_eq!(listener("exit 7").run().end, End::Exit(7));
    assert_eq!(
        listener("exec /bin/sleep 600")
            .timeout(Period::millis(20))
            .run()
            .end,
        End::Timeout
    );
    sim.finish_cycle();
    assert_eq!(sim.steps_completed(), CYCLE);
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
