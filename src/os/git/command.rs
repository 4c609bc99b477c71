//! Running one git command.
//!
//! A `Git` is the folder that git runs in, with any variables and limits. Its methods each run one command and
//! return stdout. A failure is an error that names the command and holds what git said.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::os::process::{Cancel, End, Job, Outcome};
use crate::text::tail;
use crate::time::Period;

const MAX_STDOUT_BYTES: u64 = 64 << 20;

/// Stdout goes through a file, because `Job` shortens and cleans what it captures, and file names must stay exact.
const WRAPPER: &str = r#"exec git --no-optional-locks "$@" >"$CODEMAN_GIT_STDOUT""#;

#[derive(Clone, Debug)]
pub struct Git {
    dir: PathBuf,
    env: Vec<(OsString, OsString)>,
    /// Each is `key=value`.
    config: Vec<String>,
    stdin: Vec<u8>,
    timeout: Period,
    cancel: Cancel,
}

/// A pathspec for exactly this name.
pub fn literal(name: &str) -> String {
    format!(":(literal){name}")
}

impl Git {
    pub fn at(dir: impl AsRef<Path>) -> Self {
        Self {
            dir: dir.as_ref().to_owned(),
            env: Vec::new(),
            config: Vec::new(),
            stdin: Vec::new(),
            timeout: Period::minutes(2),
            cancel: Cancel::default(),
        }
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// For each command. The default is two minutes.
    pub fn timeout(self, timeout: Period) -> Self {
        Self { timeout, ..self }
    }

    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// `key=value`, for each command.
    pub fn config(mut self, setting: String) -> Self {
        self.config.push(setting);
        self
    }

    /// For codeman's own housekeeping. The user's hooks and habits are for the user's commits.
    pub fn without_hooks(mut self) -> Self {
        self.config.extend(
            [
                "core.hooksPath=/dev/null",
                "core.fsmonitor=false",
                "core.safecrlf=false",
                // A split index would leave a file in the repository for each copy of the index.
                "core.splitIndex=false",
                "submodule.recurse=false",
            ]
            .map(String::from),
        );
        self
    }

    /// The same in another folder, which may be given relative to this one.
    pub fn in_folder(&self, dir: impl AsRef<Path>) -> Self {
        Self {
            dir: self.dir.join(dir),
            ..self.clone()
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        self.bytes(arguments)?;
        Ok(())
    }

    /// Stdout as fields that each end in a zero byte, which is what `-z` asks for.
    pub fn fields(&self, arguments: &[&str]) -> Result<Vec<Vec<u8>>> {
        let bytes = self.bytes(arguments)?;
        let fields = bytes
            .split(|byte| *byte == 0)
            .filter(|field| !field.is_empty());
        Ok(fields.map(Vec::from).collect())
    }

    /// Stdout as text, without its last line end.
    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        let bytes = self.bytes(arguments)?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.trim_end_matches('\n').to_owned())
    }

    /// Stdout as one path.
    pub fn path(&self, arguments: &[&str]) -> Result<PathBuf> {
        let bytes = self.bytes(arguments)?;
        Ok(OsStr::from_bytes(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into())
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let (outcome, stdout) = self.attempt(arguments)?;
        ensure!(outcome.succeeded(), self.complaint(arguments, &outcome));
        Ok(stdout)
    }

    /// For a command that answers yes with exit code 0 and no with 1.
    pub fn says_yes(&self, arguments: &[&str]) -> Result<bool> {
        let (outcome, _) = self.attempt(arguments)?;
        ensure!(
            matches!(outcome.end, End::Exit(0 | 1)),
            self.complaint(arguments, &outcome)
        );
        Ok(outcome.succeeded())
    }

    /// The full hash of a commit, a ref or any other revision. `None` if there is no such thing.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        let arguments = ["rev-parse", "--verify", "-q", "--end-of-options", revision];
        let (outcome, stdout) = self.attempt(&arguments)?;
        ensure!(
            matches!(outcome.end, End::Exit(0 | 1)),
            self.complaint(&arguments, &outcome)
        );
        let hash = String::from_utf8_lossy(&stdout).trim().to_owned();
        Ok(outcome.succeeded().then_some(hash))
    }

    /// Like `resolve`, for a revision that must exist.
    pub fn hash(&self, revision: &str) -> Result<String> {
        self.resolve(revision)?
            .with_context(|| format!("{revision} does not exist in {}", self.dir.display()))
    }

