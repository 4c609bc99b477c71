//! A person's `ctl accept` and `ctl reject`. Each is a small task with no agent, and lands as any other does.
//!
//! It borrows the project if that is free, since the person's checks and hooks work best there, and else a worktree.

use anyhow::{Context, Result, bail, ensure};

use super::context::{ChoreContext, ChoreRunner, listed};
use super::memo::Memo;
use crate::policy::backlog::{Task, TaskRecord};
use crate::policy::work::{Approval, ChoreResult, Merged, Origin, TaskAt};

/// No run has this many jobs, so this one's files and worktree are its own.
const JOB: usize = 99;

impl ChoreRunner {
    /// Lands a held task, and returns its commit. The runner's list holds just that task.
    pub fn accept(
        &self,
        task: &Task,
        record: &TaskRecord,
        checks: &[String],
    ) -> Result<Vec<String>> {
        let branch = record.branch.as_deref().context("it has no branch")?;
        let message = record.message.as_deref().unwrap_or(&task.title);
        self.with_a_tree(task, |context, at| {
            let work = context.work_on(branch, record.base.as_deref())?;
            let work = work.with_context(|| format!("its branch {branch} is gone"))?;
            if self.keeps_branches {
                at.start.move_to(&work.before);
            }
            context.take_change(at, &work.before, &work.tip)?;
            let has_moved = work.before != at.start.commit;
            if (has_moved || !record.is_known_to_pass_checks())
                && let ChoreResult::Checked(Approval::Refused { output, .. }) =
                    context.recheck(at, checks)?
            {
                bail!("it does not pass its checks:\n{output}");
            }
            let commit = context.commit_by_hand(at, message)?;
            context.keep(&work.tip)?;
            if self.keeps_branches {
                context
                    .git
                    .run(&["branch", "--force", "--no-track", branch, &commit])?;
                return Ok(vec![context.git.text(&[
                    "log",
                    "-n1",
                    "--format=%h %s",
                    &commit,
                    "--",
                ])?]);
            }
            let commits = context.merge_by_hand(at, &commit)?;
            // git refuses this if the person has the branch checked out, and it then stays.
            context.git.attempt(&["branch", "-D", branch])?;
            Ok(commits)
        })
    }

    /// Takes a landed task's change out by a new commit, which also takes back its mark.
    pub fn reject(&self, task: &Task, record: &TaskRecord, note: Option<&str>) -> Result<()> {
        let parts = |line: Option<&String>| {
            line?
                .split_once(' ')
                .map(|(hash, subject)| (hash.to_owned(), subject.to_owned()))
        };
        self.with_a_tree(task, |context, at| {
            at.place = None;
            let mut subject = task.title.clone();
            if let (Some((first, _)), Some((last, its_subject))) =
                (parts(record.commits.first()), parts(record.commits.last()))
            {
                ensure!(
                    context.git.is_ancestor(&last, &at.start.commit)?,
                    "its commit {last} is no longer on {}",
                    self.branch
                );
                let mut before = format!("{first}~");
                // The person's own edits to the task file may have gone in with that commit.
                if let Some(name) = context.versioned_source()? {
                    before = context.git.with_path(&before, &name, &last)?;
                }
                context.take_change(at, &last, &before)?;
                subject = its_subject;
            }
            let body = format!(
                "Task {} was rejected. {}",
                task.id,
                note.unwrap_or_default()
            );
            let subjects = [
                format!("Revert \"{subject}\""),
                format!("revert: {subject}"),
                format!("fix: revert \"{subject}\""),
                format!("{subject} (reverted)"),
            ];
            let messages = subjects.map(|subject| format!("{subject}\n\n{}\n", body.trim_end()));
            // A project's hooks may want any of these forms.
            let is_taken =
                |message: &&String| matches!(context.refusal_of_message(message), Ok(None));
            let message = messages.iter().find(is_taken).unwrap_or(&messages[0]);
            let commit = context.commit_by_hand(at, message)?;
            context.merge_by_hand(at, &commit).map(drop)
        })
    }

    /// Lends `work` a tree on a new branch at the tip of the user's, and leaves nothing of either behind.
    fn with_a_tree<T>(
        &self,
        task: &Task,
        work: impl FnOnce(&mut ChoreContext, &mut TaskAt) -> Result<T>,
    ) -> Result<T> {
        std::fs::create_dir_all(self.run_dir.join("chores"))?;
        let memo = Memo::blank(self.run_dir.join("chores/by-hand.json"));
        let mut context =
            ChoreContext::of_job(self, Some(JOB), memo, format!("{}/by-hand", self.run_id))?;
        let start = match context.prepare("decision", &task.id, &Origin::default())? {
            ChoreResult::Prepared { start, .. } => start,
            ChoreResult::InTheWay { .. } => {
                return Self {
                    jobs: 2,
                    ..self.clone()
                }
                .with_a_tree(task, work);
            }
            other => bail!(other.as_error()),
        };
        let mut at = TaskAt {
            id: task.id.clone(),
            title: task.title.clone(),
            place: Some(0),
            candidate: start.files.clone(),
            start,
            done: Vec::new(),
        };
        let result = work(&mut context, &mut at);
        if context.is_on(&at.start.branch)? {
            let tip = context.git.hash("HEAD")?;
            context.go_home_with_files(&at, &at.candidate)?;
            context.drop_branch_at(&at.start.branch, &tip)?;
        }
        if context.worktree_job.is_some() {
            context.remove_worktree()?;
        }
        result
    }
}

impl ChoreContext<'_> {
    /// Makes the change from `before` to `after` in the tree, unless it conflicts.
    fn take_change(&mut self, at: &mut TaskAt, before: &str, after: &str) -> Result<()> {
        let merge = self.replay_on(before, after, &at.start.files)?;
        ensure!(
            merge.conflicts.is_empty(),
            "it conflicts with later work in {}",
            listed(&merge.conflicts)
        );
        self.set_files(&merge.tree, &at.candidate)?;
        at.candidate = merge.tree;
        Ok(())
    }

    fn commit_by_hand(&mut self, at: &TaskAt, message: &str) -> Result<String> {
        match self.commit(at, message)? {
            ChoreResult::Committed(Approval::Given(commit)) => Ok(commit),
            ChoreResult::Committed(Approval::Refused { output, .. })
            | ChoreResult::MessageRefused { output } => {
                bail!("a git hook refused the commit:\n{output}")
            }
            other => bail!(other.as_error()),
        }
    }

    fn merge_by_hand(&mut self, at: &TaskAt, commit: &str) -> Result<Vec<String>> {
        match self.merge(at, commit)? {
            ChoreResult::Merged(Merged::Landed { commits }) => Ok(commits),
            ChoreResult::Merged(Merged::Outdated) => {
                bail!("{} has just moved; try again", self.runner.branch)
            }
            ChoreResult::InTheWay { reason } => bail!(reason),
            other => bail!(other.as_error()),
        }
    }
}
