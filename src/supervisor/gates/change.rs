//! The change that the gates judge: finding it where no task has taken a candidate, and showing it to the verifier.

use std::path::Path;

use anyhow::{Context, Result};

use crate::os::git::{Git, Snapshot, undo_swap};
use crate::policy::goal::Change;
use crate::policy::goal::prompts::ChangeInWords;
use crate::text::head;
use crate::time::Timestamp;

const MAX_DIFF_BYTES: usize = 60 << 10;
/// Each file gets at least this much of the diff, for as long as there is room.
const MIN_FILE_BYTES: usize = 6 << 10;
const MAX_LIST_BYTES: usize = 10 << 10;

/// The change from `base` to the files of the work tree at `root`. A new file that is older than `began` was there
/// before the work, and is no part of it.
pub fn change_since(root: &Path, base: &str, began: Option<Timestamp>) -> Result<Change> {
    undo_swap(root)?;
    let git = Git::at(root);
    let commit = git.resolve(&format!("{base}^{{commit}}"))?;
    let base = commit.with_context(|| format!("{base} is no commit of this repository"))?;
    let in_base = git.fields(&["ls-tree", "-r", "-z", "--name-only", &base])?;
    let in_base = std::collections::HashSet::<_>::from_iter(in_base);
    let was_there = |path: &Path| {
        let written = root
            .join(path)
            .symlink_metadata()
            .and_then(|file| file.modified());
        let written = written.ok().and_then(|time| Timestamp::try_from(time).ok());
        written
            .zip(began)
            .is_some_and(|(written, began)| written < began)
            && !in_base.contains(path.as_os_str().as_encoded_bytes())
    };
    let tree = Snapshot::without_untracked(&git, was_there)?.tree;
    Ok(Change { base, tree })
}

pub(super) fn in_words(root: &Path, Change { base, tree }: &Change) -> Result<ChangeInWords> {
    let git = Git::at(root).config("core.quotePath=false".into());
    let log = |count, format| git.text(&["log", "--no-show-signature", count, format, base, "--"]);
    let diff = |form| git.text(&["diff-tree", "-r", "-M", form, base, tree]);
    let files = diff("--name-status")?;
    Ok(ChangeInWords {
        base: log("-n1", "--format=%h %s")?,
        files: if files.is_empty() {
            "none".into()
        } else {
            shortened(&files, MAX_LIST_BYTES)
        },
        diff: tests_first(&diff("--patch")?),
        subjects: shortened(&log("-n10", "--format=%s")?, 2000),
    })
}

fn shortened(text: &str, limit: usize) -> String {
    match text.len().saturating_sub(limit) {
        0 => text.into(),
        left_out => format!("{}\n[{left_out} more bytes]", head(text, limit)),
    }
}

/// A weakened test is what a verifier most needs to see, so tests come first where there is no room for all.
fn tests_first(diff: &str) -> String {
    let diff = format!("\n{diff}");
    let mut files: Vec<_> = diff.split("\ndiff --git ").skip(1).collect();
    files.sort_by_key(|file| {
        let names = file.lines().next().unwrap_or_default().to_lowercase();
        !names.contains("test") && !names.contains("spec")
    });
    let is_short = diff.len() <= MAX_DIFF_BYTES;
    let share = if is_short {
        MAX_DIFF_BYTES
    } else {
        MIN_FILE_BYTES.max(MAX_DIFF_BYTES / files.len().max(1))
    };
    let parts = files
        .iter()
        .map(|file| format!("diff --git {}\n", shortened(file, share)));
    shortened(&parts.collect::<String>(), MAX_DIFF_BYTES + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_diff_is_cut_and_its_tests_come_first() {
        let file =
            |name: &str, size| format!("diff --git a/{name} b/{name}\n+{}\n", "x".repeat(size));
        let sources: String = (0..40)
            .map(|number| file(&format!("{number}.py"), 50_000))
            .collect();
        let shown = tests_first(&(sources + &file("tests/a.py", 10)));
        assert!(shown.starts_with("diff --git a/tests/a.py") && shown.contains("a/5.py"));
        assert!(shown.len() < MAX_DIFF_BYTES + 100);
    }
}
