//! What a night brings, apart from usage limits (`limits`) and a supervisor that is killed (`resume`).

use super::prelude::*;
use crate::verdict::Claim;

const PHASES: [Phase; 6] = [
    ConfirmingIdle,
    SendingUpdate,
    SendingClear,
    SendingInit,
    MonitoringInit,
    SendingKickstart,
];

#[test]
fn a_plan_is_accepted_by_its_label_even_inside_a_cycle() {
    for phase in [Watching, WaitingKickstart] {
        let mut sim = Sim::at(phase, &[]);
        sim.turn(plan());
        assert!(matches!(sim.next(), (Action::Choose { label, .. }, 3000) if label == ACCEPT_ROW));
        sim.show(dialog(Kind::Permission));
        sim.does_nothing_for("1h");
        assert_none!(sim.events, Notice::SendFailed { .. });
        assert_eq!(
            (sim.state.phase(), sim.calls()),
            (phase, vec![Attention::Permission])
        );
    }
}

#[test]
fn a_plan_without_auto_accept_or_an_acceptable_row_waits() {
    for setting in ["auto_accept=false", "plan_choice=manual"] {
        let mut sim = Sim::new(&[setting]);
        sim.show(plan());
        sim.does_nothing_for("1h");
        assert_eq!(sim.calls(), [Attention::Plan]);
    }
}

#[test]
fn what_needs_a_person_holds_every_phase_until_the_prompt_is_free() {
    for phase in PHASES {
        for (screen, reason) in [
            (dialog(Kind::Permission), Attention::Permission),
            (dialog(Kind::Question), Attention::Question),
            (dialog(Kind::Trust), Attention::Trust),
            (dialog(Kind::Menu), Attention::Menu),
            (idle().with_draft("half a thought"), Attention::Draft),
            (
                Verdict {
                    draft: None,
                    ..idle()
                },
                Attention::Draft,
            ),
            (error(Kind::Auth), Attention::Auth),
            (error(Kind::Billing), Attention::Billing),
            (unknown(), Attention::UnknownScreen),
        ] {
            let mut sim = Sim::at(phase, &[]);
            sim.show(screen);
            sim.does_nothing_for("3h");
            assert_eq!(sim.calls(), [reason]);
            sim.finish_cycle();
            assert_eq!(
                (sim.steps_sent(), sim.state.attention),
                (CYCLE.into(), None),
                "{phase:?} {reason:?}"
            );
        }
    }
}

#[test]
fn typing_holds_the_loop() {
    let mut sim = Sim::at(SendingUpdate, &[]);
    sim.feed(Event::Typing { interrupt: false });
    assert_eq!(sim.types(Step::Update), 10_000);
}

#[test]
fn a_hand_off_that_a_login_error_cut_short_is_asked_for_again() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.turn(error(Kind::Auth));
    sim.does_nothing_for("1h");
    sim.show(idle());
    sim.types(Step::Update);
}

#[test]
fn a_hand_off_that_a_person_interrupted_is_asked_for_again() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.turn(Verdict {
        interrupted: true,
        ..idle()
    });
    sim.types(Step::Update);
    // The old notice is still on the screen when the keys have gone out.
    sim.sent(SendOutcome::Delivered, Some(sim.state.screen.clone()));
    sim.turn(idle());
    sim.types(Step::Clear);
}

#[test]
fn silence_does_not_type_over_text_at_a_bare_prompt() {
    let mut sim = Sim::new(&[]);
    sim.show(Verdict {
        draft: Some(true),
        ..unknown().under_named_generic()
    });
    sim.does_nothing_for("1h");
}

#[test]
fn a_night_of_sleep_is_not_a_hung_turn() {
    let mut sim = Sim::new(&["hung_interrupt=30m"]);
    let screen = working();
    sim.show(screen.clone());
    sim.now = sim.now + Period::minutes(8 * 60);
    sim.feed(Event::Reattached {});
    sim.show(screen);
    sim.does_nothing_for("29m");
}

#[test]
fn api_errors_back_off_up_to_a_bound() {
    let mut sim = Sim::new(&["max_error_retries=3"]);
    for back_off in [15_000, 30_000, 60_000] {
        sim.turn(error(Kind::Api));
        assert_eq!(sim.types(Step::Continue), back_off);
        // The last try gets its chance, though the old banner is still on the screen.
        sim.sent(SendOutcome::Delivered, Some(sim.state.screen.clone()));
    }
    assert_eq!(sim.state.stop_reason, None);
    sim.turn(error(Kind::Api));
    assert_eq!(sim.state.stop_reason, Some(StopReason::ApiErrors));
}

