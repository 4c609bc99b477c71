//! One step of a backlog: which task is taken next, and how a task moves from chore to chore.

use super::state::{Attempt, BacklogPhase, JobSlot};
use super::summary::depends_on;
use super::{
    Assignment, Backlog, BacklogEffect, BacklogEnd, BacklogEvent, Chore, ChoreOrder, ChoreResult,
    ParkCause, Task, TaskList, TaskNews, TaskRecord, TaskStatus,
};
use crate::text::{one_line, tail};
use crate::time::Timestamp;

const MOST_FAILURES_IN_A_ROW: u32 = 3;
/// How often a task goes back to its agent for a hook or a check.
const MOST_REFUSALS: u32 = 3;
/// How often a task is rebased because a person's commit came first.
const MOST_REBASES: u32 = 10;
/// How many waiting tasks are passed in search of one that is ready. It keeps a step cheap in a long chain.
const MOST_PASSED_OVER: usize = 256;
const MOST_OUTPUT_BYTES: usize = 2000;
const MOST_COMMITS_KEPT: usize = 50;

impl Backlog {
    pub fn step(
        &mut self,
        list: &TaskList,
        now: Timestamp,
        event: &BacklogEvent,
    ) -> Vec<BacklogEffect> {
        let mut step = BacklogStep {
            backlog: self,
            list,
            now,
            effects: Vec::new(),
        };
        step.apply(event);
        if step.backlog.phase == BacklogPhase::Working {
            step.land_next();
            step.hand_out_tasks();
        }
        step.effects
    }
}

pub(super) struct BacklogStep<'a> {
    pub backlog: &'a mut Backlog,
    pub list: &'a TaskList,
    now: Timestamp,
    pub effects: Vec<BacklogEffect>,
}

