//! What could cost a night, found in the evening.

mod panes;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::agent::hook_settings;
use crate::agent::program::Hooks;
use crate::detect::{Profile, Profiles};
use crate::os::files;
use crate::os::process::Job;
use crate::pane::Server;
use crate::report::overview::Run;
use crate::settings::Settings;
use crate::store::profiles;
use crate::supervisor::witness::AgentConfig;
use crate::text::one_line;
use crate::time::Period;

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    /// Some uses of codeman are not affected.
    Note,
    Problem,
}

#[derive(Serialize, JsonSchema)]
pub struct Finding {
    pub level: Level,
    /// `settings`, `profiles`, `hooks`, `state`, `git`, `tmux`, or `pane` and a target.
    pub subject: String,
    pub message: String,
    pub cure: Option<String>,
}

impl Level {
    fn of(self, subject: &str, message: impl ToString) -> Finding {
        Finding {
            level: self,
            subject: subject.into(),
            message: one_line(&message.to_string(), 600),
            cure: None,
        }
    }
}

impl Finding {
    fn cured_by(self, cure: impl Into<String>) -> Self {
        Self {
            cure: Some(cure.into()),
            ..self
        }
    }
}

fn problem(subject: &str, error: &anyhow::Error, cure: &str) -> Finding {
    Level::Problem
        .of(subject, format!("{error:#}"))
        .cured_by(cure)
}

/// `settings` is the outcome of loading them, from `files` if there are any.
pub fn examine(server: &Server, settings: Result<Settings>, files: &[PathBuf]) -> Vec<Finding> {
    let loaded = profiles::load(None).map(|(profiles, _)| profiles);
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    let mut findings = vec![
        match &settings {
            Ok(_) if files.is_empty() => Level::Ok.of("settings", "the defaults"),
            Ok(_) => Level::Ok.of("settings", files.join(", ")),
            Err(error) => problem(
                "settings",
                error,
                "mend that line; `codeman generate schema settings` has the keys",
            ),
        },
        match &loaded {
            Ok(all) => Level::Ok.of(
                "profiles",
                all.origins()
                    .map(|(name, _)| name)
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            Err(error) => problem(
                "profiles",
                error,
                "mend the file, or move it out of that folder",
            ),
        },
    ];
    if settings.is_ok_and(|it| it.notify.trim().is_empty()) {
        let unheard = Level::Note.of("settings", "nobody is told when a run needs a person");
        findings.push(unheard.cured_by("set `notify` to a command that reaches you"));
    }
    let profiles = loaded.unwrap_or_else(|_| Profiles::built_in());
    findings.extend(
        profiles
            .all()
            .filter_map(|profile| Some(hooks(&profile, profile.hooks.as_ref()?))),
    );
    findings.extend(state_folder());
    findings.push(git());
    findings.extend(panes::examine(server, profiles));
    findings
}

fn hooks(profile: &Profile, hooks: &Hooks) -> Finding {
    let agent = &profile.name;
    let file = AgentConfig::new(&profile.program, &[], ".".as_ref()).settings_file(hooks);
    let read = file.and_then(|path| Ok((AgentConfig::read_file(&path)?, path)));
    let (settings, path) = match read {
        Ok(read) => read,
        Err(error) => return problem("hooks", &error, "mend the agent's settings file"),
    };
    let (path, install) = (
        path.display(),
        format!("codeman hook install --agent {agent}"),
    );
    match hook_settings::installed_program(&settings) {
        _ if settings["disableAllHooks"] == true => Level::Note
            .of(
                "hooks",
                format!("{path} turns all hooks off, so a run cannot learn the cost or the quota"),
            )
            .cured_by("take `disableAllHooks` out"),
        None => Level::Note
            .of(
                "hooks",
                format!("not in {path}, so `run --tmux` does not learn how full the context of {agent} is"),
            )
            .cured_by(install),
        Some(program) if program.is_file() => Level::Ok.of("hooks", format!("in {path}")),
        Some(program) => Level::Problem
            .of(
                "hooks",
                format!("{path} calls {}, which is gone", program.display()),
            )
            .cured_by(install),
    }
}

fn state_folder() -> Vec<Finding> {
    let probe = || {
        let dir = files::state_dir("runs")?;
        std::io::Write::write_all(&mut tempfile::tempfile_in(&dir)?, &[0; 64 << 10])?;
        Ok((
            dir.metadata()?.permissions().mode() & 0o077 != 0,
            dir,
            Run::all()?,
        ))
    };
    let (is_open, dir, (runs, unreadable)) = match probe() {
        Ok(probed) => probed,
        Err(error) => {
            return vec![problem(
                "state",
                &error,
                "make room, or set XDG_STATE_HOME to a writable folder",
            )];
        }
    };
    let folder = if is_open {
        let open = Level::Problem.of(
            "state",
            format!("others may read the prompts in {}", dir.display()),
        );
        open.cured_by(format!("chmod 700 {}", dir.display()))
    } else {
        Level::Ok.of(
            "state",
            format!("{}, with {} runs", dir.display(), runs.len()),
        )
    };
    let dead = runs
        .iter()
        .filter(|run| !run.alive && !run.record.has_finished())
        .map(|Run { record, .. }| {
            let message = format!(
                "run {} on {} is unfinished, and its supervisor is gone",
                record.id, record.target
            );
            Level::Note
                .of("state", message)
                .cured_by("the same `codeman run` command resumes it; --fresh starts anew")
        });
    let unreadable = unreadable
        .iter()
        .map(|error| problem("state", error, "upgrade codeman, or remove that folder"));
    [folder].into_iter().chain(dead).chain(unreadable).collect()
}

fn git() -> Finding {
    let outcome = Job::new(&["git", "--version"].map(String::from))
        .timeout(Period::seconds(10))
        .run();
    if outcome.succeeded() {
        return Level::Ok.of("git", outcome.output);
    }
    Level::Note
        .of(
            "git",
            "it does not start, so a run cannot tell progress from none",
        )
        .cured_by("install git")
}
