//! Running git.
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

const MOST_STDOUT_BYTES: u64 = 64 << 20;

/// Stdout goes through a file, because `Job` shortens and cleans what it captures, and file names must stay exact.
const WRAPPER: &str = r#"exec git --no-optional-locks "$@" >"$CODEMAN_GIT_STDOUT""#;

#[derive(Clone, Debug)]
pub struct Git {
    dir: PathBuf,
    env: Vec<(OsString, OsString)>,
    stdin: Vec<u8>,
    timeout: Period,
    cancel: Cancel,
}

impl Git {
    pub fn at(dir: impl AsRef<Path>) -> Self {
        Self {
            dir: dir.as_ref().to_owned(),
            env: Vec::new(),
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
        let start = ["/bin/sh", "-c", WRAPPER, "sh"];
        let argv: Vec<_> = start
            .iter()
            .chain(arguments)
            .map(|it| it.to_string())
            .collect();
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
        let mut stdout = Vec::new();
        file.take(MOST_STDOUT_BYTES + 1).read_to_end(&mut stdout)?;
        ensure!(
            stdout.len() as u64 <= MOST_STDOUT_BYTES,
            "`git {}` printed more than {} MiB",
            arguments.join(" "),
            MOST_STDOUT_BYTES >> 20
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

#[cfg(test)]
pub mod scratch;
