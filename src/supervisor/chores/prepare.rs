//! Beginning a task on a branch of its own, at the tip of the user's.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::context::{ChoreContext, full_name, listed};
use crate::os::git::Snapshot;
use crate::policy::work::{ChoreResult, Origin, StartPoint};

/// The change from `before` to `tip`.
#[derive(Serialize, Deserialize)]
pub(super) struct EarlierWork {
    branch: String,
    pub before: String,
    pub tip: String,
}

impl ChoreContext<'_> {
    pub fn prepare(&mut self, id: &str, title: &str, origin: &Origin) -> Result<ChoreResult> {
        if let Some(job) = self.worktree_job
            && let Some(message) = self.prepare_worktree(job)?
        {
            return Ok(ChoreResult::Error { message });
        }
        let earlier = self.earlier_work(origin)?;
        let branch = match &earlier {
            Some(earlier) => earlier.branch.clone(),
            None => self.new_branch_name(&format!("{id} {title}"))?,
        };
        self.await_locks(&branch)?;
        // The files are changed only after this is noted, so a second try finds them as the first did.
        let mut start: StartPoint = match self.memo.get("start") {
            Some(json) if self.is_on(&branch)? => serde_json::from_str(json)?,
            _ => {
                let (tip, snapshot) = (self.git.hash("HEAD")?, Snapshot::take(&self.git)?);
                if self.worktree_job.is_none()
                    && let Some(reason) = self.what_keeps_a_task_out(&snapshot)?
                {
                    return Ok(ChoreResult::InTheWay { reason });
                }
                self.note_untouchables(&snapshot)?;
                self.copy_unversioned_source()?;
                let start = StartPoint {
                    has_edited_list: snapshot.tree != self.git.tree_of(&tip)?,
                    commit: tip,
                    files: snapshot.tree,
                    branch: branch.clone(),
                };
                self.memo.note("start", serde_json::to_string(&start)?)?;
                start
            }
        };
        let found = start.files.clone();
        let mut files = found.clone();
        if let Some(base) = self.joined(&origin.after)? {
            start.move_to(&base);
            files = base;
        }
        if let Some(earlier) = earlier {
            files = self.replay_on(&earlier.before, &earlier.tip, &files)?.tree;
        }
        self.stand_at(&branch, &start.commit)?;
        if files != found {
            self.set_files(&files, &found)?;
            self.unstage()?;
        }
        Ok(ChoreResult::Prepared {
            folder: self.folder.clone(),
            notes: self.hand_out_notes()?,
            start,
        })
    }

    /// The work that a retried task goes on with, unless its branch is gone.
    fn earlier_work(&mut self, origin: &Origin) -> Result<Option<EarlierWork>> {
        let Some((branch, base)) = &origin.earlier else {
            return Ok(None);
        };
        if self.memo.get("earlier").is_none()
            && let Some(work) = self.work_on(branch, base.as_deref())?
        {
            self.memo.note("earlier", serde_json::to_string(&work)?)?;
        }
        Ok(self
            .memo
            .get("earlier")
            .map(serde_json::from_str)
            .transpose()?)
    }

    /// A task's own change on its branch, to which the person may have added.
    pub fn work_on(&self, branch: &str, base: Option<&str>) -> Result<Option<EarlierWork>> {
        let git = self.project.clone().without_hooks();
        let Some(tip) = git.resolve(&full_name(branch))? else {
            return Ok(None);
        };
        let base = match base {
            Some(base) if git.is_ancestor(base, &tip).unwrap_or(false) => base.to_owned(),
            _ => git.text(&["merge-base", &tip, &self.target_tip()?])?,
        };
        let before = self.footing_of(&tip, &base, branch)?;
        let branch = branch.into();
        Ok(Some(EarlierWork {
            branch,
            before,
            tip,
        }))
    }

    /// A commit that has the work of all of these branches. A branch that is gone has been merged by the person.
    fn joined(&self, branches: &[String]) -> Result<Option<String>> {
        let mut tips = Vec::new();
        for branch in branches {
            tips.push(
                self.git
                    .resolve(&full_name(branch))?
                    .map_or_else(|| self.target_tip(), Ok)?,
            );
        }
        let Some(mut joined) = tips.first().cloned() else {
            return Ok(None);
        };
        for tip in &tips[1..] {
            if self.git.is_ancestor(&joined, tip)? {
                joined.clone_from(tip);
            } else if !self.git.is_ancestor(tip, &joined)? {
                let merge = self.git.text(&["merge-tree", "--write-tree", &joined, tip]);
                let tree = merge.ok().with_context(|| {
                    format!(
                        "the branches {} conflict, and a task depends on them all",
                        branches.join(", ")
                    )
                })?;
                joined = self.git.commit_tree(
                    &tree,
                    &[&joined, tip],
                    "Merge what the next task depends on",
                )?;
            }
        }
        Ok(Some(joined))
    }

    /// What the person has in the project that would be taken for the task's work.
    fn what_keeps_a_task_out(&self, snapshot: &Snapshot) -> Result<Option<String>> {
        let target = &self.runner.branch;
        if let Some(command) = self.git.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "a `git {command}` is unfinished; finish it or abort it"
            )));
        }
        if !self.is_on(target)? {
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
