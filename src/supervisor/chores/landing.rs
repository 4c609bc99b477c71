//! Bringing a worktree's work to the user's branch: first on top of it, and after its commit into it.

use std::collections::HashSet;

use anyhow::{Context, Result};

use super::context::{ChoreContext, literal};
use crate::os::files;
use crate::os::git::{Rebase, ScratchIndex, await_locks};
use crate::policy::work::{Merged, Rebased};

const MAX_CONFLICTS_NAMED: usize = 100;

impl ChoreContext<'_> {
    pub fn rebase(&mut self, conflicted: &[String]) -> Result<Rebased> {
        let git = &self.git;
        await_locks(git, &[&self.home], &self.runner.cancel)?;
        let target = self.target();
        let head = self.memo.remember("head", || git.hash("HEAD"))?;
        let onto = self.memo.remember("onto", || git.hash(&target))?;
        let work = self.memo.remember("work", || {
            let files = ScratchIndex::copy_of(git)?.snapshot()?;
            git.text(&[
                "commit-tree",
                "-m",
                "Not committed yet",
                "-p",
                &head,
                &files,
            ])
        })?;

        let mut unresolved = Vec::new();
        for name in conflicted {
            if git.says_yes(&["grep", "-qE", "^(<{7}|>{7}) ", &work, "--", &literal(name)])? {
                unresolved.push(name.clone());
            }
        }
        if !unresolved.is_empty() {
            return Ok(Rebased::Conflict { files: unresolved });
        }
        if git.is_ancestor(&onto, &head)? {
            return Ok(Rebased::Unmoved);
        }
        // Only codeman's marks count in the task file, and one job's would conflict with its neighbour's.
        let source = self.versioned_source()?.map(|name| literal(&name));
        let rebase = Rebase {
            branch: &self.home,
            head: &head,
            work: &work,
            onto: &onto,
            yielding: source.as_deref(),
        };
        let crate::os::git::Rebased {
            mut conflicts,
            is_folded,
        } = rebase.run(git)?;
        self.update_submodules();
        if is_folded {
            let note = format!(
                "the agent's commits up to {head:.10} could not be rebased one by one, and become one"
            );
            self.notes.push(note);
        }
        conflicts.truncate(MAX_CONFLICTS_NAMED);
        Ok(if conflicts.is_empty() {
            Rebased::Moved
        } else {
            Rebased::Conflict { files: conflicts }
        })
    }

    pub fn land(&mut self, done: &[(usize, usize)]) -> Result<Merged> {
        await_locks(&self.project, &[&self.runner.branch], &self.runner.cancel)?;
        let (target, new) = (self.target(), self.git.hash("HEAD")?);
        let old = self.memo.remember("old", || self.project.hash(&target))?;
        let (is_checked_out, source) = (self.is_project_on_target()?, self.versioned_source()?);
        if !self.project.is_ancestor(&new, &target)? {
            if !self.project.is_ancestor(&target, &new)? {
                return Ok(Merged::Outdated);
            }
            if is_checked_out {
                self.fast_forward(&new, source.as_deref())?;
            } else {
                // Unlike `update-ref`, this refuses a branch that is checked out in some other worktree.
                let refs = format!("refs/heads/{}:{target}", self.home);
                self.project
                    .run(&["fetch", "-q", "--no-recurse-submodules", ".", &refs])?;
            }
        }
        if let Some(path) = &self.list.source
            && (is_checked_out || source.is_none())
        {
            self.set_marks(path, done);
        }
        let commits = self.committed_since(&old)?;
        Ok(Merged::Landed { commits })
    }

    pub fn is_project_on_target(&self) -> Result<bool> {
        Ok(self.project.branch()?.as_ref() == Some(&self.runner.branch))
    }

    /// git refuses to overwrite a file that a person has changed, but leaves one alone whose new version is staged.
    fn fast_forward(&self, new: &str, source: Option<&str>) -> Result<()> {
        let project = &self.project;
        let mut staged = Vec::new();
        if let Some(name) = source
            && !project.changed_files(&[&literal(name)])?.is_empty()
        {
            staged.push(name.as_bytes().to_vec());
        }
        if self.memo.is_repeat {
            staged.extend(self.already_written(new)?);
        }
        // In a file, since without any names, as from the pipe of a killed codeman, `reset` would move the branch.
        let names = self.job_file(".staged");
        files::replace(&names, &staged.join(&0))?;
        let names = format!("--pathspec-from-file={}", names.display());
        let stage = |commit| {
            if staged.is_empty() {
                return Ok(());
            }
            project.run(&[
                "--literal-pathspecs",
                "reset",
                "-q",
                &names,
                "--pathspec-file-nul",
                commit,
            ])
        };
        stage(new)?;
        let flags = [
            "--ff-only",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
        ];
        let merged = project.run(
            &[
                &["-c", "merge.autoStash=false", "merge", "-q"],
                &flags[..],
                &[new],
            ]
            .concat(),
        );
        if merged.is_err() {
            stage("HEAD")?;
        }
        merged.context("the project's own tree is in the way")
    }

    /// The files that a fast-forward to `new` changes, and that are as in `new` already because one was cut off.
    fn already_written(&self, new: &str) -> Result<Vec<Vec<u8>>> {
        let files = ScratchIndex::copy_of(&self.project)?.snapshot()?;
        let differing = |from| {
            self.project
                .fields(&["diff-tree", "-r", "-z", "--name-only", from, new])
        };
        let still_to_write: HashSet<_> = differing(&files)?.into_iter().collect();
        let mut names = differing("HEAD")?;
        names.retain(|name| !still_to_write.contains(name));
        Ok(names)
    }
}
