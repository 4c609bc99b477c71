//! The command that puts a question to a model: on the worker's model and provider, and with no right that the worker
//! lacks. The *worker* is the agent whose work is judged.
//!
//! Most agents take the worker's flags and load their own settings. Their verifier has a shell only while those
//! settings are as they were when the run began. Those with `Rules` are handed a copy of the settings instead.

mod claude;
mod opencode;
mod qwen;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::arguments;
use super::program::{Print, Program, Rules};
use super::user_settings::{LayerSource, SettingsLayer, UserSettings};

/// An agent starts the programs that these settings name by itself, whichever tools it has.
const PROGRAM_SETTINGS: [&str; 6] = [
    "/hooks",
    "/mcp",
    "/mcp_servers",
    "/mcpServers",
    "/notify",
    "/tools/discoveryCommand",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    /// It runs what the worker may run unasked.
    Workers,
    /// The agent has no other way to read a file, so it keeps a shell that can neither write nor reach the network.
    ReadOnly,
    None,
    /// The command is the user's own.
    Unknown,
}

impl Shell {
    /// Tells a verifier how it can look at the work.
    pub fn described(self) -> &'static str {
        match self {
            Self::Workers => {
                "Read files and run commands to find out for yourself. You may run only what the worker could run \
                 unasked. A refused command says nothing against the work: do not work around it, and read instead."
            }
            Self::ReadOnly => {
                "Read files to find out for yourself. Your shell can write nothing, so do not run tests or builds: \
                 judge by reading."
            }
            Self::None => {
                "You have no shell, so you cannot run anything. Judge by reading, with the tools that you are allowed."
            }
            Self::Unknown => "Read files and run commands to find out for yourself.",
        }
    }
}

/// What is known of the worker.
#[derive(Default)]
pub struct WorkerFacts {
    /// Its arguments, without the program, and its settings as they were when the run began.
    pub at_start: UserSettings,
    pub layers_now: Vec<SettingsLayer>,
    pub environment: BTreeMap<String, String>,
    /// False if its command line is hidden, or if it runs in a container, whose walls a verifier would not have.
    pub has_known_rights: bool,
}

#[derive(Debug)]
pub struct PrintCommand {
    pub argv: Vec<String>,
    /// To set on top of the worker's variables.
    pub env: Vec<(String, String)>,
    /// To be passed in a private file after `--settings`, since they can hold keys.
    pub settings: Option<Value>,
    pub shell: Shell,
}

impl PrintCommand {
    fn new(argv: &[String], shell: Shell) -> Self {
        Self {
            argv: argv.to_vec(),
            env: Vec::new(),
            settings: None,
            shell,
        }
    }

    fn add(&mut self, words: &[&str]) {
        self.argv.extend(words.iter().map(|&word| word.into()));
    }
}

pub struct PrintMode<'a> {
    pub print: &'a Print,
    pub program: &'a Program,
    pub worker: &'a WorkerFacts,
}

