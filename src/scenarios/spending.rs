//! Paid credits, and totals that cover all of the work.

use super::prelude::*;
use super::run_sim::{RunSim, claimed, shown};
use super::supply::{first_turn_ends, goal, night, quota, spent};
use crate::agent::print_reply::{Spent, UsageLimit};
use crate::agent::signal::Usage;
use crate::session::Input;
use crate::time::Timestamp;
use crate::verdict::QuotaWindow;

use Step::{Clear, Continue, Kickstart, Prompt, Update};

const GRACE: Period = Period::minutes(1);

fn paid(resets_at: Option<Timestamp>) -> QuotaWindow {
    QuotaWindow {
        name: "five_hour".into(),
        used_percent: 100.0,
        resets_at,
        paid: true,
    }
}

fn on_credits(resets_at: Option<Timestamp>, screen: Verdict) -> Event {
    let quota = Some(paid(resets_at));
    shown(Verdict { quota, ..screen })
}

fn usage(usage: Usage) -> Event {
    let hook = Signal::Usage(usage);
    Event::Hook { hook }
}

fn signalled(reset: Timestamp) -> Event {
    usage(Usage {
        quota: vec![paid(Some(reset))],
        ..Usage::default()
    })
}

/// Opens the run, and plays until its first turn is under way.
fn begin_work(sim: &mut RunSim) {
    sim.turn = Box::new(|_| claimed());
    sim.open("Ship it");
    sim.play_until(|sim| sim.session.first().machine.screen.state == AgentState::Working);
}

fn is_working(sim: &RunSim) -> bool {
    sim.session.first().machine.screen.state == AgentState::Working
}

#[test]
fn a_turn_on_credits_is_cut_short_and_goes_on_after_the_reset() {
    let reset = night(1, &[]).now + Period::minutes(120);
    for word in [signalled(reset), on_credits(Some(reset), working())] {
        let mut sim = night(1, &[]);
        begin_work(&mut sim);
        let told_at = sim.now;
        sim.feed(0, word);
        sim.play_until(|sim| !is_working(sim));
        assert!(sim.now <= told_at + Period::seconds(2));
        assert_eq!(sim.finish(), StopReason::DoneSignal);
        assert_eq!(sim.steps(), [Prompt, Continue]);
        assert_eq!(sim.typed[1].at, reset + GRACE);
        assert_eq!(sim.calls(), [Attention::PaidCredits]);
    }
}

#[test]
fn a_cost_that_grows_in_a_full_window_shows_credits() {
    let mut sim = night(1, &[]);
    let full = QuotaWindow {
        paid: false,
        ..paid(Some(sim.now + Period::minutes(120)))
    };
    begin_work(&mut sim);
    for (cost, is_on_credits) in [(1.0, false), (1.0, false), (1.2, true)] {
        let report = Usage {
            cost: Some(cost),
            quota: vec![full.clone()],
            ..Usage::default()
        };
        sim.feed(0, usage(report));
        assert_eq!(sim.session.budget.credits.were_used(), is_on_credits);
    }
}

#[test]
fn no_hand_off_verifier_or_ai_check_runs_while_the_quota_is_used_up() {
    let reset = night(1, &[]).now + Period::minutes(120);
    for word in [signalled(reset), quota("weekly", 100.0, reset)] {
        let mut sim = night(1, &[]);
        first_turn_ends(&mut sim, vec![shown(idle()), word.clone()]);
        sim.play_until(is_working);
        sim.setup.settings.assign("ai_idle_check=always").unwrap();
        sim.play_until(|sim| sim.session.wake_at(0) == Some(reset + GRACE));
        let check = Check::Idle;
        assert!(!sim.events.contains(&Notice::AiCheckStarted { check }));

        let mut sim = night(1, &[]);
        first_turn_ends(&mut sim, vec![shown(idle()), word.clone()]);
        sim.play_until(|sim| sim.typed.len() == 2);
        assert_eq!(sim.steps(), [Prompt, Update]);
        assert!(sim.typed[1].at >= reset);

        let mut sim = goal(1, &[]);
        first_turn_ends(&mut sim, [claimed(), vec![word]].concat());
        assert_eq!(sim.finish(), StopReason::GoalMet);
        assert_eq!(sim.verified_at, [reset + GRACE]);
    }
}

