//! The run as a queue of work: which job takes what, which task lands next, and when the run is over.

use super::SessionStep;
use super::supply::Leave;
use crate::machine::{Notice, StopReason};
use crate::policy::backlog::{BacklogEnd, BacklogPhase};
use crate::policy::work::{Approval, Attempt, ChoreResult, Ending, Landing, Stage};
use crate::text::tail;

const MAX_OUTPUT_BYTES: usize = 2000;

impl SessionStep<'_> {
    /// Returns whether anything has changed.
    pub(super) fn advance_queue(&mut self) -> bool {
        let phase = self.session.backlog.as_ref().map(|backlog| backlog.phase);
        if phase.is_some_and(|phase| phase != BacklogPhase::Working) {
            return false;
        }
        self.land_next();
        let waits_for_leave = self.hand_out_work();
        if waits_for_leave || self.session.jobs.iter().any(|job| job.is_busy()) {
            return false;
        }
        match &mut self.session.backlog {
            Some(backlog) if backlog.uses_worktrees => backlog.enter(BacklogPhase::CleaningUp),
            _ => self.finish(),
        }
        true
    }

    /// Gives each free job the next item that is ready. Returns whether one is left that a job may take later.
    fn hand_out_work(&mut self) -> bool {
        let free = (0..self.session.jobs.len()).filter(|job| !self.session.jobs[*job].is_busy());
        let free: Vec<_> = free.map(|job| (job, self.leave_of_job(job))).collect();
        let (Some(backlog), Some(list)) = (&mut self.session.backlog, &self.setup.tasks) else {
            return false;
        };
        let mut is_left = false;
        for (index, leave) in free {
            if backlog.is_halted() || matches!(leave, Leave::Never(_)) {
                continue;
            }
            let Some(place) = backlog.next_ready(list, self.now, &mut self.effects.events) else {
                return false;
            };
            let job = &mut self.session.jobs[index];
            if leave == Leave::Later {
                is_left = true;
                continue;
            }
            if job.machine.stop_reason.is_some() {
                job.machine.revive();
                (job.agent_has_ended, job.conversation) = (false, None);
            }
            backlog.on_task_taken(place, index, self.now);
            job.work = Some(Attempt::at_task(place));
        }
        is_left
    }

    /// Tasks land one at a time, the longest waiting first.
    fn land_next(&mut self) {
        let mut queued = Vec::new();
        for work in self
            .session
            .jobs
            .iter_mut()
            .filter_map(|job| job.work.as_mut())
        {
            match work.stage {
                Stage::Land(Landing::Queued { since }) => queued.push((since, work)),
                Stage::Land(_) => return,
                _ => {}
            }
        }
        if let Some((_, work)) = queued.into_iter().min_by_key(|(since, _)| *since) {
            let has_commit = work.task.as_ref().is_some_and(|task| task.commit.is_some());
            let backlog = self.session.backlog.as_ref();
            work.enter(Stage::Land(if has_commit {
                Landing::Merge
            } else if backlog.is_some_and(|backlog| backlog.keeps_branches) {
                Landing::Commit
            } else {
                Landing::Rebase
            }));
        }
    }

    pub(super) fn on_chore_of_run_done(&mut self, result: &ChoreResult) {
        let Some(backlog) = &mut self.session.backlog else {
            return;
        };
        match (backlog.phase, result) {
            (BacklogPhase::FirstChecks, result) => {
                backlog.halt = match result {
                    ChoreResult::Checked(Approval::Given(())) => None,
                    ChoreResult::Checked(Approval::Refused { reason, output }) => {
                        Some(BacklogEnd::ChecksAlreadyFail {
                            reason: Some(reason.clone()),
                            output: tail(output, MAX_OUTPUT_BYTES).to_owned(),
                        })
                    }
                    result => Some(BacklogEnd::CannotGoOn {
                        message: result.as_error(),
                    }),
                };
                return backlog.enter(BacklogPhase::Working);
            }
            (_, ChoreResult::CleanedUp) => {}
            (_, result) => {
                let cause = result.as_error();
                self.note(format!(
                    "a worktree is left, see `git worktree list`: {cause}"
                ));
            }
        }
        self.finish();
    }

    /// The other jobs go on, and take over this one's task.
    pub(super) fn on_job_stopped(&mut self, reason: StopReason) {
        let others_go_on = self.reason_to_begin_nothing().is_none();
        if others_go_on && self.session.jobs.len() > 1 {
            let number = self.index + 1;
            self.note(format!("job {number} takes no more tasks: {reason}"));
        }
    }

    /// Why no job will take any more work, if none will.
    pub(super) fn reason_to_begin_nothing(&self) -> Option<StopReason> {
        let mut reason = None;
        for job in (0..self.session.jobs.len()).chain([self.index]) {
            match self.leave_of_job(job) {
                Leave::Never(its_reason) => reason = Some(its_reason),
                Leave::Now | Leave::Later => return None,
            }
        }
        reason
    }

    /// Ends a run in which nothing is under way, and nothing more begins.
    fn finish(&mut self) {
        let cut_short = self.reason_to_begin_nothing();
        let reason =
            if let (Some(backlog), Some(list)) = (&mut self.session.backlog, &self.setup.tasks) {
                backlog.enter(BacklogPhase::Ended);
                match backlog.end.insert(backlog.outcome(list)) {
                    BacklogEnd::AllDone => StopReason::TasksDone,
                    _ => cut_short.unwrap_or(StopReason::TasksNotDone),
                }
            } else {
                match self.job().work.as_ref().map(|work| &work.stage) {
                    Some(Stage::End(Ending::Done)) => StopReason::GoalMet,
                    _ => StopReason::GoalNotMet,
                }
            };
        self.end_run(reason);
    }

    pub(super) fn end_run(&mut self, reason: StopReason) {
        self.session.ended = Some(reason);
        for job in &mut self.session.jobs {
            job.machine.shut_down(reason);
        }
        self.effects.events.push(Notice::Stopped { reason });
    }
}
