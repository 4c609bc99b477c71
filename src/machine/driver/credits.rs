//! Ending a turn that runs on paid credits, as a usage limit would have ended it.

use super::Driver;
use crate::machine::timer::Timer;
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

/// A screen that is drawn again after an interrupt looks like work for a moment, and a second key could open a menu.
const REAL_WORK: Period = Period::seconds(2);

impl Driver<'_> {
    fn credits_interrupt_at(&self) -> Option<Timestamp> {
        let on_credits_since = self.supply.on_credits_since?;
        let state = &*self.state;
        let working_since = state.stillness.state_since();
        // A person who starts a turn after the run has stopped for credits has chosen to pay for it.
        let is_persons_turn = state.person.was_seen() && working_since > on_credits_since;
        let may_press = state.screen.state == AgentState::Working
            && state.deliveries.are_settled()
            && state.screen.draft != Some(true)
            && !state.testimony.has_turn_ended()
            && !is_persons_turn;
        may_press.then(|| (working_since + REAL_WORK).max(self.keys_held_until()))
    }

    pub(super) fn settle_credits(&mut self) {
        // These interrupts say nothing about turns that hang.
        if self.supply.on_credits_since.is_some() {
            self.state.recovery.forget_interrupts();
        }
        self.set(Timer::CreditsInterrupt, self.credits_interrupt_at());
    }

    pub(super) fn on_credits_interrupt_due(&mut self) {
        if self.credits_interrupt_at().is_some_and(|at| at <= self.now) {
            self.interrupt();
        }
    }
}
