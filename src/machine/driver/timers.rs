//! Arming, cancelling and firing timers.

use super::Driver;
use crate::machine::action::{Action, Check};
use crate::machine::cycle::Cycle;
use crate::machine::notice::Notice;
use crate::machine::timer::Timer;
use crate::time::Timestamp;
use crate::verdict::AgentState;

/// Timers of length zero fire in a chain, but a whole cycle has fewer than this.
const LONGEST_CHAIN: usize = 32;

impl Driver<'_> {
    /// Arms the timer if it is wanted and not running, and cancels it if it is not wanted. A running timer keeps
    /// its end, whatever the settings have become.
    pub(super) fn keep(&mut self, timer: Timer, wanted_until: Option<Timestamp>) {
        match wanted_until {
            None => self.cancel(timer),
            Some(_) if self.state.timers.contains_key(&timer) || !self.is_running() => {}
            Some(ends_at) => {
                self.state.timers.insert(timer, ends_at);
                self.notice(Notice::TimerStarted { timer, ends_at });
            }
        }
    }

    /// Like `keep`, for a timer whose end follows the settings.
    pub(super) fn set(&mut self, timer: Timer, wanted_until: Option<Timestamp>) {
        if self.state.timers.get(&timer) != wanted_until.as_ref() {
            self.cancel(timer);
        }
        self.keep(timer, wanted_until);
    }

    pub(super) fn cancel(&mut self, timer: Timer) {
        if self.state.timers.remove(&timer).is_some() {
            let stillness = &self.state.stillness;
            let reason = match self.state.screen.state {
                _ if stillness.since().max(stillness.state_since()) != self.now => {
                    "no longer needed"
                }
                AgentState::Working => "working detected",
                AgentState::Idle if self.state.screen.is_free() => "prompt detected",
                _ => "activity detected",
            };
            self.notice(Notice::TimerCancelled {
                timer,
                reason: reason.into(),
            });
        }
    }

    pub(super) fn cancel_phase_timers(&mut self) {
        use Timer::*;
        for timer in [
            CompletionConfirm,
            StepDelay,
            StepConfirm,
            ClearFallback,
            InitMonitor,
        ] {
            self.cancel(timer);
        }
    }

    /// Cancels the timers that measure how long the screen has been still.
    pub(super) fn cancel_quiet_timers(&mut self) {
        use Timer::*;
        for timer in [
            CompletionConfirm,
            StepDelay,
            StepConfirm,
            Delivery,
            AutoAccept,
            NoOutputFallback,
            Attention,
            Recovery,
            Decline,
        ] {
            self.cancel(timer);
        }
    }

    pub(super) fn fire_due_timers(&mut self) {
        for _ in 0..LONGEST_CHAIN {
            let Some(timer) = self.next_due_timer() else {
                return;
            };
            self.state.timers.remove(&timer);
            self.notice(Notice::TimerCompleted { timer });
            self.fire(timer);
            self.settle();
        }
        self.notice(Notice::Unsettled);
    }

    fn next_due_timer(&self) -> Option<Timer> {
        // After keys or a restart the known screen is out of date, and after a cycle the host measures the work tree.
        let has_acted = self
            .output
            .actions
            .iter()
            .any(|action| action.sends_keys() || matches!(action, Action::RestartAgent { .. }));
        let cycle_ended = self
            .output
            .events
            .iter()
            .any(|notice| matches!(notice, Notice::CycleCompleted { .. }));
        if has_acted || cycle_ended || self.has_just_asked() || !self.is_running() {
            return None;
        }
        let due = self.state.timers.iter().filter(|(_, at)| **at <= self.now);
        due.min_by_key(|(_, at)| **at).map(|(timer, _)| *timer)
    }

    fn fire(&mut self, timer: Timer) {
        match timer {
            // `settle` sees for itself that the time has come.
            Timer::Deadline | Timer::CycleGap | Timer::Hold => {}
            Timer::CompletionConfirm => self.on_completion_confirmed(),
            Timer::StepDelay => self.send_step(),
            Timer::StepConfirm => self.finish_step(),
            Timer::ClearFallback => self.on_clear_fallback(),
            Timer::InitMonitor => self.advance(Cycle::on_init_quiet),
            Timer::Delivery => self.on_delivery_timeout(),
            Timer::AutoAccept => self.on_dialog_settled(),
            Timer::Decline => self.decline_dialog(),
            Timer::NoOutputFallback => self.on_silence(),
            Timer::IdleCheckTimeout => self.on_check_timeout(Check::Idle),
            Timer::PlanCheckTimeout => self.on_check_timeout(Check::Plan),
            Timer::IdleCheckCooldown => self.end_cooldown(Check::Idle),
            Timer::PlanCheckCooldown => self.end_cooldown(Check::Plan),
            Timer::Attention => self.on_attention_due(),
            Timer::Recovery => self.recover(),
            Timer::Background => self.state.background.give_up(&self.state.screen),
            Timer::HungWarning => self.on_hung_warning_due(),
            Timer::HungInterrupt => self.on_hung_interrupt_due(),
            Timer::CreditsInterrupt => self.on_credits_interrupt_due(),
            Timer::ExitConfirm => self.on_exit_confirmed(),
            Timer::Overrun => self.on_overrun(),
        }
    }
}
