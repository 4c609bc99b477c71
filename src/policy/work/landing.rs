//! The transitions that only a task has: its beginning, its landing and its parking.

use std::path::Path;

use super::attempt::TaskWork;
use super::chore::{Approval, Merged, Rebased, StartPoint};
use super::life::Life;
use super::stage::{Ending, Landing, Stage};
use crate::machine::Notice;
use crate::policy::backlog::{BacklogEnd, Task, TaskRecord};
use crate::policy::goal::Goal;

/// How often a task goes back to its agent for a hook or a check.
const MAX_REFUSALS: u32 = 3;
/// How often a task is rebased because a person's commit came first.
const MAX_REBASES: u32 = 10;
const COMMITS_KEPT: usize = 50;

impl Life<'_> {
    fn work(&mut self) -> &mut TaskWork {
        self.attempt.task.get_or_insert_default()
    }

    fn task(&self) -> Option<&Task> {
        let (backlog, list) = self.backlog.as_ref()?;
        backlog.task(list, self.attempt.task.as_ref()?.place)
    }

    fn record(&mut self) -> Option<&mut TaskRecord> {
        let (backlog, _) = self.backlog.as_mut()?;
        Some(backlog.record(self.attempt.task.as_ref()?.place))
    }

    pub(super) fn is_withdrawn(&self) -> bool {
        let task = self.attempt.task.as_ref();
        task.is_some_and(|task| task.is_withdrawn)
    }

    pub(super) fn on_prepared(&mut self, folder: &Path, start: &StartPoint) {
        let (Some(task), Some((backlog, list))) = (self.task().cloned(), &self.backlog) else {
            return self.end(Ending::NotBegun);
        };
        if self.is_withdrawn() {
            return self.end(Ending::Skipped);
        }
        if self.is_stopping || backlog.is_halted() {
            return self.end(Ending::NotBegun);
        }
        let work = self.attempt.task.get_or_insert_default();
        let text = format!("task {} began: {}", task.id, task.title);
        self.said
            .notices
            .extend(backlog.news(list, work.place, text));
        work.start = start.clone();
        work.has_own_check = !task.goal.checks.is_empty();
        self.attempt.goal = Some(Goal {
            checks: list.checks_of(&task),
            ..task.goal
        });
        self.attempt.enter(Stage::Start { is_first: false });
        self.said.folder = Some(folder.to_owned());
    }

    pub(super) fn on_rebased(&mut self, rebased: &Rebased) {
        let (list, task) = (self.backlog.as_ref().map(|(_, list)| *list), self.task());
        let has_checks = list
            .zip(task)
            .is_some_and(|(list, task)| !list.checks_of(task).is_empty());
        self.work().rebases += 1;
        match rebased {
            Rebased::Moved if has_checks => self.attempt.enter(Stage::Land(Landing::Recheck)),
            Rebased::Moved | Rebased::Unmoved => self.attempt.enter(Stage::Land(Landing::Commit)),
            Rebased::Conflict { files } if self.work().conflicted.is_empty() => {
                self.work().conflicted.clone_from(files);
                self.send_back("it conflicts with other work", conflict_feedback(files));
            }
            Rebased::Conflict { files } => {
                self.fail_landing("it still conflicts with other work", &files.join("\n"))
            }
        }
    }

    pub(super) fn on_rechecked(&mut self, approval: &Approval<()>) {
        match approval {
            Approval::Given(()) => self.attempt.enter(Stage::Land(Landing::Commit)),
            Approval::Refused { reason, output } => self.on_refused(reason, output),
        }
    }

    pub(super) fn on_committed(&mut self, approval: &Approval<Vec<String>>) {
        let backlog = self.backlog.as_ref();
        match approval {
            Approval::Given(_) if backlog.is_some_and(|(backlog, _)| backlog.uses_worktrees) => {
                self.attempt.enter(Stage::Land(Landing::Merge))
            }
            Approval::Given(commits) => self.on_landed(commits),
            Approval::Refused { reason, output } => self.on_refused(reason, output),
        }
    }

    pub(super) fn on_merged(&mut self, merged: &Merged) {
        match merged {
            Merged::Landed { commits } => self.on_landed(commits),
            Merged::Outdated if self.work().rebases < MAX_REBASES => {
                self.attempt.enter(Stage::Land(Landing::Rebase))
            }
            Merged::Outdated => {
                self.fail_landing("the branch kept moving while it was landing", "")
            }
        }
    }

    fn on_landed(&mut self, commits: &[String]) {
        if let Some(record) = self.record() {
            record.commits = commits[commits.len().saturating_sub(COMMITS_KEPT)..].to_vec();
        }
        self.end(Ending::Done);
    }

    fn on_refused(&mut self, reason: &str, output: &str) {
        if self.work().refusals >= MAX_REFUSALS {
            return self.fail_landing(reason, output);
        }
        self.work().refusals += 1;
        let feedback = format!("Your work is not committed yet, because {reason}:\n{output}");
        self.send_back(reason, feedback);
    }

    fn send_back(&mut self, reason: &str, feedback: String) {
        if self.is_withdrawn() {
            self.close(Ending::Skipped);
        } else if self.is_stopping {
            self.close(Ending::Interrupted);
        } else if let Some(task) = self.task() {
            let message = format!("task {} goes back to its agent: {reason}", task.id);
            self.said.notices.push(Notice::Note { message });
            self.attempt.enter(Stage::SentBack { feedback });
        }
    }

    pub(super) fn fail_landing(&mut self, reason: &str, output: &str) {
        self.attempt.feedback = Some(output.into());
        self.close(Ending::Failed {
            reason: reason.into(),
        });
    }

    pub(super) fn on_parked(&mut self, ending: Ending, branch: &Option<String>) {
        if let (Some(record), Some(branch)) = (self.record(), branch) {
            record.branch = Some(branch.clone());
        }
        self.end(ending);
    }

    /// Ends the task, and with it the run, for a cause that another task would not mend.
    pub(super) fn halt(&mut self, ending: Ending, message: String) {
        if let Some((backlog, _)) = &mut self.backlog {
            backlog.halt = Some(BacklogEnd::CannotGoOn { message });
        }
        self.end(ending);
    }

    fn end(&mut self, ending: Ending) {
        let ending = match ending {
            Ending::Interrupted if self.is_withdrawn() => Ending::Skipped,
            ending => ending,
        };
        let place = self.work().place;
        if let Some((backlog, list)) = &mut self.backlog {
            let output = self.attempt.feedback.as_deref().unwrap_or_default();
            let news = backlog.on_task_ended(list, place, &ending, output, self.now);
            self.said.notices.extend(news);
        }
        self.attempt.enter(Stage::End(ending));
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
