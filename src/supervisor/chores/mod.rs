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

use anyhow::Result;

use context::ChoreContext;
pub use context::ChoreRunner;
pub use preflight::preflight;

use crate::policy::backlog::{Chore, ChoreOrder, ChoreResult};

impl ChoreRunner {
    /// Blocks until the chore is done. `None` if it was cancelled, and must be ordered again.
    pub fn carry_out(&self, order: &ChoreOrder) -> Option<ChoreResult> {
        let mut result = self.try_chore(order);
        // git fails for a moment when another job or a person uses the repository at the same time.
        if result.is_err() && !self.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_secs(1));
            result = self.try_chore(order);
        }
        match result {
            Ok(result) => Some(result),
            Err(_) if self.cancel.is_cancelled() => None,
            Err(error) => Some(ChoreResult::Error {
                message: format!("{error:#}"),
            }),
        }
    }

    fn try_chore(&self, order: &ChoreOrder) -> Result<ChoreResult> {
        let mut context = ChoreContext::open(self, order)?;
        if let Some(result) = context.memo.result() {
            return Ok(result);
        }
        let result = match &order.chore {
            Chore::FirstChecks { checks } => context.check(checks, "a check fails"),
            Chore::Begin => context.begin(),
            Chore::Rebase { conflicted } => context.rebase(conflicted),
            Chore::Recheck { checks } => {
                context.check(checks, "a check fails now that other work has landed")
            }
            Chore::Commit {
                title,
                place,
                done,
                start,
                was_refused,
            } => context.commit(title, *place, done, start, *was_refused),
            Chore::Land { done } => context.land(done),
            Chore::Park {
                id,
                title,
                cause,
                done,
                start,
            } => context.park(id, title, cause, done, start),
            Chore::CleanUp => context.clean_up(),
        }?;
        context.finish(result)
    }
}
