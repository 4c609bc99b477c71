//! What git says was changed between two moments of a run.
//!
//! A report is still worth having when the repository is gone or was cleaned up, so a failure of git is no error here.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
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

/// What says whether a task is done, in each kind of task file.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\[.\]|"(passes|status)"\s*:\s*"?[\w-]+"?"#).expect("a valid pattern")
});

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
    /// How a printed command starts.
    pub typed_git: String,
    with_diffs: bool,
}

impl RunRepository {
    /// `None` outside git.
    pub fn open(dir: &Path, with_diffs: bool) -> Option<Self> {
        let git = Git::at(dir).timeout(Period::seconds(30));
        git.text(&["rev-parse", "--show-cdup"]).ok()?;
        let typed_git = if std::env::current_dir().is_ok_and(|here| here == dir) {
            "git".into()
        } else {
            format!("git -C {}", for_shell(&dir.to_string_lossy()))
        };
        Some(Self {
            git,
            typed_git,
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
        self.changes_in(from, to, &[])
    }

    /// Like `changes`, without the task file if nothing but its marks differs. Any other edit to it is worth seeing.
    pub fn changes_without_marks(
        &self,
        from: &str,
        to: &str,
        task_file: Option<&Path>,
    ) -> Option<Changes> {
        match task_file.and_then(|file| self.name_if_only_marked(from, to, file)) {
            Some(name) => self.changes_in(from, to, &["--", ":/", &format!(":/!{name}")]),
            None => self.changes(from, to),
        }
    }

    /// The name is from the top of the repository.
    fn name_if_only_marked(&self, from: &str, to: &str, file: &Path) -> Option<String> {
        let top = self.git.text(&["rev-parse", "--show-toplevel"]).ok()?;
        let file = file.canonicalize().ok()?;
        let name = file.strip_prefix(top).ok()?.to_str()?;
        let diff = self.compare("-U0", from, to, &["--", &format!(":(top,literal){name}")])?;
        let side = |sign: char| -> Vec<_> {
            let hunks = diff.lines().skip_while(|line| !line.starts_with("@@"));
            let lines = hunks.filter_map(|line| line.strip_prefix(sign));
            lines.map(|line| MARK.replace_all(line, "")).collect()
        };
        (!diff.is_empty() && side('-') == side('+')).then(|| name.into())
    }

    fn compare(&self, format: &str, from: &str, to: &str, paths: &[&str]) -> Option<String> {
        let options = [
            "-c",
            "core.quotePath=false",
            "diff-tree",
            "-r",
            "-M",
            format,
        ];
        let arguments = [&options[..], &["--end-of-options", from, to], paths];
        self.git.text(&arguments.concat()).ok()
    }

    fn changes_in(&self, from: &str, to: &str, paths: &[&str]) -> Option<Changes> {
        let compare = |format: &str| self.compare(format, from, to, paths);
        let words = [from, to].into_iter().chain(paths.iter().copied());
        let words: Vec<_> = words.map(for_shell).collect();
        let mut changes = Changes {
            show: format!("{} diff {}", self.typed_git, words.join(" ")),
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
    fn the_printed_command_shows_one_cycle_also_from_a_subfolder() {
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
    }

    #[test]
    fn a_task_file_is_left_out_only_if_nothing_but_its_marks_has_changed() {
        for (before, after, is_shown) in [
            ("- [ ] One", "- [x] One", false),
            (r#"{"passes": false}"#, r#"{"passes": true}"#, false),
            (
                r#"{"status": "in-progress"}"#,
                r#"{"status": "done"}"#,
                false,
            ),
            ("- [ ] One", "- [x] Something easier", true),
        ] {
            let repo = ScratchRepo::with(&format!("mkdir sub; echo '{before}' >sub/tasks"));
            repo.sh(&format!(
                "echo '{after}' >sub/tasks; echo work >top; git add -A; git commit -qm Work"
            ));
            let repository = RunRepository::open(&repo.root.join("sub"), true).unwrap();
            let file = repo.root.join("sub/tasks");
            let changes = repository
                .changes_without_marks("HEAD~", "HEAD", Some(&file))
                .unwrap();
            for diff in [changes.diff, repo.sh(&changes.show)] {
                assert!(diff.contains("+work"), "{diff}");
                assert_eq!(diff.contains("sub/tasks"), is_shown, "{diff}");
            }
        }
    }
}
