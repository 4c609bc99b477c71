//! A supervisor that is killed and started again, and an agent that is.

use super::prelude::*;

const WAITING: [(Phase, Step, Step); 4] = [
    (WaitingUpdate, Step::Update, Step::Clear),
    (WaitingClear, Step::Clear, Step::Init),
    (WaitingInit, Step::Init, Step::Kickstart),
    (WaitingKickstart, Step::Kickstart, Step::Update),
];

/// Comes back from the saved state a minute later, and finds this screen.
fn come_back(sim: &mut Sim, screen: Verdict) {
    sim.state = State::from_json(serde_json::to_value(&sim.state).unwrap()).unwrap();
    sim.now = sim.now + Period::minutes(1);
    sim.feed(Event::Reattached {});
    sim.show(screen);
}

#[test]
fn killed_between_two_steps_the_cycle_goes_on_under_its_caps() {
    for phase in [
        ConfirmingIdle,
        AiChecking,
        SendingUpdate,
        SendingClear,
        SendingInit,
        MonitoringInit,
        SendingKickstart,
    ] {
        let mut sim = Sim::at(phase, &["max_cycles=1", "ai_idle_check=always"]);
        let (screen, deadline) = (sim.state.screen.clone(), sim.state.timers[&Timer::Deadline]);
        let screen = if phase == SendingClear {
            screen.after_prompt(&sim.text())
        } else {
            screen
        };
        come_back(&mut sim, screen);
        assert_eq!(sim.state.timers[&Timer::Deadline], deadline);
        sim.does_nothing_for("2900ms");
        sim.reach(Stopped);
        assert_eq!(
            (sim.steps_sent(), sim.state.stop_reason),
            (CYCLE.into(), Some(StopReason::MaxCycles))
        );
    }
}

#[test]
fn killed_before_the_keys_the_prompt_is_typed() {
    for (phase, step, _) in WAITING {
        let mut sim = Sim::at(phase, &[]);
        let mut resized = sim.clone();
        let screen = sim.state.screen.clone();
        // A clear that was not typed before the host went away needs a new hand-off first.
        let step = if step == Step::Clear {
            Step::Update
        } else {
            step
        };
        come_back(&mut sim, screen);
        come_back(&mut resized, idle().after_prompt("an earlier task"));
        for mut sim in [sim, resized] {
            assert!(
                matches!(sim.next().0, Action::Type { step: it, typed: false, .. } if it == step),
                "{phase:?}"
            );
        }
    }
}

#[test]
fn killed_before_the_enter_only_the_enter_is_pressed() {
    for (phase, step, _) in WAITING {
        let mut sim = Sim::at(phase, &[]);
        let screen = idle().with_draft(&sim.text());
        let screen = if phase == WaitingClear {
            screen.after_prompt("Your context is about to be cleared")
        } else {
            screen
        };
        come_back(&mut sim, screen);
        assert!(
            matches!(sim.next().0, Action::Type { step: it, typed: true, .. } if it == step),
            "{phase:?}"
        );
    }
}

#[test]
fn killed_in_the_middle_of_the_text_a_person_is_told() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    let screen = idle().with_draft(&sim.text()[..30]);
    come_back(&mut sim, screen);
    sim.does_nothing_for("1h");
    assert_eq!(sim.calls(), [Attention::Draft]);
}

#[test]
fn killed_after_the_enter_the_prompt_is_not_sent_again() {
    for (phase, _, next) in WAITING {
        let sim = Sim::at(phase, &[]);
        for screen in [
            working(),
            idle(),
            working().after_prompt(&sim.text()),
            idle().after_prompt(&sim.text()),
        ] {
            let mut sim = sim.clone();
            come_back(&mut sim, screen);
            // Only a screen that still ends with the hand-off keeps that valid.
            sim.show(if phase == WaitingUpdate {
                idle().after_prompt(&sim.text())
            } else {
                idle()
            });
            sim.types(next);
        }
    }
}

