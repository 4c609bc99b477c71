//! Everything that the machine remembers between two events.
//!
//! Its JSON is what `step` prints, and what runs and journals keep. That is one flat object, to which each concern
//! adds its own keys. Every key is a promise to later releases, so a field that is renamed keeps its key. A key that
//! is added needs a default, and is left out while it has that value.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::{Action, Step};
use super::agenda::Agenda;
use super::background::BackgroundWait;
use super::breaker::Breaker;
use super::checker::Checker;
use super::cycle::Cycle;
use super::delivery::Deliveries;
use super::event::Files;
use super::hand_off::HandOff;
use super::person::Person;
use super::phase::Phase;
use super::policy::Tally;
use super::presence::AgentPresence;
use super::reasons::{Attention, StopReason};
use super::recovery::{Outage, Recovery};
use super::stillness::Stillness;
use super::testimony::Testimony;
use super::timer::Timer;
use crate::format;
use crate::settings::Config;
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind, Verdict, is_default};

const RECENT_ACTIONS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecentAction {
    pub at: Timestamp,
    pub action: String,
}

/// Always written as the present version. Whoever reads a file checks the version that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Version;

impl From<u32> for Version {
    fn from(_: u32) -> Self {
        Self
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        format::VERSION
    }
}

/// The default is a machine that starts with its first event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
// A concern must not flatten a field of its own, or serde takes all of that concern's keys for unknown.
#[serde(default, deny_unknown_fields)]
pub struct State {
    version: Version,
    #[serde(flatten)]
    pub(super) cycle: Cycle,
    pub paused: bool,
    pub stop_reason: Option<StopReason>,
    pub started_at: Option<Timestamp>,
    /// When each running timer ends.
    pub timers: BTreeMap<Timer, Timestamp>,
    /// Newest first.
    pub recent_actions: VecDeque<RecentAction>,
    pub screen: Verdict,
    /// What a person was last told, while it still holds.
    pub attention: Option<Attention>,
    pub idle_check: Checker,
    pub plan_check: Checker,
    /// The ticket of a `turn_ended` that has no answer yet.
    pub awaiting_direction: Option<u64>,

    last_ticket: u64,
    #[serde(skip_serializing_if = "is_default")]
    last_turn_ticket: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) overrun_reported: bool,
    #[serde(rename = "errands")]
    pub(super) agenda: Agenda,
    #[serde(flatten)]
    pub(super) background: BackgroundWait,
    #[serde(flatten)]
    pub(super) breaker: Breaker,
    #[serde(flatten)]
    pub(super) deliveries: Deliveries,
    #[serde(flatten)]
    pub(super) hand_off: HandOff,
    #[serde(flatten)]
    pub(super) person: Person,
    #[serde(flatten)]
    pub(super) presence: AgentPresence,
    #[serde(flatten)]
    pub(super) recovery: Recovery,
    #[serde(flatten)]
    pub(super) stillness: Stillness,
    #[serde(flatten)]
    pub(super) testimony: Testimony,
}

impl State {
    pub fn from_json(value: Value) -> Result<Self> {
        format::check_version("the state", value["version"].as_u64())?;
        serde_json::from_value(value).context("the state is damaged")
    }

    /// Starts afresh. Tickets, counts, a checker's errors and what is known of the world outlive a stop.
    pub(super) fn begin(&mut self, now: Timestamp, agent_is_new: bool) {
        let mut hand_off = if agent_is_new {
            HandOff::of_new_agent()
        } else {
            HandOff::default()
        };
        hand_off.observe(self.files());
        *self = Self {
            started_at: Some(now),
            stillness: Stillness::starting_at(now),
            hand_off,
            cycle: self.cycle.with_counts_only(),
            last_ticket: self.last_ticket,
            last_turn_ticket: self.last_turn_ticket,
            idle_check: self.idle_check.clone(),
            plan_check: self.plan_check.clone(),
            screen: self.screen.clone(),
            ..Self::default()
        };
        self.presence.observe(&self.screen);
    }

    pub(super) fn new_ticket(&mut self) -> u64 {
        self.last_ticket = self.last_ticket.wrapping_add(1);
        self.last_ticket
    }

    /// Turns are numbered apart, so that the tickets that `step` prints have no gaps.
    pub(super) fn new_turn_ticket(&mut self) -> u64 {
        self.last_turn_ticket = self.last_turn_ticket.wrapping_add(1);
        self.last_turn_ticket
    }

    pub fn tally(&self) -> Tally {
        let is_old = self.presence.is_from_before_the_run(&self.screen);
        Tally {
            claim: if is_old { None } else { self.screen.signal },
            cycles_completed: self.cycles_completed(),
            idle_cycles: self.idle_cycles(),
        }
    }

    pub(super) fn remember(&mut self, at: Timestamp, action: &Action) {
        self.recent_actions.push_front(RecentAction {
            at,
            action: action.to_string(),
        });
        self.recent_actions.truncate(RECENT_ACTIONS);
    }

    /// Stops a machine without a step of its own, when the whole run is over.
    pub fn shut_down(&mut self, reason: StopReason) {
        self.cycle.restore(Phase::Stopped);
        self.stop_reason.get_or_insert(reason);
        self.timers.clear();
        self.attention = None;
    }

    /// Takes back a stop whose cause has gone. The host then starts the agent again.
    pub fn revive(&mut self) {
        self.cycle = self.cycle.with_counts_only();
        self.cycle.restore(Phase::Watching);
        self.stop_reason = None;
        self.agenda = Agenda::default();
    }

    /// Takes the phase from a journal that is told and not decided again.
    pub fn restore_phase(&mut self, phase: Phase) {
        self.cycle.restore(phase);
    }

