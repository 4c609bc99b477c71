//! The checks and waits that come before and after every key.

use anyhow::Result;

use crate::pane::interface::Pane;
use crate::pane::key::Keystroke;
use crate::pane::watcher::{Look, Watcher};
use crate::time::Period;
use crate::verdict::{AgentState, GENERIC, Verdict};

/// How long an agent may take to react to a key.
pub const REACTION_TIME: Period = Period::seconds(3);
/// Between the keys of a series, and before a selection is read again.
pub const KEY_GAP: Period = Period::millis(300);
const FIRST_LOOK_GAP: Period = Period::millis(10);
const LONGEST_LOOK_GAP: Period = Period::millis(40);

/// Why keys did not get through.
#[derive(Debug)]
pub enum NotSent {
    /// The pane was not ready, and nothing was submitted.
    Refused(String),
    /// Keys went out, and the agent did not react as it should.
    Failed(String),
    Broken(anyhow::Error),
}

impl From<anyhow::Error> for NotSent {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}

pub fn refuse<T>(reason: impl Into<String>) -> Result<T, NotSent> {
    Err(NotSent::Refused(reason.into()))
}

pub fn fail(reason: impl Into<String>) -> Result<(), NotSent> {
    Err(NotSent::Failed(reason.into()))
}

/// The verdict of this look, if keys would reach an agent.
pub fn reachable(look: &Look) -> Result<Verdict, NotSent> {
    let verdict = &look.verdict;
    match look.barrier {
        Some(reason) => refuse(reason),
        None if verdict.state == AgentState::Exited => {
            refuse("the agent has exited, and the keys would go to a shell")
        }
        None if verdict.agent == GENERIC && !verdict.named => {
            refuse("no known agent is on the screen; --agent names one")
        }
        None => Ok(verdict.clone()),
    }
}

/// Looks again and again, and says whether `holds` came true in time.
pub fn wait_for<P: Pane>(
    watcher: &mut Watcher<P>,
    patience: Period,
    holds: impl Fn(&Look) -> bool,
) -> Result<bool> {
    let deadline = watcher.pane.now() + patience;
    // The looks are counted too, in case the clock is set back.
    for count in 0..=(patience.as_millis() / FIRST_LOOK_GAP.as_millis()) as u32 {
        let gap = FIRST_LOOK_GAP.doubled(count / 2, LONGEST_LOOK_GAP);
        watcher.pane.pause(gap);
        if holds(watcher.look()?) {
            return Ok(true);
        }
        if watcher.pane.now() >= deadline {
            break;
        }
    }
    Ok(false)
}

/// While earlier keys wait in the terminal, the screen does not show the state in which new ones would arrive.
pub fn check_keys_were_read<P: Pane>(watcher: &mut Watcher<P>) -> Result<(), NotSent> {
    for _ in 0..KEY_GAP.as_millis() / FIRST_LOOK_GAP.as_millis() {
        if watcher.pane.has_unread_keys() != Some(true) {
            return Ok(());
        }
        watcher.pane.pause(FIRST_LOOK_GAP);
    }
    refuse("the agent has not read the keys that it was sent before; it may be frozen")
}

/// Presses the keys that a profile lists under `purpose`, each only while the screen `needs_key`.
pub fn press_series<P: Pane>(
    watcher: &mut Watcher<P>,
    purpose: &str,
    names: &[String],
    needs_key: impl Fn(&Look) -> bool,
) -> Result<(), NotSent> {
    let keys: Result<Vec<Keystroke>, _> = names.iter().map(|name| name.parse()).collect();
    let keys = keys.or_else(|error| refuse(format!("keys.{purpose} in the profile: {error}")))?;
    if keys.is_empty() {
        return refuse(format!("the agent's profile has no keys.{purpose}"));
    }
    for key in keys {
        watcher.pane.press(key)?;
        let must_stop = |look: &Look| !needs_key(look) || look.barrier.is_some();
        if wait_for(watcher, KEY_GAP, must_stop)? {
            break;
        }
    }
    Ok(())
}
