//! What the agent's signals say. They can shorten a wait or forbid a key, but only the screen can allow one.

use serde::{Deserialize, Serialize};

use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, Verdict, is_default};

/// The screen shows the end of a turn within this time of the signal.
const SCREEN_LAG: Period = Period::seconds(2);

/// The agent has signalled the end of its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TurnEnd {
    at: Timestamp,
    /// How long the screen must still stand still.
    confirm: Period,
}

/// The agent has signalled that its turn failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SignalledFailure {
    at: Timestamp,
    kind: Option<Kind>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Testimony {
    /// When the agent last said that a turn is running, if it has not said since that it ended.
    #[serde(skip_serializing_if = "is_default")]
    turn_signalled_at: Option<Timestamp>,
    #[serde(rename = "turn_end_hook")]
    turn_end: Option<TurnEnd>,
    #[serde(rename = "signalled_failure", skip_serializing_if = "is_default")]
    failure: Option<SignalledFailure>,
    /// The open dialog is not a plan, whatever it looks like.
    #[serde(rename = "asking_hook")]
    is_asking: bool,
    context_percent: Option<u64>,
}

impl Testimony {
    pub fn on_turn_began(&mut self, now: Timestamp) {
        self.turn_signalled_at = Some(now);
        self.turn_end = None;
        self.failure = None;
    }

    pub fn on_turn_ended(&mut self, now: Timestamp, confirm: Period) {
        self.turn_signalled_at = None;
        self.turn_end = Some(TurnEnd { at: now, confirm });
        self.is_asking = false;
    }

    pub fn on_turn_failed(&mut self, now: Timestamp, kind: Option<Kind>) {
        self.turn_signalled_at = None;
        self.failure = Some(SignalledFailure { at: now, kind });
    }

    pub fn on_dialog_opened(&mut self) {
        self.is_asking = true;
    }

    /// Nothing that was said about the last turn holds any longer.
    pub fn forget_turn(&mut self) {
        self.turn_signalled_at = None;
        self.turn_end = None;
        self.failure = None;
    }

    /// After a pause the screen must stand still for the full time again.
    pub fn forget_confirmation(&mut self) {
        self.turn_end = None;
    }

    /// Keys have gone out, so how the last turn ended no longer matters.
    pub fn forget_turn_end(&mut self) {
        self.turn_end = None;
        self.failure = None;
    }

    /// Returns whether the agent still said that a turn is running.
    pub fn overrule_turn(&mut self) -> bool {
        self.turn_signalled_at.take().is_some()
    }

    /// A screen that still moves well after a signal shows a turn that went on, or another one.
    pub fn on_movement(&mut self, screen: &Verdict, shows_a_turn: bool, now: Timestamp) {
        self.is_asking &= screen.state == AgentState::Blocked;
        self.turn_end.take_if(|end| now > end.at + SCREEN_LAG);
        self.failure
            .take_if(|failure| shows_a_turn && now > failure.at + SCREEN_LAG);
    }

    pub fn has_turn_ended(&self) -> bool {
        self.turn_end.is_some()
    }

    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    /// When a screen that has been still since `still_since` confirms the signalled end of the turn.
    pub fn confirms_at(&self, still_since: Timestamp) -> Option<Timestamp> {
        self.turn_end
            .as_ref()
            .map(|end| end.at.max(still_since) + end.confirm)
    }

    /// How long a running turn forbids keys at a screen that looks idle. The end of a turn is not always
    /// signalled, so a screen that stays still for all of `patience` wins.
    pub fn forbids_until(
        &self,
        screen: &Verdict,
        still_since: Timestamp,
        patience: Period,
    ) -> Option<Timestamp> {
        if screen.state != AgentState::Idle || screen.interrupted {
            return None;
        }
        self.turn_signalled_at
            .map(|at| at.max(still_since) + patience)
    }

    /// The screen's state and kind, unless it looks idle after a turn that the agent says has failed.
    pub fn condition(&self, screen: &Verdict) -> (AgentState, Option<Kind>) {
        if screen.state != AgentState::Idle {
            return (screen.state, screen.kind);
        }
        match self.failure {
            Some(SignalledFailure {
                kind: Some(Kind::Quota),
                ..
            }) => (AgentState::Limited, Some(Kind::Quota)),
            Some(failure) => (AgentState::Error, failure.kind),
            None => (screen.state, screen.kind),
        }
    }

    pub fn context_percent(&self) -> Option<u64> {
        self.context_percent
    }

    pub fn set_context_percent(&mut self, percent: Option<u64>) {
        self.context_percent = percent;
    }
}
