//! Running the user's checks. The gates, the rehearsal and the recheck all do it here, so they judge alike.

mod records;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use records::TestRecords;

use super::ai::Runner;
use crate::os::git::{Git, Snapshot};
use crate::os::process::End;
use crate::os::withheld;
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{CheckResult, Flag, FlagKind, Ruling, TestResults};
use crate::policy::secrets;
use crate::supervisor::redirect::Redirect;
use crate::text::{one_line, tail};

const MAX_JUNIT_BYTES: u64 = 256 << 20;
/// Enough for the count of tests that a runner ends with.
const MAX_PASSING_OUTPUT_BYTES: usize = 1000;

/// How the tests of each check went, by its command. A check that writes no JUnit file is not among them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Suites(pub BTreeMap<String, TestResults>);

pub struct Checker<'a> {
    pub runner: Runner<'a>,
    /// A variable that each check gets.
    pub marker: Option<(&'static str, &'a str)>,
    /// How the tests went before the change. A check that is not in it is judged by its exit code alone.
    pub base: &'a Suites,
}

#[derive(Default)]
pub struct Checked {
    pub results: Vec<CheckResult>,
    /// The commands that failed, and then passed on the same tree.
    pub flaky: Vec<String>,
    /// The tests that ran at the base, and have not run now in a check that passes.
    pub vanished: BTreeSet<String>,
    pub suites: Suites,
}

impl Checker<'_> {
    pub fn run(&self, commands: &[String]) -> Checked {
        let mut checked = Checked::default();
        if commands.is_empty() {
            return checked;
        }
        let root = WorkTree::at(self.runner.dir).root;
        for command in commands {
            let before = tree_at(&root).ok();
            let (mut result, mut tests) = self.run_once(command);
            // A formatter that mends the files and then passes has not passed on the same tree.
            if result.verdict == Ruling::Fail
                && !before.is_some_and(|before| self.has_rewritten(&root, &before))
            {
                (result, tests) = self.run_once(command);
                if result.verdict == Ruling::Pass {
                    checked.flaky.push(command.clone());
                }
            }
            if !result.output.is_empty() {
                result.output =
                    secrets::redact_with(&result.output, &withheld::known_values(&[&root]));
            }
            if result.verdict == Ruling::Pass {
                result.output = tail(&result.output, MAX_PASSING_OUTPUT_BYTES).into();
            }
            if let (Some(base), Ruling::Pass) = (self.base.0.get(command), result.verdict) {
                let vanished = tests.clone().unwrap_or_default().vanished(base);
                checked
                    .vanished
                    .extend(vanished.into_iter().map(String::from));
            }
            checked
                .suites
                .0
                .extend(tests.map(|tests| (command.clone(), tests)));
            checked.results.push(result);
        }
        checked
    }

    /// Whether a file of `tree` is no longer as it was. New files, such as logs, do not count.
    fn has_rewritten(&self, root: &Path, tree: &str) -> bool {
        let changed = tree_at(root).and_then(|now| Git::at(root).differing(tree, &now, "DMT"));
        let junit = self.junit_files();
        let mut changed = changed.unwrap_or_default().into_iter();
        changed.any(|path| !junit.contains(&root.join(path)))
    }

    fn run_once(&self, command: &str) -> (CheckResult, Option<TestResults>) {
        // An old file must not pass for this run's, so each is dated back. One that cannot be is not written either.
        let mut stale = self.junit_files();
        stale.retain(|path| {
            File::open(path)
                .and_then(|file| file.set_modified(UNIX_EPOCH))
                .is_err()
        });
        let mut job = self
            .runner
            .prepare(Redirect::check_in(self.runner.dir, command));
        if let Some((name, value)) = self.marker {
            job = job.env(name, value);
        }
        let outcome = job.timeout(self.runner.settings.check_timeout).run();
        let mut result = CheckResult {
            command: command.into(),
            verdict: match outcome.end {
                End::Exit(0) => Ruling::Pass,
                End::Exit(_) | End::Signal(_) | End::Timeout => Ruling::Fail,
                End::Cancelled | End::NotStarted(_) | End::Denied(_) => Ruling::Error,
            },
            end: outcome.end.to_string(),
            output: outcome.output,
        };
        let mut tests = None;
        if matches!(outcome.end, End::Exit(_)) {
            match self.read_tests(&stale) {
                Ok(found) => tests = found,
                Err(error) => {
                    result.end += &format!(", and its JUnit file cannot be read: {error:#}")
                }
            }
        }
        if let Some((tests, base)) = tests.as_ref().zip(self.base.0.get(command)) {
            judge_test_by_test(&mut result, tests, base);
        }
        (result, tests)
    }

    /// Maven and Gradle write a folder of them.
    fn junit_files(&self) -> Vec<PathBuf> {
        let name = self.runner.settings.junit.trim();
        if name.is_empty() {
            return Vec::new();
        }
        let path = self.runner.dir.join(name);
        let inside = path.read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = inside.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "xml"));
        paths.push(path);
        paths.retain(|path| path.is_file());
        paths
    }

    /// `None` if the check has written no file.
    fn read_tests(&self, stale: &[PathBuf]) -> Result<Option<TestResults>> {
        let mut tests = None;
        for path in self.junit_files() {
            let metadata = path.metadata()?;
            if metadata.modified()? != UNIX_EPOCH && !stale.contains(&path) {
                ensure!(
                    metadata.len() <= MAX_JUNIT_BYTES,
                    "it is over {} MiB",
                    MAX_JUNIT_BYTES >> 20
                );
                let xml = std::fs::read(&path)?;
                let tests = tests.get_or_insert_with(TestResults::default);
                tests.read(&String::from_utf8_lossy(&xml))?;
            }
        }
        Ok(tests)
    }
}

/// A data set that lies about in the folder is not read.
fn tree_at(root: &Path) -> Result<String> {
    let is_large = |path: &Path| {
        let file = root.join(path).symlink_metadata();
        file.is_ok_and(|file| file.len() > withheld::MAX_FILE_BYTES)
    };
    Ok(Snapshot::without_untracked(&Git::at(root), is_large)?.tree)
}

/// A check that fails though no test does has failed for another reason, so that failure stands.
fn judge_test_by_test(result: &mut CheckResult, tests: &TestResults, base: &TestResults) {
    let newly_failing = tests.newly_failing(base);
    if !newly_failing.is_empty() {
        result.verdict = Ruling::Fail;
        result.end += &format!("; these tests must pass: {}", named(newly_failing));
    } else if !tests.failing().is_empty() {
        result.verdict = Ruling::Pass;
        result.end += &format!(
            "; these tests failed before, and may fail: {}",
            named(tests.failing())
        );
    }
}

pub fn named(tests: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<_> = tests
        .into_iter()
        .map(|test| test.as_ref().to_owned())
        .collect();
    secrets::redact(&one_line(&names.join(", "), 600))
}

impl Checked {
    pub fn flaky_flag(&self) -> Option<Flag> {
        (!self.flaky.is_empty()).then(|| {
            let commands = named(self.flaky.iter().map(|command| format!("`{command}`")));
            let message = format!("{commands} failed, and then passed on the same files");
            Flag::new(FlagKind::Flaky, &[] as &[&str], message)
        })
    }

    pub fn vanished_flag(&self) -> Option<Flag> {
        (!self.vanished.is_empty()).then(|| {
            let message = format!("these tests no longer run: {}", named(&self.vanished));
            Flag::new(FlagKind::TestsRemoved, &[] as &[&str], message)
        })
    }
}

#[cfg(test)]
mod tests;
