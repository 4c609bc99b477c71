//! The command line that starts an agent so that codeman can hear it, with the user's settings still in force.

use std::collections::BTreeMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::config::{AgentConfig, KnownFigures, is_inline};
use super::files::transcript_of;
use crate::agent::arguments::{self, AgentArguments, KnownFlags};
use crate::agent::hook_settings;
use crate::agent::program::Hooks;
use crate::agent::user_settings::UserSettings;
use crate::detect::Profile;
use crate::os::files;
use crate::os::process::Job;
use crate::supervisor::hook;
use crate::time::Period;

const HELP_TIMEOUT: Period = Period::seconds(30);

#[derive(Clone, Copy)]
pub enum AgentStart<'a> {
    First,
    /// The command has been started before. With the id of a conversation, that is resumed if it can be.
    Again(Option<&'a str>),
}

#[derive(Clone, Copy)]
pub struct WiringRequest<'a> {
    /// As the user gave it.
    pub argv: &'a [String],
    /// The variables that the user sets for this agent alone.
    pub env: &'a [(&'static str, String)],
    pub profile: &'a Profile,
    /// Where the agent will work.
    pub dir: &'a Path,
    /// A folder for this job alone, outside the agent's.
    pub private_dir: &'a Path,
    pub hooks: bool,
    /// A setting needs the cost or the quota.
    pub figures: bool,
    pub has_tasks: bool,
    pub start: AgentStart<'a>,
}

#[derive(Debug)]
pub struct Wiring {
    pub argv: Vec<String>,
    /// To add to the agent's environment.
    pub env: Vec<(&'static str, String)>,
    pub resumed: bool,
    pub figures: KnownFigures,
}

pub fn wire(request: &WiringRequest) -> Result<Wiring> {
    let (argv, program) = (request.argv, &request.profile.program);
    let config = AgentConfig::new(program, argv, request.dir).with_variables(request.env);
    let hooks = (request.profile.hooks.as_ref()).filter(|_| request.hooks || request.figures);
    let task_flags = if request.has_tasks {
        &program.task_flags[..]
    } else {
        &[]
    };
    let needs_help = hooks.is_some()
        || !task_flags.is_empty()
        || !program.add.is_empty()
        || matches!(request.start, AgentStart::Again(_)) && !program.first_start_only.is_empty();
    let help = needs_help.then(|| ask_program(request, "--help")).flatten();
    let help = KnownFlags::from_help(&help.unwrap_or_default());
    let mut command = AgentArguments::new(argv, program, &help);

    let mut resumed = false;
    if let AgentStart::Again(conversation) = request.start {
        command.start_again();
        if let (Some(id), Some(dialect), Some(home)) =
            (conversation, program.dialect, config.home())
        {
            resumed = transcript_of(dialect, &home, id).is_some() && command.resume(id);
        }
    }
    for added in &program.add {
        let mut hindrances = added.unless.iter().chain([&added.flag]);
        if help.has(&added.flag) && !hindrances.any(|it| arguments::has(argv, it)) {
            command.add(&[&added.flag]);
        }
    }
    for flag in task_flags {
        if help.has(flag.split('=').next().unwrap_or(flag)) {
            command.add(&[flag]);
        }
    }
    let mut status_line = Err("no setting asked for the status line that gives it".to_owned());
    if let Some(hooks) = hooks {
        let wirer = HookWirer {
            request,
            hooks,
            settings: config.settings(),
            config,
            hook_command: hook::own_command()?,
        };
        status_line = wirer.add_to(&mut command, &help)?;
    }
    Ok(Wiring {
        argv: command.into_argv(),
        // A run that was started by another run's check must still hear its own agent.
        env: vec![(hook::MUTE, String::new())],
        resumed,
        figures: KnownFigures::new(request.profile, status_line),
    })
}

/// What the agent's program prints for `--help` or `--version`. A wrapper with another name is never asked, because it
/// could take the flag for something else.
fn ask_program(request: &WiringRequest, flag: &str) -> Option<String> {
    static ANSWERS: Mutex<BTreeMap<Vec<String>, String>> = Mutex::new(BTreeMap::new());
    let launcher = arguments::launcher(request.argv, &request.profile.program)?;
    let argv = [launcher, &[flag.into()]].concat();
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if !answers.contains_key(&argv) {
        let job = Job::new(&argv).dir(request.dir).env(hook::MUTE, "1");
        let outcome = job.timeout(HELP_TIMEOUT).separate_stdout().run();
        if outcome.succeeded() {
            answers.insert(argv.clone(), outcome.stdout);
        }
    }
    answers.get(&argv).cloned()
}

struct HookWirer<'a> {
    request: &'a WiringRequest<'a>,
    hooks: &'a Hooks,
    config: AgentConfig<'a>,
    settings: UserSettings,
    hook_command: String,
}

