//! What goes wrong in any phase: a usage limit, an error, a turn that hangs, an agent that exits.

use super::Driver;
use crate::machine::action::{Action, Key, Step};
use crate::machine::cycle::Cycle;
use crate::machine::host::Hold;
use crate::machine::notice::Notice;
use crate::machine::reasons::{Attention, StopReason};
use crate::machine::recovery::Schedule;
use crate::machine::timer::Timer;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

/// How long a live pane may show a shell at the start, while an agent is being started in it.
const STARTUP_PATIENCE: Period = Period::seconds(10);

impl Driver<'_> {
    pub(super) fn settle_trouble(&mut self) {
        let (state, kind) = self.state.condition();
        if let Some(input) = &self.state.screen.input {
            self.state.recovery.observe_box(input);
        }
        let is_settled = self.state.deliveries.are_settled();
        if is_settled && matches!(state, AgentState::Limited | AgentState::Error) {
            self.state.cycle.spoil_step();
        }
        if self.state.recovery.owes_decline_note()
            && !self.policy.continues_after_decline()
            && state == AgentState::Idle
        {
            self.state.recovery.forget_trouble();
            self.state.person.end_hold();
        }
        match (state, kind) {
            _ if self.state.deliveries.awaits_reaction() => {}
            (AgentState::Limited, _) => self.schedule_recovery(Kind::Quota),
            (AgentState::Error, Some(Kind::Api) | None) => self.schedule_recovery(Kind::Api),
            (AgentState::Error, _) => self.state.recovery.forget_trouble(),
            (AgentState::Working, _) if is_settled => {
                let has_gone_on = self
                    .state
                    .recovery
                    .on_working(&self.state.screen, &self.state.stillness);
                if has_gone_on {
                    self.state.cycle.mend_step();
                }
            }
            (AgentState::Idle, _) if is_settled => self.state.recovery.on_idle(self.now),
            _ => {}
        }
        self.keep(
            Timer::Recovery,
            self.recovery_due().map(|due| due.max(self.confirmed_at())),
        );
    }

    fn schedule_recovery(&mut self, kind: Kind) {
        let state = &mut *self.state;
        let is_old = state.presence.is_from_before_the_run(&state.screen);
        match state
            .recovery
            .schedule(kind, &state.screen, is_old, self.config, self.now)
        {
            Schedule::Unchanged => {}
            Schedule::RetriesAreSpent => self.on_retries_spent(),
            Schedule::RetryAt { at, is_first } => {
                self.cancel(Timer::Recovery);
                self.notice(Notice::BackingOff { kind, until: at });
                if is_first && self.state.condition() == (AgentState::Error, None) {
                    self.tell_person(Attention::UnknownError, "");
                }
                let is_too_late = self.deadline().is_some_and(|(deadline, _)| at > deadline);
                if kind == Kind::Quota && is_too_late && !self.supply.has_fallback {
                    self.tell_person(Attention::LimitPastDeadline, "");
                }
            }
        }
    }

    /// With a fallback, the host sees this as an outage and answers with `switch`.
    fn on_retries_spent(&mut self) {
        if self.supply.has_fallback {
            self.state.recovery.cancel_next_try();
        } else {
            self.stop(StopReason::ApiErrors);
        }
    }

    fn context_needs_rescue(&self) -> bool {
        self.state.condition() == (AgentState::Error, Some(Kind::Context))
            && self.config.send_clear
            && self.state.current_step() != Some(Step::Clear)
            && !self.state.timers.contains_key(&Timer::CycleGap)
    }

    fn recovery_due(&self) -> Option<Timestamp> {
        let screen = &self.state.screen;
        if !screen.is_at_prompt()
            || !self.box_is_ours()
            || !self.state.deliveries.are_settled()
            || self.state.presence.is_restarting()
        {
            return None;
        }
        if self.context_needs_rescue() {
            return Some(self.now);
        }
        if self.hold().is_some() {
            return None;
        }
        // An agent that waits out a limit by itself gets some time to do so.
        let own_wait = if screen.auto_resume {
            self.config.limit_armed_grace
        } else {
            Period::ZERO
        };
        let (_, due) = self.state.recovery.next_try()?;
        Some(due + own_wait)
    }

    pub(super) fn recover(&mut self) {
        if self.context_needs_rescue() {
            self.state.awaiting_direction = None;
            self.advance(Cycle::rescue);
        } else if self.state.recovery.retries_are_spent(self.config) {
            self.on_retries_spent();
        } else if let Some(text) = self.text_of(Step::Continue) {
            self.type_text(Step::Continue, text);
        }
    }

    fn hung_at(&self, patience: Period) -> Option<Timestamp> {
        let is_watched = self.state.screen.state == AgentState::Working && patience > Period::ZERO;
        is_watched.then(|| self.state.stillness.progress_at() + patience)
    }

    fn interrupt_at(&self) -> Option<Timestamp> {
        if !self.state.deliveries.are_settled() || self.state.screen.draft == Some(true) {
            return None;
        }
        self.hung_at(self.config.hung_interrupt)
            .map(|at| at.max(self.keys_held_until()))
    }

    /// Progress does not restart these two timers. When one ends, it looks whether there has been any.
    pub(super) fn settle_hung_turn(&mut self) {
        if self.state.attention == Some(Attention::Hung) {
            self.cancel(Timer::HungWarning);
        } else {
            self.keep(Timer::HungWarning, self.hung_at(self.config.hung_warning));
        }
        self.keep(Timer::HungInterrupt, self.interrupt_at());
    }

    pub(super) fn on_hung_warning_due(&mut self) {
        if self
            .hung_at(self.config.hung_warning)
            .is_some_and(|at| at <= self.now)
        {
            self.call_person(Attention::Hung);
        }
    }

    pub(super) fn on_hung_interrupt_due(&mut self) {
        if self.interrupt_at().is_none_or(|at| at > self.now) {
            return;
        }
        self.call_person(Attention::Hung);
        if self.state.recovery.interrupts() >= self.config.max_hung_recoveries {
            return self.stop(StopReason::Hung);
        }
        self.interrupt();
    }

    pub(super) fn interrupt(&mut self) {
        self.state
            .recovery
            .begin_interrupt(self.state.person.newest_prompt());
        self.send_keys(Step::Interrupt, String::new(), |ticket| Action::Press {
            ticket,
            key: Key::Interrupt,
        });
    }

    fn restart_delay(&self) -> Option<Period> {
        if !self.host.owns_agent {
            return None;
        }
        self.state.presence.restart_delay(self.config)
    }

    pub(super) fn settle_exit(&mut self) {
        let presence = &self.state.presence;
        let wait = if self.state.screen.state != AgentState::Exited || presence.is_restarting() {
            None
        } else if presence.was_seen() || self.host.owns_agent {
            Some(self.config.completion_confirm + self.restart_delay().unwrap_or_default())
        } else {
            // No agent has been seen in this pane yet, and someone may be about to start one.
            self.host.is_live.then_some(STARTUP_PATIENCE)
        };
        self.keep(
            Timer::ExitConfirm,
            wait.map(|wait| self.state.stillness.state_since() + wait),
        );
    }

    pub(super) fn on_exit_confirmed(&mut self) {
        if self.restart_delay().is_none() {
            self.call_person(Attention::Exited);
            self.stop(StopReason::AgentExited);
        } else if let Some(Hold::Stop(reason)) = self.hold() {
            self.stop(reason);
        } else {
            self.state.presence.begin_restart();
            let ticket = self.state.new_ticket();
            self.act(Action::RestartAgent { ticket });
        }
    }

    /// The host knows which agent is next, and ends this one before it starts that.
    pub(super) fn switch_agent(&mut self) {
        if self.host.owns_agent && !self.state.presence.is_restarting() {
            self.state.presence.begin_switch();
            let ticket = self.state.new_ticket();
            self.act(Action::RestartAgent { ticket });
        }
    }

    pub(super) fn on_agent_restarted(&mut self, is_resumed: bool) {
        self.on_reattached();
        self.state.deliveries.abandon();
        self.state.recovery.forget_trouble();
        self.state.attention = None;
        self.state.presence.set_resume_untried(is_resumed);
        self.advance(|cycle, situation| cycle.on_agent_restarted(situation, is_resumed));
    }
}
