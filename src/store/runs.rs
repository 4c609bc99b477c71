//! A folder for each run in the state folder: its record, journal, lock and inbox.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::inbox::Inbox;
pub use super::record::Record;
use crate::os::files;
use crate::time::{Period, Timestamp};

const KEPT_FOR: Period = Period::minutes(30 * 24 * 60);

#[derive(Clone, Debug)]
pub struct RunDir {
    pub path: PathBuf,
}

impl RunDir {
    /// The folder may not exist.
    pub fn named(id: &str) -> Result<Self> {
        ensure!(
            id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
            "{id:?} is not the id of a run"
        );
        Ok(Self {
            path: files::state_dir("runs")?.join(id),
        })
    }

    pub fn all() -> Result<Vec<Self>> {
        let entries = files::state_dir("runs")?
            .read_dir()
            .context("cannot list the runs")?;
        Ok(entries
            .flatten()
            .map(|entry| Self { path: entry.path() })
            .collect())
    }

    pub fn journal(&self) -> PathBuf {
        self.path.join("journal.jsonl")
    }

    pub fn inbox(&self) -> Inbox {
        Inbox(self.path.join("inbox"))
    }

    pub fn is_alive(&self) -> bool {
        files::is_locked(&self.path.join("lock"))
    }

    /// Makes this process the run's only supervisor, until the file is dropped.
    pub fn claim(&self) -> Result<File> {
        files::state_dir(self.inbox().0)?;
        // `status` holds the lock for an instant.
        files::lock(&self.path.join("lock"), Duration::from_millis(300))?.with_context(|| match self.load() {
            Ok(Some(Record { id, pid, target, .. })) => {
                format!("run {id} (pid {pid}) is already supervising {target}; `codeman ctl stop --run {id}` ends it")
            }
            _ => format!("another run is just starting in {}", self.path.display()),
        })
    }

    pub fn load(&self) -> Result<Option<Record>> {
        let path = self.path.join("state.json");
        files::read_text_if_present(&path)?
            .map(|text| Record::parse(&text))
            .transpose()
            .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        files::replace(&self.path.join("state.json"), &record.to_json()?)
    }

    /// Moves the last run's files to `previous`, and removes runs that have been silent for a month.
    pub fn make_room(&self) -> Result<()> {
        let previous = self.path.join("previous");
        let _ = std::fs::remove_dir_all(&previous);
        let old: Vec<_> = self
            .path
            .read_dir()?
            .flatten()
            .filter(|it| it.file_name() != "lock")
            .collect();
        files::state_dir(&previous)?;
        old.iter()
            .try_for_each(|it| std::fs::rename(it.path(), previous.join(it.file_name())))
            .context("cannot keep the last run")?;
        files::state_dir(self.inbox().0)?;
        for run in Self::all()? {
            if run
                .load()
                .ok()
                .flatten()
                .is_some_and(|it| it.history.until + KEPT_FOR < Timestamp::now())
                && !run.is_alive()
            {
                let _ = std::fs::remove_dir_all(run.path);
            }
        }
        Ok(())
    }
}
