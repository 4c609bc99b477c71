//! Accepting a plan, and the AI plan check.

use super::prelude::*;

fn checking() -> Sim {
    let mut sim = Sim::new(&["ai_plan_check=always"]);
    sim.show(plan());
    assert!(matches!(
        sim.next(),
        (
            Action::AiCheck {
                check: Check::Plan,
                ..
            },
            3000
        )
    ));
    sim
}

#[test]
fn apc_001_plan_mode_chooses_the_row_once() {
    let mut sim = checking();
    sim.answer(AiVerdict::PlanMode);
    assert_some!(
        sim.events,
        Notice::AiCheckCompleted {
            check: Check::Plan,
            verdict: AiVerdict::PlanMode,
            ..
        }
    );
    assert_some!(sim.actions, Action::Choose { step: Step::AutoAccept, label, .. } if label == ACCEPT_ROW);
    sim.sent(SendOutcome::Delivered, None);
    sim.does_nothing_for("1h");
}

#[test]
fn apc_002_not_plan_mode_presses_nothing() {
    let mut sim = checking();
    assert_eq!(sim.answer(AiVerdict::NotPlanMode).actions, []);
    assert_some!(
        sim.events,
        Notice::AiCheckCompleted {
            verdict: AiVerdict::NotPlanMode,
            ..
        }
    );
    assert_eq!(
        (sim.left(Timer::PlanCheckCooldown), sim.calls()),
        (Some(30_000), vec![Attention::Plan])
    );
}

#[test]
fn apc_003_only_one_check_runs() {
    let mut sim = checking();
    for _ in 0..10 {
        sim.show(sim.state.screen.clone());
        sim.wait("5s");
    }
    assert_eq!(sim.actions.len(), 1);
}

#[test]
fn apc_004_new_output_cancels_the_check() {
    let mut sim = checking();
    let ticket = sim.ticket();
    assert_eq!(
        sim.show(working()).actions,
        [Action::CancelAiCheck { ticket }]
    );
    assert_eq!(sim.answer(AiVerdict::PlanMode).actions, []);
    assert_eq!(sim.state.plan_check, Default::default());
}

#[test]
fn apc_005_an_answer_about_an_earlier_plan_is_dropped() {
    let mut sim = checking();
    let ticket = sim.ticket();
    sim.show(plan());
    sim.next();
    let output = sim.feed(Event::AiResult {
        ticket,
        verdict: AiVerdict::PlanMode,
        reason: String::new(),
    });
    assert_eq!(
        (output.actions, output.events),
        (vec![], vec![Notice::StaleReply { ticket }])
    );
}

#[test]
fn apc_006_an_answer_after_a_cycle_began_is_dropped() {
    let mut sim = checking();
    sim.reach(SendingUpdate);
    assert_eq!(
        (sim.answer(AiVerdict::PlanMode).actions, sim.state.phase()),
        (vec![], SendingUpdate)
    );
}

fn has_no_plan(text: &str) {
    let mut pane = Pane::new(Some("generic"), &["ai_plan_check=always"]);
    assert_ne!(pane.write(text).kind, Some(Kind::Plan));
    pane.sim.does_nothing_for("20s");
}

#[test]
fn apc_007_no_numbered_rows_are_no_plan() {
    has_no_plan("Would you like to proceed?\r\n> Yes\r\n  No\r\n");
}

#[test]
fn apc_008_rows_without_a_cursor_are_no_plan() {
    has_no_plan("Would you like to proceed?\r\n  1. Yes\r\n  2. No\r\n");
}

#[test]
fn apc_009_work_below_the_cursor_is_no_plan() {
    has_no_plan("1. Yes\r\n> 1.\r\nThinking...");
    has_no_plan("> 1. Yes\r\n  2. No\r\nThinking...");
}

#[test]
fn apc_010_work_above_the_cursor_is_over_but_a_bare_menu_needs_the_generic_profile_named() {
    let text = "Thinking...\r\nDone.\r\n> 1. Yes\r\n  2. No";
    let mut pane = Pane::new(Some("generic"), &[]);
    pane.write(text);
    assert!(matches!(pane.sim.next(), (Action::Choose { label, .. }, 3000) if label == "Yes"));
    let mut pane = Pane::new(None, &[]);
    assert_eq!(pane.write(text).kind, Some(Kind::Menu));
    pane.sim.does_nothing_for("1h");
}

#[test]
fn apc_011_no_check_and_no_key_during_the_cooldown() {
    let mut sim = checking();
    sim.answer(AiVerdict::NotPlanMode);
    sim.show(plan());
    assert!(matches!(sim.next(), (Action::AiCheck { .. }, 30_000)));
}

#[test]
fn a_checker_that_fails_never_presses_enter() {
    let mut sim = checking();
    sim.wait("6h");
    assert!(sim.state.plan_check.disabled && sim.steps_sent().is_empty());
    assert_eq!(sim.calls(), [Attention::Plan]);
}
