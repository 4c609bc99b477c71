//! The public names for how far a goal or a task has come.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::name_of;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    #[default]
    Open,
    Running,
    Done,
    /// It is flagged, and waits on its branch for a person.
    Held,
    /// Its agent has a question, and it waits for the answer.
    Asked,
    Failed,
    Skipped,
}

impl TaskStatus {
    /// Whether the run is through with it, though it is not done.
    pub fn is_lost(self) -> bool {
        matches!(
            self,
            Self::Held | Self::Asked | Self::Failed | Self::Skipped
        )
    }
}

impl fmt::Display for TaskStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&name_of(self))
    }
}
