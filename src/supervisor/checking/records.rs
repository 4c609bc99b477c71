//! How the tests went at each commit that a run has started from or landed, and on each task's newest candidate.
//! It is kept in the run's folder, so that no base has to be checked a second time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Checked, Suites};
use crate::os::files;
use crate::os::git::Git;

pub struct TestRecords(PathBuf);

#[derive(Default, Serialize, Deserialize)]
pub struct TestRecord {
    pub suites: Suites,
    pub vanished: BTreeSet<String>,
}

impl TestRecords {
    pub fn of_run(run_dir: &Path, run_key: &str) -> Self {
        Self(run_dir.join(format!("tests-{run_key}")))
    }

    /// The nearest earlier commit stands in for one that somebody else has made.
    pub fn at_commit(&self, git: &Git, commit: &str) -> Result<Suites> {
        if self.0.exists() {
            for commit in git.text(&["rev-list", "-n10000", commit, "--"])?.lines() {
                if let Some(record) = self.load(commit)? {
                    return Ok(record.suites);
                }
            }
        }
        Ok(Suites::default())
    }

    pub fn of_task(&self, branch: &str) -> Result<Option<TestRecord>> {
        self.load(&file_of_task(branch))
    }

    pub fn save_start(&self, commit: &str, checked: &Checked) -> Result<()> {
        if checked.suites.0.is_empty() {
            return Ok(());
        }
        std::fs::create_dir_all(&self.0)?;
        let (suites, vanished) = (checked.suites.clone(), BTreeSet::new());
        self.save(commit, &TestRecord { suites, vanished })
    }

    /// Only the checks that all tasks share are kept. Those are the ones that the base has.
    pub fn save_task(&self, branch: &str, checked: &Checked, base: &Suites) -> Result<()> {
        if base.0.is_empty() {
            return Ok(());
        }
        let mut suites = base.clone();
        for (command, tests) in &mut suites.0 {
            *tests = checked.suites.0.get(command).cloned().unwrap_or_default();
        }
        let vanished = checked.vanished.clone();
        self.save(&file_of_task(branch), &TestRecord { suites, vanished })
    }

    pub fn on_task_landing(&self, branch: &str, commit: &str) -> Result<()> {
        let record = self.of_task(branch)?;
        record.map_or(Ok(()), |record| self.save(commit, &record))
    }

    fn load(&self, name: &str) -> Result<Option<TestRecord>> {
        let path = self.0.join(name);
        if !path.exists() {
            return Ok(None);
        }
        Ok(Some(serde_json::from_slice(&std::fs::read(path)?)?))
    }

    fn save(&self, name: &str, record: &TestRecord) -> Result<()> {
        files::replace(&self.0.join(name), &serde_json::to_vec(record)?)
    }
}

/// A task is known by its branch, which no other task has while it runs.
fn file_of_task(branch: &str) -> String {
    branch.replace('/', "-")
}
