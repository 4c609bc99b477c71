//! Everything that the machine remembers between two events.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::{Action, Step};
use super::agenda::Agenda;
use super::background::BackgroundWait;
use super::breaker::Breaker;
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
use super::stored::{Checker, RecentAction, StoredState};
use super::timer::Timer;
use super::witness::Testimony;
use crate::format;
use crate::settings::Config;
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind, Verdict};

const RECENT_ACTIONS: usize = 20;

/// The default is a machine that starts with its first event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredState", into = "StoredState")]
pub struct State {
    pub phase: Phase,
    pub paused: bool,
    pub stop_reason: Option<StopReason>,
    pub started_at: Option<Timestamp>,
    /// Cycles started.
    pub cycles: u32,
    pub cycles_completed: u32,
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
    last_turn_ticket: u64,
    pub(super) overrun_reported: bool,
    pub(super) agenda: Agenda,
    pub(super) background: BackgroundWait,
    pub(super) breaker: Breaker,
    pub(super) deliveries: Deliveries,
    pub(super) hand_off: HandOff,
    pub(super) person: Person,
    pub(super) presence: AgentPresence,
    pub(super) recovery: Recovery,
    pub(super) stillness: Stillness,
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
            cycles: self.cycles,
            cycles_completed: self.cycles_completed,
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
            cycles_completed: self.cycles_completed,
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
        self.phase = Phase::Stopped;
        self.stop_reason.get_or_insert(reason);
        self.timers.clear();
        self.attention = None;
    }

    /// Takes back a stop whose cause has gone. The host then starts the agent again.
    pub fn revive(&mut self) {
        self.phase = Phase::Watching;
        self.stop_reason = None;
        self.agenda = Agenda::default();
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
        use Phase::*;
        match self.phase {
            SendingUpdate | WaitingUpdate => Some(Step::Update),
            SendingClear | WaitingClear => Some(Step::Clear),
            SendingInit | WaitingInit | MonitoringInit => Some(Step::Init),
            SendingKickstart | WaitingKickstart if self.agenda.cycle().is_none() => {
                Some(Step::Prompt)
            }
            SendingKickstart | WaitingKickstart => Some(Step::Kickstart),
            Watching | ConfirmingIdle | AiChecking | Stopped => None,
        }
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
        let (what, until) = if self.phase == Phase::Stopped {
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

impl From<StoredState> for State {
    fn from(stored: StoredState) -> Self {
        Self {
            agenda: Agenda::load(&stored),
            background: BackgroundWait::load(&stored),
            breaker: Breaker::load(&stored),
            deliveries: Deliveries::load(&stored),
            hand_off: HandOff::load(&stored),
            person: Person::load(&stored),
            presence: AgentPresence::load(&stored),
            recovery: Recovery::load(&stored),
            stillness: Stillness::load(&stored),
            testimony: Testimony::load(&stored),
            phase: stored.phase,
            paused: stored.paused,
            stop_reason: stored.stop_reason,
            started_at: stored.started_at,
            cycles: stored.cycles,
            cycles_completed: stored.cycles_completed,
            timers: stored.timers,
            recent_actions: stored.recent_actions,
            screen: stored.screen,
            attention: stored.attention,
            idle_check: stored.idle_check,
            plan_check: stored.plan_check,
            awaiting_direction: stored.awaiting_direction,
            last_ticket: stored.last_ticket,
            last_turn_ticket: stored.last_turn_ticket,
            overrun_reported: stored.overrun_reported,
        }
    }
}

impl From<State> for StoredState {
    fn from(state: State) -> Self {
        let mut stored = Self {
            version: format::VERSION,
            phase: state.phase,
            paused: state.paused,
            stop_reason: state.stop_reason,
            started_at: state.started_at,
            cycles: state.cycles,
            cycles_completed: state.cycles_completed,
            timers: state.timers,
            recent_actions: state.recent_actions,
            screen: state.screen,
            attention: state.attention,
            idle_check: state.idle_check,
            plan_check: state.plan_check,
            awaiting_direction: state.awaiting_direction,
            last_ticket: state.last_ticket,
            last_turn_ticket: state.last_turn_ticket,
            overrun_reported: state.overrun_reported,
            ..Self::default()
        };
        state.agenda.save(&mut stored);
        state.background.save(&mut stored);
        state.breaker.save(&mut stored);
        state.deliveries.save(&mut stored);
        state.hand_off.save(&mut stored);
        state.person.save(&mut stored);
        state.presence.save(&mut stored);
        state.recovery.save(&mut stored);
        state.stillness.save(&mut stored);
        state.testimony.save(&mut stored);
        stored
    }
}
