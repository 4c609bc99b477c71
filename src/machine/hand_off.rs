//! Whether the hand-off file holds what the agent's context does. A clear cannot be undone, so it needs proof.
//!
//! The host reports the file as a *stamp*, which changes whenever the file is written. A hand-off is *proved* when
//! the stamp has changed since it was asked for.

use serde::{Deserialize, Serialize};

use super::event::Files;
use super::policy::Memory;
use crate::verdict::is_default;

const MAX_REQUESTS: u32 = 2;

/// A hand-off has been asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct HandOffRequest {
    /// The file's stamp at that moment.
    stamp_before: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HandOff {
    #[serde(skip_serializing_if = "is_default")]
    files: Files,
    #[serde(rename = "hand_off_request", skip_serializing_if = "is_default")]
    request: Option<HandOffRequest>,
    /// Turns of this cycle that ended without the file being written.
    #[serde(rename = "hand_off_misses", skip_serializing_if = "is_default")]
    misses: u32,
    /// The host was away after the request, so anything may have happened.
    #[serde(rename = "hand_off_unwatched", skip_serializing_if = "is_default")]
    unwatched: bool,
    /// The agent was just started or cleared. A hand-off from it would overwrite a good one with nothing.
    #[serde(skip_serializing_if = "is_default")]
    context_is_blank: bool,
    /// The context holds more than the file, and was not cleared.
    #[serde(skip_serializing_if = "is_default")]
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
        self.request = None;
        self.misses = 0;
        self.unwatched = false;
    }

    pub fn on_requested(&mut self) {
        self.request = Some(HandOffRequest {
            stamp_before: self.files.hand_off.clone(),
        });
        self.unwatched = false;
    }

    pub fn is_proved(&self) -> bool {
        let stamp = &self.files.hand_off;
        stamp.is_some()
            && self
                .request
                .as_ref()
                .is_some_and(|request| request.stamp_before != *stamp)
    }

    pub fn was_missed(&self) -> bool {
        self.misses > 0
    }

    /// Counts a turn that wrote nothing, and says whether to ask once more.
    pub fn count_miss(&mut self) -> bool {
        self.misses = self.misses.saturating_add(1);
        self.misses < MAX_REQUESTS
    }

    pub fn on_host_away(&mut self) {
        self.unwatched = true;
    }

    /// Says once whether the host was away since the request.
    pub fn take_absence(&mut self) -> bool {
        std::mem::take(&mut self.unwatched)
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
}
