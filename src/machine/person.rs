//! A person at the same terminal. Their prompt outdates a hand-off, and their interrupt holds the loop.

use serde::{Deserialize, Serialize};

use super::echo::{begins_as, is_other_than};
use super::stillness::shows_a_turn;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Verdict, is_default};

/// The prompts that the machine itself sends between a hand-off and its clear.
pub struct OwnPrompts {
    pub hand_off: String,
    pub others: [String; 2],
}

impl OwnPrompts {
    /// Whether this is a prompt that someone else gave the agent.
    pub fn exclude(&self, prompt: &str) -> bool {
        let mut ours = self.others.iter().chain([&self.hand_off]);
        !prompt.starts_with('/') && ours.all(|text| is_other_than(prompt, text))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    /// Their key or draft was seen since the machine last typed.
    #[serde(rename = "person_seen")]
    seen: bool,
    /// The newest prompt that any screen has shown.
    newest_prompt: Option<String>,
    /// They have interrupted a turn, and probably mean to say something.
    #[serde(skip_serializing_if = "is_default")]
    interrupted_until: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    dialog_closed_at: Option<Timestamp>,
}

impl Person {
    pub fn was_seen(&self) -> bool {
        self.seen
    }

    pub fn set_seen(&mut self, seen: bool) {
        self.seen = seen;
    }

    pub fn newest_prompt(&self) -> Option<String> {
        self.newest_prompt.clone()
    }

    pub fn interrupted_until(&self) -> Option<Timestamp> {
        self.interrupted_until
    }

    pub fn on_interrupt(&mut self, hold_until: Timestamp) {
        self.interrupted_until = Some(hold_until);
    }

    pub fn on_dialog_closed(&mut self, now: Timestamp) {
        self.dialog_closed_at = Some(now);
    }

    pub fn has_just_closed_dialog(&self, now: Timestamp) -> bool {
        self.dialog_closed_at
            .is_some_and(|at| now <= at + Period::seconds(5))
    }

    pub fn end_hold(&mut self) {
        self.interrupted_until = None;
    }

    /// Returns whether the new screen shows that the agent has taken someone else's prompt.
    pub fn observe(&mut self, old: &Verdict, new: &Verdict, ours: &OwnPrompts) -> bool {
        let Some(prompt) = &new.last_prompt else {
            let draft_has_left =
                old.is_at_prompt() && old.draft == Some(true) && new.draft != Some(true);
            return self.seen && draft_has_left && shows_a_turn(new);
        };
        // A frame that is half drawn can show only the start of the prompt that is known already.
        if new.state == AgentState::Unknown
            && self
                .newest_prompt
                .as_ref()
                .is_some_and(|known| known.starts_with(prompt))
        {
            return false;
        }
        let known = self.newest_prompt.replace(prompt.clone());
        // Recorded screens that have nothing to do with each other also differ in their prompts.
        let is_telling = self.seen
            || known
                .as_ref()
                .is_some_and(|known| begins_as(known, &ours.hand_off));
        is_telling && known.as_ref() != Some(prompt) && ours.exclude(prompt)
    }
}
