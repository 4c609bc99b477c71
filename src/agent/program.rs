//! The tables of a profile that describe the agent's program, as opposed to its screen.

use std::collections::BTreeMap;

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
    /// The format of the agent's own files. With none, they are not read.
    pub dialect: Option<Dialect>,
    /// The folder that holds those files, below the home folder.
    pub home: String,
    /// The environment variable that names another folder for them.
    pub home_variable: Option<String>,
    /// The largest context that the agent uses before it compacts, in tokens, however large the model's is.
    pub compacts_at: Option<u64>,
    /// Flags to add if the program's help lists them.
    pub add: Vec<AddedFlag>,
    /// Flags to add for a backlog if the program's help lists them, each as one word.
    pub task_flags: Vec<String>,
    /// A variable that it gives to the commands that it runs, and that a person's shell does not have.
    pub command_variable: Option<String>,
    /// A variable that it gives to its hooks and MCP servers, and not to its commands.
    pub helper_variable: Option<String>,
    /// The words that come before a conversation's id to resume it.
    pub resume: Vec<String>,
    /// The flags and subcommands that choose a conversation, which a restart leaves out. A flag is written as in a
    /// help text: `--continue`, `--session-id <id>` or `--resume [id]`.
    pub first_start_only: Vec<String>,
    /// The flags that are part of the first prompt, which a resumed conversation has already had.
    pub prompt_flags: Vec<String>,
    /// What `run` says at its start about the dialogs that the agent is likely to stop at.
    pub stall: Option<StallWarning>,
}

/// The formats of transcripts and settings that codeman can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    Claude,
    Codex,
    Pi,
    Qwen,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddedFlag {
    pub flag: String,
    /// The flags that it cannot be used with.
    #[serde(default)]
    pub unless: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StallWarning {
    pub say: String,
    /// Said as well if the agent makes its own commits.
    pub say_of_commits: Option<String>,
    /// The arguments that make the warning needless: `--flag`, or `--flag=value`.
    #[serde(default)]
    pub unless: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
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
    /// Goes from the mode that asks before each edit to the one that accepts edits, and no command.
    pub accept_edits: Vec<String>,
}

/// Commands that answer a prompt on stdin. Empty if the agent has none.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Print {
    /// With no tools.
    pub check: Vec<String>,
    /// With tools to read files and run commands. It must grant no command by itself.
    pub verify: Vec<String>,
    /// With tools to read files only, for when the worker's rights cannot be passed on. If empty, `verify` is used.
    pub read: Vec<String>,
    pub model_flag: Option<String>,
    /// Passes a rule that forbids a tool call. With it, the verifier gets the denials of the project and the agent.
    pub deny_flag: Option<String>,
    /// The worker's flags that all three commands repeat, as those for its model do. Each is written as in a help text.
    pub follow_flags: Vec<String>,
    /// The worker's flags that only `verify` repeats, since they allow commands or set up their sandbox.
    pub grant_flags: Vec<String>,
    /// The files that hold the worker's rights, with the weakest first.
    pub settings: Vec<String>,
    /// The keys of those files that matter.
    pub settings_keys: Vec<String>,
    /// `read` is used if the worker has any of these: a `--flag`, a `/setting` or a `$VARIABLE`.
    pub no_shell_with: Vec<String>,
    /// `read` is used unless the worker has all of these.
    pub shell_needs: Vec<String>,
    /// The format of the agent's rules, where they need more than its flags.
    pub rules: Option<Rules>,
    /// The variable that passes settings, for the format `opencode`.
    pub settings_variable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rules {
    Claude,
    Codex,
    Opencode,
    Qwen,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// Passes a settings file to the agent.
    pub flag: String,
    /// The agent's own settings, below the home folder.
    pub file: String,
    /// The events to report when the agent's version is not known.
    pub events: Vec<String>,
    /// The first version that knows an event. An agent that is given an unknown event runs no hook at all.
    pub since: BTreeMap<String, String>,
    /// Passes a plugin's folder. It is preferred to `flag`, because it leaves the user's settings as they are.
    pub plugin_flag: Option<String>,
    /// The agent's status line is given its cost and quota.
    pub status_line: bool,
}

impl Hooks {
    /// The events that the agent knows, going by what its `--version` has printed.
    pub fn events_for(&self, version: Option<&str>) -> Vec<String> {
        let Some(version) = version.and_then(version_numbers) else {
            return self.events.clone();
        };
        let later = self.since.keys().filter(|it| !self.events.contains(it));
        let is_known = |event: &&String| {
            let first = self.since.get(*event).and_then(|it| version_numbers(it));
            first.is_none_or(|first| version >= first)
        };
        let all = self.events.iter().chain(later);
        all.filter(is_known).cloned().collect()
    }
}

/// The numbers of the first word that looks like `2.1.73`.
fn version_numbers(text: &str) -> Option<Vec<u32>> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.')
        .filter(|word| word.matches('.').count() == 2)
        .find_map(|word| word.split('.').map(|it| it.parse().ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_asked_for_only_from_a_version_that_knows_it() {
        let hooks: Hooks =
            toml::from_str("events = ['Stop', 'Ask']\nsince = { Ask = '2.0.45', Fail = '2.1.78' }")
                .unwrap();
        for (version, events) in [
            (Some("1.0.98 (Agent)"), "Stop"),
            (Some("2.1.9"), "Stop Ask"),
            (Some("agent v2.1.78"), "Stop Ask Fail"),
            (Some("10.0.0-beta"), "Stop Ask Fail"),
            (Some("no such option"), "Stop Ask"),
            (None, "Stop Ask"),
        ] {
            assert_eq!(hooks.events_for(version).join(" "), events, "{version:?}");
        }
    }
}