#[test]
fn a_run_that_stops_on_credits_pays_for_no_last_hand_off_or_verifier() {
    for mut sim in [night(1, &[]), goal(1, &[])] {
        let reset = sim.now + Period::minutes(120);
        first_turn_ends(&mut sim, vec![on_credits(Some(reset), idle())]);
        sim.play_until(|sim| !sim.typed.is_empty());
        sim.feed(0, Input::StopAfterTurn);
        assert_eq!(sim.finish(), StopReason::Requested);
        assert_eq!((sim.steps(), sim.verified_at), (vec![Prompt], vec![]));
    }
}

#[test]
fn a_verifier_that_is_running_starts_anew_after_the_reset() {
    let mut sim = goal(1, &[]);
    let reset = sim.now + Period::minutes(120);
    begin_work(&mut sim);
    sim.play_until(|sim| !sim.verified_at.is_empty());
    sim.feed(0, signalled(reset));
    assert_eq!(sim.finish(), StopReason::GoalMet);
    assert_eq!(sim.verified_at[1..], [reset + GRACE]);
}

#[test]
fn a_verifier_that_is_the_first_on_credits_is_told_of_and_waits_for_the_reset() {
    let mut sim = goal(1, &[]);
    let reset = sim.now + Period::minutes(120);
    begin_work(&mut sim);
    sim.play_until(|sim| !sim.verified_at.is_empty());
    let resets_at = Some(reset);
    let spent = Spent {
        paid_past: Some(UsageLimit { resets_at }),
        ..Spent::default()
    };
    sim.feed(0, Input::Spent(spent));
    assert_eq!(sim.finish(), StopReason::GoalMet);
    assert_eq!(sim.verified_at[1..], [reset + GRACE]);
    assert_eq!(sim.calls(), [Attention::PaidCredits]);
}

#[test]
fn credits_hand_the_work_to_a_fallback() {
    let mut sim = goal(2, &[]);
    let reset = sim.now + Period::minutes(120);
    begin_work(&mut sim);
    sim.feed(0, signalled(reset));
    assert_eq!(sim.finish(), StopReason::GoalMet);
    assert!(sim.typed.len() == 2 && sim.typed[1].agent == 1 && sim.now < reset);
    assert!(sim.typed[1].text.contains("taking over"));
}

#[test]
fn paid_usage_goes_on_and_keeps_a_record() {
    let mut sim = night(1, &["paid_usage=true"]);
    let reset = sim.now + Period::minutes(120);
    first_turn_ends(&mut sim, vec![signalled(reset), shown(idle())]);
    assert_eq!(sim.finish(), StopReason::DoneSignal);
    assert_eq!(sim.steps(), [Prompt, Update, Clear, Kickstart]);
    assert!(sim.now < reset && sim.calls().is_empty() && sim.session.budget.credits.were_used());
}

#[test]
fn a_word_that_is_left_on_the_screen_counts_again_only_if_it_outlasts_a_new_reply() {
    let mut sim = night(1, &[]);
    begin_work(&mut sim);
    let mut waits = Vec::new();
    let replying = || Verdict {
        tokens: Some(40),
        ..working()
    };
    for tries in 1..=3 {
        for _ in 0..2 {
            sim.now = sim.now + Period::seconds(2);
            sim.feed(0, on_credits(None, replying()));
        }
        let stopped_at = sim.now;
        sim.play_until(|sim| sim.typed.len() > tries && is_working(sim));
        waits.push(Period::between(stopped_at, sim.now));
        for _ in 0..2 {
            sim.now = sim.now + Period::seconds(2);
            let unanswered = sim.session.first().machine.screen.clone();
            sim.feed(0, on_credits(None, unanswered));
        }
        assert_eq!(sim.session.budget.credits.spell(0, sim.now), None);
    }
    let minutes = Vec::from_iter(waits.iter().map(|wait| (wait.as_millis() + 5000) / 60_000));
    assert_eq!(minutes, [5, 10, 20]);
    // The reply is free this time, and the word goes a moment after it has begun.
    sim.feed(0, on_credits(None, replying()));
    sim.feed(0, shown(replying()));
    assert_eq!(sim.session.budget.credits.spell(0, sim.now), None);
    assert_eq!(sim.finish(), StopReason::DoneSignal);
    assert_eq!(sim.calls(), [Attention::PaidCredits]);
}