impl HookWirer<'_> {
    /// Adds the hooks and the status line that were asked for. The inner `Err` says why there is no status line.
    fn add_to(
        &self,
        command: &mut AgentArguments,
        help: &KnownFlags,
    ) -> Result<Result<(), String>> {
        // A mistake in the user's own flag is reported now, and not by an agent that cannot start.
        let given = self.config.flag_layer(&self.hooks.flag)?;
        if let Some(switch) = self.settings.hooks_switched_off_by() {
            return Ok(Err(format!(
                "{switch} turns off the status line that gives it"
            )));
        }
        let mut events = self.missing_events();
        let plugin_flag = self.hooks.plugin_flag.as_ref().filter(|it| help.has(it));
        if let Some(flag) = plugin_flag.filter(|_| !events.is_empty()) {
            let folder = self.write_plugin(&std::mem::take(&mut events))?;
            command.add(&[&format!("{flag}={}", folder.display())]);
        }
        let wants_status_line = self.request.figures && self.hooks.status_line;
        let status_line = match wants_status_line {
            true => Ok(()),
            false => Err("no setting asked for the status line that gives it".to_owned()),
        };
        if events.is_empty() && !wants_status_line {
            return Ok(status_line);
        }

        // The agent reads only one such flag, so ours must carry all that the user's did.
        let flag = &self.hooks.flag;
        let is_inline = arguments::value_of(self.request.argv, flag).is_some_and(is_inline);
        let mut json = match given {
            None => json!({}),
            Some(layer) if is_inline => layer.json,
            Some(layer) => match layer.movable() {
                Ok(json) => json,
                Err(reason) => {
                    return Ok(Err(format!(
                        "a status line cannot be added to the file of {flag}: {reason}"
                    )));
                }
            },
        };
        self.add_to_settings(&mut json, &events, wants_status_line)
            .context("cannot add hooks to the agent's settings")?;
        let value = match is_inline {
            true => json.to_string(),
            false => self
                .write("agent-settings.json", &json)?
                .display()
                .to_string(),
        };
        command.remove(flag);
        command.add(&[flag, &value]);
        Ok(status_line)
    }

    /// An event that `hook install` has wired already would be reported twice.
    fn missing_events(&self) -> Vec<String> {
        if !self.request.hooks {
            return Vec::new();
        }
        let version = ask_program(self.request, "--version");
        let mut events = self.hooks.events_for(version.as_deref());
        for layer in &self.settings.layers {
            events.retain(|event| !hook_settings::has_hook(&layer.json, event, &self.hook_command));
        }
        events
    }

    fn add_to_settings(
        &self,
        json: &mut Value,
        events: &[String],
        status_line: bool,
    ) -> Result<()> {
        if !events.is_empty() {
            hook_settings::add_hooks(json, events, &self.hook_command)?;
        }
        if status_line {
            let shown = self.settings.get("/statusLine");
            if let Some(fields) = json.as_object_mut().filter(|_| shown.is_object()) {
                fields.insert("statusLine".into(), shown.clone());
            }
            hook_settings::add_status_line(json, &self.hook_command)?;
        }
        Ok(())
    }

    fn write_plugin(&self, events: &[String]) -> Result<PathBuf> {
        let mut hooks = json!({});
        hook_settings::add_hooks(&mut hooks, events, &self.hook_command)?;
        self.write("plugin/hooks/hooks.json", &hooks)?;
        self.write(
            "plugin/.claude-plugin/plugin.json",
            &json!({"name": "codeman"}),
        )?;
        Ok(self.request.private_dir.join("plugin"))
    }

    fn write(&self, name: &str, json: &Value) -> Result<PathBuf> {
        let path = self.request.private_dir.join(name);
        let folder = path.parent().unwrap_or(self.request.private_dir);
        let made = std::fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder);
        made.with_context(|| format!("cannot make {}", folder.display()))?;
        files::replace(&path, format!("{json:#}\n").as_bytes())?;
        Ok(path)
    }
}
