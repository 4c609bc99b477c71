//! Shells that the agent has left running. A clear would kill them, so a cycle waits for them, but not for ever.

use serde::{Deserialize, Serialize};

use crate::time::Timestamp;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BackgroundWait {
    #[serde(rename = "background_since")]
    since: Option<Timestamp>,
    /// This many shells have been waited for already.
    #[serde(rename = "background_tolerated")]
    tolerated: u32,
}

impl BackgroundWait {
    pub fn since(&self) -> Option<Timestamp> {
        self.since
    }

    pub fn holds(&self, screen: &Verdict) -> bool {
        screen.background > self.tolerated
    }

    pub fn observe(&mut self, screen: &Verdict, now: Timestamp) {
        if screen.is_at_prompt() {
            self.tolerated = self.tolerated.min(screen.background);
        }
        let is_waiting = screen.is_at_prompt() && self.holds(screen);
        self.since = is_waiting.then(|| self.since.unwrap_or(now));
    }

    pub fn give_up(&mut self, screen: &Verdict) {
        self.tolerated = screen.background;
    }
}
