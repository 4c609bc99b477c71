//! What the machine asks its host to do. Each action has a ticket, a number that its answer must quote.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::verdict::{AgentState, Kind, is_default, name_of};

/// Why keys are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Update,
    Clear,
    Init,
    Kickstart,
    Prompt,
    Continue,
    AutoAccept,
    LeaveLimitMenu,
    Dismiss,
    Interrupt,
    Decline,
}

/// A purpose, for which the agent's profile knows the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Dismiss,
    Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Idle,
    Plan,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    /// Type `text` and submit it.
    Type {
        ticket: u64,
        step: Step,
        text: String,
        /// The state and fingerprint of the still screen that this was decided on.
        on: AgentState,
        fingerprint: String,
        /// The text is in the box already, and only needs its Enter.
        #[serde(default, skip_serializing_if = "is_default")]
        typed: bool,
    },
    /// Choose the row with this label, in a dialog of this kind.
    Choose {
        ticket: u64,
        step: Step,
        label: String,
        kind: Option<Kind>,
        /// The dialog has no row that accepts edits, so that mode is to be switched on once it has closed.
        #[serde(default, skip_serializing_if = "crate::verdict::is_default")]
        accept_edits: bool,
    },
    Press {
        ticket: u64,
        key: Key,
    },
    /// Close the permission dialog or question with this fingerprint, and grant nothing.
    Decline {
        ticket: u64,
        fingerprint: String,
    },
    /// Ask the AI, and answer with `ai_result`.
    AiCheck {
        ticket: u64,
        check: Check,
    },
    CancelAiCheck {
        ticket: u64,
    },
    /// Answer with `direct`.
    TurnEnded {
        ticket: u64,
    },
    /// Answer with `agent_restarted`.
    RestartAgent {
        ticket: u64,
    },
}

impl Action {
    pub fn ticket(&self) -> u64 {
        match *self {
            Self::Type { ticket, .. }
            | Self::Choose { ticket, .. }
            | Self::Press { ticket, .. }
            | Self::Decline { ticket, .. }
            | Self::AiCheck { ticket, .. }
            | Self::CancelAiCheck { ticket }
            | Self::TurnEnded { ticket }
            | Self::RestartAgent { ticket } => ticket,
        }
    }

    /// The same decision without the text of its prompt, which another release may word differently.
    pub fn without_wording(&self) -> Self {
        let mut action = self.clone();
        if let Self::Type { text, .. } = &mut action {
            text.clear();
        }
        action
    }

    pub fn sends_keys(&self) -> bool {
        matches!(
            self,
            Self::Type { .. } | Self::Choose { .. } | Self::Press { .. } | Self::Decline { .. }
        )
    }
}

impl Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type {
                step, typed: true, ..
            } => write!(out, "press Enter on the typed {}", name_of(step)),
            Self::Type { step, text, .. } => {
                write!(out, "type {}: {}", name_of(step), one_line(text, 60))
            }
            Self::Choose {
                label,
                accept_edits: true,
                ..
            } => write!(out, "choose \"{}\", then allow edits", one_line(label, 60)),
            Self::Choose { label, .. } => write!(out, "choose \"{}\"", one_line(label, 60)),
            Self::Press {
                key: Key::Dismiss, ..
            } => out.write_str("dismiss the survey"),
            Self::Press {
                key: Key::Interrupt,
                ..
            } => out.write_str("interrupt the turn"),
            Self::Decline { .. } => out.write_str("decline the dialog"),
            Self::AiCheck { check, .. } => write!(out, "start the AI {} check", name_of(check)),
            Self::CancelAiCheck { .. } => out.write_str("cancel the AI check"),
            Self::TurnEnded { .. } => out.write_str("weigh the turn against the goal"),
            Self::RestartAgent { .. } => out.write_str("restart the agent"),
        }
    }
}
