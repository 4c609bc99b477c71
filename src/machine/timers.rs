//! Deadlines as data: at most one for each name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Check, Machine, Notice};
use crate::time::Timestamp;
use crate::verdict::AgentState;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Timer {
    /// `max_duration` or `--until`. First, so that it wins a tie.
    Deadline,
    /// Ends at once, but only with the next event: the driver gets to measure the work tree between two cycles.
    CycleGap,
    CompletionConfirm,
    StepDelay,
    StepConfirm,
    ClearFallback,
    InitMonitor,
    Delivery,
    AutoAccept,
    NoOutputFallback,
    IdleCheckTimeout,
    PlanCheckTimeout,
    IdleCheckCooldown,
    PlanCheckCooldown,
    Attention,
    Recovery,
    Background,
    HungWarning,
    HungInterrupt,
    ExitConfirm,
}

impl Machine<'_> {
    /// Arms the timer if it is wanted and not running, and cancels it if it is not wanted. A running timer keeps
    /// its deadline, whatever the settings have become.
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

    pub(super) fn cancel(&mut self, timer: Timer) {
        if self.state.timers.remove(&timer).is_some() {
            let reason = match self.state.screen.state {
                _ if self.state.quiet_since.max(self.state.agent_state_since) != self.now => {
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

    /// The timers that measure how long the screen has been still.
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
        ] {
            self.cancel(timer);
        }
    }

    pub(super) fn fire_due_timers(&mut self) {
        // Zero-length timers fire in a chain, but no chain is as long as this.
        for _ in 0..32 {
            let cycle_ended = self
                .output
                .events
                .iter()
                .any(|notice| matches!(notice, Notice::CycleCompleted { .. }));
            let due = self
                .state
                .timers
                .iter()
                .filter(|(_, at)| **at <= self.now)
                .min_by_key(|(_, at)| **at);
            // After keys, the screen that the machine knows is out of date.
            let sent_keys = self.output.actions.iter().any(|action| action.sends_keys());
            let Some((&timer, _)) = due.filter(|_| self.is_running() && !cycle_ended && !sent_keys)
            else {
                return;
            };
            self.state.timers.remove(&timer);
            self.notice(Notice::TimerCompleted { timer });
            self.fire(timer);
            self.settle();
        }
    }

    fn fire(&mut self, timer: Timer) {
        match timer {
            // `settle` sees for itself that the time has come.
            Timer::Deadline | Timer::CycleGap => {}
            Timer::CompletionConfirm => self.on_completion_confirmed(),
            Timer::StepDelay => self.send_step(),
            Timer::StepConfirm => self.finish_step(),
            Timer::ClearFallback => self.on_clear_fallback(),
            Timer::InitMonitor => self.on_init_quiet(),
            Timer::Delivery => self.on_delivery_timeout(),
            Timer::AutoAccept => self.on_dialog_settled(),
            Timer::NoOutputFallback => self.on_silence(),
            Timer::IdleCheckTimeout => self.on_check_timeout(Check::Idle),
            Timer::PlanCheckTimeout => self.on_check_timeout(Check::Plan),
            Timer::IdleCheckCooldown => self.end_cooldown(Check::Idle),
            Timer::PlanCheckCooldown => self.end_cooldown(Check::Plan),
            Timer::Attention => self.on_attention_due(),
            Timer::Recovery => self.recover(),
            Timer::Background => self.state.background_tolerated = self.state.screen.background,
            Timer::HungWarning => self.on_hung_warning_due(),
            Timer::HungInterrupt => self.on_hung_interrupt_due(),
            Timer::ExitConfirm => self.on_exit_confirmed(),
        }
    }
}