#[test]
fn a_long_turn_or_a_good_one_forgives_earlier_api_errors() {
    let mut sim = Sim::at(WaitingKickstart, &[]);
    sim.turn(error(Kind::Api));
    sim.types(Step::Continue);
    sim.show(working());
    sim.wait("6m");
    sim.show(error(Kind::Api));
    assert_eq!(sim.types(Step::Continue), 15_000);
    sim.turn(idle());
    sim.types(Step::Update);
    sim.turn(error(Kind::Api));
    assert_eq!(sim.types(Step::Continue), 15_000);
}

#[test]
fn a_full_context_goes_straight_to_clear_and_kickstart() {
    for phase in [Watching, WaitingUpdate, WaitingInit, WaitingKickstart] {
        let mut sim = Sim::at(phase, &[]);
        sim.turn(error(Kind::Context));
        sim.types(Step::Clear);
        sim.show(idle());
        sim.types(Step::Kickstart);
    }
    let mut sim = Sim::new(&["send_clear=false"]);
    sim.show(error(Kind::Context));
    sim.does_nothing_for("1h");
    assert_eq!(sim.calls(), [Attention::ContextFull]);
}

#[test]
fn a_clear_that_leaves_the_context_full_has_failed() {
    let mut sim = Sim::new(&[]);
    sim.show(error(Kind::Context));
    sim.wait("1h");
    assert_eq!(
        (sim.state.cycles_completed(), sim.calls()),
        (0, vec![Attention::Undelivered])
    );
}

#[test]
fn no_clear_under_running_agents() {
    let mut sim = Sim::at(SendingClear, &[]);
    sim.show(Verdict {
        background: 2,
        ..working()
    });
    sim.does_nothing_for("5h");
    sim.show(idle());
    sim.types(Step::Clear);
}

#[test]
fn background_shells_get_a_bounded_wait() {
    let with_shells = |background| Verdict {
        background,
        ..idle()
    };
    let mut sim = Sim::new(&[]);
    sim.show(with_shells(1));
    assert_eq!(sim.types(Step::Update), 600_500);
    let mut same_shell = sim.clone();
    same_shell.turn(with_shells(1));
    assert_eq!(same_shell.types(Step::Clear), 3500);
    sim.turn(with_shells(2));
    sim.does_nothing_for("5m");
    sim.show(with_shells(1));
    assert_eq!(sim.types(Step::Clear), 3000);
}

#[test]
fn a_survey_is_dismissed_before_anything_is_typed() {
    let mut sim = Sim::at(SendingClear, &[]);
    sim.show(survey());
    assert!(matches!(
        sim.next().0,
        Action::Press {
            key: Key::Dismiss,
            ..
        }
    ));
    sim.show(idle());
    sim.types(Step::Clear);
}

#[test]
fn the_offer_of_another_model_is_left_by_the_row_that_changes_nothing() {
    let mut sim = Sim::at(SendingClear, &[]);
    sim.show(Verdict {
        menu: limit_menu().menu,
        ..survey()
    });
    assert!(matches!(sim.next().0, Action::Choose { label, .. } if label == WAIT_ROW));
    sim.show(idle());
    sim.types(Step::Clear);
    assert_eq!(sim.calls(), []);
}

#[test]
fn a_hung_turn_is_judged_by_progress_and_only_warned_about() {
    let mut sim = Sim::new(&[]);
    for tokens in 0..12 {
        let screen = if tokens < 6 {
            working()
        } else {
            Verdict {
                tokens: Some(tokens),
                ..sim.state.screen.clone()
            }
        };
        sim.show(screen);
        sim.wait("14m");
    }
    assert_eq!(sim.calls(), []);
    sim.does_nothing_for("5h");
    assert_eq!(sim.calls(), [Attention::Hung]);
}

#[test]
fn interrupts_are_opted_into_and_bounded() {
    let mut sim = Sim::new(&["hung_interrupt=20m", "max_hung_recoveries=2"]);
    for _ in 0..2 {
        sim.show(working());
        assert!(matches!(
            sim.next(),
            (
                Action::Press {
                    key: Key::Interrupt,
                    ..
                },
                1_200_000
            )
        ));
        let screen = idle();
        sim.sent(SendOutcome::Delivered, Some(screen.clone().just_moved()));
        sim.wait("1s");
        sim.show(screen);
        sim.types(Step::Continue);
    }
    sim.show(working());
    sim.does_nothing_for("1h");
    assert_eq!(sim.state.stop_reason, Some(StopReason::Hung));
}

#[test]
fn interrupts_that_do_nothing_are_bounded_too() {
    let mut sim = Sim::new(&["hung_interrupt=20m"]);
    sim.show(working());
    sim.wait("5h");
    assert_eq!(
        (sim.actions.len(), sim.state.stop_reason),
        (3, Some(StopReason::Hung))
    );
}

