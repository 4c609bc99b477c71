//! Reading how the user has set an agent up: where its own folder is, and what its settings say.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::process::{self, ProcessDetails};
use crate::agent::program::{Dialect, Hooks, Program};
use crate::agent::user_settings::{COMPACT_VARIABLE, LayerSource, SettingsLayer, UserSettings};
use crate::agent::{arguments, hook_settings, stalls};
use crate::detect::Profile;
use crate::os::files;
use crate::os::process::table;

/// The settings of a project, with the weaker first.
const PROJECT_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

pub struct AgentConfig<'a> {
    program: &'a Program,
    argv: &'a [String],
    dir: &'a Path,
    /// That of a running agent. An agent that is yet to start gets ours.
    environment: &'a [OsString],
    /// Those that are set for this agent on top of that.
    variables: &'a [(&'static str, String)],
}

impl<'a> AgentConfig<'a> {
    /// For the agent that this command would start in this folder.
    pub fn new(program: &'a Program, argv: &'a [String], dir: &'a Path) -> Self {
        Self {
            program,
            argv,
            dir,
            environment: &[],
            variables: &[],
        }
    }

    pub(super) fn with_variables(self, variables: &'a [(&'static str, String)]) -> Self {
        Self { variables, ..self }
    }

    pub fn with_environment(self, environment: &'a [OsString]) -> Self {
        Self {
            environment,
            ..self
        }
    }

    pub(super) fn of_process(program: &'a Program, process: &'a ProcessDetails) -> Self {
        Self {
            environment: &process.environment,
            ..Self::new(program, &process.argv, &process.dir)
        }
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        if let Some((_, value)) = self.variables.iter().find(|it| it.0 == name) {
            return Some(value.into());
        }
        let start = format!("{name}=");
        // As in `env NAME=VALUE agent`.
        let launcher = arguments::launcher(self.argv, self.program).unwrap_or_default();
        let assignments = launcher.iter().map(String::as_bytes).rev();
        let mut all = assignments.chain(self.environment.iter().map(|it| it.as_bytes()));
        let value = match all.find_map(|it| it.strip_prefix(start.as_bytes())) {
            Some(value) => std::ffi::OsStr::from_bytes(value).into(),
            None if self.environment.is_empty() => std::env::var_os(name)?,
            None => return None,
        };
        Some(value).filter(|it| !it.is_empty())
    }

    fn users_home(&self) -> Option<PathBuf> {
        let named = self.variable("HOME").map(PathBuf::from);
        named.or_else(std::env::home_dir)
    }

    /// The folder of the agent's own files.
    pub(super) fn home(&self) -> Option<PathBuf> {
        match (self.program.home_variable.as_ref()).and_then(|name| self.variable(name)) {
            Some(named) => Some(self.dir.join(named)),
            None => Some(self.users_home()?.join(&self.program.home)),
        }
    }

    /// The user's own settings, which hold installed hooks.
    pub fn settings_file(&self, hooks: &Hooks) -> Result<PathBuf> {
        let path = match Path::new(&hooks.file).strip_prefix(&self.program.home) {
            Ok(below) => self.home().map(|home| home.join(below)),
            Err(_) => self.users_home().map(|home| home.join(&hooks.file)),
        };
        path.context("no home folder; name the settings with --file")
    }

    /// A missing or empty file has no settings.
    pub fn read_file(path: &Path) -> Result<Value> {
        let name = path.display();
        // The agent can write in the project, and a pipe there would never be read to its end.
        ensure!(path.is_file() || !path.exists(), "{name} is not a file");
        let text = files::read_text_if_present(path)?.filter(|text| !text.trim().is_empty());
        let settings = text.map_or(Ok(json!({})), |text| serde_json::from_str(&text));
        settings.with_context(|| format!("{name} is not valid JSON, so it was left as it is"))
    }

    /// The settings that the agent loads. It skips a file that it cannot read, and so does this.
    pub(super) fn settings(&self) -> UserSettings {
        UserSettings {
            argv: self.argv.to_vec(),
            layers: self.layers().into_iter().flatten().collect(),
        }
    }

    /// It is an error if any could be missing.
    pub fn all_layers(&self) -> Result<Vec<SettingsLayer>> {
        self.layers().into_iter().collect()
    }

    fn layers(&self) -> Vec<Result<SettingsLayer>> {
        let Some(home) = self.home() else {
            return Vec::new();
        };
        match self.program.dialect {
            Some(Dialect::Claude) => self.claude_layers(&home),
            Some(Dialect::Codex) => vec![codex_layer(home)],
            _ => Vec::new(),
        }
    }

    fn claude_layers(&self, home: &Path) -> Vec<Result<SettingsLayer>> {
        let project = self.dir.canonicalize().unwrap_or(self.dir.into());
        let places = [
            ("user", LayerSource::User, home, "settings.json"),
            ("project", LayerSource::Project, &project, PROJECT_FILES[0]),
            ("local", LayerSource::Project, &project, PROJECT_FILES[1]),
        ];
        let chosen = arguments::value_of(self.argv, "--setting-sources");
        let mut layers = Vec::new();
        for (name, source, root, file) in places {
            if chosen.is_none_or(|it| it.contains(name)) {
                let (json, root) = (Self::read_file(&root.join(file)), root.into());
                layers.push(json.map(|json| SettingsLayer { source, root, json }));
            }
        }
        layers.extend(self.flag_layer("--settings").transpose());
        layers
    }

    /// The settings that the command line gives, as JSON or in a file.
    pub(super) fn flag_layer(&self, flag: &str) -> Result<Option<SettingsLayer>> {
        let Some(given) = arguments::value_of(self.argv, flag) else {
            return Ok(None);
        };
        let (json, root) = if is_inline(given) {
            let json = serde_json::from_str(given);
            let json = json.with_context(|| format!("the agent's {flag} is not valid JSON"))?;
            (json, self.dir.canonicalize()?)
        } else {
            // The rules of a linked file start at the folder that really holds it.
            let path = self.dir.join(given).canonicalize();
            let mut path =
                path.with_context(|| format!("the agent's settings file {given} does not exist"))?;
            let json = Self::read_file(&path)?;
            path.pop();
            (json, path)
        };
        let source = LayerSource::Flag;
        Ok(Some(SettingsLayer { source, root, json }))
    }

    pub(super) fn compacts_at(&self) -> Option<u64> {
        let default = self.program.compacts_at?;
        let variable = self.variable(COMPACT_VARIABLE);
        let variable = variable.as_ref().and_then(|it| it.to_str());
        Some(self.settings().compacts_at(variable).unwrap_or(default))
    }
}

