//! Making a task's change again on the user's branch, if that has moved since the task began, and checking it there.

use anyhow::Result;

use super::capture::MAX_CONFLICTS_NAMED;
use super::context::ChoreContext;
use crate::os::git::{Merge, literal};
use crate::policy::work::{ChoreResult, Rebased, TaskAt};

impl ChoreContext<'_> {
    pub fn rebase(&mut self, task: &TaskAt, conflicted: &[String]) -> Result<ChoreResult> {
        let (branch, base) = (&task.start.branch, &task.start.commit);
        let mut unresolved = Vec::new();
        for name in conflicted {
            let markers = [
                "grep",
                "-qE",
                "^(<{7}|>{7}) ",
                &task.candidate,
                "--",
                &literal(name),
            ];
            if self.git.says_yes(&markers)? {
                unresolved.push(name.clone());
            }
        }
        if !unresolved.is_empty() {
            return Ok(ChoreResult::Rebased(Rebased::Unresolved {
                files: unresolved,
            }));
        }
        let tip = self.target_tip()?;
        let tip = self.memo.remember("tip", || Ok(tip))?;
        if tip == *base {
            return Ok(ChoreResult::Rebased(Rebased::Unmoved));
        }
        self.await_locks(branch)?;
        if !self.is_on(branch)? {
            return Ok(ChoreResult::Displaced);
        }
        let Merge {
            tree,
            mut conflicts,
        } = self.replay_on(base, &task.candidate, &tip)?;
        // The files are those of the candidate, or of a commit of it that came too late.
        self.set_files(&tree, &task.candidate)?;
        self.stand_at(branch, &tip)?;
        self.unstage()?;
        conflicts.truncate(MAX_CONFLICTS_NAMED);
        Ok(ChoreResult::Rebased(Rebased::Moved {
            base: tip,
            tree,
            conflicts,
        }))
    }

    pub fn recheck(&mut self, task: &TaskAt, checks: &[String]) -> Result<ChoreResult> {
        if self.memo.is_repeat && !self.put_back(task)? {
            return Ok(ChoreResult::Displaced);
        }
        let approval = self.check(checks, "a check fails now that other work has landed")?;
        Ok(if self.put_back(task)? {
            ChoreResult::Checked(approval)
        } else {
            ChoreResult::Displaced
        })
    }
}
