//! Booking what a job's agent says of its spending, and telling the person when its quota is used up.

use super::SessionStep;
use crate::agent::print_reply::{Spent, UsageLimit};
use crate::agent::signal::Signal;
use crate::machine::{Attention, Event, Notice};
use crate::time::Timestamp;
use crate::verdict::Kind;

impl SessionStep<'_> {
    /// To be called before the machine has seen the event.
    pub(super) fn book_spending(&mut self, event: &Event) {
        let (settings, now, index) = (&self.setup.settings, self.now, self.index);
        let (job, budget) = (&mut self.session.jobs[index], &mut self.session.budget);
        let was_used_up_until = budget.used_up_until(job.agent, settings, now);
        let paid_window = match event {
            Event::Hook {
                hook: Signal::Usage(usage),
            } => {
                let was_full = budget.full_window(job.agent, now).is_some();
                let new = budget.count(job.agent, usage, settings, now);
                job.spent.add(new);
                (budget.coverage).on_usage(index, job.agent, usage, new.tokens);
                // A cost that still grows once a window is full is being paid for in some other way.
                let is_served_anyway = was_full && new.cost > 0.0;
                let paid = (usage.quota.iter())
                    .filter(|window| window.paid || is_served_anyway && window.is_full());
                paid.max_by_key(|window| window.resets_at)
            }
            Event::Screen(screen) => {
                budget
                    .credits
                    .shown(index, job.agent, [&job.machine.screen, screen], now)
            }
            Event::AgentRestarted { .. } | Event::Reattached {} => {
                return budget.coverage.on_agent_started(index);
            }
            _ => return,
        };
        let paid_past = paid_window.map(|window| UsageLimit {
            resets_at: window.resets_at,
        });
        self.book_quota(paid_past, was_used_up_until);
    }

    /// Books what a verifier or an AI check has spent.
    pub(super) fn book_question(&mut self, spent: &Spent) {
        let (agent, budget) = (self.job().agent, &mut self.session.budget);
        let was_used_up_until = budget.used_up_until(agent, &self.setup.settings, self.now);
        budget.add(spent);
        self.job_mut().spent.add(*spent);
        self.book_quota(spent.paid_past, was_used_up_until);
    }

    fn book_quota(&mut self, paid_past: Option<UsageLimit>, was_used_up_until: Option<Timestamp>) {
        let (settings, now) = (&self.setup.settings, self.now);
        let (job, budget) = (&self.session.jobs[self.index], &mut self.session.budget);
        let mut turns_to_credits = false;
        if let Some(limit) = paid_past {
            let full = budget.full_window(job.agent, now);
            let resets_at = limit.resets_at.or(full.and_then(|full| full.resets_at));
            turns_to_credits = (budget.credits).note(job.agent, resets_at, &settings.machine, now);
        }
        let used_up_until = budget.used_up_until(job.agent, settings, now);
        if turns_to_credits {
            self.tell_of_credits();
        }
        if let Some(until) = used_up_until
            && used_up_until != was_used_up_until
        {
            let kind = Kind::Quota;
            self.effects.events.push(Notice::BackingOff { kind, until });
            self.wake_all_jobs();
        }
    }

    fn tell_of_credits(&mut self) {
        if self.setup.settings.paid_usage {
            let message = "the agent goes on with paid credits, as paid_usage allows".into();
            return self.effects.events.push(Notice::Note { message });
        }
        let reason = Attention::PaidCredits;
        let message = reason.to_string();
        (self.effects.events).push(Notice::NeedsPerson { reason, message });
        self.wake_all_jobs();
    }
}
