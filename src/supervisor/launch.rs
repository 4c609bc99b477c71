//! Setting a run up, and closing it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::agent_command::AgentCommand;
use super::dry_run::dry_run;
use super::folder::Folder;
use super::job::JobLoop;
use super::ledger::{Ledger, Start};
use super::opening::{KnownAgent, opening_lines};
use super::resume::Work;
use super::shared::{SharedRun, Tell, Teller, lock};
use super::witness::{AgentStart, WiringRequest, agent_argv, known_figures, wire};
use crate::detect::Reader;
use crate::os::awake::Awake;
use crate::os::process::cancel_on_signals;
use crate::pane::{Console, Launch, Pane, Pty, TmuxPane, Watcher};
use crate::session::replay::Rehearsal;
use crate::session::{Session, Setup};
use crate::terminal::Size;
use crate::text::{Fingerprint, counted};
use crate::time::Timestamp;
use crate::verdict::GENERIC;

/// A person gets this long to read the opening lines before the agent covers them.
const TIME_TO_READ: Duration = Duration::from_secs(4);

/// Where the agent is.
pub enum Place {
    /// With the target as the user gave it.
    Tmux(Box<TmuxPane>, String),
    /// In a PTY of our own. The first command is the user's agent, and the rest are its fallbacks.
    Own {
        commands: Vec<AgentCommand>,
        size: Option<Size>,
    },
}

pub struct RunPlan {
    pub place: Place,
    pub setup: Setup,
    pub reader: Reader,
    pub work: Work,
    pub fresh: bool,
    pub record_to: Option<PathBuf>,
}

impl RunPlan {
    /// Returns when the run has stopped, or a signal has come. Only SIGINT ends the run itself: after any other
    /// signal, the same command resumes it.
    pub fn supervise(self, tell: Tell) -> Result<Session> {
        let Self {
            place,
            setup,
            reader,
            work,
            fresh,
            record_to,
        } = self;
        let (id, target, dir) = place.identity()?;
        let signals = cancel_on_signals()?;
        let _awake = setup.settings.keep_awake.then(Awake::hold).flatten();
        let ledger = Ledger::open(Start {
            id,
            target,
            dir,
            setup,
            work: &work,
            fresh,
            record_to,
        })?;
        let (recorder, jobs) = (ledger.recorder.clone(), ledger.record.session.jobs.len());
        let commands = match &place {
            Place::Own { commands, .. } => commands.clone(),
            Place::Tmux(..) => Vec::new(),
        };
        let run = SharedRun::new(ledger, commands, signals, tell);
        prepare(&run, &work);

        let result = match place {
            Place::Tmux(pane, _) => {
                let mut watcher =
                    Watcher::new(pane.follow(recorder)?, reader.clone()).keep_to_one_agent();
                announce_pane(&run, &mut watcher)?;
                let mut watcher = Some(watcher);
                JobLoop::new(&run, 0, &reader, &mut |_, _| {
                    watcher.take().context("the pane was opened twice")
                })
                .run()
            }
            Place::Own { size, .. } => {
                announce_commands(&run)?;
                run_in_threads(jobs, |job| {
                    let mut open = |launch: Launch, reader: Reader| {
                        if jobs == 1 && std::io::stderr().is_terminal() {
                            std::thread::sleep(TIME_TO_READ);
                        }
                        // Several agents cannot share one terminal, so those run without any.
                        let console = if jobs == 1 { Console::open()? } else { None };
                        if console.is_some() {
                            run.teller().hold();
                        }
                        let pty = Pty::start(
                            Launch {
                                size,
                                recorder: recorder.clone(),
                                ..launch
                            },
                            console,
                        )?;
                        Ok(Watcher::new(pty, reader).keep_to_one_agent())
                    };
                    JobLoop::new(&run, job, &reader, &mut open).run()
                })
            }
        };
        run.teller().release();
        let result = result
            .and_then(|()| close(&run))
            .context("nothing more is typed, and the same command resumes the run");
        let failures = lock(&run.notifier).finish(&run.ledger(), result.as_ref().err());
        for failure in failures {
            run.note(failure);
        }
        result.map(|()| run.ledger().record.session.clone())
    }

