//! The loop of one job: read the screen, the inbox and the agent's signals, step the session, and do what it says.

mod agent;
mod messages;
mod perform;
mod rights;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::clock::Clocks;
use super::folder::Folder;
use super::shared::{SharedRun, lock};
use super::witness::Witness;
use super::workers::Workers;
use crate::agent::signal::Signal;
use crate::detect::Reader;
use crate::machine::{Event, StopReason};
use crate::pane::{Launch, Pane, PersonAction, Watcher};
use crate::policy::backlog::BacklogEvent;
use crate::session::{AgentJob, Input};
use crate::store::screen_copy::ScreenCopy;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Verdict};

/// While a turn merely goes on, the machine and the journal hear of it this often.
const WORKING_GAP: Period = Period::seconds(2);
/// How often a job with no agent looks for something to do.
const IDLE_POLL: Period = Period::millis(100);

/// Opens the job's terminal, when it first needs its agent.
pub type OpenPane<'a, P> = &'a mut dyn FnMut(Launch, Reader) -> Result<Watcher<P>>;

/// A job's agent in its terminal.
struct LiveAgent<P> {
    watcher: Watcher<P>,
    folder: Folder,
    screen_fed_at: Timestamp,
    screen_copy: ScreenCopy,
}

pub struct JobLoop<'a, 'tell, P> {
    run: &'a SharedRun<'tell>,
    index: usize,
    reader: &'a Reader,
    open_pane: OpenPane<'a, P>,
    // Before the agent, so that its checks have ended when it is.
    workers: Workers,
    agent: Option<LiveAgent<P>>,
    witness: Witness,
    /// The messages that were waiting when codeman last started an agent.
    earlier_messages: Vec<PathBuf>,
    clocks: Clocks,
    /// The profile and the process of the agent whose settings were last recorded.
    recorded_agent: Option<(String, Option<u32>)>,
}

impl<P> Drop for JobLoop<'_, '_, P> {
    fn drop(&mut self) {
        self.run.end();
    }
}

impl<'a, 'tell, P: Pane> JobLoop<'a, 'tell, P> {
    pub fn new(
        run: &'a SharedRun<'tell>,
        index: usize,
        reader: &'a Reader,
        open_pane: OpenPane<'a, P>,
    ) -> Self {
        let witness = Witness::new(run.ledger().setup.settings.machine.context_size);
        Self {
            run,
            index,
            reader,
            open_pane,
            workers: Workers::new(),
            agent: None,
            witness,
            earlier_messages: Vec::new(),
            clocks: Clocks::read(),
            recorded_agent: None,
        }
    }

    pub fn run(mut self) -> Result<()> {
        let (has_backlog, resumed) = {
            let ledger = self.run.ledger();
            (ledger.record.session.backlog.is_some(), ledger.resumed)
        };
        if has_backlog && self.index == 0 {
            self.feed(if resumed {
                BacklogEvent::Resumed
            } else {
                BacklogEvent::Start
            })?;
        }
        self.run
            .has_started
            .fetch_or(self.index == 0, Ordering::Relaxed);
        while !self.run.has_started.load(Ordering::Relaxed) && !self.run.is_over() {
            std::thread::sleep(IDLE_POLL.into());
        }
        let mut has_taken_ctrl_c = false;
        while !self.run.is_over() {
            if self.run.signals.is_cancelled() {
                if i32::from(self.run.signals.exit_code()) != 128 + signal_hook::consts::SIGINT {
                    break;
                }
                if !std::mem::replace(&mut has_taken_ctrl_c, true) {
                    self.feed(Event::Stop {
                        reason: StopReason::Requested,
                    })?;
                }
            }
            self.start_or_end_agent()?;
            self.attend_to_person()?;
            self.listen()?;
            let now = Timestamp::now();
            if self.wake_at().is_some_and(|at| at <= now) {
                self.feed(Event::Tick {})?;
            }
            self.run.ledger().keep_fresh(now)?;
            let failures = lock(&self.run.notifier).failures();
            for failure in failures {
                self.run.note(failure);
            }
            self.sleep()?;
        }
        Ok(())
    }

    /// Sleeps until the next poll, the next timer or a worker's result.
    fn sleep(&mut self) -> Result<()> {
        let gap = self
            .agent
            .as_ref()
            .map_or(IDLE_POLL, |agent| agent.watcher.poll_gap());
        let until_due = self.wake_at().map_or(gap, |at| {
            Period::between(Timestamp::now(), at) + Period::millis(1)
        });
        if let Some(results) = self.workers.wait(until_due.min(gap)) {
            self.listen()?;
            for result in results {
                self.feed(result)?;
            }
        }
        Ok(())
    }

