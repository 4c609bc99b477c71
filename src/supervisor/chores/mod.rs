//! Carrying out a backlog's chores: the git work and the checks around each task.
//!
//! codeman can be killed at any instant, and then gets the same order again. So each chore can be done twice with the
//! effect of once, helped by a *memo* on disk of what it found before it changed anything. The *project* is the
//! user's own work tree, and the *job's tree* is where the agent works: the project with one job, else a worktree.

mod commit;
mod landing;
mod memo;
mod parking;
mod preflight;
mod site;
#[cfg(test)]
mod tests;
mod worktrees;

use std::time::Duration;

use anyhow::Result;

pub use preflight::preflight;
pub use site::ChoreRunner;
use site::ChoreSite;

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
        let mut site = ChoreSite::open(self, order)?;
        if let Some(result) = site.memo.result() {
            return Ok(result);
        }
        let result = match &order.chore {
            Chore::FirstChecks { checks } => site.check(checks, "a check fails"),
            Chore::Begin => site.begin(),
            Chore::Rebase { conflicted } => site.rebase(conflicted),
            Chore::Recheck { checks } => {
                site.check(checks, "a check fails now that other work has landed")
            }
            Chore::Commit {
                title,
                place,
                done,
                start,
                was_refused,
            } => site.commit(title, *place, done, start, *was_refused),
            Chore::Land { done } => site.land(done),
            Chore::Park {
                id,
                title,
                cause,
                done,
                start,
            } => site.park(id, title, cause, done, start),
            Chore::CleanUp => site.clean_up(),
        }?;
        site.finish(result)
    }
}
