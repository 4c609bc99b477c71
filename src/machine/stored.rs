//! The stored form of the machine's state: the JSON that `step` prints, and that runs and journals keep.
//!
//! Every key here is a promise to later releases. A key that is added needs a default, and is left out while it has
//! that value. The types that own the state convert to and from this one, so they can change freely.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::action::Step;
use super::event::Files;
use super::phase::Phase;
use super::reasons::{Attention, StopReason};
use super::timer::Timer;
use crate::time::{Period, Timestamp};
use crate::verdict::{Kind, Verdict, is_default};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredState {
    pub version: u32,
    pub phase: Phase,
    pub paused: bool,
    pub stop_reason: Option<StopReason>,
    pub started_at: Option<Timestamp>,
    pub cycles: u32,
    pub cycles_completed: u32,
    pub timers: BTreeMap<Timer, Timestamp>,
    pub recent_actions: VecDeque<RecentAction>,
    pub screen: Verdict,
    pub attention: Option<Attention>,
    pub idle_check: Checker,
    pub plan_check: Checker,
    pub awaiting_direction: Option<u64>,
    pub last_ticket: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub last_turn_ticket: u64,
    pub cycle: Option<StoredCycle>,
    #[serde(rename = "errands")]
    pub prompts: VecDeque<String>,
    pub step_spoiled: bool,
    pub disturbed: bool,
    pub quiet_since: Timestamp,
    pub agent_state_since: Timestamp,
    pub progress_at: Timestamp,
    /// Null before the agent was seen, and empty once it has worked.
    pub first_screen: Option<String>,
    pub silence_handled: bool,
    #[serde(rename = "vouched")]
    pub presumed_idle: bool,
    pub newest_prompt: Option<String>,
    pub person_seen: bool,
    pub delivery: Option<Delivery>,
    pub unsent: Option<Delivery>,
    pub screen_is_old: bool,
    pub echoed: VecDeque<String>,
    pub setbacks: u32,
    pub failures: u32,
    pub displacements: u32,
    pub hold_until: Timestamp,
    pub turn_end_hook: Option<TurnEnd>,
    pub asking_hook: bool,
    pub context_percent: Option<u64>,
    pub trouble: Option<Trouble>,
    pub interrupted_prompt: Option<String>,
    pub hung_recoveries: u32,
    pub restarts: u32,
    pub restarting: bool,
    pub background_since: Option<Timestamp>,
    pub background_tolerated: u32,
    pub work_tree: Option<String>,
    pub work_tree_cycle: u32,
    pub idle_cycles: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub files: Files,
    #[serde(skip_serializing_if = "is_default")]
    pub hand_off_request: Option<HandOffRequest>,
    #[serde(skip_serializing_if = "is_default")]
    pub hand_off_misses: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub hand_off_unwatched: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub context_is_blank: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub context_was_kept: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub interrupted_until: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub turn_signalled_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub signalled_failure: Option<SignalledFailure>,
    #[serde(skip_serializing_if = "is_default")]
    pub owes_decline_note: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub overrun_reported: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub turn_is_unseen: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub resume_is_untried: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub dialog_closed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecentAction {
    pub at: Timestamp,
    pub action: String,
}

#[derive(Serialize, Deserialize)]
pub struct StoredCycle {
    pub started_at: Timestamp,
    pub rescue: bool,
    pub outdated: bool,
    pub outdated_unseen: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: bool,
}

/// One of the two AI checkers. Scripts may read this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checker {
    /// The ticket of the check that is running.
    pub ticket: Option<u64>,
    pub cooldown_until: Option<Timestamp>,
    /// Errors in a row.
    pub errors: u32,
    /// Negative answers about the present screen.
    pub refusals: u32,
    pub disabled: bool,
}

/// Keys that were asked for and are not known to have arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub ticket: u64,
    pub step: Step,
    /// Empty for a key or a menu row.
    pub text: String,
    /// The screen's fingerprint before the keys.
    pub before: String,
    /// The newest prompt before the keys.
    pub prompt_before: Option<String>,
    /// There is reason to think that the keys did not go out, so a changed screen is no proof.
    pub doubted: bool,
}

/// The agent has signalled the end of its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    pub at: Timestamp,
    /// How long the screen must still stand still.
    pub confirm: Period,
}

/// The agent has signalled that its turn failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalledFailure {
    pub at: Timestamp,
    pub kind: Option<Kind>,
}

/// A hand-off has been asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandOffRequest {
    /// The file's stamp at that moment.
    pub stamp_before: Option<String>,
}

/// Work that was cut short, and that the machine means to continue. It lasts until a turn ends well.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trouble {
    /// `None` if the machine's own key ended the turn.
    pub kind: Option<Kind>,
    pub attempts: u32,
    pub due: Option<Timestamp>,
    /// A banner's reset time is read only once, because later the same clock time would mean tomorrow.
    pub banner_is_read: bool,
    /// The fingerprint of the banner that the last attempt answered.
    pub answered: Option<String>,
    /// When the machine's own keys may have left the screen looking idle.
    pub hidden_at: Option<Timestamp>,
    /// The prompt of an interrupted turn, which some agents put back into the box.
    pub prompt: Option<String>,
    /// The box as it first held that prompt. Any change to it is a person's.
    pub given_back: Option<String>,
}
