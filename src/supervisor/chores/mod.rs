//! Carrying out a backlog's chores: the git work and the checks around each task.
//!
//! codeman can be killed at any instant, and then gets the same order again. So each chore can be done twice with the
//! effect of once, helped by a *memo* on disk of what it found before it changed anything. The *project* is the
//! user's own work tree, and the *job's tree* is where the agent works: the project with one job, else a worktree.

mod commit;
mod context;
mod landing;
mod memo;
mod parking;
mod preflight;
#[cfg(test)]
mod tests;
mod worktrees;

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use context::ChoreContext;
pub use context::ChoreRunner;
pub use preflight::preflight;

use crate::policy::work::{Chore, ChoreOrder, ChoreResult};

impl ChoreRunner {
    /// Blocks until the chore is done. Returns its result, and what else a person should know.
    pub fn carry_out(&self, order: &ChoreOrder) -> (ChoreResult, Vec<String>) {
        let mut result = self.try_chore(order);
        // git fails for a moment when another job or a person uses the repository at the same time.
        if result.is_err() && !self.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_secs(1));
            result = self.try_chore(order);
        }
        result.unwrap_or_else(|error| {
            let message = if self.cancel.is_cancelled() {
                "the run was stopped before its next task began".into()
            } else {
                format!("{error:#}")
            };
            (ChoreResult::Error { message }, Vec::new())
        })
    }

    fn try_chore(&self, order: &ChoreOrder) -> Result<(ChoreResult, Vec<String>)> {
        let mut context = ChoreContext::open(self, order)?;
        let result = match &order.chore {
            Chore::FirstChecks { checks } => {
                ChoreResult::Checked(context.check(checks, "a check fails")?)
            }
            Chore::Prepare => context.prepare()?,
            Chore::Rebase { conflicted } => ChoreResult::Rebased(context.rebase(conflicted)?),
            Chore::Recheck { checks } => {
                let reason = "a check fails now that other work has landed";
                ChoreResult::Checked(context.check(checks, reason)?)
            }
            Chore::Commit {
                title,
                place,
                done,
                start,
                was_refused,
            } => {
                ChoreResult::Committed(context.commit(title, *place, done, start, *was_refused)?)
            }
            Chore::Merge { done } => ChoreResult::Merged(context.land(done)?),
            Chore::Park {
                id,
                title,
                ending,
                done,
                start,
            } => context.park(id, title, ending, done, start)?,
            Chore::CleanUp => context.clean_up()?,
            Chore::Judge { .. } => bail!("the gates are no git work"),
        };
        // A check or a hook that was cancelled has not said no.
        ensure!(!self.cancel.is_cancelled(), "cancelled");
        Ok((result, context.notes))
    }
}
