//! Advisory locks on folders. A folder conflicts with its ancestors and its descendants.
//!
//! Each request is a file in the state folder, on which its process keeps a file lock. The kernel frees that when
//! the process dies, so a record is judged by it and never by its age or its pid.

use std::fmt;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::folder::canonical_dir;
use super::{files, run_id};
use crate::os::process::Cancel;
use crate::text::one_line;
use crate::time::{Period, Timestamp};

/// Holds the owners of the locks that a command runs under, separated by colons.
pub const VARIABLE: &str = "CODEMAN_LOCK";

const FORMAT_VERSION: u32 = 1;
const POLL: Duration = Duration::from_millis(50);
const REGISTRY_PATIENCE: Duration = Duration::from_secs(10);

pub struct LockRequest {
    /// The name by which others re-enter the lock. It holds no colon.
    pub owner: String,
    /// What the lock is for, for people to read.
    pub label: String,
}

/// A process that holds a folder or waits for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Holder {
    pub version: u32,
    pub dir: String,
    pub waiting: bool,
    pub pid: u32,
    pub owner: String,
    pub label: String,
    /// When it asked.
    #[schemars(with = "String")]
    pub since: Timestamp,
    /// Its place in the queue: lower came earlier.
    pub ticket: u64,
    /// The owner of the lock that it re-entered.
    pub within: Option<String>,
}

impl Holder {
    fn covers(&self, dir: &str) -> bool {
        Path::new(dir).starts_with(&self.dir)
    }

    fn overlaps(&self, dir: &str) -> bool {
        self.covers(dir) || Path::new(&self.dir).starts_with(dir)
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.waiting { "awaited" } else { "locked" };
        write!(
            out,
            "{} is {state} by pid {} ({})",
            self.dir, self.pid, self.label
        )
    }
}

/// Released on drop, or when the process dies.
#[derive(Debug)]
pub struct DirLock(NamedTempFile);

impl DirLock {
    fn write(&mut self, record: &Holder) -> Result<()> {
        self.0.rewind()?;
        self.0.as_file().set_len(0)?;
        self.0
            .write_all(&serde_json::to_vec(record)?)
            .context("cannot record the lock")
    }
}

/// Takes `dir`, or says who is in the way once `patience` has run out or `cancel` is set.
pub fn acquire(
    dir: &Path,
    claim: LockRequest,
    entered: &[String],
    patience: Period,
    cancel: &Cancel,
) -> Result<Result<DirLock, Holder>> {
    let deadline = Instant::now() + patience.into();
    let dir = canonical_dir(dir).context("cannot lock")?;
    let (mut lock, mut request) = Registry::open()?.enqueue(&dir, claim)?;
    loop {
        let registry = Registry::open()?;
        match judge(&request, entered, &registry.holders()) {
            Turn::Go { within } => {
                (request.waiting, request.within) = (false, within);
                lock.write(&request)?;
                return Ok(Ok(lock));
            }
            Turn::After(holder) if Instant::now() >= deadline || cancel.is_cancelled() => {
                return Ok(Err((*holder).clone()));
            }
            Turn::After(_) => drop(registry),
        }
        std::thread::sleep(POLL);
    }
}

/// Holders and waiters, in the order in which they asked.
pub fn list() -> Result<Vec<Holder>> {
    Ok(Registry::open()?.holders())
}

/// Takes away the locks that overlap `dir`, and returns them. Their processes run on, and waiters keep their places.
pub fn force(dir: &Path) -> Result<Vec<Holder>> {
    // The folder may have been removed under its holder.
    let dir = std::path::absolute(dir).context("cannot find the folder to unlock")?;
    let resolved = dir
        .ancestors()
        .find_map(|top| Some(top.canonicalize().ok()?.join(dir.strip_prefix(top).ok()?)));
    let dir = resolved.unwrap_or(dir).display().to_string();
    let registry = Registry::open()?;
    let mut forced = Vec::new();
    for (path, holder) in registry
        .records
        .iter()
        .filter(|(_, holder)| !holder.waiting && holder.overlaps(&dir))
    {
        std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        forced.push(holder.clone());
    }
    Ok(forced)
}

