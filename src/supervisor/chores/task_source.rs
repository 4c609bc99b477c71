//! The task file or folder, which is codeman's to mark. No other chore knows where it lies or what it is.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::context::ChoreContext;
use crate::os::files;
use crate::os::git::{Git, ScratchIndex, literal};
use crate::os::work_tree::WorkTree;
use crate::policy::backlog::{Task, TaskStatus};
use crate::policy::work::TaskAt;
use crate::store::task_list;

/// The path of a file or folder from the top of the tree, unless it lies outside or is ignored.
pub(super) fn versioned_name(tree: &WorkTree, path: Option<&Path>) -> Result<Option<String>> {
    let Some(name) = path.and_then(|path| tree.relative(path)) else {
        return Ok(None);
    };
    let name = name.to_string_lossy().into_owned();
    let is_ignored = Git::at(&tree.root).says_yes(&["check-ignore", "-q", &format!("./{name}")])?;
    Ok((!is_ignored).then_some(name))
}

/// The tree `tree`, with the file or folder `name` as it is on disk where `git` runs.
fn with_path_on_disk(git: &Git, tree: &str, name: &str) -> Result<String> {
    let index = ScratchIndex::copy_of(git)?;
    index.run(&["read-tree", "--reset", tree])?;
    index.run(&["add", "--all", "--force", "--sparse", "--", &literal(name)])?;
    index.text(&["write-tree"])
}

impl ChoreContext<'_> {
    /// The task file's path from the top of the project, if it is part of the commits.
    pub fn versioned_source(&self) -> Result<Option<String>> {
        versioned_name(&self.project_tree, self.list.source.as_deref())
    }

    /// Whether the person has edits to the task file that are not committed. They go with the next task that lands.
    pub fn project_has_edited(&self, name: &str) -> Result<bool> {
        Ok(self.project.dir().join(name).exists()
            && !self.project.changed_files(&[&literal(name)])?.is_empty())
    }

    /// git cannot bring back a task file that it does not hold, so each task begins with a copy of that.
    pub fn copy_unversioned_source(&self) -> Result<()> {
        if let Some(source) = &self.list.source
            && source.is_file()
            && self.versioned_source()?.is_none()
        {
            files::replace(&self.source_copy(), &std::fs::read(source)?)?;
        }
        Ok(())
    }

    fn source_copy(&self) -> PathBuf {
        self.runner.run_dir.join("chores/task-file")
    }

    /// Takes back an agent's ticks. If tasks are gone from the file, it becomes as it was when the task began.
    /// Returns the tree `files` with the task file as it is afterwards.
    pub fn mend_source(&mut self, task: &TaskAt, files: &str) -> Result<String> {
        let Some(name) = self.versioned_source()? else {
            self.mend_unversioned_source(&task.done)?;
            return Ok(files.into());
        };
        // Marks and edits would conflict between the branches of a night.
        if self.runner.keeps_branches {
            return self.git.with_path(files, &name, &task.start.commit);
        }
        let as_it_was = self.git.with_path(files, &name, &task.start.files)?;
        if as_it_was == files || !self.list.format.can_be_marked() {
            return Ok(as_it_was);
        }
        let missing = self.mark(&self.git.dir().join(&name), &task.done);
        if missing.is_ok_and(|missing| missing.is_empty()) {
            return with_path_on_disk(&self.git, files, &name);
        }
        self.notes.push(format!(
            "tasks were gone from {name}, so it was put back as it was"
        ));
        Ok(as_it_was)
    }

    pub fn mend_unversioned_source(&mut self, done: &[(usize, usize)]) -> Result<()> {
        let Some(source) = &self.list.source else {
            return Ok(());
        };
        if self.versioned_source()?.is_none()
            && self.mark(source, done).is_err()
            && self.source_copy().exists()
        {
            if source.exists() {
                std::fs::rename(source, files::with_suffix(source, ".unreadable"))?;
            }
            files::replace(source, &std::fs::read(self.source_copy())?)?;
            self.notes.push(format!(
                "{} had no tasks, so it was put back",
                source.display()
            ));
            self.mark_and_tell(source, done);
        }
        Ok(())
    }

    /// The tree that is to be committed: the candidate, with the person's own edits to the task file, and the marks.
    pub fn with_marks(&mut self, task: &TaskAt) -> Result<String> {
        let (Some(name), false) = (self.versioned_source()?, self.runner.keeps_branches) else {
            return Ok(task.candidate.clone());
        };
        if !self.list.format.can_be_marked() {
            return Ok(task.candidate.clone());
        }
        let is_on_target = self.project.branch()?.as_ref() == Some(&self.runner.branch);
        let mut tree = task.candidate.clone();
        if self.worktree_job.is_some() && is_on_target && self.project_has_edited(&name)? {
            tree = with_path_on_disk(&self.project.clone().without_hooks(), &tree, &name)?;
        }
        // The marks are made in a copy, so that a kill leaves none in the tree.
        let folder = tempfile::tempdir()?;
        let index = ScratchIndex::copy_of(&self.git)?;
        let copy = Git::clone(&index).env("GIT_WORK_TREE", folder.path());
        if index.resolve(&format!("{tree}:{name}"))?.is_some() {
            copy.run(&[
                "checkout",
                "-q",
                "--ignore-skip-worktree-bits",
                &tree,
                "--",
                &literal(&name),
            ])?;
        }
        self.mark_and_tell(&folder.path().join(&name), &task.done_with_it());
        if !folder.path().join(&name).exists() {
            return Ok(tree);
        }
        copy.run(&["read-tree", "--reset", &tree])?;
        copy.run(&["add", "--all", "--force", "--sparse", "--", &literal(&name)])?;
        copy.text(&["write-tree"])
    }

    /// Marks the project's own copy after a landing, if git has not brought the marks there.
    pub fn mark_in_project(&mut self, task: &TaskAt) -> Result<()> {
        let is_on_target = self.project.branch()?.as_ref() == Some(&self.runner.branch);
        if let Some(source) = &self.list.source
            && (self.worktree_job.is_some() && is_on_target || self.versioned_source()?.is_none())
        {
            self.mark_and_tell(source, &task.done_with_it());
        }
        Ok(())
    }

    /// Marks exactly the tasks at these places done, among those that were not done before the run. Returns the ids
    /// of those that the file no longer has.
    fn mark(&self, source: &Path, done: &[(usize, usize)]) -> Result<Vec<String>> {
        let is_done = |place| {
            done.iter()
                .any(|(first, last)| (*first..=*last).contains(&place))
        };
        let tasks = self.list.tasks.iter().enumerate();
        let marks: Vec<(&Task, bool)> = tasks
            .filter(|(_, task)| task.status != TaskStatus::Done)
            .map(|(place, task)| (task, is_done(place)))
            .collect();
        let missing = task_list::set_marks(source, self.list, &marks)?;
        Ok(missing.into_iter().map(String::from).collect())
    }

    /// A file that cannot be marked is no reason to throw away verified work.
    fn mark_and_tell(&mut self, source: &Path, done: &[(usize, usize)]) {
        let newest = done.last().and_then(|(_, last)| self.list.tasks.get(*last));
        let note = match (self.mark(source, done), newest) {
            (Ok(missing), Some(task)) if missing.contains(&task.id) => {
                format!(
                    "task {} is not marked done, since it cannot be found for sure in the task file",
                    task.id
                )
            }
            (Ok(_), _) => return,
            (Err(error), _) => format!("the task file is not marked: {error:#}"),
        };
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
