//! Counting the cycles that made no progress. A policy decides how many are too many.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Breaker {
    work_tree: Option<String>,
    /// How many cycles were complete when the work tree was measured.
    #[serde(rename = "work_tree_cycle")]
    measured_after: u32,
    idle_cycles: u32,
}

impl Breaker {
    pub fn idle_cycles(&self) -> u32 {
        self.idle_cycles
    }

    pub fn measure(&mut self, fingerprint: Option<&str>, cycles_completed: u32) {
        // A host that starts again measures in the middle of a cycle, which says nothing about that cycle.
        if self.work_tree.is_some() && self.measured_after == cycles_completed {
            return;
        }
        let is_unchanged = fingerprint.is_some() && self.work_tree.as_deref() == fingerprint;
        self.idle_cycles = if is_unchanged {
            self.idle_cycles.saturating_add(1)
        } else {
            0
        };
        self.work_tree = fingerprint.map(str::to_owned);
        self.measured_after = cycles_completed;
    }
}
