//! Making a task's change again on the user's branch, if that has moved since the task began, and checking it there.

use anyhow::Result;

use super::capture::MAX_CONFLICTS_NAMED;
use super::context::{ChoreContext, approval_of};
use crate::os::git::{Merge, literal};
use crate::policy::work::{Approval, ChoreResult, Rebased, TaskAt};
use crate::supervisor::checking::named;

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
        let records = self.runner.test_records();
        let base = records.at_commit(&self.git, &task.start.commit)?;
        let checked = self.check(checks, &base)?;
        let mut approval = approval_of(&checked, "a check fails now that other work has landed");
        if approval == Approval::Given(()) {
            // The gates have seen the others go. If these are meant to go too, the gates flag them after the next turn.
            let seen = records
                .of_task(&task.start.branch)?
                .unwrap_or_default()
                .vanished;
            let vanished = named(checked.vanished.difference(&seen));
            if vanished.is_empty() {
                records.save_task(&task.start.branch, &checked, &base)?;
            } else {
                approval = Approval::Refused {
                    reason: "tests of other work that has landed do not run with this change"
                        .into(),
                    output: vanished,
                };
            }
        }
        Ok(if self.put_back(task)? {
            ChoreResult::Checked(approval)
        } else {
            ChoreResult::Displaced
        })
    }
}
