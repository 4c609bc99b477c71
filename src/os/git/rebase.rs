//! Moving a worktree's commits and uncommitted files on top of another commit.
//!
//! An agent may not be allowed to run git, so no rebase is ever left for it to finish. Its commits are rebased with
//! its own side winning each conflict. The files are then set to a true merge of both sides, so that a conflict
//! shows as markers in uncommitted files, and its resolution becomes part of the next commit.

use anyhow::{Result, ensure};

use super::{Git, ScratchIndex};

pub struct Rebase<'a> {
    /// The worktree's own branch.
    pub branch: &'a str,
    /// HEAD before the rebase.
    pub head: &'a str,
    /// A child of `head` that holds the uncommitted files.
    pub work: &'a str,
    pub onto: &'a str,
    /// A conflict in this file or folder is settled in favour of `onto`.
    pub yielding: Option<&'a str>,
}

pub struct Rebased {
    pub conflicts: Vec<String>,
    /// The commits could not be rebased one by one, so their changes are uncommitted now.
    pub is_folded: bool,
}

impl Rebase<'_> {
    pub fn run(&self, git: &Git) -> Result<Rebased> {
        let git = git.clone().without_hooks();
        git.quit_unfinished_commands()?;
        let files = ScratchIndex::copy_of(&git)?.snapshot()?;
        if files != git.hash(&format!("{}^{{tree}}", self.work))? {
            // These are nearly always the remains of a rebase that was cut off, but somebody may have edited them.
            let found = git.text(&[
                "commit-tree",
                "-m",
                "Found before a rebase",
                "-p",
                self.work,
                &files,
            ])?;
            git.run(&[
                "update-ref",
                "--create-reflog",
                "refs/codeman/rescued",
                &found,
            ])?;
        }
        git.run(&["read-tree", "--reset", &files])?;
        git.run(&["checkout", "-q", "--force", "--detach", self.work])?;
        let (merged, conflicts) = self.merge(&git)?;

        git.run(&["checkout", "-q", "--force", "-B", self.branch, self.head])?;
        let rebase = [
            "rebase",
            "-q",
            "--no-autosquash",
            "--no-autostash",
            "-X",
            "theirs",
            self.onto,
        ];
        let is_folded = git.run(&rebase).is_err();
        if is_folded {
            git.quit_unfinished_commands()?;
            git.run(&["checkout", "-q", "--force", "-B", self.branch, self.onto])?;
        }
        git.run(&["read-tree", "--reset", "-u", &merged])?;
        Ok(Rebased {
            conflicts,
            is_folded,
        })
    }

    /// The tree of the merge, and the files in it that have conflicts.
    fn merge(&self, git: &Git) -> Result<(String, Vec<String>)> {
        let unmerged = |path: &str| {
            git.fields(&[
                "diff-files",
                "-z",
                "--name-only",
                "--diff-filter=U",
                "--",
                path,
            ])
        };
        let merge = git.run(&[
            "merge",
            "-q",
            "--no-commit",
            "--no-ff",
            "--no-verify-signatures",
            self.onto,
        ]);
        if let Err(error) = merge {
            ensure!(!unmerged(".")?.is_empty(), error);
        }
        if let Some(path) = self.yielding
            && !unmerged(path)?.is_empty()
        {
            git.run(&["checkout", "-q", self.onto, "--", path])?;
        }
        let mut conflicts = unmerged(".")?;
        conflicts.dedup();
        git.run(&["add", "--update"])?;
        let names = conflicts
            .iter()
            .map(|name| String::from_utf8_lossy(name).into_owned());
        Ok((git.text(&["write-tree"])?, names.collect()))
    }
}
