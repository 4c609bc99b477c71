//! `codeman run`: feeds a session from a pane, an inbox and its workers, and carries out what it decides.

pub mod ai;
mod chores;
mod clock;
pub mod detach;
pub mod doctor;
mod dry_run;
pub mod examiner;
pub mod hook;
pub mod launch;
mod ledger;
mod notifier;
mod perform;
pub mod witness;
mod workers;

pub use ledger::{Ledger, Start};
pub use notifier::Notification;

use std::collections::VecDeque;

use anyhow::{Context, Result};

use self::clock::Clocks;
use self::notifier::Notifier;
use self::workers::Workers;
use crate::machine::{Event, StopReason};
use crate::os::process::Cancel;
use crate::pane::{Pane, PersonAction, Watcher};
use crate::policy::goal;
use crate::session::Input;
use crate::session::replay::Moment;
use crate::store::inbox::{Inbox, Message};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Verdict};

/// While a turn merely goes on, the machine and the journal hear of it this often.
const WORKING_GAP: Period = Period::seconds(2);
/// How long a pane may show a shell at the start, while an agent is being started in it.
const STARTUP_PATIENCE: Period = Period::seconds(10);

/// What the supervisor has to say while it runs.
pub enum Progress<'a> {
    Moment(&'a Moment),
    Warning(String),
}

pub struct Supervisor<'a, P> {
    watcher: Watcher<P>,
    ledger: Ledger,
    workers: Workers,
    notifier: Notifier,
    screen_fed_at: Timestamp,
    clocks: Clocks,
    tell: &'a mut dyn FnMut(Progress),
}

/// Returns when the run has stopped, or a signal has come. Only Ctrl-C ends the run: after any other signal, the
/// same command resumes it.
pub fn supervise<P: Pane>(
    watcher: Watcher<P>,
    ledger: Ledger,
    signals: &Cancel,
    tell: &mut dyn FnMut(Progress),
) -> Result<crate::session::Session> {
    let (workers, notifier) = (Workers::new(), Notifier::new());
    let (screen_fed_at, clocks) = (Timestamp::MIN, Clocks::read());
    let mut supervisor = Supervisor {
        watcher,
        ledger,
        workers,
        notifier,
        screen_fed_at,
        clocks,
        tell,
    };
    let result = supervisor.open().and_then(|()| supervisor.watch(signals));
    let Supervisor {
        watcher,
        mut ledger,
        workers,
        notifier,
        tell,
        ..
    } = supervisor;
    drop((workers, watcher));
    let result = result
        .and_then(|()| ledger.close())
        .context("nothing more is typed, and the same command resumes the run");
    notifier
        .finish(&ledger, result.as_ref().err())
        .for_each(|warning| tell(Progress::Warning(warning)));
    result.map(|()| ledger.record.session)
}

