//! Setting a run up: its pane or PTY, its ledger, its hooks.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::detect::Reader;
use crate::os::process::cancel_on_signals;
use crate::os::run_id;
use crate::pane::{Console, Launch, Pty, TmuxPane, Watcher};
use crate::policy::goal::Goal;
use crate::session::replay::Rehearsal;
use crate::session::{Session, Setup};
use crate::supervisor::dry_run::dry_run;
use crate::supervisor::witness::{AgentStart, WiringRequest, wire};
use crate::supervisor::{Ledger, Progress, Start, supervise};
use crate::terminal::Size;
use crate::text::Fingerprint;

const MOST_HELD_WARNINGS: usize = 20;

pub enum Place {
    /// With the target as the user gave it.
    Tmux(TmuxPane, String),
    Own {
        argv: Vec<String>,
        size: Option<Size>,
    },
}

pub struct Plan {
    pub place: Place,
    pub setup: Setup,
    pub reader: Reader,
    pub goal: Option<Goal>,
    pub task: Option<String>,
    pub fresh: bool,
    pub record_to: Option<PathBuf>,
}

impl Plan {
    pub fn supervise(self, tell: &mut dyn FnMut(Progress)) -> Result<Session> {
        let Self {
            place,
            setup,
            reader,
            goal,
            task,
            fresh,
            record_to,
        } = self;
        let (id, target, dir) = place.identity()?;
        let signals = cancel_on_signals()?;
        let ledger = Ledger::open(Start {
            id,
            target,
            dir,
            setup,
            goal: goal.clone(),
            task,
            fresh,
            record_to,
        })?;
        let record = &ledger.record;
        if ledger.resumed {
            let cycles = record.session.machine.cycles_completed;
            tell(Progress::Warning(format!(
                "resuming run {} after {cycles} cycles; --fresh starts anew",
                record.id
            )));
        }
        if goal.is_some() && record.session.goal.as_ref().map(|it| &it.goal) != goal.as_ref() {
            tell(Progress::Warning(
                "the goal file has changed; the run keeps to the copy that was approved".into(),
            ));
        }
        let recorder = ledger.recorder.clone();
        match place {
            Place::Tmux(pane, _) => supervise(
                Watcher::new(pane.follow(recorder)?, reader).keep_to_one_agent(),
                ledger,
                &signals,
                tell,
            ),
            Place::Own { mut argv, size } => {
                let program = argv
                    .first()
                    .and_then(|it| Some(Path::new(it).file_name()?.to_string_lossy().into_owned()));
                let profile = reader
                    .named()
                    .or(program.as_deref())
                    .and_then(|name| reader.profile(name).ok());
                let mut env = vec![
                    (run_id::VARIABLE, record.id.clone().into()),
                    ("PATH", path_with_codeman()),
                ];
                if let Some(profile) = &profile {
                    let wiring = wire(&WiringRequest {
                        argv: &argv,
                        profile,
                        dir: &record.dir,
                        private_dir: &ledger.dir.path,
                        hooks: ledger.setup.settings.hooks,
                        figures: false,
                        start: AgentStart::First,
                    })?;
                    argv = wiring.argv;
                    env.extend(
                        wiring
                            .env
                            .into_iter()
                            .map(|(name, value)| (name, value.into())),
                    );
                }
                with_pty(
                    Launch {
                        dir: None,
                        argv,
                        env,
                        size,
                        recorder,
                    },
                    tell,
                    |pty, tell| {
                        supervise(
                            Watcher::new(pty, reader).keep_to_one_agent(),
                            ledger,
                            &signals,
                            tell,
                        )
                    },
                )
            }
        }
    }

    pub fn rehearse(self, tell: &mut dyn FnMut(Progress)) -> Result<()> {
        let signals = cancel_on_signals()?;
        // The goal's checks are commands, so only its first prompt can be shown.
        let opening = Session::new(self.goal).opening(self.task.as_deref());
        let (rehearsal, reader) = (Rehearsal::new(self.setup, Session::new(None)), self.reader);
        match self.place {
            Place::Tmux(pane, _) => dry_run(
                Watcher::new(pane.follow(None)?, reader).keep_to_one_agent(),
                rehearsal,
                opening,
                &signals,
                tell,
            ),
            Place::Own { argv, size } => with_pty(
                Launch {
                    dir: None,
                    argv,
                    env: Vec::new(),
                    size,
                    recorder: None,
                },
                tell,
                |pty, tell| {
                    dry_run(
                        Watcher::new(pty, reader).keep_to_one_agent(),
                        rehearsal,
                        opening,
                        &signals,
                        tell,
                    )
                },
            ),
        }
    }
}

impl Place {
    /// The run's id, target and folder. The same command in the same place gets the same id, and so resumes.
    fn identity(&self) -> Result<(String, String, PathBuf)> {
        let here = || std::env::current_dir().context("the current folder is gone");
        Ok(match self {
            Self::Tmux(pane, target) => (
                pane.run_id.clone(),
                target.clone(),
                if pane.dir.is_dir() {
                    pane.dir.clone()
                } else {
                    here()?
                },
            ),
            Self::Own { argv, .. } => {
                let (target, dir) = (shlex::try_join(argv.iter().map(String::as_str))?, here()?);
                (
                    format!(
                        "pty-{}",
                        &Fingerprint::of(format!("{} {target}", dir.display()))[6..]
                    ),
                    target,
                    dir,
                )
            }
        })
    }
}

/// While a person's terminal shows the agent, nothing else may write to it, so warnings wait until the end.
fn with_pty<T>(
    launch: Launch,
    tell: &mut dyn FnMut(Progress),
    work: impl FnOnce(Pty, &mut dyn FnMut(Progress)) -> Result<T>,
) -> Result<T> {
    let Some(console) = Console::open()? else {
        return work(Pty::start(launch, None)?, tell);
    };
    let mut held = Vec::new();
    let result = work(
        Pty::start(launch, Some(console))?,
        &mut |progress| match progress {
            Progress::Warning(text) if held.len() < MOST_HELD_WARNINGS => held.push(text),
            _ => {}
        },
    );
    held.into_iter()
        .for_each(|text| tell(Progress::Warning(text)));
    result
}

/// A goal's prompts tell the agent to call `codeman`.
fn path_with_codeman() -> OsString {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let own = std::env::current_exe()
        .ok()
        .and_then(|exe| Some(exe.parent()?.to_owned()));
    std::env::join_paths(std::env::split_paths(&path).chain(own)).unwrap_or(path)
}
