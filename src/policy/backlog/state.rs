//! How far a run has come in its list. Nothing is kept for a task that the run has not touched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BacklogEnd, ChoreOrder, StartPoint, Task, TaskList, TaskStatus};
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backlog {
    /// The user's branch, on which the tasks land.
    pub branch: String,
    pub end: Option<BacklogEnd>,
    pub(super) phase: BacklogPhase,
    pub(super) skips_first_checks: bool,
    pub(super) jobs: Vec<JobSlot>,
    /// A task's place is its index in the list. The added tasks follow the list's own.
    pub(super) added: Vec<Task>,
    /// By place. It is stored as pairs, because serde cannot read numbers as keys in every position.
    #[serde(with = "as_pairs")]
    pub(super) records: BTreeMap<usize, TaskRecord>,
    /// No task before this place is open.
    pub(super) first_open: usize,
    /// The jobs whose tasks are verified and have yet to land, in order. The first may be landing.
    pub(super) landing_queue: Vec<usize>,
    pub(super) open_chores: Vec<ChoreOrder>,
    pub(super) last_ticket: u64,
    pub(super) failures_in_a_row: u32,
    pub(super) no_more_tasks: bool,
    /// Why the run ends as soon as no job has a task.
    pub(super) halt: Option<BacklogEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BacklogPhase {
    New,
    FirstChecks,
    Working,
    CleaningUp,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum JobSlot {
    /// It has no task, and may not take one yet.
    Held,
    Free,
    Busy(Attempt),
}

/// One job's work on one task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub place: usize,
    pub is_with_agent: bool,
    pub start: StartPoint,
    /// A person has asked to skip it.
    pub is_withdrawn: bool,
    pub refusals: u32,
    pub conflicted: Vec<String>,
    pub rebases: u32,
}

/// What has happened to a task in this run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskRecord {
    pub status: TaskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<usize>,
    /// The short hash and subject of each commit that landed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    /// The branch that holds the work of its last attempt that was parked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    /// Why it failed, was skipped, or is open again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The end of what the failing check, hook or verifier said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The place of the task for whose sake it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) skipped_for: Option<usize>,
}

impl Backlog {
    pub fn new(jobs: usize, branch: String, despite_failing_checks: bool) -> Self {
        Self {
            branch,
            end: None,
            phase: BacklogPhase::New,
            skips_first_checks: despite_failing_checks,
            jobs: vec![JobSlot::Held; jobs.max(1)],
            added: Vec::new(),
            records: BTreeMap::new(),
            first_open: 0,
            landing_queue: Vec::new(),
            open_chores: Vec::new(),
            last_ticket: 0,
            failures_in_a_row: 0,
            no_more_tasks: false,
            halt: None,
        }
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    /// Whether the job has no task, and waits for `JobFree`.
    pub fn is_held(&self, job: usize) -> bool {
        self.jobs.get(job) == Some(&JobSlot::Held)
    }

    /// Whether the job's task is in its agent's hands, so that `Verified`, `Failed` or `Interrupted` is due.
    #[cfg(test)]
    pub fn is_with_agent(&self, job: usize) -> bool {
        self.attempt(job).is_some_and(|it| it.is_with_agent)
    }

    pub fn task_of<'a>(&'a self, list: &'a TaskList, job: usize) -> Option<&'a Task> {
        self.task(list, self.attempt(job)?.place)
    }

    pub(super) fn attempt(&self, job: usize) -> Option<&Attempt> {
        match self.jobs.get(job)? {
            JobSlot::Busy(attempt) => Some(attempt),
            JobSlot::Held | JobSlot::Free => None,
        }
    }

    pub(super) fn task<'a>(&'a self, list: &'a TaskList, place: usize) -> Option<&'a Task> {
        match place.checked_sub(list.tasks.len()) {
            Some(among_added) => self.added.get(among_added),
            None => list.tasks.get(place),
        }
    }

    /// `None` past the last task.
    pub(super) fn status(&self, list: &TaskList, place: usize) -> Option<TaskStatus> {
        let task = self.task(list, place)?;
        Some(self.records.get(&place).map_or(task.status, |it| it.status))
    }

    /// The first and last place of each stretch of tasks that this run has done.
    pub(super) fn done_stretches(&self) -> Vec<(usize, usize)> {
        let mut stretches: Vec<(usize, usize)> = Vec::new();
        for (&place, record) in &self.records {
            match stretches.last_mut() {
                _ if record.status != TaskStatus::Done => {}
                Some((_, last)) if *last + 1 == place => *last = place,
                _ => stretches.push((place, place)),
            }
        }
        stretches
    }
}

mod as_pairs {
    use super::*;

    type Records = BTreeMap<usize, TaskRecord>;

    pub fn serialize<S: serde::Serializer>(records: &Records, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(records)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Records, D::Error> {
        Vec::<(usize, TaskRecord)>::deserialize(input).map(Records::from_iter)
    }
}
