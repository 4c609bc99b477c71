//! State transitions.

use super::prelude::*;

#[test]
fn sts_001_a_full_cycle_visits_every_state() {
    let mut sim = Sim::new(&["ai_idle_check=always", "kickstart_prompt=continue"]);
    sim.finish_cycle();
    let hand_off = [
        Watching,
        ConfirmingIdle,
        AiChecking,
        SendingUpdate,
        WaitingUpdate,
        SendingClear,
        WaitingClear,
    ];
    let restart = [
        SendingInit,
        WaitingInit,
        MonitoringInit,
        SendingKickstart,
        WaitingKickstart,
        Watching,
    ];
    assert_eq!(sim.phases(), [&hand_off[..], &restart].concat());
    assert_eq!(
        (sim.steps_sent(), sim.steps_completed()),
        (CYCLE.into(), CYCLE.into())
    );
    assert_eq!(
        (sim.state.phase(), sim.state.cycles(), &*sim.text()),
        (Watching, 1, "continue")
    );
}

fn steps_of_a_cycle(settings: &[&str]) -> Vec<Step> {
    let mut sim = Sim::new(settings);
    sim.finish_cycle();
    assert_eq!(
        (sim.state.phase(), sim.steps_completed()),
        (Watching, sim.steps_sent())
    );
    assert_eq!(
        sim.phases().contains(&MonitoringInit),
        sim.steps_sent().ends_with(&[Step::Init, Step::Kickstart])
    );
    sim.steps_sent()
}

#[test]
fn sts_002_without_clear() {
    assert_eq!(
        steps_of_a_cycle(&["send_clear=false"]),
        [Step::Update, Step::Init, Step::Kickstart]
    );
}

#[test]
fn sts_003_without_init_a_kickstart_still_follows() {
    assert_eq!(
        steps_of_a_cycle(&["send_init=false", "kickstart_prompt="]),
        [Step::Update, Step::Clear]
    );
    assert_eq!(
        steps_of_a_cycle(&["send_init=false"]),
        [Step::Update, Step::Clear, Step::Kickstart]
    );
}

#[test]
fn sts_004_without_clear_and_init() {
    assert_eq!(
        steps_of_a_cycle(&["send_clear=false", "send_init=false", "kickstart_prompt="]),
        [Step::Update]
    );
    assert_eq!(
        steps_of_a_cycle(&["send_clear=false", "send_init=false"]),
        [Step::Update, Step::Kickstart]
    );
}

#[test]
fn sts_005_new_work_after_init_skips_the_kickstart() {
    let mut sim = Sim::at(MonitoringInit, &[]);
    sim.show(working());
    assert_eq!(
        (sim.state.phase(), sim.state.cycles_completed()),
        (Watching, 1)
    );
    assert_eq!(sim.steps_completed().last(), Some(&Step::Init));
    assert_some!(
        sim.events,
        Notice::StepSkipped {
            step: Step::Kickstart,
            ..
        }
    );
    sim.does_nothing_for("10m");
}

#[test]
fn sts_006_a_stop_during_the_step_delay_sends_nothing() {
    let mut sim = Sim::at(SendingUpdate, &[]);
    assert_eq!(sim.timers(), [Timer::StepDelay]);
    sim.stop();
    assert_eq!((sim.state.phase(), sim.wake_at), (Stopped, None));
    sim.wait("1m");
    assert_eq!(sim.feed(Event::Tick {}), Output::default());
}

#[test]
fn sts_007_a_clear_with_no_sign_ends_by_its_fallback() {
    let mut sim = Sim::at(WaitingClear, &[]);
    assert_eq!(sim.until(|sim| sim.state.phase() == SendingInit), 10_000);
    assert_some!(
        sim.events,
        Notice::TimerCompleted {
            timer: Timer::ClearFallback
        }
    );
    assert_eq!(sim.steps_completed(), [Step::Update, Step::Clear]);
    sim.types(Step::Init);
}

#[test]
fn sts_008_a_prompt_cancels_the_clear_fallback() {
    let mut sim = Sim::at(WaitingClear, &[]);
    sim.wait("1s");
    sim.show(idle());
    assert_some!(sim.events, Notice::TimerCancelled { timer: Timer::ClearFallback, reason } if reason == "prompt detected");
    assert_eq!(sim.types(Step::Init), 500);
}

#[test]
fn sts_009_rapid_changes_leave_no_timer_behind() {
    let mut sim = Sim::new(&[]);
    for _ in 0..50 {
        sim.show(idle());
        assert_eq!(sim.timers(), [Timer::CompletionConfirm]);
        sim.wait("100ms");
        sim.show(working());
        assert_eq!(sim.timers(), [Timer::HungWarning]);
    }
    assert!(sim.phases().windows(2).all(|pair| pair[0] != pair[1]) && sim.actions.is_empty());
    sim.show(idle());
    assert_eq!(sim.types(Step::Update), 3500);
}

#[test]
fn sts_010_a_resume_keeps_the_state_and_carries_on() {
    let mut sim = Sim::at(SendingUpdate, &[]);
    sim.feed(Event::Pause {});
    sim.show(idle());
    sim.does_nothing_for("1h");
    sim.feed(Event::Resume {});
    assert_eq!(sim.state.phase(), SendingUpdate);
    assert_eq!((sim.types(Step::Update), sim.state.cycles()), (3000, 1));
}

#[test]
fn each_prompt_follows_the_end_of_a_turn_within_four_seconds() {
    let mut sim = Sim::new(&[]);
    let mut waits = Vec::new();
    for step in CYCLE.into_iter().chain([Step::Update]) {
        if step == Step::Init {
            drop(sim.show(idle()))
        } else {
            sim.turn(idle())
        }
        waits.push(sim.types(step));
    }
    assert_eq!(waits, [3500, 3500, 500, 4000, 3500]);
}

#[test]
fn the_second_that_the_reader_waited_counts_towards_the_confirmation() {
    let (mut sim, screen) = (Sim::new(&[]), idle());
    sim.show(screen.clone().just_moved());
    // A transcript can grow by equal rows under one fingerprint, so only the last second is sure.
    sim.wait("20s");
    sim.show(screen);
    assert_eq!(sim.types(Step::Update), 2500);
}

#[test]
fn a_redraw_after_init_is_not_new_work() {
    let (mut sim, screen) = (Sim::at(MonitoringInit, &[]), idle());
    sim.show(screen.clone().just_moved());
    sim.wait("1s");
    sim.show(screen);
    assert_eq!(sim.types(Step::Kickstart), 2500);
}
