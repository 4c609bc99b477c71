//! Carrying messages between a job's machine and its goal.

use super::SessionStep;
use crate::machine::{Direction, Event, Hold, Notice, Outage, StopReason};
use crate::policy::goal::{GoalEffect, GoalEvent, GoalStatus};
use crate::session::input::Input;
use crate::text::one_line;
use crate::verdict::{Claim, Kind, name_of};

impl SessionStep<'_> {
    pub(super) fn on_turn_ended(&mut self) {
        let job = self.job();
        if job.active_goal().is_none() {
            return;
        }
        let (signal, context_percent) = (job.machine.screen.signal, job.machine.context_percent());
        let reason = if job.keeps_asking(self.setup) {
            Some("it keeps asking for a person (max_declines)".to_owned())
        } else {
            job.last_reply
                .as_deref()
                .filter(|_| signal == Some(Claim::Blocked))
                .map(|reply| one_line(reply, 1000))
        };
        self.queue
            .extend(reason.map(|reason| GoalEvent::AgentPause(reason).into()));
        self.queue.push_back(
            GoalEvent::TurnSettled {
                signal,
                context_percent,
            }
            .into(),
        );
    }

    pub(super) fn next_for_goal(&mut self) -> Option<Input> {
        let (job, hold) = (self.job(), self.hold());
        let goal = job.active_goal().filter(|goal| goal.is_settled())?;
        if matches!(goal.status, GoalStatus::Complete | GoalStatus::Cancelled) {
            return None;
        }
        if job.machine.awaiting_direction.is_none() {
            return Some(GoalEvent::TurnStarted.into());
        }
        let supply = self.supply();
        if supply.on_credits_since.is_some() && goal.verifier_is_running() {
            return Some(GoalEvent::VerifierMustWait.into());
        }
        // A verifier is no new work, so the deadline lets it run, but it does spend what a budget forbids.
        if !supply.is_used_up
            && supply
                .hold
                .is_none_or(|hold| hold == Hold::Stop(StopReason::Requested))
            && goal.verify_at().is_some_and(|at| at <= self.now)
        {
            return Some(GoalEvent::VerifierMayRun.into());
        }
        let must_stop = matches!(hold, Some(Hold::Stop(_))) && !goal.is_being_examined();
        self.direct(Direction::Cycle).filter(|_| must_stop)
    }

    /// The answer to the machine's question, if it is still waiting for one.
    pub(super) fn direct(&self, direction: Direction) -> Option<Input> {
        let ticket = self.job().machine.awaiting_direction?;
        Some(Event::Direct { ticket, direction }.into())
    }

    pub(super) fn step_goal(&mut self, event: &GoalEvent) {
        let (setup, now) = (self.setup, self.now);
        let is_active = self.job().active_goal().is_some();
        let Some(goal) = self.job_mut().goal.as_mut().filter(|_| is_active) else {
            return;
        };
        let effects = goal.step(&setup.settings, now, event);
        let is_met = goal.status == GoalStatus::Complete;
        // The agent may have been restarted since it did the work, so a task that comes back is told in full.
        let whole_goal = matches!(event, GoalEvent::SentBack(_)).then(|| goal.brief(""));
        for effect in effects {
            let next = match effect {
                GoalEffect::Prompt(text) => {
                    self.direct(Direction::Prompt(whole_goal.clone().unwrap_or(text)))
                }
                GoalEffect::Cycle => self.direct(Direction::Cycle),
                GoalEffect::End if self.job().task.is_some() => self.report_task(is_met),
                GoalEffect::End => {
                    let reason = if is_met {
                        StopReason::GoalMet
                    } else {
                        StopReason::GoalNotMet
                    };
                    Some(Event::Stop { reason }.into())
                }
                GoalEffect::Examine(examination) => {
                    self.effects.examinations.push(examination);
                    None
                }
                GoalEffect::Announce(status, message) => {
                    self.effects.events.push(Notice::Goal {
                        status: name_of(&status),
                        message: one_line(&message, 500),
                    });
                    None
                }
                GoalEffect::VerifierLimited(until) => {
                    self.effects.events.push(Notice::BackingOff {
                        kind: Kind::Quota,
                        until,
                    });
                    self.note_outage(Outage::Limit { until });
                    None
                }
            };
            self.queue.extend(next);
        }
    }
}
