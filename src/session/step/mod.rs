//! One step of a session, for one job.
//!
//! An input goes to the machine, the goal or the backlog, and what one of them asks of another is queued as a new
//! input. When the queue is empty, `next_consequence` compares the parts and may find more to do. A step never
//! drives another job's machine, since only that job knows its newest screen. It wakes that job instead.

mod goal;
mod spending;
mod supply;
mod tasks;

use std::collections::VecDeque;

use super::input::{Effects, Input};
use super::job::{AgentJob, FiguresCheck, Takeover};
use super::setup::Setup;
use super::state::Session;
use crate::agent::signal::Signal;
use crate::machine::{self, Action, Event, Notice, Step, Surroundings};
use crate::text::tail;
use crate::time::Timestamp;
use crate::verdict::AgentState;

const MOST_REPLY_BYTES: usize = 1500;
/// Far more than the longest chain: a verdict, its task's report, and an offer for each of the most jobs.
const MOST_CONSEQUENCES: usize = 500;

impl Session {
    /// An input for a job that does not exist, as in a damaged journal, does nothing.
    pub fn step(&mut self, setup: &Setup, now: Timestamp, job: usize, input: &Input) -> Effects {
        if job >= self.jobs.len() {
            return Effects::default();
        }
        let mut step = SessionStep {
            session: self,
            setup,
            now,
            index: job,
            queue: VecDeque::new(),
            effects: Effects::default(),
        };
        step.apply(input);
        step.follow_up();
        step.job_mut().wake_at = step.next_wake();
        step.effects
    }
}

struct SessionStep<'a> {
    session: &'a mut Session,
    setup: &'a Setup,
    now: Timestamp,
    /// The job that is being stepped.
    index: usize,
    queue: VecDeque<Input>,
    effects: Effects,
}

