//! The agent's hooks. They shorten waits and prove deliveries, but only the screen can allow a key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::echo::begins_as;
use super::{Machine, Step, Timer};
use crate::text::head;
use crate::time::{Period, Timestamp};

/// The screen shows the end of a turn within this time of the hook.
const SCREEN_LAG: Period = Period::seconds(2);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hook {
    /// The turn has just ended.
    Stop,
    /// The prompt has been idle for a good while.
    IdlePrompt,
    /// A dialog that is no plan has opened.
    Elicitation,
    /// The start of the prompt that the agent took.
    PromptSubmitted(String),
    Cleared,
}

impl Hook {
    /// What a hook's JSON payload means to the machine, if anything.
    pub fn from_payload(payload: &Value) -> Option<Self> {
        let field = |key| payload[key].as_str().unwrap_or_default();
        match (field("hook_event_name"), field("notification_type")) {
            ("Stop", _) => Some(Self::Stop),
            ("SessionStart", _) if field("source") == "clear" => Some(Self::Cleared),
            ("UserPromptSubmit", _) => Some(Self::PromptSubmitted(
                head(unwrapped(field("prompt")), 200).into(),
            )),
            ("PermissionRequest", _) if field("tool_name") != "ExitPlanMode" => {
                Some(Self::Elicitation)
            }
            ("Notification", "elicitation_dialog") => Some(Self::Elicitation),
            ("Notification", "idle_prompt") => Some(Self::IdlePrompt),
            _ => None,
        }
    }
}

/// A paste reaches the hook inside a tag.
fn unwrapped(prompt: &str) -> &str {
    let inside = prompt
        .trim_start()
        .strip_prefix("<pasted_content")
        .and_then(|rest| rest.split_once('>'));
    inside.map_or(prompt, |(_, text)| text).trim_start()
}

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
    pub(super) fn on_hook(&mut self, hook: &Hook) {
        let pending = self
            .state
            .delivery
            .as_ref()
            .filter(|delivery| !delivery.text.is_empty());
        match hook {
            Hook::Stop => self.on_turn_end_hook(self.config.hook_confirm),
            Hook::IdlePrompt if self.is_free() => self.on_turn_end_hook(Period::ZERO),
            Hook::Elicitation => self.state.asking_hook = true,
            Hook::Cleared if pending.is_some_and(|delivery| delivery.step == Step::Clear) => {
                self.on_delivered()
            }
            Hook::PromptSubmitted(prompt) => {
                self.state.turn_end_hook = None;
                self.state.context_percent = None;
                if pending.is_some_and(|delivery| begins_as(prompt, &delivery.text)) {
                    self.on_delivered();
                } else if self.is_anothers_task(prompt) {
                    self.doubt_delivery();
                    self.outdate_hand_off();
                }
            }
            Hook::IdlePrompt | Hook::Cleared => {}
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