    /// Reads something of this job from the session.
    fn job<T>(&self, read: impl FnOnce(&AgentJob) -> T) -> T {
        read(&self.run.ledger().record.session.jobs[self.index])
    }

    fn wake_at(&self) -> Option<Timestamp> {
        self.run.ledger().record.session.wake_at(self.index)
    }

    fn attend_to_person(&mut self) -> Result<()> {
        match self
            .agent
            .as_mut()
            .and_then(|agent| agent.watcher.pane.attend())
        {
            Some(PersonAction::Typed) => self.feed(Event::Typing { interrupt: false }),
            Some(PersonAction::Interrupted) => self.feed(Event::Typing { interrupt: true }),
            Some(PersonAction::Quit) => self.feed(Event::Stop {
                reason: StopReason::Requested,
            }),
            None => Ok(()),
        }
    }

    /// The screen comes first, so that nothing is decided on an old one.
    fn listen(&mut self) -> Result<()> {
        self.read_screen()?;
        self.record_agents_settings();
        self.read_inbox()?;
        self.read_signals()
    }

    fn read_screen(&mut self) -> Result<()> {
        let Some(agent) = &mut self.agent else {
            return Ok(());
        };
        agent.watcher.poll()?;
        let (latest, now) = (&agent.watcher.latest.verdict, Timestamp::now());
        agent.screen_copy.update(&agent.watcher.latest.screen, now);
        let mut ledger = self.run.ledger();
        let known = &ledger.record.session.jobs[self.index].machine.screen;
        let goes_on = |it: &Verdict| {
            it.state == AgentState::Working && it.draft == latest.draft && it.rule == latest.rule
        };
        let is_recent = (agent.screen_fed_at..agent.screen_fed_at + WORKING_GAP).contains(&now);
        if known == latest || goes_on(known) && goes_on(latest) && is_recent {
            return Ok(());
        }
        if known.agent != latest.agent {
            ledger.adopt(&*agent.watcher.reader.profile(&latest.agent)?)?;
        }
        drop(ledger);
        // A new verdict is copied at once, since it may be the last one before the agent ends.
        agent.screen_copy.write(&agent.watcher.latest.screen);
        agent.screen_fed_at = now;
        let event = Event::Screen(Box::new(latest.clone()));
        self.feed(event)
    }

    fn read_signals(&mut self) -> Result<()> {
        let Some(agent) = &mut self.agent else {
            return Ok(());
        };
        let Some(profile) = agent.profile() else {
            return Ok(());
        };
        let pid = agent.watcher.agent_pid();
        let signals = self.witness.poll(&profile, pid, &agent.folder.path);
        if signals.contains(&Signal::TurnEnded) {
            agent.watcher.reader.note_turn_end(Timestamp::now());
        }
        for signal in signals {
            // One signal can have the agent replaced, and the rest are then the old one's.
            if !self.witness.is_listening() {
                break;
            }
            self.feed(Event::Hook { hook: signal })?;
        }
        Ok(())
    }

    /// The event for the job's files, if they differ from what the machine knows.
    fn changed_files(&self) -> Option<Event> {
        let agent = self.agent.as_ref()?;
        let ledger = self.run.ledger();
        let files = agent
            .folder
            .files(&ledger.setup.settings, agent.profile().as_deref());
        (files != *ledger.record.session.jobs[self.index].machine.files())
            .then_some(Event::Files(files))
    }

    fn feed(&mut self, input: impl Into<Input>) -> Result<()> {
        self.ask(input.into()).map(drop)
    }

    /// Steps the session with this input and with all that follows from it at once. Returns the session's reply.
    fn ask(&mut self, input: Input) -> Result<Option<Result<String, String>>> {
        // Any input may fire a timer, and what that decides must rest on the files as they are now.
        let mut inputs: VecDeque<Input> =
            self.changed_files().map(Input::from).into_iter().collect();
        // After the computer has slept, the timers that are due have watched nothing.
        let before = std::mem::replace(&mut self.clocks, Clocks::read());
        if self.clocks.have_parted_since(&before) {
            inputs.push_back(Event::Reattached {}.into());
        }
        inputs.push_back(input);
        let mut reply = None;
        while let Some(input) = inputs.pop_front() {
            let Some(effects) = self.run.step(self.index, input)? else {
                break;
            };
            inputs.extend(self.perform(&effects)?);
            reply = reply.or(effects.reply);
        }
        Ok(reply)
    }
}
