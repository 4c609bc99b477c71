//! What a session is given, and does not change itself. Journals hold this, so its keys are a stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::detect::Profile;
use crate::machine::Host;
use crate::policy::backlog::TaskList;
use crate::settings::Settings;
use crate::verdict::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    /// Its commands are those of the agent that was seen last.
    pub host: Host,
    /// What `--prompt` gave.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: Option<String>,
    /// The command of each agent, in the user's order of preference. Empty for an agent in tmux.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: Vec<String>,
    /// The clear and init commands of each profile that has been seen, since jobs can run different agents.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commands: BTreeMap<String, (String, Option<String>)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tasks: Option<TaskList>,
}

impl Setup {
    /// Takes the agent's own commands from its profile. Returns whether that changed anything.
    pub fn adopt(&mut self, profile: &Profile) -> bool {
        let commands = (
            profile.commands.clear.clone(),
            profile.commands.init.clone(),
        );
        let is_new = self
            .commands
            .insert(profile.name.clone(), commands.clone())
            .is_none();
        let before = self.host.clone();
        (self.host.clear_command, self.host.init_command) = commands;
        is_new || self.host != before
    }

    pub fn host_for(&self, profile: &str) -> Host {
        let mut host = self.host.clone();
        if let Some(commands) = self.commands.get(profile) {
            (host.clear_command, host.init_command) = commands.clone();
        }
        host
    }
}
