//! The folders of runs in the state folder. Each holds a run's record, journal, lock and inbox.
//!
//! A run's *id* names its place: a pane, or a command in a folder. The newest run of each place is in `runs/ID`. The
//! next run there moves it to `past/KEY`, where the *key* tells it from every other run. Version 0.1.0 moved it to
//! `runs/ID/previous` instead, and such a folder is a past run too.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

use super::inbox::Inbox;
pub use super::record::Record;
use crate::os::{checkpoint, files};
use crate::text::Fingerprint;
use crate::time::{Period, Timestamp};

const KEPT_FOR: Period = Period::minutes(30 * 24 * 60);
const RECORD_FILE: &str = "state.json";
const SIGN_OF_LIFE: &str = "alive";
const PREVIOUS: &str = "previous";

/// Eight characters that tell a run from all others, also from the earlier runs with its id. Resuming keeps it.
pub fn key_of(record: &Record) -> String {
    Fingerprint::of(format!("{} {}", record.history.started_at, record.id))[..8].to_owned()
}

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

    /// The newest run of each place.
    pub fn all() -> Result<Vec<Self>> {
        Self::list("runs")
    }

    /// The runs that a newer one has replaced.
    pub fn past() -> Result<Vec<Self>> {
        let mut past = Self::list("past")?;
        past.extend(Self::all()?.iter().filter_map(Self::previous));
        Ok(past)
    }

    fn list(name: &str) -> Result<Vec<Self>> {
        let entries = files::state_dir(name)?
            .read_dir()
            .context("cannot list the runs")?;
        let paths = entries.flatten().map(|entry| entry.path());
        Ok(paths
            .filter(|path| path.is_dir())
            .map(|path| Self { path })
            .collect())
    }

    fn previous(&self) -> Option<Self> {
        let path = self.path.join(PREVIOUS);
        path.is_dir().then_some(Self { path })
    }

    pub fn is_past(&self) -> bool {
        self.path.ends_with(PREVIOUS)
            || self
                .path
                .parent()
                .is_some_and(|parent| parent.ends_with("past"))
    }

    pub fn record_file(&self) -> PathBuf {
        self.path.join(RECORD_FILE)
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

    /// Notes that the run is alive at this moment. A resumed run takes what has changed since for the person's.
    pub fn give_sign_of_life(&self) -> Result<()> {
        let file = files::private()
            .append(true)
            .open(self.path.join(SIGN_OF_LIFE))?;
        Ok(file.set_modified(SystemTime::now())?)
    }

    pub fn last_sign_of_life(&self) -> Option<SystemTime> {
        self.path
            .join(SIGN_OF_LIFE)
            .metadata()
            .ok()?
            .modified()
            .ok()
    }

    /// Makes this process the run's only supervisor, until the file is dropped.
    pub fn claim(&self) -> Result<File> {
        files::state_dir(self.inbox().0)?;
        // `status` holds the lock for an instant.
        let lock = files::lock(&self.path.join("lock"), Duration::from_millis(300))?;
        lock.with_context(|| match self.load() {
            Ok(Some(Record { id, pid, target, .. })) => format!(
                "run {id} (pid {pid}) is already supervising {target}; `codeman ctl stop --run {id}` ends it"
            ),
            _ => format!("another run is just starting in {}", self.path.display()),
        })
    }

    pub fn load(&self) -> Result<Option<Record>> {
        let path = self.record_file();
        files::read_text_if_present(&path)?
            .map(|text| Record::parse(&text))
            .transpose()
            .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        files::replace(&self.record_file(), &record.to_json()?)
    }

    /// Moves the last run here to the past runs, and removes the runs that have been silent for 30 days.
    pub fn make_room(&self) -> Result<()> {
        if let Some(previous) = self.previous() {
            previous.archive().context("cannot keep the last runs")?;
            std::fs::remove_dir_all(previous.path)?;
        }
        self.archive().context("cannot keep the last run")?;
        files::state_dir(self.inbox().0)?;
        let now = Timestamp::now();
        for run in Self::past()?.into_iter().chain(Self::all()?) {
            run.remove_if_expired(now);
        }
        Ok(())
    }

    fn archive(&self) -> Result<()> {
        let name = match self.load() {
            Ok(Some(record)) => key_of(&record),
            // The run failed before its first record, so what it left is of no use.
            Ok(None) => {
                return self.move_files(tempfile::tempdir_in(files::state_dir("past")?)?.path());
            }
            Err(_) => format!("unreadable-{}", Timestamp::now().as_millisecond()),
        };
        self.move_files(&files::state_dir(Path::new("past").join(name))?)
    }

    fn move_files(&self, to: &Path) -> Result<()> {
        let entries = self.path.read_dir()?.flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        names.retain(|name| name != "lock");
        // The record goes last. After a crash it then names the folder that has the other files already.
        names.sort_by_key(|name| name == RECORD_FILE);
        for name in names {
            if name == "inbox" {
                std::fs::remove_dir_all(self.path.join(name))?;
            } else {
                std::fs::rename(self.path.join(&name), to.join(&name))?;
            }
        }
        Ok(())
    }

    fn remove_if_expired(&self, now: Timestamp) {
        let record = self.load().ok().flatten();
        let written_at = || {
            let written = self.path.metadata().ok()?.modified().ok()?;
            Timestamp::try_from(written).ok()
        };
        let silent_since = record
            .as_ref()
            .map(|record| record.history.until)
            .or_else(written_at);
        if silent_since.is_some_and(|since| since + KEPT_FOR < now) && !self.is_alive() {
            if let Some(record) = &record {
                // The repository may have been moved or removed since, and that must not stop a new run.
                let _ = checkpoint::remove_all(&record.dir, &key_of(record));
            }
            let _ = std::fs::remove_dir_all(&self.path);
        }
    }
}
