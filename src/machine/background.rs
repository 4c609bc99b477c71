//! Shells that the agent has left running. A clear would kill them, so a cycle waits for them, but not for ever.

use super::stored::StoredState;
use crate::time::Timestamp;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BackgroundWait {
    since: Option<Timestamp>,
    /// This many shells have been waited for already.
    tolerated: u32,
}

impl BackgroundWait {
    pub fn since(&self) -> Option<Timestamp> {
        self.since
    }

    pub fn holds(&self, screen: &Verdict) -> bool {
        screen.background > self.tolerated
    }

    pub fn update(&mut self, screen: &Verdict, now: Timestamp) {
        if screen.is_at_prompt() {
            self.tolerated = self.tolerated.min(screen.background);
        }
        let is_waiting = screen.is_at_prompt() && self.holds(screen);
        self.since = is_waiting.then(|| self.since.unwrap_or(now));
    }

    pub fn give_up(&mut self, screen: &Verdict) {
        self.tolerated = screen.background;
    }

    pub fn load(stored: &StoredState) -> Self {
        Self {
            since: stored.background_since,
            tolerated: stored.background_tolerated,
        }
    }

    pub fn save(self, stored: &mut StoredState) {
        stored.background_since = self.since;
        stored.background_tolerated = self.tolerated;
    }
}
