//! The agent's hooks. They shorten waits and prove deliveries, but only the screen can allow a key.

use serde::{Deserialize, Serialize};

use super::echo::begins_as;
use super::{Machine, Step, Timer};
use crate::agent::signal::Signal;
use crate::time::{Period, Timestamp};

/// The screen shows the end of a turn within this time of the hook.
const SCREEN_LAG: Period = Period::seconds(2);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnEndHook {
    at: Timestamp,
    confirm: Period,
}

impl TurnEndHook {
    pub fn confirms_at(&self, quiet_since: Timestamp) -> Timestamp {
        self.at.max(quiet_since) + self.confirm
    }
}

impl Machine<'_> {
    pub(super) fn on_hook(&mut self, hook: &Signal) {
        let pending = self
            .state
            .delivery
            .as_ref()
            .filter(|delivery| !delivery.text.is_empty());
        match hook {
            Signal::TurnEnded => self.on_turn_end_hook(self.config.hook_confirm),
            Signal::IdlePrompt if self.is_free() => self.on_turn_end_hook(Period::ZERO),
            Signal::DialogOpened => self.state.asking_hook = true,
            Signal::Cleared if pending.is_some_and(|delivery| delivery.step == Step::Clear) => {
                self.on_delivered()
            }
            Signal::PromptSubmitted(prompt) => {
                self.state.turn_end_hook = None;
                self.state.context_percent = None;
                if pending.is_some_and(|delivery| begins_as(prompt, &delivery.text)) {
                    self.on_delivered();
                } else if self.is_anothers_task(prompt) {
                    self.doubt_delivery();
                    self.outdate_hand_off();
                }
            }
            _ => {}
        }
    }

    fn on_turn_end_hook(&mut self, confirm: Period) {
        self.state.turn_end_hook = Some(TurnEndHook {
            at: self.now,
            confirm,
        });
        self.state.asking_hook = false;
        self.cancel(Timer::CompletionConfirm);
        self.cancel(Timer::StepConfirm);
        if self.is_free() {
            self.cancel_checks();
        }
    }

    /// A screen that still moves well after the hook shows a turn that went on, or another one.
    pub(super) fn void_old_turn_end_hook(&mut self) {
        let now = self.now;
        self.state
            .turn_end_hook
            .take_if(|hook| now > hook.at + SCREEN_LAG);
    }
}