    /// Whether `later` is `earlier` or descends from it.
    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        self.says_yes(&["merge-base", "--is-ancestor", earlier, later])
    }

    /// The tree of a commit, or the tree itself.
    pub fn tree_of(&self, revision: &str) -> Result<String> {
        self.hash(&format!("{revision}^{{tree}}"))
    }

    /// A commit of the tree of `content` that is on no branch, is not signed, and has passed no hook.
    pub fn commit_tree(&self, content: &str, parents: &[&str], message: &str) -> Result<String> {
        let tree = format!("{content}^{{tree}}");
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", &tree];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        self.clone().stdin(message).text(&arguments)
    }

    /// The files that differ between two trees in one of these ways, which are letters of git's `--diff-filter`.
    pub fn differing(&self, from: &str, to: &str, ways: &str) -> Result<Vec<PathBuf>> {
        let filter = format!("--diff-filter={ways}");
        let diff = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--ignore-submodules=none",
            &filter,
            from,
            to,
        ];
        let names = self.fields(&diff)?.into_iter();
        Ok(names.map(|name| OsStr::from_bytes(&name).into()).collect())
    }

    /// The tree `tree`, with the file or folder `name` as it is in `source`.
    pub fn with_path(&self, tree: &str, name: &str, source: &str) -> Result<String> {
        let entry = |tree| self.resolve(&format!("{tree}:{name}"));
        if entry(tree)? == entry(source)? {
            return self.tree_of(tree);
        }
        let index = super::ScratchIndex::copy_of(self)?;
        index.run(&["read-tree", "--reset", tree])?;
        index.run(&["reset", "-q", "--no-refresh", source, "--", &literal(name)])?;
        index.text(&["write-tree"])
    }

    /// `None` if HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(Some(self.text(&["branch", "--show-current"])?).filter(|name| !name.is_empty()))
    }

    /// The files among `paths` that differ from HEAD or are untracked.
    pub fn changed_files(&self, paths: &[&str]) -> Result<Vec<String>> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
            "--ignore-submodules=none",
            "--",
        ];
        let lines = self.fields(&[&status, paths].concat())?;
        let names = lines.iter().filter_map(|line| line.get(3..));
        Ok(names
            .map(|name| String::from_utf8_lossy(name).into_owned())
            .collect())
    }

    /// The commands that have stopped half-way in this work tree, such as `rebase`. Each has `--abort` and `--quit`.
    pub fn unfinished_commands(&self) -> Result<Vec<&'static str>> {
        let own = self.own_file("HEAD")?;
        let traces = [
            ("rebase-merge", "rebase"),
            ("rebase-apply/rebasing", "rebase"),
            ("rebase-apply/applying", "am"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let present = traces
            .into_iter()
            .filter(|(trace, _)| own.with_file_name(trace).exists());
        Ok(present.map(|(_, command)| command).collect())
    }

    /// Forgets each unfinished command, and leaves HEAD and the files as they are.
    pub fn quit_unfinished_commands(&self) -> Result<()> {
        while let Some(command) = self.unfinished_commands()?.first() {
            // `rebase --quit` cannot read the state of a rebase that was killed while it wrote it.
            let state = self.own_file("rebase-merge")?;
            if self.run(&[command, "--quit"]).is_err() && state.exists() {
                std::fs::remove_dir_all(state)?;
            }
            ensure!(
                self.unfinished_commands()?.first() != Some(command),
                "`git {command} --quit` does not end it"
            );
        }
        Ok(())
    }

    /// Where git keeps one of its own files, such as `index` or `info/exclude`, for this work tree.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(&["rev-parse", "--git-path", name])?;
        Ok(self.dir.join(path))
    }

    /// The top of each work tree of this repository, the main one first. Some may no longer exist.
    pub fn work_trees(&self) -> Result<Vec<PathBuf>> {
        let listing = self.bytes(&["worktree", "list", "--porcelain"])?;
        let paths = listing
            .split(|byte| *byte == b'\n')
            .filter_map(|line| line.strip_prefix(b"worktree "));
        Ok(paths.map(|path| OsStr::from_bytes(path).into()).collect())
    }

    /// How the command ended, with its stderr, and its stdout. A command that fails is no error here.
    pub fn attempt(&self, arguments: &[&str]) -> Result<(Outcome, Vec<u8>)> {
        let file = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
        let mut argv = vec!["/bin/sh", "-c", WRAPPER, "sh"];
        argv.extend(self.config.iter().flat_map(|setting| ["-c", setting]));
        argv.extend(arguments);
        let argv: Vec<_> = argv.into_iter().map(String::from).collect();
        let mut job = Job::new(&argv)
            .dir(&self.dir)
            .env("CODEMAN_GIT_STDOUT", file.path())
            .stdin(self.stdin.clone())
            .timeout(self.timeout)
            .cancel(self.cancel.clone());
        for (name, value) in &self.env {
            job = job.env(name, value);
        }
        let outcome = job.run();
        log::debug!(
            "git {arguments:?} in {}: {}",
            self.dir.display(),
            outcome.end
        );
        let mut stdout = Vec::new();
        file.take(MAX_STDOUT_BYTES + 1).read_to_end(&mut stdout)?;
        ensure!(
            stdout.len() as u64 <= MAX_STDOUT_BYTES,
            "`git {}` printed more than {} MiB",
            arguments.join(" "),
            MAX_STDOUT_BYTES >> 20
        );
        Ok((outcome, stdout))
    }

    fn complaint(&self, arguments: &[&str], outcome: &Outcome) -> String {
        format!(
            "`git {}` in {} {}: {}",
            arguments.join(" "),
            self.dir.display(),
            outcome.end,
            tail(outcome.output.trim(), 2000)
        )
    }
}
