//! Working on a copy of a work tree's index.

use std::fs::File;
use std::ops::Deref;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Git;

/// A `Git` whose commands use a temporary copy of the index.
pub struct ScratchIndex {
    git: Git,
    path: PathBuf,
    original: PathBuf,
    _folder: TempDir,
}

impl ScratchIndex {
    pub fn copy_of(git: &Git) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (path, original) = (folder.path().join("index"), git.own_file("index")?);
        // With the index's record of each file, git reads only those that have changed.
        if let Ok(mut original) = File::open(&original) {
            let mut copy = File::create(&path)?;
            std::io::copy(&mut original, &mut copy)?;
            // git trusts an entry only if it is older than the index, so the copy must not look newer.
            copy.set_modified(original.metadata()?.modified()?)?;
        }
        let git = git.clone().without_hooks().env("GIT_INDEX_FILE", &path);
        Ok(Self {
            git,
            path,
            original,
            _folder: folder,
        })
    }

    /// Makes this copy the work tree's own index, by git's protocol for writing that.
    pub fn install(&self) -> Result<()> {
        let lock = self.original.with_extension("lock");
        let mut copy = File::open(&self.path)?;
        let mut locked =
            File::create_new(&lock).with_context(|| format!("cannot create {}", lock.display()))?;
        let written = std::io::copy(&mut copy, &mut locked)
            .and_then(|_| locked.set_modified(copy.metadata()?.modified()?))
            .and_then(|()| std::fs::rename(&lock, &self.original));
        if written.is_err() {
            std::fs::remove_file(&lock)?;
        }
        written.with_context(|| format!("cannot write {}", self.original.display()))
    }
}

impl Deref for ScratchIndex {
    type Target = Git;

    fn deref(&self) -> &Git {
        &self.git
    }
}