#[test]
fn a_prompt_that_an_interrupt_gives_back_only_gets_its_enter() {
    let mut sim = Sim::new(&["hung_interrupt=20m"]);
    sim.show(working().after_prompt("port the parser"));
    sim.next();
    sim.show(idle().with_draft("port the parser"));
    assert!(
        matches!(sim.next().0, Action::Type { typed: true, text, .. } if text == "port the parser")
    );
}

#[test]
fn a_draft_that_only_resembles_the_interrupted_prompt_gets_no_enter() {
    let long = "port the parser to the new syntax tree, and keep its tests";
    for (prompt, drafts) in [
        ("", vec![""]),
        ("port", vec!["port it later"]),
        (long, vec![long, &long[..50]]),
    ] {
        let mut sim = Sim::new(&["hung_interrupt=20m"]);
        sim.show(working().after_prompt(prompt));
        sim.next();
        for draft in drafts {
            sim.show(idle().with_draft(draft));
        }
        sim.does_nothing_for("1h");
        assert_eq!(sim.calls(), [Attention::Hung, Attention::Draft]);
    }
}

#[test]
fn an_exit_stops_the_run_and_the_shell_gets_no_key() {
    for phase in PHASES.into_iter().chain([WaitingUpdate, WaitingClear]) {
        let mut sim = Sim::at(phase, &[]);
        sim.show(exited());
        sim.does_nothing_for("1h");
        assert_eq!(
            (sim.state.stop_reason, sim.calls()),
            (Some(StopReason::AgentExited), vec![Attention::Exited])
        );
    }
}

#[test]
fn a_shell_where_no_agent_ran_yet_is_waited_at() {
    let mut sim = Sim::new(&[]);
    sim.show(exited());
    sim.does_nothing_for("1h");
    sim.finish_cycle();
    assert_eq!(sim.calls(), [Attention::Exited]);
}

#[test]
fn an_unknown_screen_gets_no_key_whatever_the_ai_says() {
    let mut sim = Sim::new(&["ai_idle_check=when-unsure"]);
    sim.show(unknown());
    sim.next();
    sim.answer(AiVerdict::Idle);
    sim.does_nothing_for("3h");
    assert_eq!(sim.calls(), [Attention::UnknownScreen]);
}

#[test]
fn silence_starts_a_cycle_only_under_a_named_generic_profile() {
    let mut sim = Sim::new(&[]);
    sim.show(working().under_named_generic());
    sim.does_nothing_for("10m");
    sim.show(unknown().under_named_generic());
    assert_eq!(sim.types(Step::Update), 30_500);
    sim.show(unknown().under_named_generic());
    assert_eq!(sim.types(Step::Clear), 30_500);
}

fn cycles_with_work_trees(fingerprints: &[Option<&str>]) -> (u32, Option<StopReason>) {
    let mut sim = Sim::new(&[]);
    for (index, fingerprint) in fingerprints.iter().enumerate() {
        if index > 0 {
            sim.finish_cycle();
        }
        sim.feed(Event::WorkTree {
            fingerprint: fingerprint.map(str::to_owned),
        });
    }
    (sim.state.cycles(), sim.state.stop_reason)
}

#[test]
fn three_cycles_without_progress_trip_the_breaker() {
    let (a, b) = (Some("a"), Some("b"));
    assert_eq!(
        cycles_with_work_trees(&[a, a, a, a]),
        (3, Some(StopReason::NoProgress))
    );
    assert_eq!(cycles_with_work_trees(&[a, a, a, b, b, b]).1, None);
    assert_eq!(cycles_with_work_trees(&[None; 6]).1, None);
}

#[test]
fn max_cycles_stops_the_run_after_the_last_cycle() {
    let mut sim = Sim::new(&["max_cycles=1"]);
    sim.reach(Stopped);
    assert_eq!(
        (sim.steps_completed(), sim.state.stop_reason),
        (CYCLE.into(), Some(StopReason::MaxCycles))
    );
}

#[test]
fn an_error_of_unknown_kind_keeps_the_context_is_reported_at_once_and_is_bounded() {
    let mut sim = Sim::new(&["max_error_retries=2"]);
    for _ in 0..2 {
        sim.turn(screen(AgentState::Error, None));
        assert_eq!(sim.calls(), [Attention::UnknownError]);
        sim.types(Step::Continue);
    }
    sim.turn(screen(AgentState::Error, None));
    assert_eq!(sim.state.stop_reason, Some(StopReason::ApiErrors));
}

