//! Moving the user's branch forward to a task's commit. Nothing else in codeman moves it.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;

use super::context::{ChoreContext, full_name};
use crate::os::files;
use crate::os::git::{Snapshot, await_locks};
use crate::policy::work::{ChoreResult, Merged, TaskAt};
use crate::text::one_line;

impl ChoreContext<'_> {
    pub fn merge(&mut self, task: &TaskAt, commit: &str) -> Result<ChoreResult> {
        let (branch, base, target) = (&task.start.branch, &task.start.commit, &self.runner.branch);
        await_locks(&self.project, &[target, branch], &self.runner.cancel)?;
        self.runner.test_records().on_task_landing(branch, commit)?;
        let tip = self.target_tip()?;
        if tip == *base && commit != base {
            if let Some(reason) = self.fast_forward(base, commit)? {
                return Ok(ChoreResult::InTheWay { reason });
            }
        } else if !self.project.is_ancestor(commit, &tip)? {
            return Ok(ChoreResult::Merged(Merged::Outdated));
        }
        if self.is_on(branch)? {
            let tip = self.target_tip()?;
            if tip != commit {
                self.set_files_and_tell(&tip, commit)?;
            }
            self.go_home(&tip)?;
        }
        self.drop_branch_at(branch, commit)?;
        self.mark_in_project(task)?;
        self.shelve_ignored_files()?;
        let log = [
            "log",
            "--no-show-signature",
            "--format=%h %s",
            &format!("{base}..{commit}"),
            "--",
        ];
        let commits = self.git.text(&log)?.lines().map(String::from).collect();
        Ok(ChoreResult::Merged(Merged::Landed { commits }))
    }

    /// Returns what of the person's is in the way, if anything is.
    fn fast_forward(&mut self, base: &str, commit: &str) -> Result<Option<String>> {
        let (project, target) = (&self.project, &self.runner.branch);
        if let Some(command) = project.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "a `git {command}` is unfinished; finish it or abort it"
            )));
        }
        let current = project.branch()?;
        if current.as_ref() == Some(target) {
            return self.fast_forward_with_files(base, commit);
        }
        let reference = full_name(target);
        let holder = project.text(&["for-each-ref", "--format=%(worktreepath)", &reference])?;
        if !holder.is_empty() {
            return Ok(Some(format!(
                "{target} is checked out in {holder}; switch away from it there"
            )));
        }
        // With the old tip named, git refuses if somebody has just moved the branch.
        project.run(&[
            "update-ref",
            "-m",
            "codeman: land a task",
            &reference,
            commit,
            base,
        ])?;
        if self.worktree_job.is_some() {
            let current = current.unwrap_or("no branch".into());
            self.notes.push(format!(
                "{target} has moved on, while the project stays on {current}"
            ));
        }
        Ok(None)
    }

    /// git refuses to overwrite a file that a person has changed, but leaves one alone whose new version is staged.
    fn fast_forward_with_files(&mut self, base: &str, commit: &str) -> Result<Option<String>> {
        let mut staged: Vec<PathBuf> = Vec::new();
        if let Some(name) = self.versioned_source()?
            && self.project_has_edited(&name)?
        {
            staged.push(name.into());
        }
        if self.memo.is_repeat {
            staged.extend(self.already_written(commit)?);
        }
        // In a file, since without any names, as from the pipe of a killed codeman, `reset` would move the branch.
        let names: Vec<_> = staged
            .iter()
            .map(|path| path.as_os_str().as_bytes())
            .collect();
        let file = self.job_file(".staged");
        files::replace(&file, &names.join(&0))?;
        let file = format!("--pathspec-from-file={}", file.display());
        let stage = |revision| {
            let reset = [
                "--literal-pathspecs",
                "reset",
                "-q",
                &file,
                "--pathspec-file-nul",
                revision,
            ];
            if staged.is_empty() {
                Ok(())
            } else {
                self.project.run(&reset)
            }
        };
        stage(commit)?;
        let flags = [
            "-q",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
        ];
        let (outcome, _) = self
            .project
            .attempt(&[&["merge"], &flags[..], &[commit]].concat())?;
        if self.project.is_ancestor(commit, "HEAD")? {
            return self
                .follow_submodules_in_project(base, commit)
                .map(|()| None);
        }
        stage("HEAD")?;
        self.runner.ensure_room()?;
        Ok(Some(format!(
            "git cannot bring it into the project: {}",
            one_line(&outcome.output, 300)
        )))
    }

    /// The files that a fast-forward changes, and that are as in `commit` already because one was cut off.
    fn already_written(&self, commit: &str) -> Result<Vec<PathBuf>> {
        let on_disk = Snapshot::take(&self.project)?.tree;
        let still_to_write =
            HashSet::<_>::from_iter(self.project.differing(&on_disk, commit, "ADMT")?);
        let mut names = self.project.differing("HEAD", commit, "ADMT")?;
        names.retain(|name| !still_to_write.contains(name));
        Ok(names)
    }
}
