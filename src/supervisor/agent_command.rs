//! The command that starts an agent, as the user gave it after `--` or to `--fallback`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use crate::agent::arguments::is_launched_by_a_tool;
use crate::agent::identity::CommandLine;
use crate::detect::{Profile, Reader};

#[derive(Clone)]
pub struct AgentCommand {
    pub argv: Vec<String>,
    /// Variables that a fallback's command sets, such as the folder of another account.
    pub env: Vec<(&'static str, String)>,
    /// The command in one line, as a shell would take it. The values of variables are left out, as they may be keys.
    pub label: String,
    /// `None` for a wrapper or an unknown program, whose screen will tell.
    pub profile: Option<Arc<Profile>>,
}

impl AgentCommand {
    /// `named` is the profile that `--agent` names.
    pub fn new(argv: Vec<String>, reader: &Reader, named: Option<&str>) -> Result<Self> {
        let program = argv.first().context("the agent's command is empty")?;
        // A missing fallback must show now, and not at three in the morning.
        which::which(program).map_err(|_| {
            anyhow!("cannot start {program:?}: there is no such program, or it is not on the PATH")
        })?;
        let file_name = Path::new(program)
            .file_name()
            .and_then(|name| name.to_str());
        let by_name = named
            .or(file_name)
            .and_then(|name| reader.profile(name).ok());
        let profile = by_name.or_else(|| {
            reader.profiles().all().find(|profile| {
                CommandLine(&argv).runs(&profile.program.names).is_some()
                    || is_launched_by_a_tool(&argv, &profile.program)
            })
        });
        let label = shlex::try_join(argv.iter().map(String::as_str))?;
        Ok(Self {
            argv,
            env: Vec::new(),
            label,
            profile,
        })
    }

    /// Takes words with a shell's quoting, after any number of `NAME=VALUE`. No shell runs them.
    pub fn parse(text: &str, reader: &Reader) -> Result<Self> {
        let mut words = shlex::split(text).context("a quote is not closed")?;
        if words.first().is_some_and(|word| word == "env") {
            words.remove(0);
        }
        let assignments = words.iter().take_while(|word| is_assignment(word)).count();
        let argv: Vec<_> = words
            .split_off(assignments)
            .iter()
            .map(|word| with_home(word))
            .collect();
        ensure!(!argv.is_empty(), "it names no program");
        let mut command = Self::new(argv, reader, None)?;
        for (name, value) in words.iter().rev().filter_map(|word| word.split_once('=')) {
            command.label = format!("{name}=… {}", command.label);
            // A run has only the few names that were on its command line.
            command.env.push((name.to_owned().leak(), with_home(value)));
        }
        Ok(command)
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// In a settings file, and inside the quotes of `--fallback`, no shell has replaced `~/`.
pub fn with_home(word: &str) -> String {
    match word.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).to_string_lossy().into_owned(),
        None => word.into(),
    }
}