#[test]
fn a_persons_interrupt_holds_the_loop_until_they_act_or_five_minutes_have_passed() {
    let by_key = |sim: &mut Sim| {
        sim.feed(Event::Typing { interrupt: true });
        sim.show(idle());
    };
    let by_screen = |sim: &mut Sim| {
        sim.show(Verdict {
            interrupted: true,
            ..idle()
        });
    };
    for interrupt in [by_key, by_screen] {
        let mut sim = Sim::new(&[]);
        sim.show(working());
        interrupt(&mut sim);
        assert_eq!(sim.clone().types(Step::Update), 300_500);
        sim.wait("1m");
        sim.turn(idle());
        assert_eq!(sim.types(Step::Update), 3500);
    }
}

#[test]
fn a_dialog_that_a_person_refuses_is_not_an_interrupt() {
    let mut sim = Sim::new(&[]);
    sim.show(dialog(Kind::Permission));
    sim.turn(Verdict {
        interrupted: true,
        ..idle()
    });
    assert_eq!(sim.types(Step::Update), 3500);
}

#[test]
fn an_empty_prompt_just_after_the_enter_is_not_the_end_of_a_turn() {
    let replied = Verdict {
        last_reply: Some("Done.".into()),
        ..idle()
    };
    for (screen, millis) in [(idle(), 10_500), (replied, 3500)] {
        let mut sim = Sim::at(WaitingKickstart, &["update_prompt=Sum up."]);
        sim.host.is_live = true;
        sim.sent(SendOutcome::Delivered, Some(screen));
        assert_eq!(sim.types(Step::Update), millis);
    }
}

#[test]
fn work_after_init_does_not_take_the_place_of_a_kickstart_with_a_task() {
    let mut sim = Sim::at(MonitoringInit, &[]);
    sim.task = Some("Port the parser".into());
    sim.turn(idle());
    sim.types(Step::Kickstart);
}

#[test]
fn a_live_host_waits_only_briefly_at_a_shell() {
    let mut sim = Sim::new(&[]);
    sim.host.is_live = true;
    sim.show(exited());
    assert_eq!(
        sim.until(|sim| sim.state.stop_reason == Some(StopReason::AgentExited)),
        10_000
    );
}

#[test]
fn the_default_kickstart_restates_the_task_and_says_how_to_end() {
    let mut sim = Sim::new(&[]);
    sim.task = Some("Port {ending} the parser".into());
    sim.reach(WaitingKickstart);
    for part in [
        "Read HANDOFF.md",
        "Port {ending} the parser",
        "<promise>COMPLETE</promise>",
        "<promise>BLOCKED</promise>",
    ] {
        assert!(sim.text().contains(part), "{part}");
    }
    assert_eq!(
        Sim::at(WaitingKickstart, &["kickstart_prompt=Go"]).text(),
        "Go"
    );
    assert!(
        !Sim::at(WaitingKickstart, &["done_signal=false"])
            .text()
            .contains("promise")
    );
}

#[test]
fn the_deadline_does_not_wait_for_a_person() {
    let mut sim = Sim::at(WaitingUpdate, &["max_duration=1h"]);
    sim.turn(dialog(Kind::Permission));
    sim.wait("1h");
    assert_eq!(sim.state.stop_reason, Some(StopReason::MaxDuration));
}

#[test]
fn the_agents_signal_stops_the_run_unless_it_is_from_before_the_start() {
    for (signal, reason) in [
        (Claim::Done, StopReason::DoneSignal),
        (Claim::Blocked, StopReason::BlockedSignal),
    ] {
        let mut sim = Sim::new(&[]);
        sim.show(Verdict {
            signal: Some(signal),
            ..idle()
        });
        sim.reach(WaitingKickstart);
        sim.turn(Verdict {
            signal: Some(signal),
            ..idle()
        });
        sim.does_nothing_for("1m");
        assert_eq!(
            (sim.state.stop_reason, sim.state.cycles_completed()),
            (Some(reason), 1)
        );
        sim.feed(Event::Start {});
        sim.types(Step::Update);
    }
}

#[test]
fn the_clear_is_skipped_only_while_the_context_is_known_to_be_low() {
    for (used, size, next) in [
        (29, Some(100), Step::Kickstart),
        (30, Some(100), Step::Clear),
        (1, None, Step::Clear),
        (0, Some(0), Step::Clear),
    ] {
        let mut sim = Sim::at(WaitingUpdate, &["skip_clear_below=30"]);
        sim.turn(idle());
        sim.feed(Event::Context { used, size });
        sim.types(next);
    }
    let mut sim = Sim::new(&["skip_clear_below=30", "context_size=100"]);
    sim.feed(Event::Context {
        used: 1,
        size: None,
    });
    assert_eq!(sim.state.context_percent(), Some(1));
    sim.finish_cycle();
    assert_eq!(
        sim.steps_sent(),
        CYCLE,
        "a measure from before the hand-off says nothing"
    );
}