    pub fn phase(&self) -> Phase {
        self.cycle.phase()
    }

    /// Cycles started.
    #[cfg(test)]
    pub fn cycles(&self) -> u32 {
        self.cycle.started()
    }

    pub fn cycles_completed(&self) -> u32 {
        self.cycle.completed()
    }

    /// It has asked for another agent process, and not yet heard of it.
    pub fn is_restarting(&self) -> bool {
        self.presence.is_restarting()
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.timers.values().min().copied()
    }

    /// Cycles in a row that left the work tree as it was.
    pub fn idle_cycles(&self) -> u32 {
        self.breaker.idle_cycles()
    }

    /// How full the context is, if that is known for the newest turn.
    pub fn context_percent(&self) -> Option<u64> {
        self.testimony.context_percent()
    }

    /// As the host last reported them.
    pub fn files(&self) -> &Files {
        self.hand_off.files()
    }

    /// The step that the phase is sending or waiting for.
    pub fn current_step(&self) -> Option<Step> {
        self.cycle.step()
    }

    /// The agent's state and kind, by the screen and the signals together.
    pub(super) fn condition(&self) -> (AgentState, Option<Kind>) {
        self.testimony.condition(&self.screen)
    }

    pub fn outage(&self, config: &Config) -> Option<Outage> {
        if matches!(self.attention, Some(Attention::Auth | Attention::Billing)) {
            return Some(Outage::Account);
        }
        let has_failed = self.condition().0 == AgentState::Error && self.deliveries.are_settled();
        match self.recovery.next_try() {
            Some((Some(Kind::Quota), until)) => Some(Outage::Limit { until }),
            // The last try has a time for as long as its chance lasts.
            None if has_failed && self.recovery.retries_are_spent(config) => {
                Some(Outage::ApiErrors)
            }
            _ => None,
        }
    }

    /// What comes next in words, and when if that is known.
    pub fn waiting_for(&self) -> (String, Option<Timestamp>) {
        let ends = |timer| self.timers.get(&timer).copied();
        let (what, until) = if self.phase() == Phase::Stopped {
            ("nothing", None)
        } else if self.paused {
            ("`codeman ctl resume`", None)
        } else if let Some(reason) = self.attention {
            return (format!("a person: {reason}"), ends(Timer::Decline));
        } else if let Some(until) = ends(Timer::Hold) {
            ("the quota to reset", Some(until))
        } else if let Some((kind, due)) = self.recovery.next_try() {
            let what = if kind == Some(Kind::Quota) {
                "the usage limit to reset"
            } else {
                "the next try"
            };
            (what, ends(Timer::Recovery).or(Some(due)))
        } else if self.deliveries.pending().is_some() {
            ("the agent to take the keys", ends(Timer::Delivery))
        } else if self.awaiting_direction.is_some() {
            ("the goal's verdict", None)
        } else if self.idle_check.ticket.or(self.plan_check.ticket).is_some() {
            ("the AI check", None)
        } else if self.screen.state == AgentState::Working {
            ("the turn to end", None)
        } else if self.background.since().is_some() {
            ("background shells", ends(Timer::Background))
        } else if self.person.interrupted_until().is_some() {
            (
                "the person who interrupted the turn",
                self.person.interrupted_until(),
            )
        } else if self.screen.is_free() {
            ("the prompt to stay free", self.wake_at())
        } else {
            ("a free prompt", None)
        };
        (what.into(), until)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn released() -> Value {
        serde_json::from_str(include_str!("../../tests/formats/state-v1.json")).unwrap()
    }

    fn rewritten(state: &Value) -> Value {
        json!(State::from_json(state.clone()).unwrap())
    }

    #[test]
    fn a_released_state_is_written_as_it_was_read() {
        assert_eq!(rewritten(&released()), released());
    }

    #[test]
    fn the_keys_that_are_left_out_at_their_default_are_kept_otherwise() {
        let (mut state, at) = (released(), "2026-01-15T08:00:05Z");
        for (key, value) in [
            (
                "cycle",
                json!({"started_at": at, "rescue": true, "outdated": true, "outdated_unseen": 2, "task": true}),
            ),
            ("last_turn_ticket", json!(4)),
            (
                "files",
                json!(Files {
                    has_memory: true,
                    ..Files::default()
                }),
            ),
            ("hand_off_request", json!({"stamp_before": "a"})),
            ("hand_off_misses", json!(1)),
            ("hand_off_unwatched", json!(true)),
            ("context_is_blank", json!(true)),
            ("context_was_kept", json!(true)),
            ("interrupted_until", json!(at)),
            ("turn_signalled_at", json!(at)),
            ("signalled_failure", json!({"at": at, "kind": "api"})),
            ("owes_decline_note", json!(true)),
            ("overrun_reported", json!(true)),
            ("turn_is_unseen", json!(true)),
            ("resume_is_untried", json!(true)),
            ("dialog_closed_at", json!(at)),
        ] {
            state[key] = value;
            assert_eq!(rewritten(&state), state, "{key}");
        }
    }

    #[test]
    fn an_unknown_key_or_a_wrong_value_is_refused() {
        for (key, value, cause) in [
            ("setback", json!(1), "unknown field `setback`"),
            ("setbacks", json!("many"), "expected u32"),
            ("phase", json!("resting"), "unknown variant `resting`"),
            ("cycle", json!({}), "missing field `started_at`"),
        ] {
            let mut state = released();
            state[key] = value;
            let error = format!("{:#}", State::from_json(state).unwrap_err());
            assert!(
                error.starts_with("the state is damaged") && error.contains(cause),
                "{error}"
            );
        }
    }
}
