//! Carrying messages between a job's machine, its work and the work's chores.

use super::SessionStep;
use super::supply::Leave;
use crate::machine::{Direction, Event, Hold, Outage, StopReason};
use crate::policy::backlog::BacklogPhase;
use crate::policy::work::{AgentAt, Chore, ChoreOrder, ChoreResult, Life, Said, Stage};
use crate::verdict::AgentState;

impl SessionStep<'_> {
    /// Lets this job's work take one transition, and does what that asks for. Returns what `transition` does.
    fn with_life(&mut self, transition: impl FnOnce(&mut Life) -> bool) -> bool {
        let is_stopping = matches!(self.leave_of_run(self.index), Leave::Never(_));
        // A verifier is no new work, so the deadline lets it run, but it does spend what a budget forbids.
        let supply = self.supply();
        let only_asked_to_stop = |hold| hold == Hold::Stop(StopReason::Requested);
        let may_verify = !supply.is_used_up && supply.hold.is_none_or(only_asked_to_stop);
        let job = &mut self.session.jobs[self.index];
        let (machine, has_tasks) = (&job.machine, job.has_tasks());
        let agent = if machine.stop_reason.is_some() && job.agent_has_ended {
            AgentAt::Gone
        } else if machine.awaiting_direction.is_some() {
            AgentAt::Rest {
                claim: machine.tally().claim,
                reply: job.last_reply.as_deref(),
                context_percent: machine.context_percent(),
            }
        } else {
            AgentAt::Busy
        };
        let Some(attempt) = &mut job.work else {
            return false;
        };
        if let (Some(task), AgentAt::Rest { .. }) = (&mut attempt.task, agent) {
            task.agent.clone_from(&machine.screen.agent);
        }
        let ticket = attempt.ticket;
        let mut life = Life {
            attempt,
            backlog: self.session.backlog.as_mut().zip(self.setup.tasks.as_ref()),
            settings: &self.setup.settings,
            now: self.now,
            agent,
            is_stopping,
            may_verify,
            is_on_credits: supply.on_credits_since.is_some(),
            said: Said::default(),
        };
        let has_moved = transition(&mut life);
        let said = life.said;
        if ticket.is_some() && attempt.ticket.is_none() {
            self.effects.cancelled = ticket;
        }
        if let (Some(folder), Stage::Start { is_first }) = (said.folder, &mut attempt.stage) {
            *is_first = !has_tasks;
            job.folder = Some(folder);
            job.has_hand_off = false;
            job.takeover = None;
        }
        self.effects.events.extend(said.notices);
        if let Some(until) = said.limited_until {
            self.note_outage(Outage::Limit { until });
        }
        if let Some(direction) = said.direction {
            self.direct(direction);
        }
        has_moved
    }

    /// Answers the machine's report that a turn has ended.
    fn direct(&mut self, direction: Direction) {
        log::debug!("job {} is directed to {direction:?}", self.index + 1);
        let job = self.job_mut();
        if let Direction::FreshStart { may_be_persons } = direction {
            job.last_reply = None;
            if !may_be_persons {
                job.conversation = None;
            }
        }
        if let Some(ticket) = job.machine.awaiting_direction {
            self.drive(&Event::Direct { ticket, direction });
        }
    }

    pub(super) fn advance_work(&mut self) -> bool {
        let job = self.job();
        let needs_agent = job
            .work
            .as_ref()
            .is_some_and(|work| work.stage.needs_agent());
        if let Some(reason) = job.machine.stop_reason
            && needs_agent
        {
            // An agent in tmux is not ours to end, and a tree is not put back under one that is working.
            let is_left_working = job.agent_has_ended
                && !self.setup.host.owns_agent
                && job.machine.screen.state == AgentState::Working;
            if !job.has_tasks() || is_left_working {
                self.end_run(reason);
                return true;
            }
        }
        self.with_life(|life| life.advance())
    }

    pub(super) fn on_chore_done(&mut self, ticket: u64, result: &ChoreResult, notes: &[String]) {
        for note in notes {
            self.note(note.clone());
        }
        let backlog = self.session.backlog.as_ref();
        if backlog.is_some_and(|backlog| backlog.ticket == Some(ticket)) {
            return self.on_chore_of_run_done(result);
        }
        let work = self.job_mut().work.as_mut();
        if work
            .and_then(|work| work.ticket.take_if(|open| *open == ticket))
            .is_none()
        {
            return log::debug!("the result of chore {ticket} is no longer wanted");
        }
        self.with_life(|life| {
            life.on_result(result);
            true
        });
    }

    /// Orders the chore of each stage that has one and has not had it ordered yet.
    pub(super) fn order_chores(&mut self) {
        if self.session.has_stopped() {
            return;
        }
        let jobs = (0..self.session.jobs.len()).map(Some);
        for job in jobs.chain([None]) {
            if self.ticket_mut(job).is_some_and(|ticket| ticket.is_none())
                && let Some(chore) = self.chore_of(job)
            {
                self.session.last_ticket += 1;
                let ticket = self.session.last_ticket;
                if let Some(open) = self.ticket_mut(job) {
                    *open = Some(ticket);
                }
                self.effects.chores.push(ChoreOrder { ticket, job, chore });
            }
        }
    }

    /// The chores that were under way have died with the last codeman. git's are done again under their tickets, by
    /// which they find what they had done so far. The gates wait until the agent is seen at rest again.
    pub(super) fn on_launched(&mut self) {
        self.wake_all_jobs();
        for job in &mut self.session.jobs {
            job.machine.awaiting_direction = None;
            if let Some(work) = &mut job.work
                && matches!(work.stage, Stage::Capture | Stage::Check | Stage::Verify)
            {
                work.enter(Stage::Work);
            }
        }
        let jobs = (0..self.session.jobs.len()).map(Some);
        for job in jobs.chain([None]) {
            if let Some(&mut Some(ticket)) = self.ticket_mut(job)
                && let Some(chore) = self.chore_of(job)
            {
                self.effects.chores.push(ChoreOrder { ticket, job, chore });
            }
        }
    }

    /// Where the ticket of a job's chore is kept, or with `None` that of the whole run's.
    fn ticket_mut(&mut self, job: Option<usize>) -> Option<&mut Option<u64>> {
        Some(match job {
            Some(job) => &mut self.session.jobs[job].work.as_mut()?.ticket,
            None => &mut self.session.backlog.as_mut()?.ticket,
        })
    }

    fn chore_of(&self, job: Option<usize>) -> Option<Chore> {
        let session = &*self.session;
        let backlog = session.backlog.as_ref().zip(self.setup.tasks.as_ref());
        if let Some(job) = job {
            return session.jobs[job].work.as_ref()?.chore(backlog);
        }
        let (backlog, list) = backlog?;
        match backlog.phase {
            BacklogPhase::FirstChecks => Some(Chore::Rehearse {
                checks: (!backlog.skips_first_checks).then(|| list.checks.clone()),
            }),
            BacklogPhase::CleaningUp => {
                let has_agents = (0..session.jobs.len()).any(|job| session.awaits_agents_end(job));
                (!has_agents).then_some(Chore::CleanUp)
            }
            BacklogPhase::Working | BacklogPhase::Ended => None,
        }
    }
}