pub(super) fn is_inline(settings: &str) -> bool {
    settings.trim_start().starts_with('{')
}

fn codex_layer(home: PathBuf) -> Result<SettingsLayer> {
    Ok(SettingsLayer {
        source: LayerSource::User,
        json: toml::from_str(&files::read_text(&home.join("config.toml"))?)?,
        root: home,
    })
}

/// Which figures an agent reports. An `Err` says why it does not, and what would help.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownFigures {
    pub tokens: Result<(), String>,
    pub cost: Result<(), String>,
    pub quota: Result<(), String>,
}

impl KnownFigures {
    /// `status_line` says whether codeman's status line is in place, for an agent that has one.
    pub(super) fn new(profile: &Profile, status_line: Result<(), String>) -> Self {
        let given_by = |dialects: &[Dialect], what: &str| match profile.program.dialect {
            Some(dialect) if dialects.contains(&dialect) => Ok(()),
            _ => Err(format!("{} does not report {what}", profile.name)),
        };
        let all = [Dialect::Claude, Dialect::Codex, Dialect::Pi, Dialect::Qwen];
        let tokens = given_by(&all, "its tokens");
        let (cost, quota) = match &profile.hooks {
            Some(hooks) if hooks.status_line => (status_line.clone(), status_line),
            _ => (
                given_by(&[Dialect::Pi], "its cost"),
                given_by(&[Dialect::Codex], "its quota"),
            ),
        };
        Self {
            tokens,
            cost,
            quota,
        }
    }
}

/// For an agent that codeman has not started.
pub fn known_figures(profile: &Profile, agent_pid: Option<u32>, dir: &Path) -> KnownFigures {
    let Some(process) = agent_pid.and_then(|pid| process::details(pid, dir)) else {
        let unseen = Err("the agent's process cannot be seen from here".to_owned());
        return KnownFigures {
            tokens: unseen.clone(),
            cost: unseen.clone(),
            quota: unseen,
        };
    };
    let settings = AgentConfig::of_process(&profile.program, &process).settings();
    let status_line = match settings.hooks_switched_off_by() {
        Some(switch) => Err(format!("{switch} turns off the status line that gives it")),
        None if hook_settings::is_our_status_line(settings.get("/statusLine")) => Ok(()),
        None => Err("only a status line is given it; run `codeman hook install --status-line`, and restart the agent".into()),
    };
    KnownFigures::new(profile, status_line)
}

/// Sentences on the dialogs that the agent of this command is likely to stop at.
pub fn likely_stalls(argv: &[String], profile: &Profile, dir: &Path, commits: bool) -> Vec<String> {
    let settings = AgentConfig::new(&profile.program, argv, dir).settings();
    stalls::likely_stalls(&profile.program, &settings, commits)
}

/// The command line of an agent that codeman has not started.
pub fn agent_argv(pid: u32) -> Vec<String> {
    table::arguments(pid)
}
