//! Everything that the machine remembers. It is saved between events, so a field's name is part of the format.

use std::collections::{BTreeMap, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::Checker;
use super::delivery::Delivery;
use super::hooks::TurnEndHook;
use super::trouble::Trouble;
use super::{Action, Attention, StopReason, Timer};
use crate::time::Timestamp;
use crate::verdict::Verdict;

const RECENT_ACTIONS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Watching,
    ConfirmingIdle,
    AiChecking,
    SendingUpdate,
    WaitingUpdate,
    SendingClear,
    WaitingClear,
    SendingInit,
    WaitingInit,
    MonitoringInit,
    SendingKickstart,
    WaitingKickstart,
    #[default]
    Stopped,
}

impl Phase {
    /// Looking for the end of a turn that the machine did not start.
    pub fn is_detecting(self) -> bool {
        matches!(
            self,
            Self::Watching | Self::ConfirmingIdle | Self::AiChecking
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub started_at: Timestamp,
    /// The context was full, so the cycle is only a clear and a kickstart.
    pub rescue: bool,
    /// The agent took another prompt after the hand-off was asked for.
    pub outdated: bool,
    /// How often that happened with no sign of a person.
    pub outdated_unseen: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecentAction {
    pub at: Timestamp,
    pub action: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct State {
    pub version: u32,
    pub phase: Phase,
    pub paused: bool,
    pub stop_reason: Option<StopReason>,
    pub started_at: Option<Timestamp>,
    /// Cycles started.
    pub cycles: u32,
    pub cycles_completed: u32,
    /// When each active timer ends.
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

    pub(super) last_ticket: u64,
    pub(super) cycle: Option<Cycle>,
    /// Prompts that are owed to the agent before any cycle. Each stays first until its turn is over.
    pub(super) errands: VecDeque<String>,
    /// The turn of the current step was cut short, so the step has to be sent again.
    pub(super) step_spoiled: bool,
    /// The screen has changed since the phase began.
    pub(super) disturbed: bool,

    pub(super) quiet_since: Timestamp,
    pub(super) agent_state_since: Timestamp,
    pub(super) progress_at: Timestamp,
    /// The fingerprint of the first screen that showed the agent: what it says may be from another day.
    pub(super) first_screen: Option<String>,
    /// Nothing more is to be done about this unknown screen.
    pub(super) silence_handled: bool,
    /// The AI check or the no-output fallback takes this unknown screen for idle.
    pub(super) vouched: bool,

    /// The newest prompt that any screen has shown.
    pub(super) newest_prompt: Option<String>,
    /// A person's key or draft was seen since the machine last typed.
    pub(super) person_seen: bool,

    pub(super) delivery: Option<Delivery>,
    /// The last delivery, if it was refused or failed.
    pub(super) unsent: Option<Delivery>,
    /// No screen has been seen since the last keys.
    pub(super) screen_is_old: bool,
    /// Fingerprints of the newest texts that the transcript was seen to show.
    pub(super) echoed: VecDeque<String>,
    /// Actions in a row that did not get through, and how many of those were more than refused.
    pub(super) setbacks: u32,
    pub(super) failures: u32,
    /// How many of them found another prompt in their place, with no sign of a person.
    pub(super) displacements: u32,
    /// No keys before this: a back-off, or a person at the keyboard.
    pub(super) hold_until: Timestamp,

    pub(super) turn_end_hook: Option<TurnEndHook>,
    /// A hook has said that the open dialog is not a plan.
    pub(super) asking_hook: bool,
    pub(super) context_percent: Option<u64>,

    pub(super) trouble: Option<Trouble>,
    pub(super) interrupted_prompt: Option<String>,
    pub(super) hung_recoveries: u32,
    pub(super) restarts: u32,
    pub(super) restarting: bool,
    pub(super) background_since: Option<Timestamp>,
    /// This many background shells have been waited for already.
    pub(super) background_tolerated: u32,
    pub(super) work_tree: Option<String>,
    /// `cycles_completed` when the work tree was measured.
    pub(super) work_tree_cycle: u32,
    pub(super) idle_cycles: u32,
}

impl State {
    pub const VERSION: u32 = 1;

    /// A machine that starts with its first event.
    pub fn new() -> Self {
        Self {
            version: Self::VERSION,
            ..Self::default()
        }
    }

    /// Starts afresh. Tickets, counts and a checker's errors outlive a stop.
    pub(super) fn begin(&mut self, now: Timestamp) {
        *self = Self {
            started_at: Some(now),
            quiet_since: now,
            agent_state_since: now,
            progress_at: now,
            cycles: self.cycles,
            cycles_completed: self.cycles_completed,
            last_ticket: self.last_ticket,
            idle_check: self.idle_check.clone(),
            plan_check: self.plan_check.clone(),
            screen: self.screen.clone(),
            ..Self::new()
        };
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.timers.values().min().copied()
    }

    pub(super) fn remember(&mut self, at: Timestamp, action: &Action) {
        self.recent_actions.push_front(RecentAction {
            at,
            action: action.to_string(),
        });
        self.recent_actions.truncate(RECENT_ACTIONS);
    }
}
