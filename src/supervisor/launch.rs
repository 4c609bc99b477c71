//! Setting a run up, and closing it.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::agent_command::AgentCommand;
use super::desk::Desk;
use super::dry_run::dry_run;
use super::folder::Folder;
use super::job::JobLoop;
use super::ledger::{Ledger, Start, chore_runner};
use super::link::{Link, RunFacts};
use super::notifier::Notifier;
use super::opening::{KnownAgent, opening_lines};
use super::printer::{Printer, Tell};
use super::resume::Work;
use super::witness::{AgentStart, WiringRequest, agent_argv, known_figures, wire};
use crate::detect::Reader;
use crate::os::awake::Awake;
use crate::os::git::undo_swap;
use crate::os::process::{Cancel, cancel_on_signals};
use crate::pane::{Console, Launch, Pane, Pty, TmuxPane, Watcher};
use crate::session::replay::Rehearsal;
use crate::session::{Session, Setup};
use crate::store::runs::key_of;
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
        Printer::during(tell, |printer| self.supervise_with(printer))
    }

    fn supervise_with(self, printer: &Printer) -> Result<Session> {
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
        let mut ledger = Ledger::open(Start {
            id,
            target,
            dir,
            setup,
            work: &work,
            fresh,
            record_to,
        })?;
        let record = &ledger.record;
        for note in undo_swap(&record.dir)? {
            printer.note(note);
        }
        let mut facts = RunFacts {
            id: record.id.clone(),
            key: key_of(record),
            dir: record.dir.clone(),
            run_dir: ledger.dir.clone(),
            own_files: ledger.own_files.clone(),
            first_head: record.first_head.clone(),
            chore_runner: chore_runner(&ledger.dir, record, &ledger.setup),
            start_of_goal: None,
            jobs: record.session.jobs.len(),
            opening: record.session.opening(ledger.setup.task.as_deref()),
            last_message: record.last_message.clone(),
            commands: match &place {
                Place::Own { commands, .. } => commands.clone(),
                Place::Tmux(..) => Vec::new(),
            },
            signals,
            preparations: Cancel::default(),
            printer: printer.clone(),
        };
        prepare(&mut ledger, &facts, &work);
        let record = &ledger.record;
        if record.session.backlog.is_none() {
            let base = record
                .first_checkpoint
                .clone()
                .or(record.first_head.clone());
            facts.start_of_goal = base.map(|base| (base, record.history.started_at));
        }

        let (recorder, mut notifier) = (ledger.recorder.clone(), Notifier::new());
        let result = match place {
            Place::Tmux(pane, _) => {
                let mut watcher =
                    Watcher::new(pane.follow(recorder)?, reader.clone()).keep_to_one_agent();
                announce_pane(&ledger, printer, &mut watcher)?;
                let mut watcher = Some(watcher);
                let mut open = |_, _| watcher.take().context("the pane was opened twice");
                let first = |link| JobLoop::new(&facts, link, &reader, &mut open).run();
                run_jobs(&mut ledger, &mut notifier, &facts, first, |_| Ok(()))
            }
            Place::Own { size, .. } => {
                announce_commands(&ledger, &facts)?;
                let job = |link| {
                    let mut open = |launch: Launch, reader: Reader| {
                        let recorder = recorder.clone();
                        let launch = Launch {
                            size,
                            recorder,
                            ..launch
                        };
                        let pty = Pty::start(launch, console_of(&facts)?)?;
                        Ok(Watcher::new(pty, reader).keep_to_one_agent())
                    };
                    JobLoop::new(&facts, link, &reader, &mut open).run()
                };
                run_jobs(&mut ledger, &mut notifier, &facts, job, job)
            }
        };
        let result = result
            .and_then(|()| close(&mut ledger, &facts))
            .context("nothing more is typed, and the same command resumes the run");
        for failure in notifier.finish(&ledger, result.as_ref().err()) {
            printer.note(failure);
        }
        result.map(|()| ledger.record.session)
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
        let rehearsal = Rehearsal::new(self.setup);
        Printer::during(tell, |printer| match self.place {
            Place::Tmux(pane, _) => {
                let watcher = Watcher::new(pane.follow(None)?, self.reader).keep_to_one_agent();
                dry_run(watcher, rehearsal, opening, &folder, &signals, printer)
            }
            Place::Own { commands, size } => {
                let console = Console::open()?;
                if console.is_some() {
                    printer.hold();
                }
                let argv = commands
                    .into_iter()
                    .next()
                    .map(|command| command.argv)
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
                    printer,
                )
            }
        })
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

