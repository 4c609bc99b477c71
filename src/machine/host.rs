//! What the host knows.

use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

/// What the machine's driver knows, as opposed to what the user sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub clear_command: String,
    pub init_command: Option<String>,
    /// The agent ends with the run, and can be started again.
    pub owns_agent: bool,
    pub until: Option<Timestamp>,
    /// The kickstart of a goal. With one, the driver is asked what follows each turn.
    pub goal_brief: Option<String>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clear_command: "/clear".into(),
            init_command: Some("/init".into()),
            owns_agent: false,
            until: None,
            goal_brief: None,
        }
    }
}
