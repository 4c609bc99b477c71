//! Carrying out a backlog's chores: the git work around each task.
//!
//! The *project* is the user's own work tree, and the *target* is their branch. The *job's tree* is where the agent
//! works: the project with one job, else a worktree. A task works on a branch of its own, made at its *base*. Its
//! *candidate* is a tree with the base's files and the task's own change. Only `merge` moves the target, and only
//! forward.
//!
//! codeman can be killed at any instant, and then gets the same order again. So each chore can be done twice with the
//! effect of once, helped by a *memo* on disk of what it found before it changed anything.

mod by_hand;
mod capture;
mod commit;
mod context;
mod files;
mod head;
mod ignored;
mod inner_worktrees;
mod memo;
mod merge;
mod notes;
mod park;
mod preflight;
mod prepare;
mod rebase;
mod rehearse;
mod resume;
mod submodules;
mod task_source;
#[cfg(test)]
mod tests;
mod withhold;
mod worktrees;

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use context::ChoreContext;
pub use context::ChoreRunner;
pub use head::agents_identity;
pub use notes::keep_notes_out_of_git;
pub use preflight::preflight;
pub use resume::{give_back_project, look_afresh};

use crate::os::git::undo_swap;
use crate::policy::work::{Chore, ChoreOrder, ChoreResult, TaskAt};

/// With less free space than this, git may fail in any way.
const MIN_FREE_BYTES: u64 = 256 << 10;

/// A chore's result, and what else a person should know.
pub type Done = (ChoreResult, Vec<String>);

/// A failure that no task has caused and none can get past. The run exits, and the same command resumes it.
#[derive(Debug)]
struct Fatal(String);

impl std::fmt::Display for Fatal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Fatal {}

impl ChoreRunner {
    /// Blocks until the chore is done. An error means that the run cannot go on for now.
    pub fn carry_out(&self, order: &ChoreOrder) -> Result<Done> {
        let mut result = self.try_chore(order);
        // git fails for a moment when another job or a person uses the repository at the same time.
        if result.is_err() && !self.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_secs(1));
            result = self.try_chore(order);
        }
        result.or_else(|error| self.result_of(error))
    }

    /// Takes back what a round of gates has written, and returns `judged` unless the tree was taken from under them.
    pub fn after_gates(
        &self,
        order: &ChoreOrder,
        task: &TaskAt,
        judged: ChoreResult,
    ) -> Result<Done> {
        let put_back = || {
            let mut context = ChoreContext::open(self, order)?;
            let is_ours = context.put_back(task)?;
            Ok((
                if is_ours {
                    judged
                } else {
                    ChoreResult::Displaced
                },
                context.notes,
            ))
        };
        put_back().or_else(|error| self.result_of(error))
    }

    fn result_of(&self, error: anyhow::Error) -> Result<Done> {
        let mut message = format!("{error:#}");
        if self.cancel.is_cancelled() {
            message = "the run was stopped before its next task began".into();
        } else if error.is::<Fatal>() {
            return Err(error);
        } else if message.contains("No space left on device") || self.ensure_room().is_err() {
            return Err(error.context("the disk is full"));
        }
        Ok((ChoreResult::Error { message }, Vec::new()))
    }

    /// On a full disk the checks fail too, and that is not for the agent to mend.
    fn ensure_room(&self) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.dir)?;
        if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES {
            bail!(Fatal(format!(
                "the disk under {} is full",
                self.dir.display()
            )));
        }
        Ok(())
    }

    fn try_chore(&self, order: &ChoreOrder) -> Result<Done> {
        self.ensure_room()?;
        let mut context = ChoreContext::open(self, order)?;
        // A round of gates that was just cancelled may not have put its files back yet.
        context.notes.extend(undo_swap(context.git.dir())?);
        if matches!(order.chore, Chore::Capture { .. } | Chore::Park { .. }) {
            context.leave_inner_worktrees_alone()?;
        }
        let result = match &order.chore {
            Chore::Rehearse { checks } => context.rehearse(checks.as_deref()),
            Chore::Prepare { id, title, origin } => context.prepare(id, title, origin),
            Chore::Capture { task } => context.capture(task),
            Chore::Rebase { task, conflicted } => context.rebase(task, conflicted),
            Chore::Recheck { task, checks } => context.recheck(task, checks),
            Chore::Commit { task, message } => context.commit(task, message),
            Chore::Merge { task, commit } => context.merge(task, commit),
            Chore::Park { task, ending } => context.park(task, ending),
            Chore::CleanUp => context.clean_up(),
            Chore::Judge { .. } => bail!("the gates are no git work"),
        }?;
        // A check or a hook that was cancelled has not said no.
        ensure!(!self.cancel.is_cancelled(), "cancelled");
        Ok((result, context.notes))
    }
}
