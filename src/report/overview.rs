//! Finds runs in the state folder.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};

pub use super::status::GoalView;
use crate::os::run_id;
use crate::policy::backlog::TaskList;
use crate::store::journal_file::older_part;
use crate::store::runs::{self, Record, RunDir};
use crate::store::screen_copy::ScreenCopy;
use crate::store::task_list;
use crate::time::Timestamp;

/// A shorter start of a key could be meant as something else.
const SHORTEST_KEY: usize = 4;

#[derive(Clone)]
pub struct Run {
    pub dir: RunDir,
    pub record: Record,
    pub alive: bool,
    /// The frozen list of its backlog, which is read when it is first needed.
    task_list: OnceCell<Option<TaskList>>,
}

impl Run {
    fn open(dir: RunDir) -> Result<Option<Self>> {
        // A run saves its end before it lets go of its lock, so in this order a finished run never looks dead.
        let alive = dir.is_alive();
        Ok(dir.load()?.map(|record| Self {
            dir,
            record,
            alive,
            task_list: OnceCell::new(),
        }))
    }

    fn open_each(dirs: Vec<RunDir>) -> (Vec<Self>, Vec<anyhow::Error>) {
        let (mut runs, mut errors) = (Vec::new(), Vec::new());
        for dir in dirs {
            match Self::open(dir) {
                Ok(run) => runs.extend(run),
                Err(error) => errors.push(error),
            }
        }
        runs.sort_by_key(|run| run.record.history.started_at);
        (runs, errors)
    }

    /// The newest run of each place, oldest first, and an error for each record that cannot be read.
    pub fn all() -> Result<(Vec<Self>, Vec<anyhow::Error>)> {
        Ok(Self::open_each(RunDir::all()?))
    }

    /// Like `all`, with the runs that those have replaced.
    pub fn all_and_past() -> Result<(Vec<Self>, Vec<anyhow::Error>)> {
        Ok(Self::open_each([RunDir::all()?, RunDir::past()?].concat()))
    }

    /// The run that `name` means. Of several, and with no name, it is the caller's own run, or else this folder's.
    /// If there are still several, it is the newest, unless it must be alive: that is an error.
    pub fn find(name: Option<&str>, must_be_alive: bool) -> Result<Self> {
        let (mut runs, mut errors) = Self::all()?;
        runs.retain(|run| run.alive || !must_be_alive);
        if let Some(name) = name {
            if !must_be_alive && !runs.iter().any(|run| run.is_called(name)) {
                (runs, errors) = Self::all_and_past()?;
            }
            runs.retain(|run| run.is_called(name) || run.begins_with(name));
            prefer(&mut runs, |run| run.is_called(name));
        }
        prefer(&mut runs, Self::owns_caller);
        if let Ok(here) = std::env::current_dir() {
            prefer(&mut runs, |run| here.starts_with(&run.record.dir));
            prefer(&mut runs, |run| here == run.record.dir);
        }
        if must_be_alive && runs.len() > 1 {
            let choices: Vec<_> = runs
                .iter()
                .map(|run| format!("{} ({})", run.key(), run.name()))
                .collect();
            bail!("which run? Add --run with one of {}", choices.join(", "));
        }
        match (runs.pop(), errors.into_iter().next()) {
            (Some(run), _) => Ok(run),
            (None, Some(error)) => Err(error),
            (None, None) => {
                let live = if must_be_alive { "live " } else { "" };
                let named = name
                    .map(|name| format!(" named {name:?}"))
                    .unwrap_or_default();
                bail!("there is no {live}run{named}; `codeman status --all` lists the runs")
            }
        }
    }

    fn is_called(&self, name: &str) -> bool {
        [
            &self.record.id,
            &self.record.target,
            &self.key(),
            &self.name(),
        ]
        .iter()
        .any(|own| *own == name)
    }

    fn begins_with(&self, name: &str) -> bool {
        self.record.id.starts_with(name)
            || name.len() >= SHORTEST_KEY && self.key().starts_with(name)
    }

    /// The run of a process that began after `since`. Older runs may have had the same pid.
    pub fn with_pid(pid: u32, since: Timestamp) -> Result<Option<Self>> {
        let is_its =
            |run: &Self| run.record.pid == pid && (run.alive || run.record.history.until >= since);
        Ok(Self::all()?.0.into_iter().rfind(is_its))
    }

    pub fn key(&self) -> String {
        runs::key_of(&self.record)
    }

    /// The name of the folder that it works in.
    pub fn name(&self) -> String {
        let dir = &self.record.dir;
        dir.file_name()
            .unwrap_or(dir.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    /// `None` without a backlog, or if its list cannot be read.
    pub fn task_list(&self) -> Option<&TaskList> {
        let load = || task_list::load(&self.dir.path).ok().flatten();
        self.task_list.get_or_init(load).as_ref()
    }

    /// What the agent of this job, counted from 1, showed last.
    pub fn screen(&self, job: usize) -> Option<String> {
        ScreenCopy::of(&self.dir, job).read()
    }

    /// The files of its journal, the older part first.
    pub fn journal(&self) -> Vec<PathBuf> {
        let parts = [older_part(&self.dir.journal()), self.dir.journal()];
        parts.into_iter().filter(|part| part.exists()).collect()
    }

    /// Whether this process is the run's own agent, or one of its checks.
    pub fn owns_caller(&self) -> bool {
        run_id::of_caller().as_ref() == Some(&self.record.id)
    }

    /// Keeps an agent from using a plain command to lift its own pause or to change its own checks.
    pub fn refuse_own_agent(&self) -> Result<()> {
        ensure!(
            !self.owns_caller(),
            "only a person may do this, from outside the agent's own terminal"
        );
        Ok(())
    }
}

/// Keeps only the preferred runs, if there are any.
fn prefer(runs: &mut Vec<Run>, is_preferred: impl Fn(&Run) -> bool) {
    if runs.iter().any(&is_preferred) {
        runs.retain(is_preferred);
    }
}

/// The runs of `Run::all`, for a caller that asks again and again. It parses only the records that have changed.
#[derive(Default)]
pub struct RunCache(BTreeMap<PathBuf, ((u64, SystemTime), Run)>);

impl RunCache {
    /// A record that cannot be read is left out.
    pub fn refresh(&mut self) -> Result<impl Iterator<Item = &Run>> {
        let mut known = std::mem::take(&mut self.0);
        for dir in RunDir::all()? {
            let (alive, path) = (dir.is_alive(), dir.record_file());
            let Ok(version) = path
                .metadata()
                .and_then(|file| Ok((file.ino(), file.modified()?)))
            else {
                continue;
            };
            let run = match known.remove(&path) {
                Some((before, run)) if before == version => Some(Run { alive, ..run }),
                Some((_, old)) => {
                    Run::open(dir)
                        .ok()
                        .flatten()
                        .map(|new| match new.key() == old.key() {
                            // A run's list of tasks never changes, and can be large.
                            true => Run {
                                task_list: old.task_list,
                                ..new
                            },
                            false => new,
                        })
                }
                None => Run::open(dir).ok().flatten(),
            };
            self.0.extend(run.map(|run| (path, (version, run))));
        }
        Ok(self.0.values().map(|(_, run)| run))
    }

    pub fn get(&self, key: &str) -> Option<&Run> {
        self.0
            .values()
            .map(|(_, run)| run)
            .find(|run| run.key() == key)
    }
}