/// The owners whose locks this process may re-enter: the commands and the run that it works for.
pub fn entered_owners() -> Vec<String> {
    let listed = [VARIABLE, run_id::VARIABLE]
        .map(|name| std::env::var(name).unwrap_or_default())
        .join(":");
    listed
        .split(':')
        .filter(|owner| !owner.is_empty())
        .map(String::from)
        .chain(run_id::of_own_pane())
        .collect()
}

/// The value of `VARIABLE` for a command that runs under this owner's lock, and under those that we run under.
pub fn variable_with(owner: &str) -> String {
    let outer = std::env::var(VARIABLE).unwrap_or_default();
    if outer.is_empty() {
        owner.into()
    } else {
        format!("{outer}:{owner}")
    }
}

#[derive(Debug, PartialEq)]
enum Turn {
    Go { within: Option<String> },
    After(Box<Holder>),
}

fn judge(request: &Holder, entered: &[String], all: &[Holder]) -> Turn {
    let overlapping = all
        .iter()
        .filter(|other| other.ticket != request.ticket && other.overlaps(&request.dir));
    let (ours, theirs): (Vec<_>, Vec<_>) =
        overlapping.partition(|other| !other.waiting && entered.contains(&other.owner));
    if let Some(cover) = ours.iter().find(|other| other.covers(&request.dir)) {
        return Turn::Go {
            within: Some(cover.owner.clone()),
        };
    }
    // A restarted run is not kept out by the commands that its agent began before.
    let holds = |other: &&&Holder| !other.waiting && other.within.as_ref() != Some(&request.owner);
    // Those in the queue may be waiting for a lock of ours, so to wait for them in turn would be a deadlock.
    let is_ahead =
        |other: &&&Holder| other.waiting && other.ticket < request.ticket && ours.is_empty();
    match theirs
        .iter()
        .find(holds)
        .or_else(|| theirs.iter().find(is_ahead))
    {
        Some(&other) => Turn::After(Box::new(other.clone())),
        None => Turn::Go { within: None },
    }
}

/// The live records, which no other process reads or writes for as long as this exists.
struct Registry {
    dir: PathBuf,
    records: Vec<(PathBuf, Holder)>,
    _exclusive: File,
}

impl Registry {
    fn open() -> Result<Self> {
        let dir = files::state_dir("locks")?;
        let exclusive =
            files::lock(&dir.join("registry"), REGISTRY_PATIENCE)?.with_context(|| {
                format!(
                    "{} stays busy; resume or end any suspended codeman",
                    dir.display()
                )
            })?;
        let mut records = Vec::new();
        for entry in dir
            .read_dir()
            .with_context(|| format!("cannot list {}", dir.display()))?
        {
            let path = entry?.path();
            if path
                .extension()
                .is_some_and(|extension| extension == "json")
            {
                records.extend(read_if_live(&path)?.map(|holder| (path, holder)));
            }
        }
        records.sort_by_key(|(_, holder)| holder.ticket);
        Ok(Self {
            dir,
            records,
            _exclusive: exclusive,
        })
    }

    fn holders(&self) -> Vec<Holder> {
        self.records
            .iter()
            .map(|(_, holder)| holder.clone())
            .collect()
    }

    fn enqueue(&self, dir: &Path, claim: LockRequest) -> Result<(DirLock, Holder)> {
        let request = Holder {
            version: FORMAT_VERSION,
            dir: dir.display().to_string(),
            waiting: true,
            pid: std::process::id(),
            owner: claim.owner,
            label: one_line(&claim.label, 120),
            since: Timestamp::now(),
            ticket: self
                .records
                .last()
                .map_or(1, |(_, last)| last.ticket.saturating_add(1)),
            within: None,
        };
        let file = tempfile::Builder::new()
            .prefix("lock-")
            .suffix(".json")
            .tempfile_in(&self.dir);
        let mut lock = DirLock(file.context("cannot record the lock")?);
        lock.0
            .as_file()
            .try_lock()
            .with_context(|| format!("cannot lock a file in {}", self.dir.display()))?;
        lock.write(&request)?;
        Ok((lock, request))
    }
}

