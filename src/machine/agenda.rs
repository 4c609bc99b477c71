//! The prompts that wait their turn.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub const MAX_PROMPTS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Agenda {
    /// These go before any new cycle. Each stays at the front until its turn is over.
    prompts: VecDeque<String>,
}

impl Agenda {
    pub fn next_prompt(&self) -> Option<&String> {
        self.prompts.front()
    }

    /// Returns false if too many prompts are waiting.
    pub fn queue(&mut self, text: &str) -> bool {
        let has_room = self.prompts.len() < MAX_PROMPTS;
        if has_room && !text.trim().is_empty() {
            self.prompts.push_back(text.into());
        }
        has_room
    }

    /// Puts a prompt before all others, unless it is waiting already.
    pub fn queue_first(&mut self, text: String) {
        if !self.prompts.contains(&text) {
            self.prompts.truncate(MAX_PROMPTS);
            self.prompts.push_front(text);
        }
    }

    pub fn finish_prompt(&mut self) {
        self.prompts.pop_front();
    }
}