impl PrintMode<'_> {
    /// For an AI check, which has no tools. An empty `model` means the worker's.
    pub fn check(&self, model: &str) -> Result<PrintCommand> {
        let mut command = PrintCommand::new(&self.print.check, Shell::None);
        let model_flag = self.print.model_flag.as_deref();
        let replaced = if model.is_empty() { None } else { model_flag };
        if self.starts_the_agent(&command.argv) {
            self.refuse_new_programs()?;
            self.pass_on(&self.print.follow_flags, replaced, &mut command);
            match self.print.rules {
                Some(Rules::Claude) => claude::check(self.worker, &mut command),
                Some(Rules::Opencode) => opencode::check(self, &mut command),
                _ => {}
            }
        }
        if let Some(flag) = replaced
            && !command.argv.is_empty()
        {
            command.add(&[flag, model]);
        }
        Ok(command)
    }

    pub fn verifier(&self) -> Result<PrintCommand> {
        let (print, worker) = (self.print, self.worker);
        // A user's profile may have kept the rest, but changed the command to another program's.
        if !self.starts_the_agent(&print.verify) {
            return Ok(PrintCommand::new(&print.verify, Shell::Unknown));
        }
        self.refuse_new_programs()?;
        let has_shell = print.read.is_empty() || self.may_have_shell();
        let mut command = if has_shell {
            PrintCommand::new(&print.verify, Shell::Workers)
        } else {
            PrintCommand::new(&print.read, Shell::None)
        };
        self.pass_on(&print.follow_flags, None, &mut command);
        if has_shell {
            self.pass_on(&print.grant_flags, None, &mut command);
        }
        match print.rules {
            Some(Rules::Claude) => claude::verifier(worker, &mut command),
            Some(Rules::Codex) => self.codex_verifier(&mut command),
            Some(Rules::Opencode) => opencode::verifier(self, &mut command),
            Some(Rules::Qwen) => qwen::verifier(worker, &mut command),
            None => {}
        }
        if let Some(flag) = &print.deny_flag {
            // A denial holds whether it was there at the start or has been added since.
            let mut all = worker.at_start.clone();
            all.layers.extend_from_slice(&worker.layers_now);
            for rule in all.denials()? {
                // In one word with its flag, a rule cannot pass for a flag of its own.
                let word = format!("{flag}={rule}");
                if !command.argv.contains(&word) {
                    command.argv.push(word);
                }
            }
        }
        Ok(command)
    }

    fn starts_the_agent(&self, argv: &[String]) -> bool {
        arguments::launcher(argv, self.program).is_some()
    }

    fn may_have_shell(&self) -> bool {
        let (print, worker) = (self.print, self.worker);
        let (before, now) = self.reloaded_settings();
        let applies = |condition: &String| self.holds(condition);
        let can_express = match print.rules {
            Some(Rules::Claude) => claude::has_shell(worker),
            Some(Rules::Opencode) => opencode::agent_file(worker).is_none(),
            Some(Rules::Qwen) => qwen::has_shell(worker),
            _ => true,
        };
        worker.has_known_rights
            && can_express
            && before == now
            && !print.no_shell_with.iter().any(applies)
            && print.shell_needs.iter().all(applies)
    }

    /// The settings that the print mode loads by itself: as they were, and as they are.
    fn reloaded_settings(&self) -> (Vec<&Value>, Vec<&Value>) {
        let is_reloaded = |layer: &&SettingsLayer| match self.print.rules {
            Some(Rules::Claude | Rules::Qwen) => false,
            Some(Rules::Opencode) => layer.source != LayerSource::Project,
            _ => true,
        };
        let both = [&self.worker.at_start.layers, &self.worker.layers_now];
        let both = both.map(|layers| layers.iter().filter(is_reloaded));
        both.map(|layers| layers.map(|layer| &layer.json).collect())
            .into()
    }

    fn refuse_new_programs(&self) -> Result<()> {
        let (before, now) = self.reloaded_settings();
        for pointer in PROGRAM_SETTINGS {
            for setting in now.iter().filter_map(|json| json.pointer(pointer)) {
                ensure!(
                    (before.iter()).any(|json| json.pointer(pointer) == Some(setting)),
                    "the agent's setting {pointer} starts programs, and has changed since the run began"
                );
            }
        }
        Ok(())
    }

    /// Whether the worker has a `--flag`, a `/setting` or a `$VARIABLE`: with any value, or with the one after `=`.
    fn holds(&self, condition: &str) -> bool {
        let (name, wanted) = split_value(condition);
        let settings = &self.worker.at_start;
        if let Some(variable) = name.strip_prefix('$') {
            return self.worker.environment.contains_key(variable);
        }
        if name.starts_with('-') {
            let uses = arguments::values_of(&settings.argv, &[name]);
            return (uses.iter())
                .any(|values| wanted.is_none() || values.first() == wanted.as_ref());
        }
        let layers = settings.layers.iter();
        let mut values = layers.filter_map(|layer| layer.json.pointer(name));
        values.any(|value| match wanted {
            Some(wanted) => value == wanted || value.to_string().as_str() == wanted,
            None => !["null", "false", "[]", "{}"].contains(&value.to_string().as_str()),
        })
    }

    /// Repeats the worker's uses of these flags, each of which is written as in a help text.
    fn pass_on(&self, usages: &[String], except: Option<&str>, command: &mut PrintCommand) {
        for usage in usages {
            if !usage.split([' ', ',']).any(|name| Some(name) == except) {
                let words = arguments::uses_of(&self.worker.at_start.argv, usage);
                command.argv.extend(words);
            }
        }
    }

    fn codex_verifier(&self, command: &mut PrintCommand) {
        // Such a hook can refuse a command. The others would only take the verifier for the worker.
        let has_gate = self.holds("/hooks/PreToolUse");
        if !has_gate {
            command.add(&["--disable", "hooks"]);
        }
        if command.shell == Shell::Workers {
            return;
        }
        // Its rules can let a command out of the sandbox, so they are not loaded, and its denials would go with them.
        let layers = self.worker.at_start.layers.iter();
        let mut rule_files = layers.filter_map(|layer| layer.json["rules"].as_str());
        let has_denials = rule_files
            .any(|text| text.contains("forbidden") || text.contains("prompt"))
            || self.holds("/permissions")
            || (self.print.no_shell_with.iter()).any(|condition| self.holds(condition));
        if has_denials {
            command.add(&["--disable", "shell_tool"]);
        } else {
            command.shell = Shell::ReadOnly;
        }
    }
}

fn split_value(condition: &str) -> (&str, Option<&str>) {
    match condition.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (condition, None),
    }
}

/// Lays stronger settings over weaker ones: tables are merged, and lists are joined.
fn merge(base: &mut Value, stronger: &Value) {
    match (base, stronger) {
        (Value::Object(base), Value::Object(stronger)) => {
            for (key, value) in stronger {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(stronger)) => base.extend_from_slice(stronger),
        (base, stronger) => *base = stronger.clone(),
    }
}
