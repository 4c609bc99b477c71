//! How the user has set an agent up: its arguments, its variables and its settings. A verifier and an AI check follow it.

mod settings_files;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::agent_command::AgentCommand;
use crate::agent::arguments;
use crate::agent::identity::{CommandLine, RunAs};
use crate::agent::print_mode::{PrintCommand, PrintMode, WorkerFacts};
use crate::agent::program::Dialect;
use crate::agent::user_settings::{LayerSource, SettingsLayer, UserSettings};
use crate::detect::{Profile, Profiles};
use crate::os::files;
use crate::os::process::table;
use crate::settings::Settings;

const VERIFIER_CURE: &str = "Set verifier_agent to the agent that may verify on this machine, with its default model, \
    or set verifier to a command or to off";
const CHECK_CURE: &str = "Set ai_command, or turn the AI checks off";

/// Whether the worker's model and provider can be told. A guess could send its code to a cloud that nobody chose.
#[derive(Clone, Copy, PartialEq)]
enum ModelChoice {
    Known,
    /// pi hides its arguments, but its transcript names its model.
    InTranscript,
    /// With the cause.
    Unknown(&'static str),
}

#[derive(Clone)]
pub struct AgentSetup {
    pub profile: Arc<Profile>,
    /// Without the program, or what launches it.
    arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    dir: PathBuf,
    has_known_rights: bool,
    model: ModelChoice,
    /// Where a run keeps the agent's settings as they were when it began. With no run, they count as they are.
    record: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
}

impl AgentSetup {
    /// The agent as its bare command would start here.
    pub fn plain(profile: Arc<Profile>, dir: &Path) -> Self {
        let variables = std::env::vars_os();
        let variables = variables
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self {
            profile,
            arguments: Vec::new(),
            environment: variables.collect(),
            dir: dir.into(),
            has_known_rights: true,
            model: ModelChoice::Known,
            record: None,
            transcript: None,
        }
    }

    /// A worker, going by the command that codeman has for it and by its process, as far as there are any.
    pub fn of_worker(
        profile: Arc<Profile>,
        command: Option<&AgentCommand>,
        pid: Option<u32>,
        dir: &Path,
    ) -> Self {
        let mut setup = Self::plain(profile.clone(), dir);
        setup.has_known_rights = false;
        setup.model = ModelChoice::Unknown("no agent's process can be seen on this machine");
        let process = pid.map(|pid| outermost_process(pid, &profile));
        if let Some(pid) = process {
            setup.take_process(pid);
        }
        if let Some(command) = command {
            setup.take_command(command, process.is_some());
        }
        setup
    }

    fn take_process(&mut self, pid: u32) {
        let (argv, environment) = (table::arguments(pid), table::environment(pid));
        if !environment.is_empty() {
            // Those of codeman say which run and job a process is the worker of.
            let variables = environment
                .iter()
                .filter(|text| !text.starts_with("CODEMAN_"));
            self.environment = assignments(variables).collect();
        }
        let launcher = arguments::launcher(&argv, &self.profile.program);
        self.arguments = argv
            .iter()
            .skip(launcher.map_or(1, <[_]>::len))
            .cloned()
            .collect();
        // A process that sets its title writes over its arguments, and leaves padding.
        let is_hidden = argv.len() > 1 && argv[1..].iter().all(|word| word.trim().is_empty())
            || argv.first().is_none_or(|program| program.ends_with(' '));
        self.has_known_rights = !is_hidden && !environment.is_empty() && !is_contained(pid);
        self.model = if environment.is_empty() || has_own_namespace(pid, "mnt") {
            ModelChoice::Unknown("it runs in a container, or as another user")
        } else if !is_hidden {
            ModelChoice::Known
        } else if self.profile.program.dialect == Some(Dialect::Pi) {
            ModelChoice::InTranscript
        } else {
            ModelChoice::Unknown("it hides its command line")
        };
    }

    fn take_command(&mut self, command: &AgentCommand, has_process: bool) {
        let (argv, program) = (&command.argv, &self.profile.program);
        let launcher = arguments::launcher(argv, program);
        if !has_process {
            let given = command
                .env
                .iter()
                .map(|(name, value)| (name.to_string(), value.clone()));
            self.environment.extend(given);
            self.environment
                .extend(assignments(launcher.unwrap_or_default().iter()));
        }
        let Some(launcher) = launcher else {
            return;
        };
        // Any other program before the agent's name, such as `docker` or `sandbox-exec`, may be what confines it.
        let is_direct = launcher.len() == 1
            || arguments::is_launched_by_a_tool(argv, program)
            || CommandLine(argv).runs(&program.names).is_some();
        if !self.has_known_rights {
            self.arguments = argv[launcher.len()..].to_vec();
            self.has_known_rights = is_direct && has_process;
        }
        self.has_known_rights &= is_direct;
        if is_direct {
            self.model = ModelChoice::Known;
        }
    }

    /// Has the run in `run_dir` keep the settings of its agent with this label.
    pub fn in_run(mut self, run_dir: &Path, label: impl Display) -> Self {
        let name = self.profile.name.replace('/', "-");
        self.record = Some(run_dir.join(format!("agent-{label}-{name}.json")));
        self
    }