#[test]
fn a_turn_that_a_person_starts_during_the_wait_is_theirs_to_pay_for() {
    let mut sim = night(1, &[]);
    let reset = sim.now + Period::minutes(120);
    first_turn_ends(&mut sim, vec![on_credits(Some(reset), idle())]);
    sim.play_until(|sim| !sim.calls().is_empty());
    sim.now = sim.now + Period::minutes(1);
    sim.feed(0, Event::Typing { interrupt: false });
    sim.feed(0, on_credits(Some(reset), working()));
    sim.now = sim.now + Period::minutes(1);
    sim.feed(0, Event::Tick {});
    let step = Step::Interrupt;
    assert!(!sim.events.contains(&Notice::StepSent { step }));
}

#[test]
fn a_total_is_known_only_if_all_who_worked_have_reported() {
    let question = |cost, unpriced| {
        Input::Spent(Spent {
            tokens: 10,
            cost,
            unpriced,
            paid_past: None,
        })
    };
    let priced = |meter| Input::from(spent(meter, 100, 1.0));
    let only_tokens = || {
        Input::from(usage(Usage {
            meter: "transcript".into(),
            tokens: Some(100),
            ..Usage::default()
        }))
    };
    let restart = || Input::from(Event::AgentRestarted { resumed: false });
    let verifier = || question(0.5, false);
    for (inputs, tokens, cost) in [
        (vec![priced("a"), verifier()], Some(110), Some(1.5)),
        (vec![only_tokens(), verifier()], Some(110), None),
        (vec![verifier()], None, None),
        (vec![priced("a"), question(0.0, true)], Some(110), None),
        (vec![priced("a"), restart()], Some(100), Some(1.0)),
        (vec![priced("a"), restart(), only_tokens()], Some(200), None),
        (vec![only_tokens(), restart(), priced("a")], Some(200), None),
    ] {
        let mut sim = night(1, &[]);
        begin_work(&mut sim);
        for input in inputs.clone() {
            sim.feed(0, input);
        }
        let budget = &sim.session.budget;
        let totals = (budget.whole_tokens(), budget.whole_cost());
        assert_eq!(totals, (tokens, cost), "{inputs:?}");
    }
}

#[test]
fn a_fallback_that_reports_nothing_leaves_no_total() {
    let mut sim = goal(2, &[]);
    let reset = sim.now + Period::minutes(120);
    begin_work(&mut sim);
    sim.feed(0, spent("a", 100, 1.0));
    sim.feed(0, signalled(reset));
    sim.play_until(|sim| sim.typed.len() == 2);
    assert_eq!(sim.session.budget.whole_cost(), Some(1.0));
    // The first agent's last report comes late.
    sim.feed(0, spent("a", 110, 1.1));
    sim.finish();
    assert_eq!(sim.session.budget.whole_cost(), None);
}

#[test]
fn a_verifiers_cost_does_not_hide_that_max_cost_cannot_be_kept() {
    let mut sim = night(1, &["max_cost=5"]);
    first_turn_ends(&mut sim, vec![shown(idle())]);
    let cost = Spent {
        cost: 0.1,
        ..Spent::default()
    };
    sim.feed(0, Input::Spent(cost));
    sim.finish();
    assert_eq!(sim.calls(), [Attention::SpendingUnknown]);
}

#[test]
fn what_a_conversation_cost_before_the_run_is_not_the_runs() {
    let mut sim = night(1, &["max_cost=15"]);
    begin_work(&mut sim);
    for cost in [20.0, 21.5] {
        let report = Usage {
            cost: Some(cost),
            began_earlier: true,
            ..Usage::default()
        };
        sim.feed(0, usage(report));
    }
    let budget = &sim.session.budget;
    assert_eq!((budget.cost, budget.whole_cost()), (Some(1.5), None));
    assert_eq!(sim.finish(), StopReason::DoneSignal);
}
