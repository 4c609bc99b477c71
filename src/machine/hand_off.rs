//! Whether the hand-off file holds what the agent's context does. A clear cannot be undone, so it needs proof.
//!
//! The host reports the file as a *stamp*, which changes whenever the file is written. A hand-off is *proved* when
//! the stamp has changed since it was asked for. It is *outdated* when the agent has taken another prompt since.

use super::event::Files;
use super::policy::Memory;
use super::stored::{HandOffRequest, StoredState};

/// An agent can give itself prompts too, so with no sign of a person a hand-off is repeated only this often.
const MOST_UNSEEN_REPEATS: u32 = 3;
const MOST_REQUESTS: u32 = 2;

/// What holds only for the cycle in progress.
#[derive(Clone, Debug, Default, PartialEq)]
struct CycleHandOff {
    request: Option<HandOffRequest>,
    /// Turns that ended without the file being written.
    misses: u32,
    outdated: bool,
    /// How often it was outdated with no sign of a person.
    outdated_unseen: u32,
    /// The host was away after the request, so anything may have happened.
    unwatched: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HandOff {
    files: Files,
    attempt: CycleHandOff,
    /// The agent was just started or cleared. A hand-off from it would overwrite a good one with nothing.
    context_is_blank: bool,
    /// The context holds more than the file, and was not cleared.
    context_was_kept: bool,
}

impl HandOff {
    pub fn of_new_agent() -> Self {
        Self {
            context_is_blank: true,
            ..Self::default()
        }
    }

    pub fn observe(&mut self, files: &Files) {
        self.files = files.clone();
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn forget_attempt(&mut self) {
        self.attempt = CycleHandOff::default();
    }

    pub fn on_requested(&mut self) {
        self.attempt.request = Some(HandOffRequest {
            stamp_before: self.files.hand_off.clone(),
        });
        self.attempt.outdated = false;
        self.attempt.unwatched = false;
    }

    pub fn is_proved(&self) -> bool {
        let stamp = &self.files.hand_off;
        stamp.is_some()
            && self
                .attempt
                .request
                .as_ref()
                .is_some_and(|it| it.stamp_before != *stamp)
    }

    pub fn was_missed(&self) -> bool {
        self.attempt.misses > 0
    }

    /// Counts a turn that wrote nothing, and says whether to ask once more.
    pub fn count_miss(&mut self) -> bool {
        self.attempt.misses = self.attempt.misses.saturating_add(1);
        self.attempt.misses < MOST_REQUESTS
    }

    pub fn is_outdated(&self) -> bool {
        self.attempt.outdated
    }

    pub fn outdate(&mut self, person_was_seen: bool) {
        let attempt = &mut self.attempt;
        if !attempt.outdated {
            attempt.outdated_unseen = attempt
                .outdated_unseen
                .saturating_add(u32::from(!person_was_seen));
            attempt.outdated = person_was_seen || attempt.outdated_unseen <= MOST_UNSEEN_REPEATS;
        }
    }

    pub fn on_host_away(&mut self) {
        self.attempt.unwatched = true;
    }

    /// After the host was away, only a screen whose newest prompt is still the request keeps the hand-off valid.
    pub fn resolve_absence(&mut self, request_is_newest: bool) {
        if std::mem::take(&mut self.attempt.unwatched) && !request_is_newest {
            self.attempt.outdated = true;
        }
    }

    pub fn context_is_blank(&self) -> bool {
        self.context_is_blank
    }

    pub fn on_context_emptied(&mut self) {
        self.context_is_blank = true;
        self.context_was_kept = false;
    }

    pub fn on_context_kept(&mut self) {
        self.context_was_kept = true;
    }

    pub fn on_work_began(&mut self) {
        self.context_is_blank = false;
        self.context_was_kept = false;
    }

    pub fn memory(&self) -> Memory {
        if self.context_was_kept {
            Memory::Conversation
        } else {
            Memory::HandOff
        }
    }

    pub fn load(stored: &StoredState) -> Self {
        let attempt = CycleHandOff {
            request: stored.hand_off_request.clone(),
            misses: stored.hand_off_misses,
            outdated: stored.cycle.as_ref().is_some_and(|cycle| cycle.outdated),
            outdated_unseen: stored
                .cycle
                .as_ref()
                .map_or(0, |cycle| cycle.outdated_unseen),
            unwatched: stored.hand_off_unwatched,
        };
        Self {
            files: stored.files.clone(),
            attempt,
            context_is_blank: stored.context_is_blank,
            context_was_kept: stored.context_was_kept,
        }
    }

    /// The agenda must be saved first, because the format keeps two of these facts inside its cycle.
    pub fn save(self, stored: &mut StoredState) {
        if let Some(cycle) = &mut stored.cycle {
            cycle.outdated = self.attempt.outdated;
            cycle.outdated_unseen = self.attempt.outdated_unseen;
        }
        stored.files = self.files;
        stored.hand_off_request = self.attempt.request;
        stored.hand_off_misses = self.attempt.misses;
        stored.hand_off_unwatched = self.attempt.unwatched;
        stored.context_is_blank = self.context_is_blank;
        stored.context_was_kept = self.context_was_kept;
    }
}
