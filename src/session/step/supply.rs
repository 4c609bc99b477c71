//! What the budget and the other agents mean for a job: whether new work may begin, and when the work changes hands.

use super::SessionStep;
use crate::machine::{Attention, Event, Hold, Notice, Outage, StopReason, Supply, Timer};
use crate::policy::fallback::Roster;
use crate::session::job::{FiguresCheck, Takeover};
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

/// An agent's figures for a turn arrive within this time of its end.
pub const FIGURES_LAG: Period = Period::seconds(3);

/// Whether new work may begin. It is worked out afresh at each step, so a moved deadline or a raised budget counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leave {
    Now,
    Later,
    Never(StopReason),
}

impl SessionStep<'_> {
    fn roster(&self) -> Roster {
        let (session, agents) = (&*self.session, self.setup.agents.len().max(1));
        Roster::new(
            agents,
            &session.outages,
            &session.budget,
            &self.setup.settings,
            self.now,
        )
    }

    pub(super) fn supply(&self) -> Supply {
        self.supply_of(self.index)
    }

    pub(super) fn supply_of(&self, job: usize) -> Supply {
        let (session, settings, roster) = (&*self.session, &self.setup.settings, self.roster());
        let agent = session.jobs[job].agent;
        let is_in_time = |at: Timestamp| {
            session
                .deadline(self.setup)
                .is_none_or(|(deadline, _)| at < deadline)
        };
        let has_fallback = roster.relief_at(agent, self.now).is_some_and(is_in_time);
        let used_up_until = session.budget.used_up_until(agent, settings, self.now);
        let on_credits = used_up_until.and(session.budget.credits.spell(agent, self.now));
        let hold = if session.orders.stop_after_turn {
            Some(Hold::Stop(StopReason::Requested))
        } else if let Some(reason) = session.budget.exhaustion(settings) {
            Some(Hold::Stop(reason))
        } else {
            session
                .budget
                .reserved_until(agent, settings, self.now)
                .map(|until| {
                    if is_in_time(until) || has_fallback {
                        Hold::Until(until)
                    } else {
                        Hold::Stop(StopReason::Reserve)
                    }
                })
                .or(used_up_until.map(Hold::Until))
        };
        Supply {
            hold,
            is_used_up: used_up_until.is_some(),
            on_credits_since: on_credits.map(|spell| spell.since),
            has_fallback,
            wants_switch: roster.best().is_some_and(|best| best < agent),
        }
    }

    /// What the orders, the deadline and the budget say about new work for this job.
    pub(super) fn leave_of_run(&self, job: usize) -> Leave {
        let orders = &self.session.orders;
        let passed = self.session.deadline(self.setup);
        let passed = passed.filter(|(at, _)| *at <= self.now);
        match (orders.stop_now, passed, self.supply_of(job).hold) {
            (Some(reason), ..) => Leave::Never(reason),
            // A pause holds the deadline too, so that a person finds the run as they left it.
            _ if orders.paused && !orders.stop_after_turn => Leave::Later,
            (_, Some((_, reason)), _) | (.., Some(Hold::Stop(reason))) => Leave::Never(reason),
            (.., Some(Hold::Until(_))) if self.roster().best().is_none() => Leave::Later,
            _ => Leave::Now,
        }
    }

    /// The same, for a job whose own machine may have stopped.
    pub(super) fn leave_of_job(&self, index: usize) -> Leave {
        use StopReason::{MaxCost, MaxDuration, MaxTokens, Reserve, Until};
        let (job, leave) = (&self.session.jobs[index], self.leave_of_run(index));
        match job.machine.stop_reason {
            None => leave,
            // A person can lift these, and the job then starts its agent again.
            Some(Until | MaxDuration | MaxTokens | MaxCost | Reserve)
                if self.setup.host.owns_agent =>
            {
                if leave == Leave::Now && !job.agent_has_ended {
                    Leave::Later
                } else {
                    leave
                }
            }
            Some(reason) => Leave::Never(reason),
        }
    }

    /// The times at which an agent that is out can work again.
    pub(super) fn supply_changes(&self) -> Vec<Timestamp> {
        let roster = self.roster();
        (0..self.setup.agents.len().max(1))
            .filter_map(|agent| roster.out_until(agent))
            .collect()
    }

    /// With one agent there is nothing to choose, so nothing is noted.
    pub(super) fn note_outage(&mut self, outage: Outage) {
        if self.setup.agents.len() > 1 {
            let agent = self.job().agent;
            self.session.outages.note(agent, outage, self.now);
        }
    }

    /// Why this job's agent stands still, if another agent could help with that.
    fn stall(&self) -> Option<&'static str> {
        let job = self.job();
        let verifier_waits = job
            .work
            .as_ref()
            .is_some_and(|work| work.verify_at().is_some());
        match job.machine.outage(&self.setup.settings.machine) {
            _ if job.machine.screen.state == AgentState::Working => None,
            Some(Outage::Limit { .. }) => Some("it is at a usage limit"),
            Some(Outage::Account) => Some("it has a login or billing error"),
            Some(Outage::ApiErrors) => Some("its API errors do not end"),
            None if job.machine.timers.contains_key(&Timer::Hold) => {
                if self.supply().is_used_up {
                    Some("its quota is used up")
                } else {
                    Some("it has reached the reserve")
                }
            }
            None => verifier_waits.then_some("it has no quota left for the verifier"),
        }
    }

    pub(super) fn switch_to_fallback(&mut self) -> Option<Event> {
        let machine = &self.job().machine;
        let may_switch =
            self.session.needs_agent(self.index) && !machine.paused && !machine.is_restarting();
        if self.setup.agents.len() < 2
            || !self.setup.host.owns_agent
            || !may_switch
            || matches!(self.leave_of_run(self.index), Leave::Never(_))
        {
            return None;
        }
        let outage = machine.outage(&self.setup.settings.machine);
        if let Some(outage) = outage {
            self.note_outage(outage);
        }
        self.stall()?;
        let roster = self.roster();
        let out_until = roster.out_until(self.job().agent)?;
        let is_long = matches!(outage, Some(Outage::Account | Outage::ApiErrors))
            || out_until > self.now + self.setup.settings.fallback_after;
        (is_long && roster.best().is_some()).then_some(Event::Switch {})
    }

    /// The machine has asked for a restart. If the work is to change hands, this says to whom.
    pub(super) fn choose_agent(&mut self, is_stalled: bool, prefers_another: bool) {
        let current = self.job().agent;
        let Some(best) = self
            .roster()
            .best()
            .filter(|best| *best != current && (is_stalled || prefers_another))
        else {
            return;
        };
        let name = |agent: usize| self.setup.agents.get(agent).cloned().unwrap_or_default();
        let reason = match self.stall() {
            Some(cause) if is_stalled => format!("{} cannot go on, as {cause}", name(current)),
            _ => "it can work again".into(),
        };
        self.effects.events.push(Notice::AgentSwitched {
            to: name(best),
            reason,
        });
        let job = self.job_mut();
        // Where a fresh context begins anyway, the hand-off or the next task says all that is needed.
        if is_stalled || job.machine.screen.state == AgentState::Exited {
            job.takeover = Some(Takeover::NeedsBriefing);
        }
        job.agent = best;
        job.conversation = None;
        job.figures = FiguresCheck::AwaitsFirstTurn;
    }

    /// After an agent's first turn, says so if it has not given the figures that the settings rely on.
    pub(super) fn check_figures(&mut self) {
        if !matches!(self.job().figures, FiguresCheck::DueAt(at) if at <= self.now) {
            return;
        }
        self.job_mut().figures = FiguresCheck::Done;
        let (settings, budget) = (&self.setup.settings, &self.session.budget);
        let lacks_quota = !settings.reserve.is_zero() && budget.quota(self.job().agent).is_empty();
        let (gave_tokens, gave_cost) = budget.coverage.given_by(self.index);
        let lacks_spending =
            settings.max_tokens > 0 && !gave_tokens || settings.max_cost > 0.0 && !gave_cost;
        for (is_lacking, reason) in [
            (lacks_quota, Attention::QuotaUnknown),
            (lacks_spending, Attention::SpendingUnknown),
        ] {
            if is_lacking {
                self.effects.events.push(Notice::NeedsPerson {
                    reason,
                    message: reason.to_string(),
                });
            }
        }
    }
}
