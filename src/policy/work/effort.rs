//! The counts that bound the work on a goal.

use serde::{Deserialize, Serialize};

use crate::policy::caps::is_reached;
use crate::policy::goal::Evidence;
use crate::settings::Settings;
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effort {
    pub turns: u32,
    turns_since_cycle: u32,
    stalled_turns: u32,
    failed_verifications: u32,
    /// In a row.
    pub(super) verifier_errors: u32,
    /// The work tree and the results that the last checks left behind.
    fingerprint: Option<String>,
    /// The fingerprint at which the verifier last said no.
    refused_fingerprint: Option<String>,
}

impl Effort {
    /// A stalled turn is counted only when it is continued, because checks can run twice on one turn.
    pub(super) fn note_checks(&mut self, evidence: &Evidence) {
        let [found, left] = evidence.fingerprints();
        if found.is_none() || found != self.fingerprint {
            self.stalled_turns = 0;
        }
        self.fingerprint = left;
    }

    pub(super) fn count_failed_verification(&mut self) {
        self.failed_verifications = self.failed_verifications.saturating_add(1);
        self.refused_fingerprint.clone_from(&self.fingerprint);
    }

    /// Whether work that the agent has not called done is worth a verifier: it has stopped changing, or has had its
    /// last turn. If the tree cannot be surveyed, every turn may be the one at which it has stopped.
    pub(super) fn is_ripe(&self, is_stopping: bool, settings: &Settings) -> bool {
        let is_last = is_stopping
            || is_reached(self.turns.saturating_add(1), settings.max_turns)
            || is_reached(
                self.stalled_turns.saturating_add(1),
                settings.max_stalled_turns,
            );
        let is_new = self.fingerprint != self.refused_fingerprint;
        self.fingerprint.is_none() || is_new && (self.stalled_turns > 0 || is_last)
    }

    /// Counts a turn that has not met the goal. Returns the bound that this reaches, in words.
    pub(super) fn count_turn(&mut self, settings: &Settings) -> Option<String> {
        if self.fingerprint.is_some() {
            self.stalled_turns = self.stalled_turns.saturating_add(1);
        }
        self.turns = self.turns.saturating_add(1);
        self.turns_since_cycle = self.turns_since_cycle.saturating_add(1);
        if is_reached(self.failed_verifications, settings.max_failed_verifications) {
            let count = counted(self.failed_verifications, "failed verification");
            Some(format!("{count} (max_failed_verifications)"))
        } else if is_reached(self.stalled_turns, settings.max_stalled_turns) {
            let count = counted(self.stalled_turns, "turn");
            Some(format!("{count} with no progress (max_stalled_turns)"))
        } else if is_reached(self.turns, settings.max_turns) {
            let count = counted(self.turns, "automatic turn");
            Some(format!("{count} (max_turns)"))
        } else {
            None
        }
    }

    /// Whether a cycle comes before the next turn. If so, the count of turns starts again.
    pub(super) fn take_cycle(&mut self, context_percent: Option<u64>, settings: &Settings) -> bool {
        let context = u32::try_from(context_percent.unwrap_or(0)).unwrap_or(u32::MAX);
        let is_due = is_reached(self.turns_since_cycle, settings.turns_per_cycle)
            || is_reached(context, settings.cycle_above_context.into());
        if is_due {
            self.turns_since_cycle = 0;
        }
        is_due
    }
}
