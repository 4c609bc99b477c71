//! Whether a `run` carries on with the last run in its place, or begins a new one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::chores;
use crate::os::git::undo_swap;
use crate::policy::backlog::Backlog;
use crate::policy::goal::Goal;
use crate::session::{Session, Setup};
use crate::store::record::Record;
use crate::store::runs::RunDir;
use crate::store::task_list;
use crate::store::task_memory::MemoryFile;
use crate::time::{Timestamp, next_occurrence};

/// What a run is asked to do.
pub enum Work {
    Night,
    Goal(Goal),
    Tasks(TaskRequest),
}

pub struct TaskRequest {
    pub file: PathBuf,
    pub checks: Vec<String>,
    /// Empty for all.
    pub only: Vec<String>,
    pub jobs: usize,
    pub despite_failing_checks: bool,
}

impl Work {
    /// What makes one backlog's run another. The file's content is not part of it, since the run itself changes that.
    pub fn backlog_name(&self) -> Option<String> {
        let Self::Tasks(request) = self else {
            return None;
        };
        let file = std::path::absolute(&request.file).unwrap_or_else(|_| request.file.clone());
        Some(
            format!("{} {}", file.display(), request.only.join(","))
                .trim_end()
                .to_owned(),
        )
    }

    /// The session of a new run. A backlog is read and frozen into `setup`, and refused if it cannot start in `dir`.
    pub fn begin(&self, setup: &mut Setup, dir: &Path, own_files: &[PathBuf]) -> Result<Session> {
        undo_swap(dir)?;
        let request = match self {
            Self::Night => return Ok(Session::new(None)),
            Self::Goal(goal) => return Ok(Session::new(Some(goal.clone()))),
            Self::Tasks(request) => request,
        };
        let mut list = task_list::read(&request.file)?;
        list.add_checks(&request.checks);
        if !request.only.is_empty() {
            list.keep_only(&request.only)?;
        }
        chores::keep_notes_out_of_git(dir, &setup.settings)?;
        let branch = chores::preflight(dir, &list, own_files)?;
        let mut backlog = Backlog::new(&list, request.jobs, branch, request.despite_failing_checks);
        backlog.keeps_branches = setup.settings.branches;
        MemoryFile::of_project(dir)?
            .load()?
            .recall(&mut backlog, &list);
        setup.tasks = Some(list);
        Ok(Session::of_backlog(backlog, request.jobs))
    }
}

/// The unfinished run that this command resumes, if there is one. `setup` gets what that run had.
pub fn resumable(
    dir: &RunDir,
    work: &Work,
    setup: &mut Setup,
    now: Timestamp,
) -> Result<Option<Record>> {
    let earlier = dir
        .load()
        .context("the last run cannot be resumed, but --fresh starts anew")?;
    let Some(mut record) = earlier.filter(|record| is_same_work(record, work, setup)) else {
        return Ok(None);
    };

    let mut resumed = setup.clone();
    // The same `--until 07:00` must not come to mean tomorrow while its night lasts.
    let clock = |at: Timestamp| TimeZone::system().to_datetime(at).time();
    let kept_until = record
        .until
        .filter(|old| setup.host.until.is_none_or(|new| clock(new) == clock(*old)));
    resumed.host.until = kept_until.or(setup.host.until);
    resumed.host.started_at = record.night_began_at;
    if resumed.host.until.is_some() {
        resumed.settings.defer_to_explicit_deadline();
    }
    let is_over = record.until.is_some_and(|until| until <= now);
    if !is_over {
        for assignment in &record.overrides {
            assign(&mut resumed, assignment, now)?;
        }
    }
    if is_over
        || record
            .session
            .deadline(&resumed)
            .is_some_and(|(at, _)| at <= now)
    {
        // A backlog may have a task half done in the tree, so it goes on, under the new night's deadline.
        if record.session.backlog.is_none() {
            return Ok(None);
        }
        record.overrides.clear();
        record.night_began_at = Some(now);
        resumed = setup.clone();
        resumed.host.started_at = Some(now);
    }
    if record.session.backlog.is_some() {
        let list = task_list::load(&dir.path)?;
        resumed.tasks =
            Some(list.context("the last run's list of tasks is gone; --fresh starts anew")?);
    }
    resumed.task.clone_from(&record.task);
    *setup = resumed;
    Ok(Some(record))
}

/// A first goal or another task makes it another run. A changed goal does not, since the agent can write that file.
fn is_same_work(record: &Record, work: &Work, setup: &Setup) -> bool {
    let gains_goal = matches!(work, Work::Goal(_)) && record.session.first().goal().is_none();
    let is_unfinished = !record.has_finished() && record.session.has_begun();
    is_unfinished
        && !gains_goal
        && record.backlog_name == work.backlog_name()
        && (setup.task.is_none() || record.task == setup.task)
}

/// Applies one `KEY=VALUE` of `ctl set`, where `until` is a key too, and returns the keys that it set.
pub fn assign(setup: &mut Setup, assignment: &str, now: Timestamp) -> Result<Vec<String>> {
    match assignment.split_once('=') {
        Some((key, time)) if key.trim() == "until" => {
            let until = next_occurrence(time.trim(), now, &TimeZone::system());
            setup.host.until = Some(
                until
                    .map_err(anyhow::Error::msg)
                    .context("wrong value for until")?,
            );
            setup.settings.defer_to_explicit_deadline();
            Ok(vec!["until".into()])
        }
        _ => setup.settings.assign(assignment),
    }
}
