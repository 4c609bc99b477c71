//! What an agent says about itself without its screen, in terms that name no agent.
//!
//! Signals come from hooks and from files that an agent writes anyway. They can forbid a key and shorten a wait,
//! but only the screen can allow a key. The JSON names are stored in journals and accepted by `step`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{head, tail};
use crate::verdict::{Kind, QuotaWindow, is_default};

const MOST_PROMPT_BYTES: usize = 200;
const MOST_REPLY_BYTES: usize = 4000;
const MOST_MESSAGE_BYTES: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Hook")]
pub enum Signal {
    /// A turn is running, or has gone on after a dialog.
    TurnBegan,
    /// The agent took a prompt that starts with this text, so a turn is running.
    PromptSubmitted(String),
    /// The turn has just ended well.
    #[serde(rename = "stop")]
    TurnEnded,
    /// The turn has just ended in an error. `kind` is null if the agent's reason is not one that codeman knows.
    TurnFailed {
        kind: Option<Kind>,
        message: String,
    },
    /// The turn was cut short by a key.
    TurnInterrupted,
    /// The prompt has been idle for a good while.
    IdlePrompt,
    /// A dialog that is not a plan has opened.
    #[serde(rename = "elicitation")]
    DialogOpened,
    Cleared,
    /// The end of the newest reply. It comes before the signal that ends the turn.
    Reply(String),
    /// The id by which the agent can resume its present conversation.
    Conversation(String),
    Usage(Usage),
}

impl Signal {
    /// What still counts of a signal that is read after its agent has ended. Only the spending does, since all else
    /// would be taken for news of the next agent.
    pub fn after_its_agent(self) -> Option<Self> {
        let Self::Usage(usage) = self else {
            return None;
        };
        Some(Self::Usage(Usage {
            meter: usage.meter,
            tokens: usage.tokens,
            cost: usage.cost,
            ..Usage::default()
        }))
    }

    pub(super) fn prompt(text: &str) -> Self {
        // Claude Code puts a paste inside a tag.
        let pasted = text.trim_start().strip_prefix("<pasted_content");
        let inside = pasted.and_then(|rest| rest.split_once('>'));
        let text = inside.map_or(text, |(_, inside)| inside);
        Self::PromptSubmitted(head(text.trim_start(), MOST_PROMPT_BYTES).into())
    }

    pub(super) fn reply(text: &str) -> Option<Self> {
        let text = text.trim();
        (!text.is_empty()).then(|| Self::Reply(text.into()))
    }

    /// Keeps only the end of a long reply, since a signal goes into the journal.
    pub fn shortened(self) -> Self {
        match self {
            Self::Reply(text) => Self::Reply(tail(&text, MOST_REPLY_BYTES).into()),
            other => other,
        }
    }

    pub(super) fn failure(kind: Option<Kind>, message: &str) -> Self {
        Self::TurnFailed {
            kind,
            message: head(message.trim(), MOST_MESSAGE_BYTES).into(),
        }
    }
}

/// What the agent has spent. A figure that this report does not know is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// Names what `tokens` and `cost` are totals of, such as one conversation. Totals under one name only grow,
    /// unless the agent has started to count again from zero.
    pub meter: String,
    /// Input and output tokens, without those that were read from a cache.
    pub tokens: Option<u64>,
    /// In US dollars.
    pub cost: Option<f64>,
    /// The totals include what was spent before the run, so only their growth counts.
    #[serde(skip_serializing_if = "is_default")]
    pub began_earlier: bool,
    /// The share of the context in use, where 100 is the point at which the agent compacts it.
    pub context_percent: Option<u64>,
    /// The size of the model's context, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    /// The windows that this report knows.
    pub quota: Vec<QuotaWindow>,
}