#[test]
fn a_limits_reset_and_the_breakers_count_outlive_a_kill() {
    let mut sim = Sim::new(&[]);
    let measure = |sim: &mut Sim| {
        sim.feed(Event::WorkTree {
            fingerprint: Some("a".into()),
        })
    };
    measure(&mut sim);
    sim.finish_cycle();
    measure(&mut sim);
    let screen = Verdict {
        resets_at: Some(sim.now + Period::minutes(60)),
        ..limited()
    };
    sim.turn(screen.clone());
    come_back(
        &mut sim,
        Verdict {
            resets_at: screen.resets_at.map(|at| at + Period::minutes(24 * 60)),
            ..screen
        },
    );
    measure(&mut sim);
    assert_eq!(
        (sim.types(Step::Continue), sim.state.idle_cycles()),
        (3_598_000, 1)
    );
}

fn restart(sim: &mut Sim) {
    sim.host.owns_agent = true;
    sim.show(exited());
    assert!(matches!(sim.next().0, Action::RestartAgent { .. }));
    sim.feed(Event::AgentRestarted { resumed: false });
    sim.does_nothing_for("5s");
    sim.show(idle());
}

#[test]
fn a_restarted_agent_is_set_to_work_and_never_asked_for_a_hand_off_first() {
    for (phase, next) in [
        (ConfirmingIdle, Step::Prompt),
        (SendingUpdate, Step::Init),
        (WaitingUpdate, Step::Init),
        (WaitingClear, Step::Init),
        (WaitingInit, Step::Init),
        (MonitoringInit, Step::Init),
        (WaitingKickstart, Step::Kickstart),
    ] {
        let mut sim = Sim::at(phase, &[]);
        restart(&mut sim);
        sim.types(next);
    }
}

#[test]
fn a_resumed_conversation_is_continued_and_not_sent_to_an_older_hand_off() {
    for phase in [ConfirmingIdle, WaitingUpdate, WaitingKickstart] {
        let mut sim = Sim::at(phase, &[]);
        sim.turn(exited());
        sim.feed(Event::AgentRestarted { resumed: true });
        sim.show(idle());
        sim.next();
        assert!(
            sim.text().starts_with("Continue") && !sim.text().contains("HANDOFF"),
            "{phase:?}: {}",
            sim.text()
        );
    }
}

#[test]
fn the_turn_that_a_resumed_agent_died_in_is_no_persons_interrupt() {
    let mut sim = Sim::at(WaitingKickstart, &[]);
    sim.turn(exited());
    sim.feed(Event::AgentRestarted { resumed: true });
    sim.show(idle());
    sim.show(Verdict {
        interrupted: true,
        ..idle()
    });
    assert_eq!(sim.types(Step::Kickstart), 3000);
}

#[test]
fn a_resumed_conversation_that_cannot_be_read_is_given_up_once() {
    let mut sim = Sim::at(WaitingKickstart, &[]);
    sim.host.owns_agent = true;
    sim.feed(Event::AgentRestarted { resumed: true });
    sim.show(unknown());
    assert!(matches!(sim.next(), (Action::RestartAgent { .. }, 30_000)));
    sim.feed(Event::AgentRestarted { resumed: false });
    sim.show(unknown());
    sim.does_nothing_for("1h");
    assert_eq!(sim.calls(), [Attention::UnknownScreen]);
}

#[test]
fn restarts_back_off() {
    let mut sim = Sim::new(&[]);
    sim.host.owns_agent = true;
    for expected in [3000, 18_000, 33_000] {
        sim.show(exited());
        assert!(matches!(sim.next(), (Action::RestartAgent { .. }, waited) if waited == expected));
        sim.feed(Event::AgentRestarted { resumed: false });
    }
}

#[test]
fn restarts_are_bounded() {
    let mut sim = Sim::new(&["max_restarts=2"]);
    restart(&mut sim);
    restart(&mut sim);
    sim.show(exited());
    sim.does_nothing_for("1m");
    assert_eq!(sim.state.stop_reason, Some(StopReason::AgentExited));
}

#[test]
fn a_restart_that_a_kill_cut_off_is_asked_for_again() {
    let mut sim = Sim::new(&[]);
    sim.host.owns_agent = true;
    sim.show(exited());
    sim.next();
    come_back(&mut sim, exited());
    assert!(matches!(sim.next().0, Action::RestartAgent { .. }));
}
