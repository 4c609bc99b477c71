//! The transitions that only a task has: its beginning, its landing and its parking.

use std::path::Path;

use super::attempt::TaskWork;
use super::briefing::goal_of_task;
use super::chore::{Approval, Candidate, Merged, Rebased, StartPoint};
use super::life::Life;
use super::message::commit_message;
use super::stage::{Ending, Landing, Stage};
use crate::machine::{Attention, Notice};
use crate::policy::backlog::{BacklogEnd, Task, TaskRecord};
use crate::policy::goal::{Change, Ruling};
use crate::time::{Period, Timestamp};

/// How often a task goes back to its agent for a hook or a check.
const MAX_REFUSALS: u32 = 3;
/// How often a task is rebased because a person's commit came first.
const MAX_REBASES: u32 = 10;
/// How often the verifier is asked for a commit message that the hooks accept.
const MAX_REWORDINGS: u32 = 2;
const SUBJECTS_KEPT: usize = 50;
/// The longest time between two looks at whether the person is still in the way.
const MAX_WAIT: Period = Period::seconds(10);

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

    fn message(&self) -> String {
        let task = self.task().zip(self.attempt.task.as_ref());
        let message = task.map(|(task, work)| commit_message(task, work, &self.attempt.evidence));
        message.unwrap_or_default()
    }

    pub(super) fn is_withdrawn(&self) -> bool {
        let task = self.attempt.task.as_ref();
        task.is_some_and(|task| task.is_withdrawn)
    }

    pub(super) fn on_prepared(&mut self, folder: &Path, start: &StartPoint, notes: &str) {
        let (Some(task), Some((backlog, list))) = (self.task().cloned(), &self.backlog) else {
            return self.end(Ending::NotBegun);
        };
        let is_withdrawn = self.is_withdrawn();
        let work = self.attempt.task.get_or_insert_default();
        work.start = start.clone();
        if is_withdrawn {
            return self.close(Ending::Skipped);
        }
        if self.is_stopping || backlog.is_halted() {
            return self.close(Ending::NotBegun);
        }
        let text = format!("task {} began: {}", task.id, task.title);
        self.said
            .notices
            .extend(backlog.news(list, work.place, text));
        work.has_own_check = !task.goal.checks.is_empty();
        self.attempt.goal = goal_of_task(
            backlog,
            list,
            work.place,
            self.settings.notes_file.trim(),
            notes,
        );
        self.attempt.enter(Stage::Start { is_first: false });
        self.said.folder = Some(folder.to_owned());
    }

    pub(super) fn on_captured(&mut self, candidate: &Candidate) {
        let work = self.work();
        if work.start.commit != candidate.base {
            work.start.move_to(&candidate.base);
        }
        work.candidate.clone_from(&candidate.tree);
        work.commit = None;
        work.subjects
            .retain(|subject| !candidate.subjects.contains(subject));
        work.subjects.extend_from_slice(&candidate.subjects);
        work.subjects
            .drain(..work.subjects.len().saturating_sub(SUBJECTS_KEPT));
        if !candidate.conflicts.is_empty() {
            return self.on_conflict(&candidate.conflicts);
        }
        let evidence = &mut self.attempt.evidence;
        evidence.flags.clone_from(&candidate.flags);
        evidence.change = Some(Change {
            base: candidate.base.clone(),
            tree: candidate.tree.clone(),
        });
        // What the checks write is taken back, so the next turn finds the tree as this one left it.
        evidence.work_tree = [(); 2].map(|()| Some(candidate.tree.clone()));
        self.attempt.enter(Stage::Check);
    }

    /// The person is told once for each thing that is in the way.
    pub(super) fn wait(&mut self, stage: Stage, reason: &str, earlier: Option<(String, u32)>) {
        let tries = match earlier {
            Some((known, tries)) if known == reason => tries.saturating_add(1),
            _ => {
                let id = self.task().map(|task| task.id.clone()).unwrap_or_default();
                self.said.notices.push(Notice::NeedsPerson {
                    reason: Attention::InTheWay,
                    message: format!("task {id} waits, because {reason}"),
                });
                0
            }
        };
        self.work().obstacle = Some((reason.into(), tries));
        self.work().rebases = 0;
        let stage = match stage {
            Stage::Land(_) => Stage::Land(Landing::Queued { since: self.now }),
            stage => stage,
        };
        self.attempt.enter(Stage::Wait {
            at: self.now + Period::seconds(2).doubled(tries, MAX_WAIT),
            stage: stage.into(),
        });
    }

    /// Returns whether the wait is over.
    pub(super) fn end_wait(&mut self, at: Timestamp, stage: &Stage) -> bool {
        let has_begun = *stage != Stage::Prepare;
        match (self.is_withdrawn(), self.is_stopping) {
            (true, _) if has_begun => self.close(Ending::Skipped),
            (true, _) => self.end(Ending::Skipped),
            (_, true) if has_begun => self.close(Ending::Interrupted),
            (_, true) => self.end(Ending::NotBegun),
            _ if at <= self.now => self.attempt.enter(stage.clone()),
            _ => return false,
        }
        true
    }

    pub(super) fn on_rebased(&mut self, rebased: &Rebased) {
        self.work().rebases += 1;
        match rebased {
            Rebased::Unmoved => self.attempt.enter(Stage::Land(Landing::Commit)),
            Rebased::Unresolved { files } => self.on_conflict(files),
            Rebased::Moved {
                base,
                tree,
                conflicts,
            } => {
                self.work().start.move_to(base);
                self.work().candidate.clone_from(tree);
                let goal = self.attempt.goal.as_ref();
                if !conflicts.is_empty() {
                    self.on_conflict(conflicts);
                } else if goal.is_some_and(|goal| goal.checks.is_empty()) {
                    self.attempt.enter(Stage::Land(Landing::Commit));
                } else {
                    self.attempt.enter(Stage::Land(Landing::Recheck));
                }
            }
        }
    }

    /// The agent gets one conflict to resolve.
    fn on_conflict(&mut self, files: &[String]) {
        if self.work().conflicted.is_empty() {
            self.work().conflicted = files.to_vec();
            self.send_back("it conflicts with other work", conflict_feedback(files));
        } else {
            self.fail_landing("it still conflicts with other work", &files.join("\n"));
        }
    }

    pub(super) fn on_rechecked(&mut self, approval: &Approval<()>) {
        match approval {
            Approval::Given(()) => self.attempt.enter(Stage::Land(Landing::Commit)),
            Approval::Refused { reason, output } => self.on_refused(reason, output),
        }
    }

    pub(super) fn on_committed(&mut self, approval: &Approval<String>) {
        match approval {
            Approval::Given(commit)
                if self
                    .backlog
                    .as_ref()
                    .is_some_and(|(backlog, _)| backlog.keeps_branches) =>
            {
                let subject = self.message().lines().next().unwrap_or_default().to_owned();
                if *commit != self.work().start.commit
                    && let Some(record) = self.record()
                {
                    record.commits = vec![format!("{commit:.10} {subject}")];
                }
                self.close(Ending::Done);
            }
            Approval::Given(commit) => {
                self.work().commit = Some(commit.clone());
                self.attempt.enter(Stage::Land(Landing::Merge));
            }
            Approval::Refused { reason, output } => self.on_refused(reason, output),
        }
    }

    pub(super) fn on_message_refused(&mut self, output: &str) {
        if !self.settings.uses_verifier() || self.work().rewordings >= MAX_REWORDINGS {
            return self.on_refused(
                "a git hook refused its message; commit it yourself with one that passes",
                output,
            );
        }
        self.work().rewordings += 1;
        self.attempt.evidence.message_refusal = Some(output.into());
        self.attempt.enter(Stage::AwaitVerifier { at: self.now });
    }

    pub(super) fn on_merged(&mut self, merged: &Merged) {
        match merged {
            Merged::Landed { commits } => self.on_landed(commits),
            Merged::Outdated if self.work().rebases < MAX_REBASES => {
                self.work().commit = None;
                self.attempt.enter(Stage::Land(Landing::Rebase))
            }
            Merged::Outdated => {
                self.fail_landing("the branch kept moving while it was landing", "")
            }
        }
    }

    fn on_landed(&mut self, commits: &[String]) {
        if let Some(record) = self.record() {
            record.commits = commits.to_vec();
            // The branch of an earlier attempt is gone if this one went on with it.
            record.branch.take_if(|_| record.goes_on);
        }
        self.end(Ending::Done);
    }

    pub(super) fn on_refused(&mut self, reason: &str, output: &str) {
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
        let (flags, base) = (
            self.attempt.evidence.flags.clone(),
            self.work().start.commit.clone(),
        );
        let message = matches!(ending, Ending::Held { .. }).then(|| self.message());
        let passed = self
            .attempt
            .verdicts
            .iter()
            .rev()
            .take_while(|verdict| verdict.judgement.verdict == Ruling::Pass);
        // A later pass is only the rewording of its commit message.
        let verdict = passed.filter(|verdict| verdict.by == "verifier").last();
        let verdict = verdict.map(|verdict| verdict.judgement.details.clone());
        if ending != Ending::NotBegun
            && let Some(record) = self.record()
        {
            (record.flags, record.verdict) = (flags, verdict);
            (record.base, record.message) = (Some(base), message);
        }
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