/// The person's own terminal, if there is one. Several agents cannot share it, so those run without any.
fn console_of(facts: &RunFacts) -> Result<Option<Console>> {
    if facts.jobs > 1 {
        return Ok(None);
    }
    if std::io::stderr().is_terminal() {
        std::thread::sleep(TIME_TO_READ);
    }
    let console = Console::open()?;
    if console.is_some() {
        facts.printer.hold();
    }
    Ok(console)
}

/// Runs the first job on the caller's thread, and the desk and each other job on threads of their own.
fn run_jobs(
    ledger: &mut Ledger,
    notifier: &mut Notifier,
    facts: &RunFacts,
    first: impl FnOnce(Link) -> Result<()>,
    other: impl Fn(Link) -> Result<()> + Sync,
) -> Result<()> {
    let (desk, mut links) = Desk::open(ledger, notifier, facts);
    std::thread::scope(|scope| {
        let mut threads = vec![scope.spawn(|| desk.serve())];
        let other = &other;
        threads.extend(
            links
                .drain(1..)
                .map(|link| scope.spawn(move || other(link))),
        );
        let mut result = links.pop().map_or(Ok(()), first);
        for thread in threads {
            let panicked = |_| Err(anyhow!("one of codeman's threads failed, which is a bug"));
            result = result.and(thread.join().unwrap_or_else(panicked));
        }
        result
    })
}

/// Says whether the run is resumed, keeps the hand-off out of commits, and saves the tree as the run finds it.
fn prepare(ledger: &mut Ledger, facts: &RunFacts, work: &Work) {
    let (record, printer) = (&mut ledger.record, &facts.printer);
    if ledger.resumed {
        let cycles = counted(record.session.cycles_completed(), "cycle");
        printer.note(format!(
            "resuming run {} after {cycles}; --fresh starts anew",
            record.id
        ));
    }
    if let (Work::Goal(goal), Some(approved)) = (work, record.session.first().goal())
        && goal != approved
    {
        printer.note("the goal file has changed; the run keeps to the copy that was approved");
    }
    let hand_off = record.dir.join(&ledger.setup.settings.machine.handoff_file);
    if let Err(error) = ledger.work_tree.exclude_from_commits(&hand_off) {
        printer.note(format!(
            "the hand-off file may get into a commit: {error:#}"
        ));
    }
    if ledger.work_tree.is_git() && !ledger.resumed {
        record.first_checkpoint = facts.checkpoint("start");
    }
}

fn announce(ledger: &Ledger, printer: &Printer, agents: &[KnownAgent]) {
    let (record, now) = (&ledger.record, Timestamp::now());
    for line in opening_lines(&ledger.setup, &record.session, agents, &record.dir, now) {
        printer.note(line);
    }
}

fn announce_pane<P: Pane>(
    ledger: &Ledger,
    printer: &Printer,
    watcher: &mut Watcher<P>,
) -> Result<()> {
    let dir = &ledger.record.dir;
    let name = watcher.look()?.verdict.agent.clone();
    let (profile, pid) = (watcher.reader.profile(&name)?, watcher.agent_pid());
    let argv = pid.map(agent_argv).unwrap_or_default();
    let agent = KnownAgent {
        argv: &argv,
        profile: &profile,
        figures: known_figures(&profile, pid, dir),
    };
    let known = Vec::from_iter((name != GENERIC).then_some(agent));
    announce(ledger, printer, &known);
    Ok(())
}

/// This also finds a mistake in any agent's own settings before the night depends on that agent.
fn announce_commands(ledger: &Ledger, facts: &RunFacts) -> Result<()> {
    let (settings, private_dir) = (&ledger.setup.settings, ledger.dir.path.join("job-1"));
    let mut agents = Vec::new();
    for command in &facts.commands {
        let Some(profile) = &command.profile else {
            continue;
        };
        let (argv, hooks, figures) = (&command.argv, settings.hooks, settings.needs_figures());
        let wiring = wire(&WiringRequest {
            argv,
            env: &command.env,
            profile,
            dir: &facts.dir,
            private_dir: &private_dir,
            hooks,
            figures,
            has_tasks: ledger.setup.tasks.is_some(),
            start: AgentStart::First,
        })?;
        agents.push(KnownAgent {
            argv,
            profile,
            figures: wiring.figures,
        });
    }
    announce(ledger, &facts.printer, &agents);
    Ok(())
}

fn close(ledger: &mut Ledger, facts: &RunFacts) -> Result<()> {
    if ledger.record.has_finished() {
        ledger.record.last_checkpoint = facts.checkpoint("end");
        ledger.record.last_head = ledger.work_tree.head();
    }
    ledger.save()
}
