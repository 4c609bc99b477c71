//! Time-outs and cooldowns.

use super::prelude::*;

#[test]
fn tc_001_work_cancels_the_step_confirmation() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.turn(idle());
    sim.wait("2s");
    sim.show(working());
    assert_some!(sim.events, Notice::TimerCancelled { timer: Timer::StepConfirm, reason } if reason == "working detected");
    sim.does_nothing_for("10m");
    assert_eq!(sim.state.phase(), WaitingUpdate);
}

#[test]
fn tc_002_output_restarts_the_confirmation_but_a_repaint_does_not() {
    let mut sim = Sim::at(ConfirmingIdle, &[]);
    sim.wait("2s");
    sim.show(sim.state.screen.clone());
    assert_eq!(sim.left(Timer::CompletionConfirm), Some(1000));
    sim.show(idle());
    assert_eq!(
        (sim.state.phase(), sim.left(Timer::CompletionConfirm)),
        (ConfirmingIdle, Some(3000))
    );
}

#[test]
fn tc_003_two_cooldowns_end_independently() {
    let mut sim = Sim::at(
        AiChecking,
        &["ai_idle_check=always", "ai_plan_check=always"],
    );
    sim.answer(AiVerdict::Working);
    sim.show(plan());
    sim.next();
    sim.answer(AiVerdict::NotPlanMode);
    sim.show(plan());
    sim.does_nothing_for("10s");
    sim.show(idle());
    sim.does_nothing_for("20s");
    assert_eq!(
        (
            sim.left(Timer::PlanCheckCooldown),
            sim.left(Timer::IdleCheckCooldown)
        ),
        (None, Some(147_000))
    );
    assert!(matches!(
        sim.next(),
        (
            Action::AiCheck {
                check: Check::Idle,
                ..
            },
            147_000
        )
    ));
}

#[test]
fn tc_004_zero_is_due_now() {
    let mut sim = Sim::new(&["completion_confirm=0", "inter_step_delay=0", "init_grace=0"]);
    let start = sim.now;
    for _ in 0..5 {
        sim.show(idle());
    }
    assert_eq!(
        (sim.steps_sent(), sim.state.cycles_completed()),
        (CYCLE.into(), 1)
    );
    assert_eq!((sim.state.phase(), sim.wake_at), (Watching, Some(start)));
}

#[test]
fn tc_005_a_stop_drops_a_long_timer() {
    let mut sim = Sim::new(&["no_output_timeout=1h"]);
    assert_eq!(sim.wake_at, Some(sim.now + Period::minutes(60)));
    sim.stop();
    assert!(sim.state.timers.is_empty() && sim.wake_at.is_none());
}

#[test]
fn tc_006_a_timer_runs_down_and_goes() {
    let mut sim = Sim::at(ConfirmingIdle, &[]);
    for left in [Some(2000), Some(1000), None] {
        sim.wait("1s");
        sim.feed(Event::Tick {});
        assert_eq!(sim.left(Timer::CompletionConfirm), left);
    }
}
