//! What the machine's host knows, as opposed to what the user sets.

use serde::{Deserialize, Serialize};

use super::reasons::StopReason;
use crate::settings::Config;
use crate::time::{Period, Timestamp};

/// Journals hold this type, so its keys are a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub clear_command: String,
    pub init_command: Option<String>,
    /// The agent ends with the run, and can be started again.
    pub owns_agent: bool,
    pub until: Option<Timestamp>,
    /// Where `max_duration` counts from, if not from the machine's first event.
    pub started_at: Option<Timestamp>,
    /// The host sends `files` events, so a clear can wait for proof of its hand-off.
    pub watches_files: bool,
    /// The host watches the pane all the time, as `run` does. It does not wait at a shell for an agent to be
    /// started, and it expects to see each turn. After a signalled end of a turn, the time that the screen was still
    /// counts as `inter_step_delay`.
    pub is_live: bool,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clear_command: "/clear".into(),
            init_command: Some("/init".into()),
            owns_agent: false,
            until: None,
            started_at: None,
            watches_files: false,
            is_live: false,
        }
    }
}

impl Host {
    /// The earlier of `--until` and the end of `max_duration`.
    pub fn deadline(
        &self,
        config: &Config,
        first_event: Option<Timestamp>,
    ) -> Option<(Timestamp, StopReason)> {
        let by_duration = if config.max_duration > Period::ZERO {
            let start = self.started_at.or(first_event);
            start.map(|at| (at + config.max_duration, StopReason::MaxDuration))
        } else {
            None
        };
        let by_clock = self.until.map(|at| (at, StopReason::Until));
        by_duration
            .into_iter()
            .chain(by_clock)
            .min_by_key(|(at, _)| *at)
    }
}

/// Why no new work may begin. The turn in progress still ends, and a hand-off is still written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Until(Timestamp),
    Stop(StopReason),
}

/// What the run's budget and its other agents mean for this one, at the moment of an event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Supply {
    pub hold: Option<Hold>,
    /// Any request would be refused or paid for, so the hold lets not even a hand-off through.
    pub is_used_up: bool,
    /// Since when the agent has been on paid credits, which the user has not allowed.
    pub on_credits_since: Option<Timestamp>,
    /// Another agent could take over now, so endless API errors do not end the run.
    pub has_fallback: bool,
    /// An agent that the user prefers is available again. It takes over where a fresh context begins.
    pub wants_switch: bool,
}