impl<P: Pane> Supervisor<'_, P> {
    fn open(&mut self) -> Result<()> {
        match self.ledger.resumed {
            // An agent in our PTY died with the supervisor before this one.
            true if self.ledger.setup.host.owns_agent => self.feed(Event::AgentRestarted {}),
            true => self.feed(Event::Reattached {}),
            false => {
                self.feed(
                    self.ledger
                        .record
                        .session
                        .opening(self.ledger.record.task.as_deref()),
                )?;
                self.feed(Event::WorkTree {
                    fingerprint: self.ledger.work_tree.progress(),
                })
            }
        }
    }

    fn watch(&mut self, signals: &Cancel) -> Result<()> {
        let (began, mut has_seen_agent) = (Timestamp::now(), self.ledger.setup.host.owns_agent);
        while !self.ledger.record.session.has_stopped() {
            if signals.is_cancelled() {
                let is_ctrl_c = i32::from(signals.exit_code()) == 128 + signal_hook::consts::SIGINT;
                return if is_ctrl_c {
                    self.stop(StopReason::Requested)
                } else {
                    Ok(())
                };
            }
            match self.watcher.pane.attend() {
                Some(PersonAction::Typed | PersonAction::Interrupted) => {
                    self.feed(Event::Typing {})?
                }
                Some(PersonAction::Quit) => return self.stop(StopReason::Requested),
                None => {}
            }
            // The screen comes first, so that nothing is decided on an old one.
            self.read_screen()?;
            self.read_inbox()?;
            let now = Timestamp::now();
            let state = self.watcher.latest.verdict.state;
            has_seen_agent |= !matches!(state, AgentState::Exited | AgentState::Unknown);
            if !has_seen_agent && state == AgentState::Exited && now > began + STARTUP_PATIENCE {
                return self.stop(StopReason::AgentExited);
            }
            if self.wake_at().is_some_and(|at| at <= now) {
                self.feed(Event::Tick {})?;
            }
            self.ledger.keep_fresh(now)?;
            while let Some(warning) = self.notifier.failure() {
                (self.tell)(Progress::Warning(warning));
            }
            let until_due = self
                .wake_at()
                .map(|at| Period::between(Timestamp::now(), at) + Period::millis(1));
            let gap = self.watcher.poll_gap();
            if let Some(result) = self.workers.wait(until_due.map_or(gap, |it| it.min(gap))) {
                self.read_screen()?;
                self.read_inbox()?;
                self.feed(result)?;
            }
        }
        Ok(())
    }

    fn wake_at(&self) -> Option<Timestamp> {
        self.ledger.record.session.machine.wake_at()
    }

    fn stop(&mut self, reason: StopReason) -> Result<()> {
        self.feed(Event::Stop { reason })
    }

    fn read_screen(&mut self) -> Result<()> {
        self.watcher.poll()?;
        let (known, latest) = (
            &self.ledger.record.session.machine.screen,
            &self.watcher.latest.verdict,
        );
        let goes_on = |it: &Verdict| it.state == AgentState::Working && it.draft == latest.draft;
        let is_recent =
            (self.screen_fed_at..self.screen_fed_at + WORKING_GAP).contains(&Timestamp::now());
        if known == latest || goes_on(known) && goes_on(latest) && is_recent {
            return Ok(());
        }
        if known.agent != latest.agent {
            let profile = self.watcher.reader.profile(&latest.agent)?;
            self.ledger.reconfigure(|setup| setup.adopt(&profile))?;
        }
        self.screen_fed_at = Timestamp::now();
        self.feed(Event::Screen(Box::new(self.watcher.latest.verdict.clone())))
    }

    fn read_inbox(&mut self) -> Result<()> {
        for path in self.ledger.dir.inbox().waiting() {
            match Inbox::read(&path).and_then(|message| self.input_for(message)) {
                Ok(input) => self.feed(input)?,
                Err(error) => (self.tell)(Progress::Warning(format!("{error:#}"))),
            }
            // Last, because the sender takes this for the sign that its message has had its effect.
            std::fs::remove_file(&path)
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    fn input_for(&mut self, message: Message) -> Result<Input> {
        Ok(match message {
            Message::Pause => Event::Pause {}.into(),
            Message::Resume => Event::Resume {}.into(),
            Message::Stop => Event::Stop {
                reason: StopReason::Requested,
            }
            .into(),
            Message::Set(assignments) => Event::Reconfigured {
                keys: self.ledger.set(assignments)?,
            }
            .into(),
            Message::Hook(hook) => Event::Hook { hook }.into(),
            Message::Context { used, size } => Event::Context { used, size }.into(),
            Message::Wish(wish) => Input::Goal(goal::Event::Person(wish)),
            Message::Submit(result) => Input::Goal(goal::Event::Submit(result)),
            Message::AgentPause(reason) => Input::Goal(goal::Event::AgentPause(reason)),
        })
    }

    fn feed(&mut self, input: impl Into<Input>) -> Result<()> {
        let mut inputs = VecDeque::from([input.into()]);
        // Any input fires the timers that are due, and after a sleep those have watched nothing.
        let before = std::mem::replace(&mut self.clocks, Clocks::read());
        if self.clocks.have_parted_since(&before) {
            inputs.push_front(Event::Reattached {}.into());
        }
        // A stopped machine would take a late `resume` for a new start.
        while let Some(input) = inputs
            .pop_front()
            .filter(|_| !self.ledger.record.has_finished())
        {
            let (effects, moment) = self.ledger.step(input)?;
            moment
                .iter()
                .for_each(|moment| (self.tell)(Progress::Moment(moment)));
            inputs.extend(self.perform(&effects)?.into_iter().map(Input::Machine));
        }
        Ok(())
    }
}
