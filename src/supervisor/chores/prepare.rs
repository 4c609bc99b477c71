//! Beginning a task on a branch of its own, at the tip of the user's.

use anyhow::Result;

use super::context::{ChoreContext, listed};
use crate::os::git::Snapshot;
use crate::policy::work::{ChoreResult, StartPoint};

impl ChoreContext<'_> {
    pub fn prepare(&mut self, id: &str, title: &str) -> Result<ChoreResult> {
        let branch = self.new_branch_name(&format!("{id} {title}"))?;
        if let Some(job) = self.worktree_job
            && let Some(message) = self.prepare_worktree(job)?
        {
            return Ok(ChoreResult::Error { message });
        }
        self.await_locks(&branch)?;
        let (base, snapshot) = (self.git.hash("HEAD")?, Snapshot::take(&self.git)?);
        if self.worktree_job.is_none()
            && let Some(reason) = self.what_keeps_a_task_out(&branch, &snapshot)?
        {
            return Ok(ChoreResult::InTheWay { reason });
        }
        self.note_untouchables(&snapshot)?;
        self.copy_unversioned_source()?;
        self.stand_at(&branch, &base)?;
        Ok(ChoreResult::Prepared {
            folder: self.folder.clone(),
            start: StartPoint {
                has_edited_list: snapshot.tree != self.git.tree_of(&base)?,
                commit: base,
                files: snapshot.tree,
                branch,
            },
        })
    }

    /// What the person has in the project that would be taken for the task's work.
    fn what_keeps_a_task_out(&self, branch: &str, snapshot: &Snapshot) -> Result<Option<String>> {
        let target = &self.runner.branch;
        if let Some(command) = self.git.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "a `git {command}` is unfinished; finish it or abort it"
            )));
        }
        if !self.is_on(target)? && !self.is_on(branch)? {
            return Ok(Some(format!(
                "the project is not on {target}; run `git switch {target}`"
            )));
        }
        let mut changed = self.git.differing("HEAD", &snapshot.tree, "ADMT")?;
        if let Some(source) = self.versioned_source()? {
            changed.retain(|path| !path.starts_with(&source));
        }
        Ok((!changed.is_empty()).then(|| {
            format!(
                "the project has changes, {}; commit them, or run `git stash -u`",
                listed(&changed)
            )
        }))
    }
}
