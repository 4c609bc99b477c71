//! How far a run has come in its list. Nothing is kept for a task that the run has not touched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::summary::depends_on;
use super::{BacklogEnd, Task, TaskList, TaskStatus};
use crate::machine::Notice;
use crate::policy::goal::Flag;
use crate::policy::work::{Ending, Origin};
use crate::text::{one_line, tail};
use crate::time::Timestamp;
use crate::verdict::is_default;

const MAX_FAILURES_IN_A_ROW: u32 = 3;
/// How many waiting tasks are passed in search of one that is ready. It keeps a step cheap in a long chain.
const MAX_PASSED_OVER: usize = 256;
const NEWEST_DONE_TOLD: usize = 5;
const MAX_OUTPUT_BYTES: usize = 2000;

/// Runs and journals store this as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Backlog {
    /// The user's branch, on which the tasks land.
    pub branch: String,
    pub uses_worktrees: bool,
    /// Each task stays on its own branch, and the user's does not move.
    pub keeps_branches: bool,
    /// The shared checks and the hooks are not tried before the first task.
    pub skips_first_checks: bool,
    pub phase: BacklogPhase,
    /// The ticket of the phase's chore, once that has been ordered.
    pub ticket: Option<u64>,
    /// Why the run ends as soon as no job has a task.
    pub halt: Option<BacklogEnd>,
    pub end: Option<BacklogEnd>,
    /// A task's place is its index in the list. The added tasks follow the list's own.
    pub(super) added: Vec<Task>,
    /// By place.
    pub(super) records: BTreeMap<usize, TaskRecord>,
    /// No task before this place is open.
    first_open: usize,
    pub(super) failures_in_a_row: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BacklogPhase {
    FirstChecks,
    #[default]
    Working,
    /// The agents end, and then their worktrees are removed.
    CleaningUp,
    Ended,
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
    /// The end of what the failing check, hook or verifier said, or the agent's whole question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// What the gates found in its last candidate that a person should look at.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// What the verifier said in passing it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// The commit on which its last attempt stood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// For the commit of a held task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What the person said when they retried or rejected it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// How the attempt before ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
    /// It goes on with the work on its branch.
    #[serde(skip_serializing_if = "is_default")]
    pub goes_on: bool,
    /// The place of the task for whose sake it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) skipped_for: Option<usize>,
}

impl Backlog {
    pub fn new(list: &TaskList, jobs: usize, branch: String, despite_failing_checks: bool) -> Self {
        Self {
            branch,
            uses_worktrees: jobs > 1,
            skips_first_checks: despite_failing_checks,
            phase: if list.open_count() > 0 {
                BacklogPhase::FirstChecks
            } else {
                BacklogPhase::Working
            },
            ..Self::default()
        }
    }