    pub fn rehearse(self, tell: Tell) -> Result<()> {
        let signals = cancel_on_signals()?;
        // A goal's checks are commands, so only its first prompt can be shown.
        let goal = match self.work {
            Work::Night => None,
            Work::Goal(goal) => Some(goal),
            Work::Tasks(_) => {
                bail!("a backlog has no dry run; `codeman tasks FILE` shows what it would do")
            }
        };
        let (_, _, dir) = self.place.identity()?;
        let folder = Folder::new(&dir, &self.setup.settings, &[], self.reader.profiles());
        let opening = Session::new(goal).opening(self.setup.task.as_deref());
        let (rehearsal, mut teller) = (Rehearsal::new(self.setup), Teller::new(tell));
        let result = match self.place {
            Place::Tmux(pane, _) => {
                let watcher = Watcher::new(pane.follow(None)?, self.reader).keep_to_one_agent();
                dry_run(watcher, rehearsal, opening, &folder, &signals, &mut teller)
            }
            Place::Own { commands, size } => {
                let console = Console::open()?;
                if console.is_some() {
                    teller.hold();
                }
                let argv = commands
                    .into_iter()
                    .next()
                    .map(|it| it.argv)
                    .unwrap_or_default();
                let pty = Pty::start(
                    Launch {
                        argv,
                        size,
                        ..Launch::default()
                    },
                    console,
                )?;
                dry_run(
                    Watcher::new(pty, self.reader).keep_to_one_agent(),
                    rehearsal,
                    opening,
                    &folder,
                    &signals,
                    &mut teller,
                )
            }
        };
        teller.release();
        result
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
            Self::Own { commands, .. } => {
                let (target, dir) = (
                    commands
                        .first()
                        .context("no command after --")?
                        .label
                        .clone(),
                    here()?,
                );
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

/// The first job runs on the caller's thread, so that a run with one job has no more threads than it needs.
fn run_in_threads(jobs: usize, work: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    std::thread::scope(|scope| {
        let work = &work;
        let others: Vec<_> = (1..jobs)
            .map(|job| scope.spawn(move || work(job)))
            .collect();
        let mut result = work(0);
        for thread in others {
            result = result.and(
                thread
                    .join()
                    .unwrap_or_else(|_| Err(anyhow!("a job's thread failed"))),
            );
        }
        result
    })
}

/// Says whether the run is resumed, keeps the hand-off out of commits, and saves the tree as the run finds it.
fn prepare(run: &SharedRun, work: &Work) {
    let ledger = run.ledger();
    let (record, settings, resumed) = (&ledger.record, &ledger.setup.settings, ledger.resumed);
    if resumed {
        let cycles = counted(record.session.cycles_completed(), "cycle");
        run.note(format!(
            "resuming run {} after {cycles}; --fresh starts anew",
            record.id
        ));
    }
    if matches!(work, Work::Goal(goal) if record.session.first().goal.as_ref().is_some_and(|it| it.goal != *goal))
    {
        run.note("the goal file has changed; the run keeps to the copy that was approved");
    }
    let hand_off = record.dir.join(&settings.machine.handoff_file);
    if let Err(error) = ledger.work_tree.exclude_from_commits(&hand_off) {
        run.note(format!(
            "the hand-off file may get into a commit: {error:#}"
        ));
    }
    let is_git = ledger.work_tree.is_git();
    drop(ledger);
    if is_git && !resumed {
        let checkpoint = run.checkpoint("start");
        run.ledger().record.first_checkpoint = checkpoint;
    }
}

fn announce(run: &SharedRun, agents: &[KnownAgent], dir: &Path) {
    let ledger = run.ledger();
    for line in opening_lines(
        &ledger.setup,
        &ledger.record.session,
        agents,
        dir,
        Timestamp::now(),
    ) {
        run.note(line);
    }
}

fn announce_pane<P: Pane>(run: &SharedRun, watcher: &mut Watcher<P>) -> Result<()> {
    let dir = run.ledger().record.dir.clone();
    let name = watcher.look()?.verdict.agent.clone();
    let (profile, pid) = (watcher.reader.profile(&name)?, watcher.agent_pid());
    let argv = pid.map(agent_argv).unwrap_or_default();
    let agent = KnownAgent {
        argv: &argv,
        profile: &profile,
        figures: known_figures(&profile, pid, &dir),
    };
    announce(
        run,
        &Vec::from_iter((name != GENERIC).then_some(agent)),
        &dir,
    );
    Ok(())
}

/// This also finds a mistake in any agent's own settings before the night depends on that agent.
fn announce_commands(run: &SharedRun) -> Result<()> {
    let (dir, private_dir, settings) = {
        let ledger = run.ledger();
        (
            ledger.record.dir.clone(),
            ledger.dir.path.join("job-1"),
            ledger.setup.settings.clone(),
        )
    };
    let mut agents = Vec::new();
    for command in &run.commands {
        let Some(profile) = &command.profile else {
            continue;
        };
        let (argv, hooks, figures) = (&command.argv, settings.hooks, settings.needs_figures());
        let wiring = wire(&WiringRequest {
            argv,
            env: &command.env,
            profile,
            dir: &dir,
            private_dir: &private_dir,
            hooks,
            figures,
            start: AgentStart::First,
        })?;
        agents.push(KnownAgent {
            argv,
            profile,
            figures: wiring.figures,
        });
    }
    announce(run, &agents, &dir);
    Ok(())
}

fn close(run: &SharedRun) -> Result<()> {
    if run.ledger().record.has_finished() {
        let checkpoint = run.checkpoint("end");
        let mut ledger = run.ledger();
        ledger.record.last_checkpoint = checkpoint;
        ledger.record.last_head = ledger.work_tree.head();
    }
    run.ledger().save()
}