    /// The agent that verifies this one's work. One that cannot keep to this one's rules gets no shell.
    pub fn verifier(self, settings: &Settings, profiles: &Profiles) -> Result<Self> {
        let Some(profile) = verifier_profile(settings, profiles)? else {
            return Ok(self);
        };
        if profile.name == self.profile.name && !matches!(self.model, ModelChoice::Unknown(_)) {
            return Ok(self);
        }
        let mut other = Self::plain(profile, &self.dir);
        other.has_known_rights = false;
        Ok(match self.record.as_deref().and_then(Path::parent) {
            Some(run_dir) => other.in_run(run_dir, "verifier"),
            None => other,
        })
    }

    /// The settings as they were when this was first called in the run, which a resumed run keeps.
    pub fn settings_at_start(&self) -> Result<Vec<SettingsLayer>> {
        let Some(record) = &self.record else {
            return self.layers();
        };
        if let Some(text) = files::read_text_if_present(record)? {
            let layers = serde_json::from_str(&text);
            return layers.with_context(|| format!("{} is damaged", record.display()));
        }
        // If they cannot be read now, the record is made when they first can.
        let layers = self.layers()?;
        files::replace(record, &serde_json::to_vec(&layers)?)?;
        Ok(layers)
    }

    pub fn ensure_check_can_follow(&self) -> Result<()> {
        self.ensure_known_model(&self.profile.print.check, CHECK_CURE)
    }

    pub fn ensure_verifier_can_follow(&self) -> Result<()> {
        self.ensure_known_model(&self.profile.print.verify, VERIFIER_CURE)
    }

    fn ensure_known_model(&self, print_command: &[String], cure: &str) -> Result<()> {
        // A profile whose print mode is another program has made the choice itself.
        if let ModelChoice::Unknown(cause) = self.model
            && arguments::launcher(print_command, &self.profile.program).is_some()
        {
            bail!(
                "the worker's model and provider are not known, because {cause}, so no model is asked in its place. {cure}"
            );
        }
        Ok(())
    }

    pub fn check_command(&self, model: &str) -> Result<PrintCommand> {
        self.ensure_check_can_follow()?;
        self.command(|mode| mode.check(model))
    }

    pub fn verifier_command(&self) -> Result<PrintCommand> {
        self.ensure_verifier_can_follow()?;
        self.command(|mode| mode.verifier())
    }

    fn command(&self, build: impl Fn(PrintMode) -> Result<PrintCommand>) -> Result<PrintCommand> {
        let argv = self.arguments_with_model();
        if self.model == ModelChoice::InTranscript && !arguments::has(&argv, "--model") {
            bail!("no transcript names the worker's model yet; set verifier and ai_command");
        }
        let mut layers = self.settings_at_start()?;
        if self.profile.program.dialect == Some(Dialect::Claude) {
            // The paths in a project's rules start at this job's work tree, whichever job made the record.
            for layer in layers
                .iter_mut()
                .filter(|layer| layer.source == LayerSource::Project)
            {
                layer.root = self.dir.canonicalize()?;
            }
        }
        let worker = WorkerFacts {
            at_start: UserSettings { argv, layers },
            layers_now: self.layers()?,
            environment: self.environment.clone(),
            has_known_rights: self.has_known_rights,
        };
        build(PrintMode {
            print: &self.profile.print,
            program: &self.profile.program,
            worker: &worker,
        })
    }

    fn arguments_with_model(&self) -> Vec<String> {
        let mut words = self.arguments.clone();
        if self.profile.program.dialect == Some(Dialect::Pi)
            && !arguments::has(&words, "--model")
            && let Some(Ok(file)) = self.transcript.as_ref().map(File::open)
        {
            let lines = BufReader::new(file).lines().map_while(Result::ok);
            let changes = lines.filter(|line| line.starts_with(r#"{"type":"model_change""#));
            let last: Value =
                serde_json::from_str(&changes.last().unwrap_or_default()).unwrap_or_default();
            if let Some((provider, model)) = last["provider"].as_str().zip(last["modelId"].as_str())
            {
                words.extend(["--provider", provider, "--model", model].map(String::from));
            }
        }
        words
    }
}

/// The profile that `verifier_agent` names, if it is set.
pub fn verifier_profile(settings: &Settings, profiles: &Profiles) -> Result<Option<Arc<Profile>>> {
    let name = settings.verifier_agent.trim();
    if name.is_empty() {
        return Ok(None);
    }
    let profile = profiles
        .get(name)
        .context("wrong value for verifier_agent")?;
    anyhow::ensure!(
        !profile.print.verify.is_empty(),
        "wrong value for verifier_agent: {name} has no print mode"
    );
    Ok(Some(profile))
}

fn assignments<'a>(
    words: impl Iterator<Item = &'a String>,
) -> impl Iterator<Item = (String, String)> {
    let pairs = words.filter_map(|word| word.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into()))
}

/// Many agents start themselves again, with variables that are meant for that one child.
fn outermost_process(mut pid: u32, profile: &Profile) -> u32 {
    while let Some(parent) = table::get(pid).map(|process| process.parent)
        && let Some(RunAs::Script | RunAs::Executable) =
            CommandLine(&table::arguments(parent)).runs(&profile.program.names)
        && table::get(parent).map(|process| process.group)
            == table::get(pid).map(|process| process.group)
    {
        pid = parent;
    }
    pid
}

/// Whether the process sees other files or another network than codeman does. Only Linux can tell.
fn is_contained(pid: u32) -> bool {
    ["mnt", "net", "user"]
        .iter()
        .any(|kind| has_own_namespace(pid, kind))
}

fn has_own_namespace(pid: u32, kind: &str) -> bool {
    let of = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/{kind}")).ok();
    of(&pid.to_string()) != of("self")
}