/// Removes the record of a dead process. One that is live but unreadable might cover anything, so it is an error.
fn read_if_live(path: &Path) -> Result<Option<Holder>> {
    // Read first: its owner may release it at any moment.
    let content = std::fs::read(path).unwrap_or_default();
    if !files::is_locked(path) {
        let _ = std::fs::remove_file(path);
        return Ok(None);
    }
    let holder = serde_json::from_slice::<Holder>(&content)
        .ok()
        .filter(|holder| holder.version == FORMAT_VERSION);
    holder.map(Some).with_context(|| {
        format!(
            "{} is damaged or from another version of codeman; end its process or remove it",
            path.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(ticket: u64, dir: &str, waiting: bool) -> Holder {
        let saved = r#"{"version":1,"dir":"/","waiting":false,"pid":7,"owner":"","label":"make",
            "since":"2026-01-01T00:00:00Z","ticket":0,"within":null}"#;
        Holder {
            ticket,
            dir: dir.into(),
            waiting,
            owner: ticket.to_string(),
            ..serde_json::from_str(saved).unwrap()
        }
    }

    /// The ticket that request number 5 has to wait for.
    fn blocker(dir: &str, entered: &[&str], all: &[Holder]) -> Option<u64> {
        let entered: Vec<_> = entered.iter().map(ToString::to_string).collect();
        match judge(&record(5, dir, true), &entered, all) {
            Turn::Go { .. } => None,
            Turn::After(holder) => Some(holder.ticket),
        }
    }

    #[test]
    fn a_folder_conflicts_with_its_ancestors_and_descendants_only() {
        let all = [record(1, "/a/b", false)];
        assert_eq!(
            ["/", "/a", "/a/b", "/a/b/c"].map(|dir| blocker(dir, &[], &all)),
            [Some(1); 4]
        );
        assert_eq!(
            ["/a/bc", "/a/c", "/b"].map(|dir| blocker(dir, &[], &all)),
            [None; 3]
        );
    }

    #[test]
    fn only_an_earlier_overlapping_waiter_goes_first() {
        let all = [
            record(1, "/a/b", false),
            record(2, "/a", true),
            record(6, "/z", true),
        ];
        assert_eq!(blocker("/a/c", &[], &all), Some(2));
        assert_eq!(blocker("/z", &[], &all), None);
    }

    #[test]
    fn a_covering_lock_is_entered_past_waiters_and_other_guests() {
        let guest = Holder {
            within: Some("1".into()),
            ..record(3, "/a/b", false)
        };
        let all = [record(1, "/a", false), record(2, "/a", true), guest];
        assert_eq!(blocker("/a/b", &["1"], &all), None);
        assert_eq!(blocker("/a/b", &["2"], &all), Some(1));
    }

    #[test]
    fn widening_an_entered_lock_waits_for_other_holders_only() {
        let all = [
            record(1, "/a/b", false),
            record(2, "/a", true),
            record(3, "/a/c", false),
        ];
        assert_eq!(blocker("/a", &["1"], &all), Some(3));
        assert_eq!(blocker("/a", &["1"], &all[..2]), None);
    }

    #[test]
    fn a_guest_that_outlives_its_host_keeps_out_all_but_that_host() {
        let guest = |host: &str| {
            [Holder {
                within: Some(host.into()),
                ..record(2, "/a", false)
            }]
        };
        assert_eq!(blocker("/a", &[], &guest("1")), Some(2));
        assert_eq!(blocker("/a", &[], &guest("5")), None);
    }

    #[test]
    fn a_second_claim_under_the_same_name_conflicts() {
        assert_eq!(
            blocker(
                "/a",
                &[],
                &[Holder {
                    owner: "5".into(),
                    ..record(1, "/a", false)
                }]
            ),
            Some(1)
        );
    }
}
