//! The tables of a profile that describe the agent's program, as opposed to its screen.

use schemars::JsonSchema;
use serde::Deserialize;

/// How the agent's process is recognised and started.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    /// The names of its executable or script, and of the package that holds it.
    pub names: Vec<String>,
    /// The files that its init command writes. `run` skips init while one of them exists.
    pub memory_files: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    pub clear: String,
    pub init: Option<String>,
}

impl Default for Commands {
    fn default() -> Self {
        Self {
            clear: "/clear".into(),
            init: None,
        }
    }
}

/// Keys by their names in tmux.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    pub interrupt: Vec<String>,
    /// Closes a `dismissible` dialog without answering it.
    pub dismiss: Vec<String>,
    /// Closes a permission dialog or a question without granting or choosing anything.
    pub decline: Vec<String>,
}

/// Commands that answer a prompt on stdin. Empty if the agent has none.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Print {
    /// With no tools.
    pub check: Vec<String>,
    /// With tools to read files and run commands.
    pub verify: Vec<String>,
    pub model_flag: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// Passes a settings file to the agent.
    pub flag: String,
    /// The agent's own settings, below the home folder.
    pub file: String,
    pub events: Vec<String>,
}
