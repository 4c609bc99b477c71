//! One step of a session, for one job.
//!
//! An input only records a fact or drives the job's machine. `next_consequence` then compares the parts until none
//! has more to do: the machine follows the run's orders, the job's work takes its next step, and `queue` hands out
//! what may begin. A step never drives another job's machine, since only that job knows its newest screen. It wakes
//! that job instead.

mod queue;
mod spending;
mod steering;
mod supply;
mod work;

use super::input::{Effects, Input};
use super::job::{AgentJob, FiguresCheck, Takeover};
use super::setup::Setup;
use super::state::Session;
use crate::agent::signal::Signal;
use crate::machine::{self, Action, Event, Notice, Phase, Step, Surroundings};
use crate::text::tail;
use crate::time::Timestamp;
use crate::verdict::AgentState;

/// Enough for the whole of a question to a person.
const MAX_REPLY_BYTES: usize = 6000;
/// Far more than the longest chain of consequences that one input can have.
const MAX_CONSEQUENCES: usize = 50;

impl Session {
    /// An input for a job that does not exist, as in a damaged journal, does nothing. Neither does a late one.
    pub fn step(&mut self, setup: &Setup, now: Timestamp, job: usize, input: &Input) -> Effects {
        if job >= self.jobs.len() || self.has_stopped() {
            return Effects::default();
        }
        let mut step = SessionStep {
            session: self,
            setup,
            now,
            index: job,
            is_unanswered: false,
            effects: Effects::default(),
        };
        step.apply(input);
        if !(0..MAX_CONSEQUENCES).any(|_| !step.next_consequence()) {
            step.effects.events.push(Notice::Unsettled);
        }
        step.order_chores();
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
    /// The machine has reported the end of a turn in this step, and has had no event since.
    is_unanswered: bool,
    effects: Effects,
}

impl SessionStep<'_> {
    fn job(&self) -> &AgentJob {
        &self.session.jobs[self.index]
    }

    fn job_mut(&mut self) -> &mut AgentJob {
        &mut self.session.jobs[self.index]
    }

    /// Returns whether there was one.
    fn next_consequence(&mut self) -> bool {
        if self.session.has_stopped() {
            return false;
        }
        self.check_figures();
        if let Some(event) = self.order_to_follow().or_else(|| self.switch_to_fallback()) {
            self.drive(&event);
            return true;
        }
        if self.advance_work() {
            return true;
        }
        // The answer takes time, so the machine goes back to watching meanwhile.
        if std::mem::take(&mut self.is_unanswered) {
            self.drive(&Event::Tick {});
            return true;
        }
        self.advance_queue()
    }

    fn apply(&mut self, input: &Input) {
        match input {
            Input::Machine(event @ (Event::Pause {} | Event::Resume {})) => {
                self.session.orders.paused = matches!(event, Event::Pause {});
                self.wake_all_jobs();
            }
            Input::Machine(Event::Stop { reason }) => {
                self.session.orders.stop_now.get_or_insert(*reason);
                self.wake_all_jobs();
            }
            Input::StopAfterTurn => {
                self.session.orders.stop_after_turn = true;
                self.wake_all_jobs();
                self.drive(&Event::Tick {});
            }
            Input::Machine(event) => self.drive(event),
            Input::Launched => self.on_launched(),
            Input::ChoreDone {
                ticket,
                result,
                notes,
            } => self.on_chore_done(*ticket, result, notes),
            Input::GoalRequest(request) => {
                if let Some(work) = &mut self.job_mut().work {
                    work.hear_person(request);
                }
            }
            Input::AgentWord(word) => {
                if let Some(work) = &mut self.job_mut().work {
                    work.hear_agent(word);
                }
            }
            Input::Steering(steering) => self.effects.reply = Some(self.steer(steering)),
            Input::Spent(spent) => self.book_question(spent),
            Input::Briefing(briefing) => {
                self.job_mut().takeover = Some(Takeover::Briefed(briefing.clone()))
            }
            Input::AgentEnded => self.job_mut().agent_has_ended = true,
        }
    }

    fn wake_all_jobs(&mut self) {
        for job in &mut self.session.jobs {
            job.wake_at = Some(self.now);
        }
    }

    fn note(&mut self, message: String) {
        self.effects.events.push(Notice::Note { message });
    }

    /// The event that brings this job's machine into line with the run's orders.
    fn order_to_follow(&self) -> Option<Event> {
        let (orders, machine) = (&self.session.orders, &self.job().machine);
        if let (Some(reason), None) = (orders.stop_now, machine.stop_reason) {
            return Some(Event::Stop { reason });
        }
        let is_running = self.session.needs_agent(self.index) && machine.phase() != Phase::Stopped;
        match (orders.paused, machine.paused) {
            (true, false) if is_running => Some(Event::Pause {}),
            (false, true) if is_running => Some(Event::Resume {}),
            _ => None,
        }
    }

    /// Passes an event to this job's machine.
    fn drive(&mut self, event: &Event) {
        self.is_unanswered = false;
        self.listen(event);
        if !self.session.needs_agent(self.index) && !matches!(event, Event::Stop { .. }) {
            return;
        }
        let (setup, now, supply) = (self.setup, self.now, self.supply());
        let host = setup.host_for(&self.job().machine.screen.agent);
        let (state, terms) = self.job_mut().machine_and_terms(setup);
        let surroundings = Surroundings {
            config: &setup.settings.machine,
            host: &host,
            policy: &terms,
            supply,
        };
        let output = machine::step(state, surroundings, now, event);

        for notice in output.events {
            self.on_notice(notice);
        }
        for action in output.actions {
            match action {
                Action::TurnEnded { .. } => self.is_unanswered = true,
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
                if let Some(reply) = &screen.last_reply
                    && self.job().conversation.is_none()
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
                self.wake_all_jobs();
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
            self.job_mut().last_reply = Some(tail(reply.trim(), MAX_REPLY_BYTES).into());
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
                let has_worked = job.work.as_ref().is_some_and(|work| work.effort.turns > 0);
                job.has_hand_off = !job.has_tasks() || has_worked;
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
                if let Some(task) = job.work.as_mut().and_then(|work| work.task.as_mut()) {
                    task.declines = task.declines.saturating_add(1);
                }
            }
            // One job's stop need not be the run's, which `end_run` announces.
            Notice::Stopped { reason } => return self.on_job_stopped(*reason),
            _ => {}
        }
        self.effects.events.push(notice);
    }

    /// The next time at which this job has something to do that is not one of its machine's timers.
    fn next_wake(&self) -> Option<Timestamp> {
        if self.session.has_stopped() {
            return None;
        }
        let of_work = self.job().work.as_ref().and_then(|work| work.wake_at());
        let deadline = self.session.deadline(self.setup).map(|(at, _)| at);
        let times = of_work.into_iter().chain(deadline);
        times
            .chain(self.supply_changes())
            .filter(|at| *at > self.now)
            .min()
    }
}
