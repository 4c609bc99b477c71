//! The reserve, the budgets and the fallback agents.

use super::prelude::*;
use super::run_sim::{RunSim, claimed, shown};
use crate::agent::signal::Usage;
use crate::policy::goal::{Goal, Retry, Ruling};
use crate::session::{Input, Session};
use crate::time::Timestamp;
use crate::verdict::QuotaWindow;

use Step::{Clear, Continue, Kickstart, Prompt, Update};

pub fn quota(name: &str, used_percent: f64, resets_at: Timestamp) -> Event {
    let quota = vec![QuotaWindow {
        name: name.into(),
        used_percent,
        resets_at: Some(resets_at),
        paid: false,
    }];
    Event::Hook {
        hook: Signal::Usage(Usage {
            quota,
            ..Usage::default()
        }),
    }
}

pub fn spent(meter: &str, tokens: u64, cost: f64) -> Event {
    Event::Hook {
        hook: Signal::Usage(Usage {
            meter: meter.into(),
            tokens: Some(tokens),
            cost: Some(cost),
            ..Usage::default()
        }),
    }
}

pub fn night(agents: usize, settings: &[&str]) -> RunSim {
    RunSim::new(Session::new(None), agents, settings)
}

pub fn goal(agents: usize, settings: &[&str]) -> RunSim {
    RunSim::new(
        Session::new(Some(Goal::draft("Ship it", vec!["true".into()]).unwrap())),
        agents,
        settings,
    )
}

/// The first turn ends with these events, and each later one with the claim that the work is done.
pub fn first_turn_ends(sim: &mut RunSim, events: Vec<Event>) {
    let mut first = Some(events);
    sim.turn = Box::new(move |_| first.take().unwrap_or_else(claimed));
    sim.open("Ship it");
}

fn limit(until: Timestamp) -> Event {
    shown(Verdict {
        resets_at: Some(until),
        last_reply: Some("Half of it is done.".into()),
        ..limited()
    })
}

#[test]
fn at_the_reserve_the_hand_off_is_written_and_work_goes_on_after_the_reset() {
    for (window, used, holds) in [
        ("five_hour", 79.9, false),
        ("five_hour", 80.0, true),
        ("weekly", 95.0, true),
    ] {
        let mut sim = night(1, &["reserve=20%"]);
        let reset = sim.now + Period::minutes(120);
        first_turn_ends(&mut sim, vec![quota(window, used, reset), shown(idle())]);
        assert_eq!(
            (sim.finish(), sim.steps()),
            (
                StopReason::DoneSignal,
                vec![Prompt, Update, Clear, Kickstart]
            )
        );
        assert_eq!(
            (
                sim.typed[1].at < reset,
                sim.typed[2].at >= reset,
                sim.calls()
            ),
            (true, holds, vec![])
        );
    }
}

#[test]
fn a_reserve_that_resets_after_the_deadline_stops_the_run_after_the_hand_off() {
    let mut sim = night(1, &["reserve=20%", "max_duration=1h"]);
    let reset = sim.now + Period::minutes(120);
    first_turn_ends(&mut sim, vec![quota("weekly", 80.0, reset), shown(idle())]);
    assert_eq!(
        (sim.finish(), sim.steps()),
        (StopReason::Reserve, vec![Prompt, Update])
    );
}

#[test]
fn the_verifier_waits_for_the_reserve_and_for_its_own_limit() {
    let mut sim = goal(1, &["reserve=20%"]);
    let (reset, limit_ends) = (
        sim.now + Period::minutes(60),
        sim.now + Period::minutes(180),
    );
    sim.verdicts.push_back((
        Ruling::Error,
        Some(Retry::AfterLimit {
            resets_at: Some(limit_ends),
        }),
    ));
    first_turn_ends(
        &mut sim,
        [vec![quota("five_hour", 90.0, reset)], claimed()].concat(),
    );
    assert_eq!(
        (sim.finish(), sim.steps()),
        (StopReason::GoalMet, vec![Prompt])
    );
    assert_eq!(sim.verified_at, [reset, limit_ends + Period::minutes(1)]);
}

#[test]
fn figures_that_never_come_are_reported_after_the_first_turn() {
    let mut sim = night(1, &["reserve=20%", "max_cost=5"]);
    first_turn_ends(&mut sim, vec![shown(idle())]);
    sim.finish();
    assert_eq!(
        sim.calls(),
        [Attention::QuotaUnknown, Attention::SpendingUnknown]
    );
}

