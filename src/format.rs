//! The version check that every stored format shares.
//!
//! A format keeps its version for as long as new releases only add keys that have a default.

use anyhow::{Result, bail};

/// The version of every format that this release writes.
pub const VERSION: u32 = 1;

/// `what` names the file in the message, as in "the journal".
pub fn check_version(what: &str, found: impl Into<Option<u64>>) -> Result<()> {
    match found.into() {
        Some(version) if version == u64::from(VERSION) => Ok(()),
        Some(version) => bail!(
            "{what} has format version {version}, and this codeman reads version {VERSION}; upgrade it"
        ),
        None => bail!(
            "{what} has no version that codeman can read; it must be a number, like `version = {VERSION}`"
        ),
    }
}
