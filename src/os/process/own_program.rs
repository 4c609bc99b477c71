//! Where this codeman is installed, so that it can be started again.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// After an upgrade, this is the path of the new program.
pub fn own_program() -> Result<PathBuf> {
    let path = std::env::current_exe().context("cannot find codeman's own program")?;
    let path = path.as_os_str().as_bytes();
    // Linux marks the path of a program whose file has been replaced.
    Ok(OsStr::from_bytes(path.strip_suffix(b" (deleted)").unwrap_or(path)).into())
}
