//! What a goal is told, and what it asks for. Journals hold these, so their JSON is a stored format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::Goal;
use super::judgement::{Checked, Judgement};
use crate::time::Timestamp;
use crate::verdict::{Claim, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GoalStatus {
    Refining,
    Active,
    Verifying,
    Paused,
    Complete,
    Cancelled,
}

/// What a person asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GoalRequest {
    Pause,
    /// This also approves an edit.
    Resume,
    Cancel,
    Edit(Goal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GoalEvent {
    TurnSettled {
        signal: Option<Claim>,
        context_percent: Option<u64>,
    },
    /// The agent works again, so any evidence being gathered is void.
    TurnStarted,
    Person(GoalRequest),
    Submit(String),
    AgentPause(String),
    Checked {
        ticket: u64,
        checked: Checked,
    },
    /// The verifier's time has come, and nothing holds it back.
    VerifierMayRun,
    /// The verifier would run on paid credits, so it is ended and starts anew later.
    VerifierMustWait,
    Verified {
        ticket: u64,
        judgement: Judgement,
        /// After an error, whether another try could go better.
        #[serde(default, skip_serializing_if = "is_default")]
        retry: Option<Retry>,
    },
    /// The work was verified, but could not be committed or merged for this reason.
    SentBack(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    AfterError,
    /// The verifier is at a usage limit.
    AfterLimit {
        #[schemars(with = "Option<String>")]
        resets_at: Option<Timestamp>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Examination {
    Check { ticket: u64 },
    Verify { ticket: u64, result: Option<String> },
    Cancel { ticket: u64 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum GoalEffect {
    Examine(Examination),
    Prompt(String),
    Cycle,
    Announce(GoalStatus, String),
    /// The verifier is at a usage limit, and is asked again at this time.
    VerifierLimited(Timestamp),
    /// The goal is met or given up.
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastVerdict {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// `checks`, `verifier`, or `commit` for a task that was sent back.
    pub by: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}
