//! Turning the files of a work tree into a git tree, without touching its index.

use std::fs::File;
use std::ops::Deref;

use anyhow::Result;
use tempfile::TempDir;

use super::Git;

/// A `Git` whose commands use a temporary copy of the index.
pub struct ScratchIndex {
    git: Git,
    _folder: TempDir,
}

impl ScratchIndex {
    pub fn copy_of(git: &Git) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("index");
        // With the index's record of each file, git reads only those that have changed.
        if let Ok(mut original) = File::open(git.own_file("index")?) {
            let mut copy = File::create(&path)?;
            std::io::copy(&mut original, &mut copy)?;
            // git trusts an entry only if it is older than the index, so the copy must not look newer.
            copy.set_modified(original.metadata()?.modified()?)?;
        }
        let git = git.clone().without_hooks().env("GIT_INDEX_FILE", path);
        Ok(Self {
            git,
            _folder: folder,
        })
    }

    /// Adds every file that is not ignored, and returns the hash of the tree.
    pub fn snapshot(&self) -> Result<String> {
        let nested = nested_repositories(self)?;
        let excluded: Vec<_> = nested
            .iter()
            .map(|name| format!(":(exclude,literal){name}"))
            .collect();
        let mut add = vec!["add", "--all", "--", "."];
        add.extend(excluded.iter().map(String::as_str));
        self.run(&add)?;
        self.text(&["write-tree"])
    }
}

impl Deref for ScratchIndex {
    type Target = Git;

    fn deref(&self) -> &Git {
        &self.git
    }
}

/// The untracked folders that are repositories of their own, each with a slash at its end. git adds none of their files.
pub fn nested_repositories(git: &Git) -> Result<Vec<String>> {
    let untracked = git.fields(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let folders = untracked.iter().filter(|name| name.ends_with(b"/"));
    Ok(folders
        .map(|name| String::from_utf8_lossy(name).into_owned())
        .collect())
}
