//! Naming a folder in one way.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The one spelling of an existing folder, so that no link or `..` gets past a lock or the allowlist.
pub fn canonical_dir(dir: &Path) -> Result<PathBuf> {
    let canonical = dir
        .canonicalize()
        .with_context(|| format!("the folder {} cannot be used", dir.display()))?;
    ensure!(canonical.is_dir(), "{} is not a folder", dir.display());
    Ok(canonical)
}