#[test]
fn budgets_count_across_meters_and_a_meter_that_starts_again_but_not_a_late_report() {
    for (setting, reason) in [
        ("max_tokens=1000", StopReason::MaxTokens),
        ("max_cost=2.5", StopReason::MaxCost),
    ] {
        let mut sim = night(1, &[setting]);
        let mut turns = [
            vec![spent("a", 200, 0.5), spent("a", 400, 1.0)],
            vec![
                spent("b", 400, 1.0),
                spent("b", 300, 0.75),
                spent("b", 400, 1.0),
            ],
            vec![spent("b", 200, 0.5)],
        ]
        .into_iter();
        sim.turn = Box::new(move |_| [turns.next().unwrap(), vec![shown(idle())]].concat());
        sim.open("Ship it");
        assert_eq!(
            (
                sim.finish(),
                sim.session.budget.tokens,
                sim.session.budget.cost
            ),
            (reason, Some(1000), Some(2.5))
        );
        assert_eq!(sim.steps()[5..], [Clear, Kickstart, Update]);
    }
}

#[test]
fn stopping_after_the_turn_writes_the_hand_off() {
    let mut sim = night(1, &[]);
    first_turn_ends(&mut sim, vec![shown(idle())]);
    sim.play_until(|sim| !sim.typed.is_empty());
    sim.feed(0, Input::StopAfterTurn);
    assert_eq!(
        (sim.finish(), sim.steps()),
        (StopReason::Requested, vec![Prompt, Update])
    );
}

#[test]
fn a_long_limit_or_an_account_error_hands_the_goal_to_the_fallback_with_a_briefing() {
    let week = goal(2, &[]).now + Period::minutes(7 * 24 * 60);
    let failed = |kind| {
        shown(Verdict {
            last_reply: Some("Half of it is done.".into()),
            ..error(kind)
        })
    };
    for ending in [limit(week), failed(Kind::Auth), failed(Kind::Billing)] {
        let mut sim = goal(2, &[]);
        first_turn_ends(&mut sim, vec![ending]);
        assert_eq!(sim.finish(), StopReason::GoalMet);
        let [first, second] = &sim.typed[..] else {
            panic!("{:?}", sim.typed)
        };
        assert!((first.agent, second.agent) == (0, 1) && second.at < first.at + Period::minutes(6));
        for part in ["taking over", "Half of it is done.", "M lib.rs", "Ship it"] {
            assert!(second.text.contains(part), "{part}");
        }
    }
}

#[test]
fn a_short_limit_is_waited_out() {
    let mut sim = night(2, &[]);
    let reset = sim.now + Period::minutes(15);
    first_turn_ends(&mut sim, vec![limit(reset)]);
    assert_eq!(
        (sim.finish(), sim.steps(), sim.typed[1].agent),
        (StopReason::DoneSignal, vec![Prompt, Continue], 0)
    );
}

#[test]
fn endless_api_errors_hand_the_work_over() {
    let mut sim = night(2, &["max_error_retries=2"]);
    sim.turn = Box::new(|typed| {
        if typed.agent == 0 {
            vec![shown(error(Kind::Api))]
        } else {
            claimed()
        }
    });
    sim.open("Ship it");
    assert_eq!(
        (sim.finish(), sim.steps()),
        (
            StopReason::DoneSignal,
            vec![Prompt, Continue, Continue, Prompt]
        )
    );
    assert!(sim.typed[3].text.contains("Ship it"));
}

#[test]
fn the_reserve_hands_over_after_the_hand_off_and_the_work_comes_back_at_a_cycle_after_the_reset() {
    let mut sim = night(2, &["reserve=20%"]);
    let reset = sim.now + Period::minutes(30);
    let mut first = Some(quota("five_hour", 85.0, reset));
    sim.turn = Box::new(move |_| first.take().into_iter().chain([shown(idle())]).collect());
    sim.open("Ship it");
    sim.play_until(|sim| {
        sim.typed
            .last()
            .is_some_and(|it| it.agent == 0 && it.at > reset)
    });
    let turns: Vec<_> = sim.typed.iter().map(|it| (it.agent, it.step)).collect();
    assert_eq!(turns[..3], [(0, Prompt), (0, Update), (1, Kickstart)]);
    assert_eq!(turns[turns.len() - 2..], [(1, Update), (0, Kickstart)]);
    assert!(
        sim.now < reset + Period::minutes(6)
            && sim
                .typed
                .last()
                .unwrap()
                .text
                .starts_with("Read HANDOFF.md")
    );
}

#[test]
fn when_all_are_limited_the_earliest_gets_the_work() {
    for (minutes, next) in [([60, 300], 0), ([300, 60], 1)] {
        let mut sim = night(2, &[]);
        let resets = minutes.map(|minutes| sim.now + Period::minutes(minutes));
        sim.turn = Box::new(move |typed| {
            if typed.at < resets[typed.agent] {
                vec![limit(resets[typed.agent])]
            } else {
                claimed()
            }
        });
        sim.open("Ship it");
        assert_eq!(
            (sim.finish(), sim.typed.len(), sim.typed[2].agent),
            (StopReason::DoneSignal, 3, next)
        );
        assert!(sim.typed[2].at < resets[next] + Period::minutes(2));
    }
}
