//! Making a change again on another tree. It touches no file, index or ref.

use anyhow::{Result, ensure};

use super::Git;
use crate::os::process::End;

pub struct Merge {
    /// With conflict markers, if there are conflicts.
    pub tree: String,
    pub conflicts: Vec<String>,
}

/// Makes the change from `before` to `after` on `onto`. Each is a commit or a tree, and no history counts.
pub fn replay(git: &Git, before: &str, after: &str, onto: &str) -> Result<Merge> {
    let ancestor = git.commit_tree(before, &[], "Before")?;
    let ours = git.commit_tree(onto, &[&ancestor], "Other work")?;
    let theirs = git.commit_tree(after, &[&ancestor], "The task")?;
    let merge = [
        "merge-tree",
        "--write-tree",
        "-z",
        "--name-only",
        "--no-messages",
        &ours,
        &theirs,
    ];
    let (outcome, stdout) = git.attempt(&merge)?;
    let text = String::from_utf8_lossy(&stdout);
    let mut fields = text.split_terminator('\0').map(String::from);
    let (tree, conflicts) = (fields.next().unwrap_or_default(), Vec::from_iter(fields));
    let is_explained = outcome.end == End::Exit(1) && !conflicts.is_empty();
    ensure!(
        outcome.succeeded() || is_explained,
        "`git merge-tree` {}: {}",
        outcome.end,
        outcome.output.trim()
    );
    Ok(Merge { tree, conflicts })
}
