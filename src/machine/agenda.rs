//! What the machine still has to send: the cycle in progress, and the prompts that wait their turn.

use std::collections::VecDeque;

use super::stored::{StoredCycle, StoredState};
use crate::time::Timestamp;

pub const MOST_PROMPTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    pub started_at: Timestamp,
    /// No hand-off comes before the clear: the context is full, or holds only work that is over.
    pub skips_hand_off: bool,
    /// It leads to new work, and is not counted as a cycle.
    pub is_fresh_start: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agenda {
    cycle: Option<Cycle>,
    /// These go before any new cycle. Each stays at the front until its turn is over.
    prompts: VecDeque<String>,
    /// The turn of the current step was cut short, so the step has to be sent again.
    step_spoiled: bool,
}

impl Agenda {
    pub fn cycle(&self) -> Option<Cycle> {
        self.cycle
    }

    pub fn begin_cycle(&mut self, cycle: Cycle) {
        self.cycle = Some(cycle);
    }

    pub fn end_cycle(&mut self) -> Option<Cycle> {
        self.cycle.take()
    }

    pub fn skips_hand_off(&self) -> bool {
        self.cycle.is_some_and(|cycle| cycle.skips_hand_off)
    }

    pub fn skips_init(&self) -> bool {
        self.cycle
            .is_some_and(|cycle| cycle.skips_hand_off || cycle.is_fresh_start)
    }

    pub fn next_prompt(&self) -> Option<&String> {
        self.prompts.front()
    }

    /// Returns false if too many prompts are waiting.
    pub fn queue(&mut self, text: &str) -> bool {
        let has_room = self.prompts.len() < MOST_PROMPTS;
        if has_room && !text.trim().is_empty() {
            self.prompts.push_back(text.into());
        }
        has_room
    }

    /// Puts a prompt before all others, unless it is waiting already.
    pub fn queue_first(&mut self, text: String) {
        if !self.prompts.contains(&text) {
            self.prompts.truncate(MOST_PROMPTS);
            self.prompts.push_front(text);
        }
    }

    pub fn finish_prompt(&mut self) {
        self.prompts.pop_front();
    }

    pub fn set_step_spoiled(&mut self, is_spoiled: bool) {
        self.step_spoiled = is_spoiled;
    }

    pub fn take_step_spoiled(&mut self) -> bool {
        std::mem::take(&mut self.step_spoiled)
    }

    pub fn load(stored: &StoredState) -> Self {
        let cycle = stored.cycle.as_ref().map(|cycle| Cycle {
            started_at: cycle.started_at,
            skips_hand_off: cycle.rescue,
            is_fresh_start: cycle.task,
        });
        Self {
            cycle,
            prompts: stored.prompts.clone(),
            step_spoiled: stored.step_spoiled,
        }
    }

    pub fn save(self, stored: &mut StoredState) {
        stored.cycle = self.cycle.map(|cycle| StoredCycle {
            started_at: cycle.started_at,
            rescue: cycle.skips_hand_off,
            task: cycle.is_fresh_start,
            outdated: false,
            outdated_unseen: 0,
        });
        stored.prompts = self.prompts;
        stored.step_spoiled = self.step_spoiled;
    }
}
