//! What git says was changed between two moments of a run.
//!
//! A report is still worth having when the repository is gone or was cleaned up, so a failure of git is no error here.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::words::count;
use crate::os::git::Git;
use crate::text::head;
use crate::time::Period;

const MAX_PATHS: usize = 100;
const MAX_DIFF_BYTES: usize = 64 << 10;
/// A larger diff is not even asked for.
const MAX_DIFF_LINES: u64 = 100_000;

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Changes {
    /// Short hash and subject, oldest first.
    pub commits: Vec<String>,
    pub files: usize,
    /// The first 100.
    pub paths: Vec<String>,
    /// Lines.
    pub added: u64,
    pub removed: u64,
    /// The git command that shows them.
    pub show: String,
    /// The git command that takes them out of the files again. It changes no commit.
    pub undo: Option<String>,
    /// The start of the diff, for the page.
    #[serde(skip)]
    pub diff: String,
    #[serde(skip)]
    pub is_diff_cut: bool,
}

impl Changes {
    /// Like `+40 -2 in 3 files`.
    pub fn lines(&self) -> String {
        match self.files {
            0 => "no changes".into(),
            _ => format!(
                "+{} -{} in {}",
                self.added,
                self.removed,
                count(self.files, "file")
            ),
        }
    }
}

/// The repository of a run.
pub struct RunRepository {
    git: Git,
    /// `git apply` skips what lies outside its own folder, so from a subfolder it must be sent to the top.
    apply: String,
    with_diffs: bool,
}

impl RunRepository {
    /// `None` outside git.
    pub fn open(dir: &Path, with_diffs: bool) -> Option<Self> {
        let git = Git::at(dir).timeout(Period::seconds(30));
        let apply = match git.text(&["rev-parse", "--show-cdup"]).ok()?.as_str() {
            "" => "git apply".into(),
            up => format!("git -C {up} apply"),
        };
        Some(Self {
            git,
            apply,
            with_diffs,
        })
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.git.resolve(revision).ok().flatten()
    }

    /// The last commit that a branch shares with HEAD.
    pub fn fork_point(&self, branch: &str) -> Option<String> {
        self.git
            .text(&["merge-base", "--end-of-options", "HEAD", branch])
            .ok()
    }

    /// The tree with no files, which stands for the time before the first commit.
    pub fn empty_tree(&self) -> Option<String> {
        self.git
            .text(&["hash-object", "-t", "tree", "--stdin"])
            .ok()
    }

    /// The short hash and subject of the newest 1,000 commits after `from` and up to `to`, oldest first.
    pub fn commits(&self, from: Option<&str>, to: &str) -> Option<Vec<String>> {
        let range = from.map_or_else(|| to.to_owned(), |from| format!("{from}..{to}"));
        let log = [
            "log",
            "--reverse",
            "-n1000",
            "--no-show-signature",
            "--format=%h %s",
        ];
        let log = self
            .git
            .text(&[&log[..], &["--end-of-options", &range, "--"]].concat());
        Some(log.ok()?.lines().map(String::from).collect())
    }

    /// What differs between two commits or trees. The caller adds the commits.
    pub fn changes(&self, from: &str, to: &str) -> Option<Changes> {
        let compare = |format: &str| {
            let options = [
                "-c",
                "core.quotePath=false",
                "diff-tree",
                "-r",
                "-M",
                format,
            ];
            self.git
                .text(&[&options[..], &["--end-of-options", from, to]].concat())
                .ok()
        };
        let (short_from, short_to) = (for_shell(from), for_shell(to));
        let mut changes = Changes {
            show: format!("git diff {short_from} {short_to}"),
            undo: Some(format!(
                "git diff-tree -p --binary {short_to} {short_from} | {}",
                self.apply
            )),
            ..Changes::default()
        };
        for line in compare("--numstat")?.lines() {
            let mut fields = line.splitn(3, '\t');
            // A binary file has dashes in place of numbers.
            changes.added += fields.next()?.parse().unwrap_or(0);
            changes.removed += fields.next()?.parse().unwrap_or(0);
            changes.files += 1;
            if changes.paths.len() < MAX_PATHS {
                changes.paths.push(fields.next()?.into());
            }
        }
        if self.with_diffs && changes.files > 0 {
            let is_small = changes.added + changes.removed <= MAX_DIFF_LINES;
            let diff = is_small
                .then(|| compare("-p"))
                .flatten()
                .unwrap_or_default();
            changes.is_diff_cut = diff.is_empty() || diff.len() > MAX_DIFF_BYTES;
            changes.diff = head(&diff, MAX_DIFF_BYTES).into();
        }
        Some(changes)
    }
}

/// A revision as a person would type it: a hash shortened, and anything else quoted if it needs to be.
pub fn for_shell(revision: &str) -> String {
    if revision.len() >= 40 && revision.chars().all(|c| c.is_ascii_hexdigit()) {
        return revision[..10].into();
    }
    // Within a word, `~` means nothing to a shell.
    if revision
        .trim_end_matches('~')
        .chars()
        .all(|c| c.is_ascii_alphanumeric())
    {
        return revision.into();
    }
    shlex::try_quote(revision).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::checkpoint;
    use crate::os::git::scratch::ScratchRepo;

    #[test]
    fn the_printed_commands_show_and_undo_one_cycle_also_from_a_subfolder() {
        let repo = ScratchRepo::with("mkdir sub; echo a >sub/a; echo top >top");
        let save = |name| {
            checkpoint::save(&repo.root, "run", name, None)
                .unwrap()
                .unwrap()
        };
        let start = save("start");
        repo.sh(
            "git config diff.noprefix true; echo more >>top; printf '\\0\\1' >sub/binary; rm sub/a",
        );
        let first = save("cycle-1");
        repo.sh("echo later >later");

        let repository = RunRepository::open(&repo.root.join("sub"), true).unwrap();
        let changes = repository.changes(&start, &first).unwrap();
        assert_eq!(changes.lines(), "+1 -1 in 3 files");
        assert!(changes.diff.contains("+more") && !changes.is_diff_cut);
        assert!(
            repo.sh(&format!("cd sub; {}", changes.show))
                .contains("+more")
        );
        repo.sh(&format!("cd sub; {}", changes.undo.unwrap()));
        assert_eq!(repo.sh("git status --short"), "?? later");
    }
}