impl BacklogStep<'_> {
    fn apply(&mut self, event: &BacklogEvent) {
        match event {
            BacklogEvent::Start => self.start(),
            BacklogEvent::Resumed => self.resume(),
            BacklogEvent::JobFree { job } => self.set_unless_busy(*job, JobSlot::Free),
            BacklogEvent::JobHeld { job } => self.set_unless_busy(*job, JobSlot::Held),
            BacklogEvent::Verified { job } => {
                if self.take_from_agent(*job) {
                    self.backlog.landing_queue.push(*job);
                }
            }
            BacklogEvent::Failed {
                job,
                reason,
                output,
            } => {
                if self.take_from_agent(*job) {
                    self.fail(*job, reason, output);
                }
            }
            BacklogEvent::Interrupted { job } => {
                if self.take_from_agent(*job) {
                    self.park(*job, ParkCause::Interrupted);
                }
            }
            BacklogEvent::NoMoreTasks => self.backlog.no_more_tasks = true,
            BacklogEvent::ChoreDone { ticket, result } => {
                let open = &mut self.backlog.open_chores;
                if let Some(index) = open.iter().position(|it| it.ticket == *ticket) {
                    let order = open.remove(index);
                    self.on_result(&order, result);
                }
            }
            BacklogEvent::Add { text } => self.steer(Self::add, text),
            BacklogEvent::Skip { id } => self.steer(Self::skip, id),
            BacklogEvent::Retry { id } => self.steer(Self::retry, id),
        }
    }

    fn start(&mut self) {
        if self.backlog.phase != BacklogPhase::New {
            return;
        }
        let checks = self.list.checks.clone();
        if checks.is_empty() || self.backlog.skips_first_checks || self.list.open_count() == 0 {
            self.backlog.phase = BacklogPhase::Working;
        } else {
            self.backlog.phase = BacklogPhase::FirstChecks;
            self.order(None, Chore::FirstChecks { checks });
        }
    }

    fn resume(&mut self) {
        let open = self.backlog.open_chores.iter().cloned();
        self.effects.extend(open.map(BacklogEffect::Chore));
        for job in 0..self.backlog.job_count() {
            self.set_unless_busy(job, JobSlot::Held);
            if self
                .backlog
                .attempt(job)
                .is_some_and(|it| it.is_withdrawn && it.is_with_agent)
            {
                self.effects.push(BacklogEffect::Withdraw { job });
            }
        }
        self.start();
    }

    fn set_unless_busy(&mut self, job: usize, new: JobSlot) {
        if let Some(slot @ (JobSlot::Held | JobSlot::Free)) = self.backlog.jobs.get_mut(job) {
            *slot = new;
        }
    }

    /// Whether the agent's word on its task is to be acted on. A withdrawn task is parked whatever the word is.
    fn take_from_agent(&mut self, job: usize) -> bool {
        let Some(attempt) = self.attempt_mut(job).filter(|it| it.is_with_agent) else {
            return false;
        };
        attempt.is_with_agent = false;
        if attempt.is_withdrawn {
            self.park(job, ParkCause::Skipped);
            return false;
        }
        true
    }

    pub(super) fn takes_new_tasks(&self) -> bool {
        !self.backlog.no_more_tasks && self.backlog.halt.is_none()
    }

    /// Gives each free job a task, and ends the run when nothing is under way and nothing more can begin.
    fn hand_out_tasks(&mut self) {
        while self.takes_new_tasks() {
            let Some(place) = self.next_ready() else {
                break;
            };
            let Some(job) = self.backlog.jobs.iter().position(|it| *it == JobSlot::Free) else {
                return;
            };
            self.backlog.jobs[job] = JobSlot::Busy(Attempt {
                place,
                ..Attempt::default()
            });
            let now = self.now;
            let record = self.record(place);
            *record = TaskRecord {
                status: TaskStatus::Running,
                job: Some(job),
                started: Some(now),
                branch: record.branch.take(),
                ..TaskRecord::default()
            };
            self.order(Some(job), Chore::Begin);
        }
        if (0..self.backlog.job_count()).any(|job| self.backlog.attempt(job).is_some()) {
            return;
        }
        if self.backlog.job_count() > 1 {
            self.backlog.phase = BacklogPhase::CleaningUp;
            self.order(None, Chore::CleanUp);
        } else {
            self.end();
        }
    }

    /// The first open task whose dependencies are done. On the way, it skips those whose dependencies are lost.
    fn next_ready(&mut self) -> Option<usize> {
        let (list, mut passed_over) = (self.list, 0);
        for place in self.backlog.first_open.. {
            if self.backlog.status(list, place)? == TaskStatus::Open {
                let after = &self.backlog.task(list, place)?.after;
                let has = |status| {
                    let mut needed = after.iter().copied();
                    needed.find(|needed| self.backlog.status(list, *needed) == Some(status))
                };
                if let Some(lost) = has(TaskStatus::Failed).or(has(TaskStatus::Skipped)) {
                    let reason = depends_on(self.backlog.task(list, lost)?);
                    self.record(place).skipped_for = Some(lost);
                    self.settle(place, TaskStatus::Skipped, Some(reason));
                } else if has(TaskStatus::Open).or(has(TaskStatus::Running)).is_none() {
                    return Some(place);
                } else {
                    passed_over += 1;
                }
            }
            match passed_over {
                0 => self.backlog.first_open = place + 1,
                MOST_PASSED_OVER.. => break,
                _ => {}
            }
        }
        None
    }

    fn land_next(&mut self) {
        let Some(&job) = self.backlog.landing_queue.first() else {
            return;
        };
        if self
            .backlog
            .open_chores
            .iter()
            .any(|it| it.job == Some(job))
        {
            return;
        }
        if self.backlog.job_count() == 1 {
            self.commit(job);
        } else if let Some(attempt) = self.attempt_mut(job) {
            attempt.rebases += 1;
            let conflicted = attempt.conflicted.clone();
            self.order(Some(job), Chore::Rebase { conflicted });
        }
    }

    fn commit(&mut self, job: usize) {
        if let Some((attempt, task)) = self.work_of(job) {
            let chore = Chore::Commit {
                title: task.title,
                place: attempt.place,
                done: self.backlog.done_stretches(),
                start: attempt.start,
                was_refused: attempt.refusals > 0,
            };
            self.order(Some(job), chore);
        }
    }

    fn on_result(&mut self, order: &ChoreOrder, result: &ChoreResult) {
        match (result, order.job) {
            (ChoreResult::Noted { note, result }, _) => {
                self.effects.push(BacklogEffect::Note(note.clone()));
                self.on_result(order, result);
            }
            (_, Some(job)) => self.on_result_for_job(job, &order.chore, result),
            (_, None) if order.chore == Chore::CleanUp => {
                if let ChoreResult::Error { message } = result {
                    let note = format!("a worktree is left, see `git worktree list`: {message}");
                    self.effects.push(BacklogEffect::Note(note));
                }
                self.end();
            }
            (ChoreResult::Passed, None) => self.backlog.phase = BacklogPhase::Working,
            (ChoreResult::Refused { output, .. }, None) => {
                let output = tail(output, MOST_OUTPUT_BYTES).to_owned();
                self.backlog.halt = Some(BacklogEnd::ChecksAlreadyFail { output });
                self.end();
            }
            (_, None) => {
                self.halt_for(result);
                self.end();
            }
        }
    }

    fn on_result_for_job(&mut self, job: usize, chore: &Chore, result: &ChoreResult) {
        let Some((attempt, task)) = self.work_of(job) else {
            return;
        };
        match (chore, result) {
            (Chore::Begin, ChoreResult::Begun { .. }) if attempt.is_withdrawn => {
                self.finish(job, &ParkCause::Skipped)
            }
            (Chore::Begin, ChoreResult::Begun { folder, start }) if self.takes_new_tasks() => {
                let start = start.clone();
                self.backlog.jobs[job] = JobSlot::Busy(Attempt {
                    start,
                    is_with_agent: true,
                    ..attempt
                });
                self.announce(
                    attempt.place,
                    format!("task {} began: {}", task.id, task.title),
                );
                let (mut goal, has_own_check) = (task.goal.clone(), !task.goal.checks.is_empty());
                goal.checks = self.list.checks_of(&task);
                let (id, title, folder) = (task.id, task.title, folder.clone());
                let assignment = Assignment {
                    job,
                    id,
                    title,
                    goal,
                    folder,
                    has_own_check,
                };
                self.effects.push(BacklogEffect::Assign(assignment));
            }
            (Chore::Begin, _) => {
                if !matches!(result, ChoreResult::Begun { .. }) {
                    self.halt_for(result);
                }
                self.backlog.jobs[job] = JobSlot::Held;
                let record = self.record(attempt.place);
                (record.job, record.started) = (None, None);
                self.reopen(attempt.place);
            }
            (Chore::Park { cause, .. }, _) => {
                match result {
                    ChoreResult::Parked { branch: None } => {}
                    ChoreResult::Parked { branch } => {
                        self.record(attempt.place).branch = branch.clone()
                    }
                    // The tree still holds this task's work, so no other task may begin in it.
                    _ => self.halt_for(result),
                }
                self.finish(job, cause);
            }
            (_, ChoreResult::Rebased { moved }) => {
                let checks = self.list.checks_of(&task);
                if *moved && !checks.is_empty() {
                    self.order(Some(job), Chore::Recheck { checks });
                } else {
                    self.commit(job);
                }
            }
            (_, ChoreResult::Passed) => self.commit(job),
            (Chore::Commit { .. }, ChoreResult::Committed { .. })
                if self.backlog.job_count() > 1 =>
            {
                let mut done = self.backlog.done_stretches();
                done.push((attempt.place, attempt.place));
                self.order(Some(job), Chore::Land { done });
            }
            (_, ChoreResult::Committed { commits }) => {
                let newest = &commits[commits.len().saturating_sub(MOST_COMMITS_KEPT)..];
                self.record(attempt.place).commits = newest.to_vec();
                self.backlog.failures_in_a_row = 0;
                self.release(job);
                self.settle(attempt.place, TaskStatus::Done, None);
            }
            // The job stays first in the queue, so it is rebased again.
            (_, ChoreResult::Outdated) if attempt.rebases < MOST_REBASES => {}
            (_, ChoreResult::Outdated) => {
                self.fail(job, "the branch kept moving while it was landing", "")
            }
            (_, ChoreResult::Conflict { files })
                if attempt.conflicted.is_empty() && !files.is_empty() =>
            {
                let conflicted = files.clone();
                self.backlog.jobs[job] = JobSlot::Busy(Attempt {
                    conflicted,
                    ..attempt
                });
                self.send_back(
                    job,
                    "it conflicts with other work",
                    conflict_feedback(files),
                );
            }
            (_, ChoreResult::Conflict { files }) => {
                self.fail(job, "it still conflicts with other work", &files.join("\n"));
            }
            (_, ChoreResult::Refused { reason, output }) if attempt.refusals < MOST_REFUSALS => {
                let refusals = attempt.refusals + 1;
                self.backlog.jobs[job] = JobSlot::Busy(Attempt {
                    refusals,
                    ..attempt
                });
                self.send_back(
                    job,
                    reason,
                    format!("Your work is not committed yet, because {reason}:\n{output}"),
                );
            }
            (_, ChoreResult::Refused { reason, output }) => self.fail(job, reason, output),
            (_, _) => self.fail(job, "it could not be committed", &describe(result)),
        }
    }

    fn send_back(&mut self, job: usize, reason: &str, feedback: String) {
        let Some((attempt, task)) = self.work_of(job) else {
            return;
        };
        if attempt.is_withdrawn {
            self.park(job, ParkCause::Skipped);
        } else if self.backlog.no_more_tasks {
            self.park(job, ParkCause::Interrupted);
        } else {
            self.backlog.landing_queue.retain(|it| *it != job);
            self.backlog.jobs[job] = JobSlot::Busy(Attempt {
                is_with_agent: true,
                ..attempt
            });
            let note = format!("task {} goes back to its agent: {reason}", task.id);
            self.effects.push(BacklogEffect::Note(note));
            self.effects.push(BacklogEffect::SendBack { job, feedback });
        }
    }

    fn fail(&mut self, job: usize, reason: &str, output: &str) {
        if let Some(attempt) = self.backlog.attempt(job) {
            let output = tail(output.trim(), MOST_OUTPUT_BYTES).to_owned();
            self.record(attempt.place).output = Some(output).filter(|it| !it.is_empty());
        }
        let reason = one_line(reason, 300);
        self.park(job, ParkCause::Failed { reason });
    }

    fn park(&mut self, job: usize, cause: ParkCause) {
        self.backlog.landing_queue.retain(|it| *it != job);
        if let Some((Attempt { start, .. }, Task { id, title, .. })) = self.work_of(job) {
            let done = self.backlog.done_stretches();
            self.order(
                Some(job),
                Chore::Park {
                    id,
                    title,
                    cause,
                    done,
                    start,
                },
            );
        }
    }

    /// Ends an attempt that did not land.
    fn finish(&mut self, job: usize, cause: &ParkCause) {
        let Some((
            Attempt {
                place,
                is_withdrawn,
                ..
            },
            _,
        )) = self.work_of(job)
        else {
            return;
        };
        self.release(job);
        match cause {
            ParkCause::Failed { reason } => {
                self.settle(place, TaskStatus::Failed, Some(reason.clone()));
                self.backlog.failures_in_a_row += 1;
                if self.backlog.failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
                    self.backlog.halt.get_or_insert(BacklogEnd::ThreeFailures);
                }
            }
            ParkCause::Interrupted if !is_withdrawn => {
                self.settle(place, TaskStatus::Open, Some("it was interrupted".into()));
                self.reopen(place);
            }
            ParkCause::Interrupted | ParkCause::Skipped => self.skip_for_person(place),
        }
    }

    pub(super) fn skip_for_person(&mut self, place: usize) {
        self.settle(
            place,
            TaskStatus::Skipped,
            Some("a person skipped it".into()),
        );
    }

    fn release(&mut self, job: usize) {
        self.backlog.landing_queue.retain(|it| *it != job);
        self.backlog.jobs[job] = JobSlot::Held;
    }

    pub(super) fn reopen(&mut self, place: usize) {
        let record = self.record(place);
        (record.status, record.skipped_for) = (TaskStatus::Open, None);
        self.backlog.first_open = self.backlog.first_open.min(place);
    }

    /// Records and announces what has become of a task.
    fn settle(&mut self, place: usize, status: TaskStatus, reason: Option<String>) {
        let Some(task) = self.backlog.task(self.list, place) else {
            return;
        };
        let verb = match status {
            TaskStatus::Failed => "failed".into(),
            TaskStatus::Open => "is open again".into(),
            _ => format!("is {status}"),
        };
        let mut text = format!(
            "task {} {verb}: {}",
            task.id,
            reason.as_ref().unwrap_or(&task.title)
        );
        let now = self.now;
        let record = self.record(place);
        (record.status, record.reason, record.ended) = (status, reason, Some(now));
        if let Some(branch) = record
            .branch
            .as_ref()
            .filter(|_| status != TaskStatus::Done)
        {
            text += &format!("; its work is on the branch {branch}");
        }
        self.announce(place, text);
    }

    fn announce(&mut self, place: usize, text: String) {
        let TaskRecord { job, status, .. } = *self.record(place);
        if let Some(task) = self.backlog.task(self.list, place) {
            let id = task.id.clone();
            self.effects.push(BacklogEffect::News(TaskNews {
                id,
                job,
                status,
                text,
            }));
        }
    }

    fn halt_for(&mut self, result: &ChoreResult) {
        let message = describe(result);
        self.backlog.halt = Some(BacklogEnd::CannotGoOn { message });
    }

    fn end(&mut self) {
        let end = self.backlog.outcome(self.list);
        (self.backlog.phase, self.backlog.end) = (BacklogPhase::Ended, Some(end.clone()));
        self.effects.push(BacklogEffect::End(end));
    }

    fn order(&mut self, job: Option<usize>, chore: Chore) {
        self.backlog.last_ticket += 1;
        let order = ChoreOrder {
            ticket: self.backlog.last_ticket,
            job,
            chore,
        };
        self.backlog.open_chores.push(order.clone());
        self.effects.push(BacklogEffect::Chore(order));
    }

    pub(super) fn record(&mut self, place: usize) -> &mut TaskRecord {
        self.backlog.records.entry(place).or_default()
    }

    pub(super) fn attempt_mut(&mut self, job: usize) -> Option<&mut Attempt> {
        match self.backlog.jobs.get_mut(job)? {
            JobSlot::Busy(attempt) => Some(attempt),
            JobSlot::Held | JobSlot::Free => None,
        }
    }

    fn work_of(&self, job: usize) -> Option<(Attempt, Task)> {
        let task = self.backlog.task_of(self.list, job)?;
        Some((self.backlog.attempt(job)?.clone(), task.clone()))
    }
}

fn describe(result: &ChoreResult) -> String {
    match result {
        ChoreResult::Error { message } => message.clone(),
        other => format!("a chore ended in an unexpected way: {other:?}"),
    }
}

fn conflict_feedback(files: &[String]) -> String {
    format!(
        "Other work has landed, and yours was moved on top of it. These files conflict:\n{}\n\
         Edit them so that both changes are kept and no conflict marker is left. If one side deleted a file, decide \
         whether it stays. No merge or rebase is in progress, so you need no git command.",
        files.join("\n")
    )
}
