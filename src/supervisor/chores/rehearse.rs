//! Finding out before the first prompt what would keep every task from landing.

use anyhow::Result;

use super::context::{ChoreContext, approval_of};
use crate::os::git::Snapshot;
use crate::policy::goal::{Ruling, TestResults};
use crate::policy::work::{Approval, ChoreResult};
use crate::supervisor::checking::{Checked, Suites, named};
use crate::text::tail;

impl ChoreContext<'_> {
    /// Tries the checks and the hook where the tasks will be: in a worktree if there are several jobs.
    pub fn rehearse(&mut self, checks: Option<&[String]>) -> Result<ChoreResult> {
        if let Some(job) = self.worktree_job
            && let Some(message) = self.prepare_worktree(job)?
        {
            return Ok(ChoreResult::Error { message });
        }
        let may_fail = checks.is_none();
        if may_fail && self.runner.setup.settings.junit.trim().is_empty() {
            return Ok(ChoreResult::Checked(Approval::Given(())));
        }
        let before = Snapshot::take(&self.git)?;
        self.note_untouchables(&before)?;
        let checked = self.check(checks.unwrap_or(&self.list.checks), &Suites::default())?;
        self.runner
            .test_records()
            .save_start(&self.git.hash("HEAD")?, &checked)?;
        self.tell_how_tests_are_judged(&checked, may_fail);
        if may_fail {
            self.take_back_outputs(&before.tree)?;
            return Ok(ChoreResult::Checked(Approval::Given(())));
        }
        let mut approval = approval_of(&checked, "the shared checks already fail");
        if approval == Approval::Given(()) {
            approval = self.try_hook()?;
        }
        let has_message_hook = self.project.own_file("hooks/commit-msg")?.exists();
        if approval == Approval::Given(())
            && has_message_hook
            && !self.runner.setup.settings.uses_verifier()
        {
            approval = self.try_titles()?;
        }
        self.take_back_outputs(&before.tree)?;
        Ok(ChoreResult::Checked(approval))
    }

    fn tell_how_tests_are_judged(&mut self, checked: &Checked, may_fail: bool) {
        let junit = self.runner.setup.settings.junit.trim();
        if !junit.is_empty() && checked.suites.0.is_empty() {
            self.notes.push(format!(
                "no shared check has written JUnit XML to {junit}, so only exit codes count"
            ));
        }
        if !may_fail {
            return;
        }
        let failed = checked
            .results
            .iter()
            .filter(|check| check.verdict == Ruling::Fail);
        for check in failed {
            let tests = checked.suites.0.get(&check.command);
            let failing = named(tests.map(TestResults::failing).unwrap_or_default());
            self.notes.push(if failing.is_empty() {
                format!(
                    "no task can land unless it mends this check, which names no failing test: `{}` {}",
                    check.command, check.end
                )
            } else {
                format!("these tests already fail, and may go on failing: {failing}")
            });
        }
    }

    /// On a branch like a task's, since many hooks refuse any commit on the main one.
    fn try_hook(&mut self) -> Result<Approval<()>> {
        if !self.project.own_file("hooks/pre-commit")?.exists() {
            return Ok(Approval::Given(()));
        }
        let (branch, tip) = (
            self.new_branch_name("trial of the hooks")?,
            self.git.hash("HEAD")?,
        );
        self.stand_at(&branch, &tip)?;
        let tried =
            self.git_with_hooks()?
                .attempt(&["hook", "run", "--ignore-missing", "pre-commit"]);
        // A stop must not leave the tree on that branch.
        self.git = self.git.clone().cancel(Default::default());
        self.go_home(&tip)?;
        self.drop_branch_at(&branch, &tip)?;
        let (outcome, _) = tried?;
        Ok(if outcome.succeeded() {
            Approval::Given(())
        } else {
            Approval::Refused {
                reason: "git's pre-commit hook already refuses".into(),
                output: format!(
                    "{}\n[the hook {}]",
                    tail(outcome.output.trim(), 2000),
                    outcome.end
                ),
            }
        })
    }
}
