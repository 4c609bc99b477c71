//! The AI idle check.

use super::prelude::*;

pub fn checking() -> Sim {
    Sim::at(AiChecking, &["ai_idle_check=always"])
}

/// The milliseconds until the next action, which must be an idle check.
#[track_caller]
fn asks(sim: &mut Sim) -> u64 {
    let (action, millis) = sim.next();
    assert!(
        matches!(
            action,
            Action::AiCheck {
                check: Check::Idle,
                ..
            }
        ),
        "{action:?}"
    );
    millis
}

fn disabled() -> Sim {
    let mut sim = checking();
    for back_off in [60_000, 120_000] {
        sim.answer(AiVerdict::Error);
        assert_eq!(asks(&mut sim), back_off);
    }
    sim.show(working());
    sim.show(idle());
    asks(&mut sim);
    sim.answer(AiVerdict::Error);
    sim
}

#[test]
fn aic_001_idle_starts_the_cycle() {
    let mut sim = checking();
    sim.answer(AiVerdict::Idle);
    assert_some!(
        sim.events,
        Notice::AiCheckCompleted {
            verdict: AiVerdict::Idle,
            ..
        }
    );
    assert_eq!(
        (
            sim.state.phase(),
            sim.state.cycles(),
            sim.state.idle_check.cooldown_until
        ),
        (SendingUpdate, 1, None)
    );
}

#[test]
fn aic_002_working_starts_a_cooldown() {
    let mut sim = checking();
    sim.answer(AiVerdict::Working);
    assert_some!(
        sim.events,
        Notice::AiCheckCompleted {
            verdict: AiVerdict::Working,
            ..
        }
    );
    assert_some!(sim.events, Notice::AiCheckCooldown { until: Some(_), .. });
    assert_eq!(
        (
            sim.state.phase(),
            sim.state.cycles(),
            sim.left(Timer::IdleCheckCooldown)
        ),
        (Watching, 0, Some(180_000))
    );
}

#[test]
fn aic_003_an_error_backs_off_and_asks_again() {
    let mut sim = checking();
    sim.answer(AiVerdict::Error);
    assert_some!(
        sim.events,
        Notice::AiCheckFailed {
            check: Check::Idle,
            ..
        }
    );
    assert_eq!(
        (sim.state.phase(), sim.state.idle_check.errors),
        (Watching, 1)
    );
    assert_eq!(asks(&mut sim), 60_000);
}

#[test]
fn aic_004_a_checker_that_dies_or_talks_nonsense_is_an_error() {
    let mut sim = checking();
    let ticket = sim.ticket();
    assert_eq!(sim.next(), (Action::CancelAiCheck { ticket }, 90_000));
    asks(&mut sim);
    sim.answer(AiVerdict::PlanMode);
    assert_eq!(
        (
            sim.state.phase(),
            sim.state.idle_check.errors,
            sim.state.cycles()
        ),
        (Watching, 2, 0)
    );
}

#[test]
fn aic_005_work_cancels_the_check_and_its_answer() {
    let mut sim = checking();
    let ticket = sim.ticket();
    assert_eq!(
        sim.show(working()).actions,
        [Action::CancelAiCheck { ticket }]
    );
    assert_eq!(
        sim.answer(AiVerdict::Idle).events,
        [Notice::StaleReply { ticket }]
    );
    assert_eq!(
        (
            sim.state.phase(),
            sim.state.cycles(),
            sim.state.idle_check.errors
        ),
        (Watching, 0, 0)
    );
}

#[test]
fn aic_006_a_moving_transcript_cancels_the_check_but_a_status_line_does_not() {
    let mut sim = checking();
    sim.show(Verdict {
        tokens: Some(7),
        ..sim.state.screen.clone()
    });
    assert_eq!(sim.state.phase(), AiChecking);
    sim.show(idle());
    assert_some!(sim.events, Notice::AiCheckCancelled { check: Check::Idle });
    assert!(
        sim.phases()
            .ends_with(&[AiChecking, Watching, ConfirmingIdle])
    );
}

#[test]
fn aic_007_no_check_during_the_cooldown() {
    let mut sim = checking();
    sim.answer(AiVerdict::Working);
    sim.turn(idle());
    sim.does_nothing_for("177s");
    assert_eq!(sim.state.phase(), Watching);
}

#[test]
fn aic_008_the_cooldown_ends_and_doubles_for_the_same_screen() {
    let mut sim = checking();
    for cooldown in [180_000, 360_000] {
        sim.answer(AiVerdict::Working);
        assert_eq!(asks(&mut sim), cooldown);
    }
    assert_some!(
        sim.events,
        Notice::AiCheckCooldown {
            check: Check::Idle,
            until: None
        }
    );
    sim.turn(idle());
    asks(&mut sim);
    sim.answer(AiVerdict::Working);
    assert_eq!(asks(&mut sim), 180_000);
}

#[test]
fn aic_009_three_errors_leave_the_no_output_timeout() {
    let mut sim = disabled();
    assert!(sim.state.idle_check.disabled);
    assert_some!(sim.events, Notice::AiCheckDisabled { check: Check::Idle });
    sim.turn(idle());
    assert_eq!(sim.types(Step::Update), 30_500);
}

#[test]
fn aic_010_setting_the_mode_revives_the_checker() {
    let mut sim = disabled();
    sim.set("aiIdleCheckEnabled=true");
    assert_eq!(
        (sim.state.idle_check.disabled, sim.state.idle_check.errors),
        (false, 0)
    );
    sim.turn(idle());
    assert_eq!(asks(&mut sim), 3000);
}

#[test]
fn aic_011_no_output_at_all_asks_the_checker() {
    let mut sim = Sim::new(&["ai_idle_check=when-unsure"]);
    assert_eq!((asks(&mut sim), sim.state.phase()), (30_000, AiChecking));
    assert_some!(
        sim.events,
        Notice::TimerCompleted {
            timer: Timer::NoOutputFallback
        }
    );
    assert_some!(sim.events, Notice::AiCheckStarted { check: Check::Idle });
}

#[test]
fn aic_012_a_prompt_needs_no_completion_line_to_be_checked() {
    let mut sim = Sim::new(&["ai_idle_check=always"]);
    sim.turn(Verdict {
        completion_seconds: None,
        ..idle()
    });
    assert_eq!(asks(&mut sim), 3000);
}

#[test]
fn aic_013_an_answer_after_a_stop_is_dropped() {
    let mut sim = checking();
    sim.stop();
    let (before, ticket) = (sim.state.clone(), sim.ticket());
    assert_eq!(
        sim.answer(AiVerdict::Idle).events,
        [Notice::StaleReply { ticket }]
    );
    assert_eq!(sim.state, before);
}

#[test]
fn when_unsure_asks_nothing_about_a_plain_prompt() {
    let mut sim = Sim::new(&["ai_idle_check=when-unsure"]);
    sim.finish_cycle();
    assert_none!(sim.actions, Action::AiCheck { .. });
}