impl SessionStep<'_> {
    fn job(&self) -> &AgentJob {
        &self.session.jobs[self.index]
    }

    fn job_mut(&mut self) -> &mut AgentJob {
        &mut self.session.jobs[self.index]
    }

    fn follow_up(&mut self) {
        for _ in 0..MOST_CONSEQUENCES {
            match self.queue.pop_front().or_else(|| self.next_consequence()) {
                Some(Input::Machine(event)) => self.drive(&event),
                Some(input) => self.apply(&input),
                None => return,
            }
        }
        self.effects.events.push(Notice::Unsettled);
    }

    fn next_consequence(&mut self) -> Option<Input> {
        if self.session.has_stopped() {
            return None;
        }
        self.check_figures();
        self.next_for_backlog()
            .or_else(|| self.next_for_fallback())
            .or_else(|| self.next_for_goal())
    }

    fn apply(&mut self, input: &Input) {
        match input {
            Input::Machine(event) if self.session.backlog.is_some() => {
                self.on_event_with_backlog(event)
            }
            Input::Machine(event) => self.drive(event),
            Input::Goal(event) => self.step_goal(event),
            Input::Backlog(event) => self.step_backlog(event),
            Input::Spent(spent) => {
                self.session.budget.add(spent);
                self.job_mut().spent.add(*spent);
            }
            Input::Briefing(briefing) => {
                self.job_mut().takeover = Some(Takeover::Briefed(briefing.clone()))
            }
            Input::AgentEnded => self.job_mut().agent_has_ended = true,
            Input::StopAfterTurn => {
                self.session.orders.stop_after_turn = true;
                self.wake_other_jobs();
                self.queue.push_back(Event::Tick {}.into());
            }
        }
    }

    fn wake_other_jobs(&mut self) {
        for job in &mut self.session.jobs {
            job.wake_at = Some(self.now);
        }
    }

    /// Passes an event to this job's machine.
    fn drive(&mut self, event: &Event) {
        let is_stop = matches!(event, Event::Stop { .. });
        if self.session.backlog.is_some() && !self.session.needs_agent(self.index) && !is_stop {
            return;
        }
        self.listen(event);
        let (setup, now, supply) = (self.setup, self.now, self.supply());
        let host = setup.host_for(&self.job().machine.screen.agent);
        let (state, policy) = self.job_mut().machine_and_policy(setup);
        let surroundings = Surroundings {
            config: &setup.settings.machine,
            host: &host,
            policy: &*policy,
            supply,
        };
        let output = machine::step(state, surroundings, now, event);
        drop(policy);

        for notice in output.events {
            self.on_notice(notice);
        }
        for action in output.actions {
            match action {
                Action::TurnEnded { .. } => self.on_turn_ended(),
                Action::RestartAgent { .. } => {
                    // Only a conversation whose agent has died is resumed.
                    if self.job().machine.screen.state != AgentState::Exited {
                        self.job_mut().conversation = None;
                    }
                    self.choose_agent(matches!(event, Event::Switch {}), supply.wants_switch);
                    self.effects.actions.push(action);
                }
                _ => self.effects.actions.push(action),
            }
        }
    }

    /// Takes from an event what the policies need to know.
    fn listen(&mut self, event: &Event) {
        self.book_spending(event);
        match event {
            Event::Hook {
                hook: Signal::Conversation(id),
            } => self.job_mut().conversation = Some(id.clone()),
            Event::Hook {
                hook: Signal::Reply(reply),
            } => self.note_reply(reply),
            Event::Screen(screen) => {
                // A signal has the reply as it was written, and the screen only as it was drawn.
                if let Some(reply) = screen
                    .last_reply
                    .as_ref()
                    .filter(|_| self.job().conversation.is_none())
                {
                    self.note_reply(reply);
                }
            }
            // If this start fails too, the conversation may be the cause, so the next does without it.
            Event::AgentRestarted { .. } => self.job_mut().conversation = None,
            Event::Reconfigured { keys } => {
                if keys
                    .iter()
                    .any(|key| ["reserve", "max_tokens", "max_cost"].contains(&key.as_str()))
                {
                    self.job_mut().figures = FiguresCheck::AwaitsFirstTurn;
                }
                self.wake_other_jobs();
            }
            _ => {}
        }
    }

    fn note_reply(&mut self, reply: &str) {
        let is_about_the_work = !matches!(
            self.job().machine.current_step(),
            Some(Step::Update | Step::Clear | Step::Init)
        );
        if is_about_the_work && !reply.trim().is_empty() {
            self.job_mut().last_reply = Some(tail(reply.trim(), MOST_REPLY_BYTES).into());
        }
    }

    fn on_notice(&mut self, notice: Notice) {
        let now = self.now;
        let job = &mut self.session.jobs[self.index];
        match &notice {
            Notice::StepSent { step: Step::Clear } => job.conversation = None,
            Notice::StepDelivered {
                step: Step::Kickstart | Step::Prompt,
            } => job.takeover = None,
            // The hand-off before a first task is about a person's own work.
            Notice::StepCompleted { step: Step::Update } => {
                job.has_hand_off =
                    job.task.is_none() || job.goal.as_ref().is_some_and(|it| it.turns() > 0);
            }
            Notice::StepCompleted {
                step: Step::Kickstart | Step::Prompt,
            } => {
                self.session.budget.coverage.on_turn_completed(self.index);
                if job.figures == FiguresCheck::AwaitsFirstTurn {
                    job.figures = FiguresCheck::DueAt(now + supply::FIGURES_LAG);
                }
            }
            Notice::DialogDeclined { .. } => {
                if let Some(task) = &mut job.task {
                    task.declines = task.declines.saturating_add(1);
                }
            }
            Notice::Stopped { reason } if self.session.backlog.is_some() => {
                return self.on_job_stopped(*reason);
            }
            _ => {}
        }
        self.effects.events.push(notice);
    }

    /// The next time at which this job has something to do that is not one of its machine's timers.
    fn next_wake(&self) -> Option<Timestamp> {
        let job = self.job();
        let verify_at = job.active_goal().and_then(|goal| goal.verify_at());
        let deadline = self
            .session
            .deadline(self.setup)
            .map(|(at, _)| at)
            .filter(|_| self.session.backlog.is_some());
        let times = [verify_at, deadline]
            .into_iter()
            .flatten()
            .chain(self.supply_changes());
        times
            .filter(|at| *at > self.now && !self.session.has_stopped())
            .min()
    }
}
