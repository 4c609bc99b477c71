//! Whether the agent has been seen, and how often it was started again.

use serde::{Deserialize, Serialize};

use crate::settings::Config;
use crate::time::Period;
use crate::verdict::{AgentState, Verdict, is_default};

const FIRST_RESTART_BACK_OFF: Period = Period::seconds(15);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<String>", into = "Option<String>")]
enum Sighting {
    #[default]
    Never,
    /// The fingerprint of the first screen that showed the agent. What that screen says may be from another day.
    First(String),
    HasWorked,
}

impl From<Option<String>> for Sighting {
    fn from(fingerprint: Option<String>) -> Self {
        match fingerprint {
            None => Self::Never,
            Some(fingerprint) if fingerprint.is_empty() => Self::HasWorked,
            Some(fingerprint) => Self::First(fingerprint),
        }
    }
}

impl From<Sighting> for Option<String> {
    fn from(sighting: Sighting) -> Self {
        match sighting {
            Sighting::Never => None,
            Sighting::First(fingerprint) => Some(fingerprint),
            Sighting::HasWorked => Some(String::new()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentPresence {
    #[serde(rename = "first_screen")]
    sighting: Sighting,
    restarts: u32,
    restarting: bool,
    /// The agent has resumed a conversation, and nobody has typed into it since.
    #[serde(skip_serializing_if = "is_default")]
    resume_is_untried: bool,
}

impl AgentPresence {
    pub fn observe(&mut self, screen: &Verdict) {
        let shows_agent = !matches!(screen.state, AgentState::Unknown | AgentState::Exited);
        if shows_agent && self.sighting == Sighting::Never {
            // An event that was written by hand may have no fingerprint to know the screen by.
            self.sighting = match screen.fingerprint.as_str() {
                "" => Sighting::HasWorked,
                fingerprint => Sighting::First(fingerprint.into()),
            };
        }
    }

    pub fn note_work(&mut self) {
        self.sighting = Sighting::HasWorked;
    }

    pub fn was_seen(&self) -> bool {
        self.sighting != Sighting::Never
    }

    pub fn is_from_before_the_run(&self, screen: &Verdict) -> bool {
        matches!(&self.sighting, Sighting::First(first) if *first == screen.fingerprint)
    }

    pub fn is_restarting(&self) -> bool {
        self.restarting
    }

    /// How long to wait before the next restart. `None` when the restarts are spent.
    pub fn restart_delay(&self, config: &Config) -> Option<Period> {
        match self.restarts {
            count if count >= config.max_restarts => None,
            0 => Some(Period::ZERO),
            count => Some(FIRST_RESTART_BACK_OFF.doubled(count - 1, Period::minutes(10))),
        }
    }

    pub fn begin_restart(&mut self) {
        self.restarts = self.restarts.saturating_add(1);
        self.restarting = true;
    }

    /// A restart that the machine chooses, as for another agent, does not count against `max_restarts`.
    pub fn begin_switch(&mut self) {
        self.restarting = true;
    }

    /// Each task of a backlog may take as many restarts as a whole night may.
    pub fn forget_restarts(&mut self) {
        self.restarts = 0;
    }

    pub fn set_resume_untried(&mut self, is_untried: bool) {
        self.resume_is_untried = is_untried;
    }

    pub fn resume_is_untried(&self) -> bool {
        self.resume_is_untried
    }

    pub fn end_restart(&mut self) {
        self.restarting = false;
    }
}
