//! The version check that every stored format shares.
//!
//! A format keeps its version for as long as new releases only add keys that have a default.

use anyhow::{Result, bail};

/// The version of settings, goals, profiles, frozen lists and the state of `step`.
pub const VERSION: u32 = 1;
/// The version of a run's state and of its journal.
pub const RUN_VERSION: u32 = 2;

/// `what` names the file in the message, as in "the goal".
pub fn check_version(what: &str, found: impl Into<Option<u64>>) -> Result<()> {
    check(what, found.into(), VERSION).map(drop)
}

/// Returns the version, which may be an earlier one.
pub fn check_run_version(what: &str, found: Option<u64>) -> Result<u32> {
    check(what, found, RUN_VERSION)
}

fn check(what: &str, found: Option<u64>, newest: u32) -> Result<u32> {
    match found {
        Some(version) if (1..=u64::from(newest)).contains(&version) => Ok(version as u32),
        Some(version) => bail!(
            "{what} has format version {version}, and this codeman reads version {newest}; upgrade it"
        ),
        None => bail!(
            "{what} has no version that codeman can read; it must be a number, like `version = {newest}`"
        ),
    }
}
