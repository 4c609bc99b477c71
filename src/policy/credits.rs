//! Which of a run's agents have used up a quota window and gone on with paid credits, and until when.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::settings::Config;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, QuotaWindow, Verdict};

/// The longest wait for a window whose reset is not known.
const MAX_GUESSED_WAIT: Period = Period::minutes(60);
/// An old word of credits leaves the screen within this time of a reply that was not paid for.
const WORD_LINGERS: Period = Period::seconds(2);

/// A time during which each request of an agent is paid for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaidSpell {
    pub since: Timestamp,
    pub until: Timestamp,
    /// How many ends in a row had to be guessed, because the agent named none.
    guesses: u32,
}

/// Runs and journals store this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Credits {
    /// The newest of each agent, by its place in the run's list.
    spells: BTreeMap<String, PaidSpell>,
    /// By job: when a reply began under a word of credits that may be an old one.
    replies: BTreeMap<String, Timestamp>,
}

impl Credits {
    pub fn were_used(&self) -> bool {
        !self.spells.is_empty()
    }

    pub fn spell(&self, agent: usize, now: Timestamp) -> Option<PaidSpell> {
        self.newest(agent).filter(|spell| spell.until > now)
    }

    fn newest(&self, agent: usize) -> Option<PaidSpell> {
        self.spells.get(&agent.to_string()).copied()
    }

    /// The agent is on credits now. Returns whether that is news, and not a guessed end that proved too early.
    pub fn note(
        &mut self,
        agent: usize,
        resets_at: Option<Timestamp>,
        config: &Config,
        now: Timestamp,
    ) -> bool {
        let running = self.spell(agent, now);
        let wrong_guesses = match self.newest(agent) {
            Some(spell) if now < spell.until + MAX_GUESSED_WAIT => spell.guesses,
            _ => 0,
        };
        let since = running.map_or(now, |spell| spell.since);
        let (until, guesses) = match (resets_at, running) {
            (Some(reset), _) if reset <= now => return false,
            (None, Some(_)) => return false,
            // With two windows used up, the later reset counts.
            (Some(reset), Some(spell)) if spell.guesses == 0 => {
                (spell.until.max(reset + config.limit_grace), 0)
            }
            (Some(reset), _) => (reset + config.limit_grace, 0),
            (None, None) => {
                let wait = config.limit_probe.doubled(wrong_guesses, MAX_GUESSED_WAIT);
                (now + wait, wrong_guesses.saturating_add(1))
            }
        };
        let spell = PaidSpell {
            since,
            until,
            guesses,
        };
        self.spells.insert(agent.to_string(), spell);
        running.is_none() && wrong_guesses == 0
    }

    /// The word on a job's new screen that its agent is on credits, if it is to be believed.
    ///
    /// An agent takes that word down only when its next request is answered, so it still stands after the reset. Once
    /// it has been waited out, it counts again only if it names a reset or outlasts the start of a new reply.
    pub fn shown<'a>(
        &mut self,
        job: usize,
        agent: usize,
        [old, new]: [&'a Verdict; 2],
        now: Timestamp,
    ) -> Option<&'a QuotaWindow> {
        let replied_at = self.replies.remove(&job.to_string());
        let window = paid_window(new)?;
        if self.newest(agent).is_none()
            || self.spell(agent, now).is_some()
            || window.resets_at.is_some()
            || replied_at.is_some_and(|at| now >= at + WORD_LINGERS)
        {
            return Some(window);
        }
        if let Some(at) = replied_at.or(shows_new_reply(old, new).then_some(now)) {
            self.replies.insert(job.to_string(), at);
        }
        None
    }
}

fn paid_window(screen: &Verdict) -> Option<&QuotaWindow> {
    screen.quota.as_ref().filter(|window| window.paid)
}

fn shows_new_reply(old: &Verdict, new: &Verdict) -> bool {
    if old.state != AgentState::Working {
        return false;
    }
    match new.state {
        AgentState::Working => {
            let is_new_entry = paid_window(old).is_none()
                && old.fingerprint != new.fingerprint
                && old.last_prompt == new.last_prompt;
            is_new_entry || new.tokens.unwrap_or(0) > old.tokens.unwrap_or(0)
        }
        AgentState::Idle => !new.interrupted && new.last_reply.is_some(),
        _ => false,
    }
}
