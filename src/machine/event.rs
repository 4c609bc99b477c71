//! What the machine can be told.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reasons::StopReason;
use crate::agent::signal::Signal;
use crate::verdict::{Verdict, is_default};

// The empty braces let serde refuse unknown keys, which it does not do for unit variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Event {
    /// Only time has passed.
    Tick {},
    Screen(Box<Verdict>),
    /// How an action that types went.
    Sent {
        ticket: Option<u64>,
        outcome: SendOutcome,
        #[serde(default, skip_serializing_if = "is_default")]
        reason: String,
        /// The screen just afterwards.
        #[serde(default, skip_serializing_if = "is_default")]
        screen: Option<Box<Verdict>>,
    },
    AiResult {
        ticket: u64,
        verdict: AiVerdict,
        #[serde(default)]
        reason: String,
    },
    Hook {
        hook: Signal,
    },
    /// Tokens in the context, and its size if the agent reports one.
    Context {
        used: u64,
        size: Option<u64>,
    },
    /// The work tree at the start, and after each cycle. Null if it cannot be known.
    WorkTree {
        fingerprint: Option<String>,
    },
    /// A person pressed a key.
    Typing {
        /// It was a key that interrupts a turn.
        #[serde(default, skip_serializing_if = "is_default")]
        interrupt: bool,
    },
    /// The files in the agent's folder have changed. This fires no timer, so it can go before a screen.
    Files(Files),
    /// A task to type at the next free prompt, outside any cycle.
    Prompt {
        text: String,
    },
    /// The answer to a `turn_ended` action.
    Direct {
        ticket: u64,
        direction: Direction,
    },
    /// These settings were just set.
    Reconfigured {
        keys: Vec<String>,
    },
    /// The host was restarted beside the same agent.
    Reattached {},
    /// The agent was started again.
    AgentRestarted {
        /// It was asked to resume its conversation.
        #[serde(default, skip_serializing_if = "is_default")]
        resumed: bool,
    },
    /// Another agent is to take the work over now.
    Switch {},
    Start {},
    Stop {
        #[serde(default)]
        reason: StopReason,
    },
    Pause {},
    Resume {},
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SendOutcome {
    Delivered,
    /// No key that submits anything was sent, because the pane was not ready.
    Refused,
    /// Keys were sent, but the agent did not react as it should.
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AiVerdict {
    Idle,
    Working,
    PlanMode,
    NotPlanMode,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Prompt(String),
    Cycle,
    /// Type the kickstart in a fresh context.
    FreshStart {
        /// The conversation may hold a person's own work, which is not cleared without a hand-off.
        may_be_persons: bool,
    },
    Stop(StopReason),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    /// Any text that changes when the hand-off file is written. Null if the file is missing or empty.
    pub hand_off: Option<String>,
    /// The agent's memory file exists, so init is skipped.
    pub has_memory: bool,
}
