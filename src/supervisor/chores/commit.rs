//! Committing a verified task, as the user and through their hooks.

use std::path::PathBuf;

use anyhow::Result;

use super::context::{ChoreContext, literal};
use crate::os::git::{ScratchIndex, await_locks, nested_repositories};
use crate::policy::work::{Approval, StartPoint};
use crate::text::tail;

impl ChoreContext<'_> {
    pub fn commit(
        &mut self,
        title: &str,
        place: usize,
        done: &[(usize, usize)],
        start: &StartPoint,
        was_refused: bool,
    ) -> Result<Approval<Vec<String>>> {
        await_locks(&self.git, &[&self.home], &self.runner.cancel)?;
        let head = self.memo.remember("head", || self.git.hash("HEAD"))?;
        if self.memo.is_repeat {
            let subjects =
                self.git
                    .text(&["log", "--format=%s", &format!("{head}..HEAD"), "--"])?;
            if subjects.contains(title) {
                // A git that was killed just after its commit has not written the index.
                self.git.run(&["reset", "-q"])?;
                return self.committed_since(&start.commit).map(Approval::Given);
            }
        }
        if let Some(output) = self.obstacle()? {
            return Ok(Approval::Refused {
                reason: "git cannot commit it as it is".into(),
                output,
            });
        }

        // An agent that has found a message which the user's hooks accept leaves only the mark to commit.
        let agent_has_committed =
            was_refused && head != start.commit && self.git.changed_files(&[])?.is_empty();
        let message = if agent_has_committed {
            self.git
                .text(&["log", "--no-show-signature", "-n1", "--format=%s"])?
        } else {
            title.to_owned()
        };
        let source = self.source_to_mark()?;
        if let Some(source) = &source {
            self.set_marks(source, &[done, &[(place, place)]].concat());
        }
        self.add_all()?;
        if self.git.says_yes(&[
            "diff-index",
            "--cached",
            "--quiet",
            "--ignore-submodules=none",
            "HEAD",
            "--",
        ])? {
            return self.committed_since(&start.commit).map(Approval::Given);
        }
        let (outcome, stdout) =
            self.git
                .attempt(&["commit", "-q", "--cleanup=whitespace", "-m", &message])?;
        // A post-commit hook that hangs does not undo the commit.
        if outcome.succeeded() || self.git.hash("HEAD")? != head {
            return self.committed_since(&start.commit).map(Approval::Given);
        }
        if let Some(source) = &source {
            self.set_marks(source, done);
        }
        self.git.run(&["reset", "-q"])?;
        let stdout = String::from_utf8_lossy(&stdout);
        let said = format!("{}{}", tail(&stdout, 2000), outcome.output);
        Ok(Approval::Refused {
            reason: "a git hook or git itself refused the commit".into(),
            output: format!(
                "{}\n[`git commit` {}, with the message {message:?}]",
                said.trim_end(),
                outcome.end
            ),
        })
    }

    /// Leaves out a repository that a person has put in the tree.
    fn add_all(&self) -> Result<()> {
        let files = ScratchIndex::copy_of(&self.git)?.snapshot()?;
        self.git.run(&["read-tree", "--reset", &files])?;
        // Hooks that ask git what is not staged need fresh records of the files.
        self.git.run(&["update-index", "-q", "--refresh"])
    }

    /// What the agent must mend before anything can be committed. If it has only gone on on a new branch, the job's
    /// own branch is moved there.
    fn obstacle(&self) -> Result<Option<String>> {
        let git = &self.git;
        if let Some(command) = git.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "A `git {command}` is unfinished. Finish it or abort it."
            )));
        }
        for name in nested_repositories(git)? {
            if !self.is_untouchable(&name)? {
                return Ok(Some(format!(
                    "{name} is a git repository of its own. Remove its .git, or ignore it."
                )));
            }
        }
        for name in git.changed_files(&[])? {
            let inner = git.in_folder(&name);
            let is_submodule = !name.ends_with('/') && inner.dir().join(".git").exists();
            if is_submodule && !inner.dir().is_symlink() && !inner.changed_files(&[])?.is_empty() {
                return Ok(Some(format!(
                    "The submodule {name} has changes that are not committed in it."
                )));
            }
        }
        if git.branch()?.as_ref() != Some(&self.home) {
            let home = format!("refs/heads/{}", self.home);
            let tip = git.hash(&home)?;
            if !git.is_ancestor(&tip, "HEAD")? {
                return Ok(Some(format!(
                    "The work must be on the branch {}, and is not.",
                    self.home
                )));
            }
            git.run(&["update-ref", &home, "HEAD", &tip])?;
            git.run(&["symbolic-ref", "HEAD", &home])?;
        }
        Ok(None)
    }

    /// The task file that goes with this commit. In a worktree that is its own copy, if the file is versioned.
    fn source_to_mark(&self) -> Result<Option<PathBuf>> {
        if self.worktree_job.is_none() {
            return Ok(self.list.source.clone());
        }
        let Some(name) = self.versioned_source()? else {
            return Ok(None);
        };
        // What the user has not committed of it is not in the worktree yet.
        let path = literal(&name);
        if self.project.dir().join(&name).exists()
            && self.is_project_on_target()?
            && !self.project.changed_files(&[&path])?.is_empty()
        {
            let index = ScratchIndex::copy_of(&self.project)?;
            index.run(&["add", "--all", "--", &path])?;
            let files = index.text(&["write-tree"])?;
            let git = self.git.clone().without_hooks();
            if git.dir().join(&name).exists() {
                git.run(&["add", "--all", "--", &path])?;
            }
            git.run(&["checkout", "-q", "--no-overlay", &files, "--", &path])?;
        }
        Ok(Some(self.git.dir().join(name)))
    }
}
