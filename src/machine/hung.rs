//! A turn that makes no progress.

use super::{Action, Attention, Key, Machine, Step, StopReason, Timer};
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

impl Machine<'_> {
    fn hung_at(&self, patience: Period) -> Option<Timestamp> {
        let working = self.state.screen.state == AgentState::Working && patience > Period::ZERO;
        working.then(|| self.state.progress_at + patience)
    }

    fn interrupt_at(&self) -> Option<Timestamp> {
        let undisturbed = self.keys_are_settled() && self.state.screen.draft != Some(true);
        self.hung_at(self.config.hung_interrupt)
            .filter(|_| undisturbed)
            .map(|at| at.max(self.state.hold_until))
    }

    // Progress does not restart these two timers: they look again when they end.
    pub(super) fn settle_hung_turn(&mut self) {
        let unwarned = self.state.attention != Some(Attention::Hung);
        self.keep(
            Timer::HungWarning,
            self.hung_at(self.config.hung_warning).filter(|_| unwarned),
        );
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
        if self.state.hung_recoveries >= self.config.max_hung_recoveries {
            return self.stop(StopReason::Hung);
        }
        self.state
            .interrupted_prompt
            .clone_from(&self.state.newest_prompt);
        self.send_keys(Step::Interrupt, String::new(), |ticket| Action::Press {
            ticket,
            key: Key::Interrupt,
        });
    }
}
