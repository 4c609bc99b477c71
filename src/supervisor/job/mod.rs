//! The loop of one job: read the screen, the inbox and the agent's signals, tell the desk, and do what it says.

mod agent;
mod chores;
mod messages;
mod perform;
mod rights;
mod task_end;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;

use super::clock::Clocks;
use super::folder::Folder;
use super::link::{Answer, Link, Request, RunFacts, Work};
use super::witness::Witness;
use super::workers::Workers;
use crate::agent::signal::Signal;
use crate::detect::Reader;
use crate::machine::{Event, StopReason};
use crate::pane::{Launch, Pane, PersonAction, Watcher};
use crate::session::{AgentJob, Effects, Input};
use crate::settings::Settings;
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

pub struct JobLoop<'a, P> {
    run: &'a RunFacts,
    // First, so that the other jobs begin to leave while this one's agent is ended.
    link: Link,
    reader: &'a Reader,
    open_pane: OpenPane<'a, P>,
    // Before the agent, so that its checks have ended when it is.
    workers: Workers,
    agent: Option<LiveAgent<P>>,
    witness: Witness,
    /// The messages that were waiting when codeman last started an agent.
    earlier_messages: Vec<PathBuf>,
    clocks: Clocks,
    task_end: task_end::TaskEnd,
    /// The profile and the process of the agent whose settings were last recorded.
    recorded_agent: Option<(String, Option<u32>)>,
    /// The agent whose model was last looked for, by its place in the run's list.
    model_checked_for: Option<usize>,
}

impl<'a, P: Pane> JobLoop<'a, P> {
    pub fn new(
        run: &'a RunFacts,
        link: Link,
        reader: &'a Reader,
        open_pane: OpenPane<'a, P>,
    ) -> Self {
        Self {
            run,
            reader,
            open_pane,
            workers: Workers::new(link.postbox.clone()),
            agent: None,
            witness: Witness::new(),
            earlier_messages: Vec::new(),
            clocks: Clocks::read(),
            task_end: Default::default(),
            recorded_agent: None,
            model_checked_for: None,
            link,
        }
    }

    pub fn run(mut self) -> Result<()> {
        let mut has_taken_ctrl_c = false;
        while !self.link.is_over() {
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
            if self
                .link
                .view
                .wake_at
                .is_some_and(|at| at <= Timestamp::now())
            {
                self.feed(Event::Tick {})?;
            }
            self.attend_to_held_order();
            self.sleep()?;
        }
        Ok(())
    }

    /// Sleeps until the next poll, the next timer, a new chore or a worker's result.
    fn sleep(&mut self) -> Result<()> {
        let gap = self
            .agent
            .as_ref()
            .map_or(IDLE_POLL, |agent| agent.watcher.poll_gap());
        let until_due = self.link.view.wake_at.map_or(gap, |at| {
            Period::between(Timestamp::now(), at) + Period::millis(1)
        });
        match self.link.wait_for_work(until_due.min(gap)) {
            Some(Work::Chore(order)) => self.take_order(*order)?,
            Some(Work::Results(results)) => {
                self.listen()?;
                for result in results? {
                    self.feed(result)?;
                }
            }
            None => {}
        }
        Ok(())
    }

    fn job(&self) -> &AgentJob {
        &self.link.view.job
    }

    fn settings(&self) -> &Settings {
        &self.link.view.setup.settings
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
        let known = &self.link.view.job.machine.screen;
        let goes_on = |screen: &Verdict| {
            screen.state == AgentState::Working
                && screen.draft == latest.draft
                && screen.rule == latest.rule
        };
        let is_recent = (agent.screen_fed_at..agent.screen_fed_at + WORKING_GAP).contains(&now);
        if known == latest || goes_on(known) && goes_on(latest) && is_recent {
            return Ok(());
        }
        if known.agent != latest.agent {
            let profile = agent.watcher.reader.profile(&latest.agent)?;
            self.link.ask(Request::Adopt(profile));
        }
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
        let context_size = self.link.view.setup.settings.machine.context_size;
        self.witness.assume_context_size(context_size);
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
        let files = agent
            .folder
            .files(self.settings(), agent.profile().as_deref());
        (files != *self.job().machine.files()).then_some(Event::Files(files))
    }

    fn feed(&mut self, input: impl Into<Input>) -> Result<()> {
        self.feed_message(input.into(), None).map(drop)
    }

    /// Steps the session with this input and with all that follows from it at once. Returns the input's own effects.
    /// `message` names the file that it came in, if it must not take effect twice.
    fn feed_message(&mut self, input: Input, message: Option<String>) -> Result<Effects> {
        // Any input may fire a timer, and what that decides must rest on the files as they are now.
        let mut earlier = Vec::from_iter(self.changed_files());
        // After the computer has slept, the timers that are due have watched nothing.
        let before = std::mem::replace(&mut self.clocks, Clocks::read());
        if self.clocks.have_parted_since(&before) {
            earlier.push(Event::Reattached {});
        }
        let mut answers = VecDeque::new();
        for event in earlier {
            self.step(event.into(), None, &mut answers)?;
        }
        let effects = self.step(input, message, &mut answers)?;
        while let Some(answer) = answers.pop_front() {
            self.step(answer, None, &mut answers)?;
        }
        Ok(effects)
    }

    /// Has the desk take one input, and does what it says. What is known of that at once is added to `answers`.
    fn step(
        &mut self,
        input: Input,
        message: Option<String>,
        answers: &mut VecDeque<Input>,
    ) -> Result<Effects> {
        let Some(Answer::Stepped(effects)) = self.link.ask(Request::Step { input, message }) else {
            return Ok(Effects::default());
        };
        answers.extend(self.perform(&effects)?);
        Ok(effects)
    }
}
