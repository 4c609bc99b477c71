//! Hooks, in the shapes that Claude Code sends.

use serde_json::{Value, json};

use super::prelude::*;

fn hook(sim: &mut Sim, name: &str, mut payload: Value) {
    payload["hook_event_name"] = name.into();
    payload["session_id"] = "bd4b7d6a-d773-4066-aea4-aec75d2f917b".into();
    payload["cwd"] = "/home/dev/project".into();
    let StepRequest::Event(event) = payload.to_string().parse::<StepLine>().unwrap().request else {
        panic!("no event")
    };
    sim.feed(event);
}

fn stop(sim: &mut Sim) {
    hook(
        sim,
        "Stop",
        json!({"stop_hook_active": false, "last_assistant_message": "Done.", "background_tasks": []}),
    );
}

fn idle_prompt(sim: &mut Sim) {
    hook(
        sim,
        "Notification",
        json!({"message": "Claude is waiting", "notification_type": "idle_prompt"}),
    );
}

#[test]
fn a_stop_shortens_the_wait_and_spares_the_ai_check() {
    let mut sim = Sim::new(&["ai_idle_check=always"]);
    for step in [Step::Update, Step::Clear] {
        sim.show(working());
        stop(&mut sim);
        sim.wait("200ms");
        sim.show(idle());
        assert_eq!(sim.types(step), 800);
    }
}

#[test]
fn an_idle_prompt_ends_the_wait_even_in_a_cooldown() {
    let mut sim = super::ai_idle_check::checking();
    sim.answer(AiVerdict::Working);
    idle_prompt(&mut sim);
    assert_eq!(sim.types(Step::Update), 500);
}

#[test]
fn the_screen_vetoes_a_hook() {
    for screen in [
        working(),
        dialog(Kind::Question),
        idle().with_draft("wait"),
        unknown(),
        error(Kind::Auth),
    ] {
        let mut sim = Sim::new(&[]);
        sim.show(screen);
        stop(&mut sim);
        idle_prompt(&mut sim);
        sim.does_nothing_for("10m");
        sim.show(idle());
        assert_eq!(sim.types(Step::Update), 3500, "the hook is void by now");
    }
}

#[test]
fn a_submitted_prompt_proves_its_delivery_even_as_a_paste() {
    for (open, close) in [
        ("", ""),
        (
            "\n\n<pasted_content id=\"7cb9\">\n",
            "\n</pasted_content id=\"7cb9\">\n",
        ),
    ] {
        let mut sim = Sim::at(WaitingUpdate, &[]);
        let prompt = format!("{open}{}{close}", sim.text());
        hook(
            &mut sim,
            "UserPromptSubmit",
            json!({"permission_mode": "default", "prompt": prompt}),
        );
        assert_some!(sim.events, Notice::StepDelivered { step: Step::Update });
        sim.turn(idle());
        sim.types(Step::Clear);
    }
}

#[test]
fn another_submitted_prompt_outdates_the_hand_off() {
    for phase in [WaitingUpdate, SendingClear] {
        let mut sim = Sim::at(phase, &[]);
        hook(
            &mut sim,
            "UserPromptSubmit",
            json!({"prompt": "one more thing"}),
        );
        sim.turn(idle());
        sim.types(Step::Update);
    }
}

#[test]
fn only_a_session_that_starts_by_a_clear_proves_the_clear() {
    for (source, millis) in [("clear", 500), ("startup", 10_500)] {
        let mut sim = Sim::at(WaitingClear, &[]);
        hook(&mut sim, "SessionStart", json!({"source": source}));
        sim.show(sim.state.screen.clone());
        assert_eq!(sim.types(Step::Init), millis);
    }
}

#[test]
fn a_question_blocks_auto_accept_until_work_goes_on() {
    for (name, payload) in [
        (
            "PermissionRequest",
            json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": []}}),
        ),
        (
            "Notification",
            json!({"notification_type": "elicitation_dialog"}),
        ),
    ] {
        let mut sim = Sim::new(&[]);
        sim.show(working());
        hook(&mut sim, name, payload);
        let mut never_shown = sim.clone();
        sim.show(plan());
        sim.does_nothing_for("1h");
        for sim in [&mut sim, &mut never_shown] {
            sim.turn(plan());
            hook(
                sim,
                "PermissionRequest",
                json!({"tool_name": "ExitPlanMode"}),
            );
            assert!(matches!(sim.next().0, Action::Choose { .. }));
        }
    }
}

fn signal(sim: &mut Sim, hook: Signal) {
    sim.feed(Event::Hook { hook });
}

#[test]
fn a_live_host_counts_the_stillness_after_a_signalled_end_as_the_step_delay() {
    let mut sim = Sim::new(&[]);
    sim.host.is_live = true;
    sim.turn(idle());
    stop(&mut sim);
    assert_eq!(sim.types(Step::Update), 500);
}

#[test]
fn a_running_turn_forbids_keys_at_a_screen_that_looks_idle() {
    for phase in [
        ConfirmingIdle,
        SendingUpdate,
        SendingClear,
        SendingKickstart,
    ] {
        for began in [Signal::TurnBegan, Signal::DialogOpened] {
            let mut sim = Sim::at(phase, &[]);
            signal(&mut sim, began);
            sim.does_nothing_for("100s");
            stop(&mut sim);
            assert!(sim.next().1 <= 800, "{phase:?}");
            assert_none!(sim.events, Notice::WitnessesDisagree { .. });
        }
    }
}

#[test]
fn a_stale_signal_costs_one_timeout_and_is_reported() {
    let mut sim = Sim::at(ConfirmingIdle, &[]);
    signal(&mut sim, Signal::TurnBegan);
    assert_eq!(sim.types(Step::Update), 120_500);
    assert_some!(sim.events, Notice::WitnessesDisagree { .. });
    sim.turn(idle());
    assert_eq!(sim.types(Step::Clear), 3500);
}

#[test]
fn a_signalled_failure_is_an_error_even_if_the_screen_looks_idle() {
    let failed = |kind| {
        let mut sim = Sim::at(WaitingUpdate, &[]);
        sim.turn(idle());
        signal(
            &mut sim,
            Signal::TurnFailed {
                kind,
                message: "in words that no rule knows".into(),
            },
        );
        sim
    };
    let mut sim = failed(None);
    assert_eq!(
        (sim.types(Step::Continue), sim.calls()),
        (15_000, vec![Attention::UnknownError])
    );
    assert_eq!(failed(Some(Kind::Quota)).types(Step::Continue), 300_000);
    let mut sim = failed(Some(Kind::Billing));
    sim.does_nothing_for("3h");
    assert_eq!(sim.calls(), [Attention::Billing]);
}