    pub fn enter(&mut self, phase: BacklogPhase) {
        log::debug!("the backlog goes from {:?} to {phase:?}", self.phase);
        self.phase = phase;
        self.ticket = None;
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.phase, BacklogPhase::CleaningUp | BacklogPhase::Ended)
    }

    pub fn task<'a>(&'a self, list: &'a TaskList, place: usize) -> Option<&'a Task> {
        match place.checked_sub(list.tasks.len()) {
            Some(among_added) => self.added.get(among_added),
            None => list.tasks.get(place),
        }
    }

    pub fn record(&mut self, place: usize) -> &mut TaskRecord {
        self.records.entry(place).or_default()
    }

    pub fn record_of(&self, place: usize) -> Option<&TaskRecord> {
        self.records.get(&place)
    }

    pub fn origin_of(&self, list: &TaskList, place: usize) -> Origin {
        let mut origin = Origin::default();
        if let Some(record) = self.record_of(place)
            && record.goes_on
        {
            origin.earlier = record
                .branch
                .clone()
                .map(|branch| (branch, record.base.clone()));
        }
        if let Some(task) = self.task(list, place)
            && self.keeps_branches
        {
            let needed = task
                .after
                .iter()
                .filter_map(|needed| self.record_of(*needed));
            origin.after = needed.filter_map(|record| record.branch.clone()).collect();
        }
        origin
    }

    /// A line for each of the last few tasks that were done, oldest first.
    pub fn newest_done(&self, list: &TaskList) -> Vec<String> {
        let mut done: Vec<_> = self.records.iter().collect();
        done.retain(|(_, record)| record.status == TaskStatus::Done);
        done.sort_by_key(|(_, record)| record.ended);
        let mut lines = Vec::new();
        for (place, record) in &done[done.len().saturating_sub(NEWEST_DONE_TOLD)..] {
            if let Some(task) = self.task(list, **place) {
                let commit = record
                    .commits
                    .last()
                    .map(|commit| format!(" (commit {commit})"));
                lines.push(one_line(
                    &format!("{}{}", task.title, commit.unwrap_or_default()),
                    300,
                ));
            }
        }
        lines
    }

    /// `None` past the last task.
    pub(super) fn status(&self, list: &TaskList, place: usize) -> Option<TaskStatus> {
        let (task, record) = (self.task(list, place)?, self.records.get(&place));
        Some(record.map_or(task.status, |record| record.status))
    }

    /// The first open task whose dependencies are done. On the way, it skips those whose dependencies are lost.
    pub fn next_ready(
        &mut self,
        list: &TaskList,
        now: Timestamp,
        news: &mut Vec<Notice>,
    ) -> Option<usize> {
        let mut passed_over = 0;
        for place in self.first_open.. {
            if self.status(list, place)? == TaskStatus::Open {
                let after = &self.task(list, place)?.after;
                let first_that = |holds: fn(TaskStatus) -> bool| {
                    let mut needed = after.iter().copied();
                    needed.find(|needed| self.status(list, *needed).is_some_and(holds))
                };
                if let Some(lost) = first_that(TaskStatus::is_lost) {
                    let reason = depends_on(self.task(list, lost)?);
                    self.record(place).skipped_for = Some(lost);
                    news.extend(self.settle(list, place, TaskStatus::Skipped, Some(reason), now));
                } else if first_that(|status| status != TaskStatus::Done).is_none() {
                    return Some(place);
                } else {
                    passed_over += 1;
                }
            }
            match passed_over {
                0 => self.first_open = place + 1,
                MAX_PASSED_OVER.. => break,
                _ => {}
            }
        }
        None
    }

    pub fn on_task_taken(&mut self, place: usize, job: usize, now: Timestamp) {
        let record = self.record(place);
        *record = TaskRecord {
            status: TaskStatus::Running,
            job: Some(job),
            started: Some(now),
            branch: record.branch.take(),
            base: record.base.take(),
            note: record.note.take(),
            lesson: record.lesson.take(),
            goes_on: record.goes_on,
            ..TaskRecord::default()
        };
    }

    /// `output` is what the check, the hook or the verifier said that failed last.
    pub fn on_task_ended(
        &mut self,
        list: &TaskList,
        place: usize,
        ending: &Ending,
        output: &str,
        now: Timestamp,
    ) -> Option<Notice> {
        let (status, reason) = match ending {
            Ending::Done => {
                self.failures_in_a_row = 0;
                (TaskStatus::Done, None)
            }
            Ending::Failed { .. } | Ending::Cancelled => {
                self.failures_in_a_row += 1;
                if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
                    self.halt.get_or_insert(BacklogEnd::ThreeFailures);
                }
                let output = tail(output.trim(), MAX_OUTPUT_BYTES);
                self.record(place).output = (!output.is_empty()).then(|| output.into());
                let reason = ending.failure().map(|reason| one_line(reason, 300));
                (TaskStatus::Failed, reason)
            }
            Ending::Held { reason } => (TaskStatus::Held, Some(one_line(reason, 300))),
            Ending::Asked { question } => {
                self.record(place).output = Some(question.clone());
                (TaskStatus::Asked, Some(one_line(question, 300)))
            }
            Ending::Skipped => (TaskStatus::Skipped, Some("a person skipped it".into())),
            Ending::Interrupted => {
                self.reopen(place);
                (TaskStatus::Open, Some("it was interrupted".into()))
            }
            Ending::NotBegun => {
                self.reopen(place);
                let record = self.record(place);
                (record.job, record.started) = (None, None);
                return None;
            }
        };
        self.settle(list, place, status, reason, now)
    }

    pub(super) fn reopen(&mut self, place: usize) {
        let record = self.record(place);
        (record.status, record.skipped_for) = (TaskStatus::Open, None);
        self.first_open = self.first_open.min(place);
    }

    /// Records what has become of a task, and returns the news of it.
    fn settle(
        &mut self,
        list: &TaskList,
        place: usize,
        status: TaskStatus,
        reason: Option<String>,
        now: Timestamp,
    ) -> Option<Notice> {
        let task = self.task(list, place)?;
        let verb = match status {
            TaskStatus::Failed => "failed".into(),
            TaskStatus::Asked => "asks".into(),
            TaskStatus::Open => "is open again".into(),
            _ => format!("is {status}"),
        };
        let detail = reason.as_ref().unwrap_or(&task.title);
        let mut text = format!("task {} {verb}: {detail}", task.id);
        let keeps_branches = self.keeps_branches;
        let record = self.record(place);
        (record.status, record.reason, record.ended) = (status, reason, Some(now));
        if let Some(branch) = &record.branch
            && (status != TaskStatus::Done || keeps_branches)
        {
            text += &format!("; its work is on the branch {branch}");
        }
        self.news(list, place, text)
    }

    pub fn news(&self, list: &TaskList, place: usize, message: String) -> Option<Notice> {
        let record = self.records.get(&place)?;
        Some(Notice::Task {
            id: self.task(list, place)?.id.clone(),
            job: record.job.map(|job| job + 1),
            status: record.status,
            message,
        })
    }

    /// The first and last place of each stretch of tasks that this run has done.
    pub fn done_stretches(&self) -> Vec<(usize, usize)> {
        // A task that stays on its branch is not done on the user's.
        if self.keeps_branches {
            return Vec::new();
        }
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
