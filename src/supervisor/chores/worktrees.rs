//! Making each job's worktree, bringing it up to date for a task, and removing it. Between tasks it is on no branch.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::context::{ChoreContext, listed};
use super::ignored::made_since;
use super::memo::Memo;
use super::submodules::first_unshared;
use crate::os::files;
use crate::os::git::Snapshot;
use crate::policy::work::ChoreResult;
use crate::supervisor::redirect::Redirect;
use crate::text::tail;

/// The user's own rules for their agent. git does not bring them to a worktree, and without them the agent would be
/// allowed more there than in the project.
pub(super) const PERSONAL_RULES: [&str; 4] = [
    ".claude/settings.local.json",
    "CLAUDE.local.md",
    ".codex/config.toml",
    "AGENTS.override.md",
];

/// git fails if it comes upon a worktree that another git has half made or half removed.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

impl ChoreContext<'_> {
    /// Puts the job's worktree at the tip of the user's branch. Returns why it cannot be used, if it cannot.
    pub fn prepare_worktree(&mut self, job: usize) -> Result<Option<String>> {
        let (tip, ready) = (self.target_tip()?, self.job_file(".ready"));
        if ready.exists() && self.git.dir().join(".git").exists() {
            self.await_locks(&self.runner.branch)?;
            self.set_files_and_tell(&tip, "HEAD")?;
            return self.go_home(&tip).map(|()| None);
        }
        if let Some(reason) = self.remove_worktree()? {
            return Ok(Some(reason));
        }
        {
            let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
            let path = self.git.dir().to_string_lossy();
            self.project
                .run(&["worktree", "add", "-q", "-f", "-f", "--detach", &path, &tip])?;
        }
        self.follow_submodules(&tip)?;
        // git has no empty folders.
        std::fs::create_dir_all(&self.folder)?;
        self.copy_personal_rules()?;
        let complaint = match self.set_up(job)? {
            None => Redirect::install(&self.project, &self.git)?,
            complaint => complaint,
        };
        if let Some(complaint) = complaint {
            // Nobody has worked here, so there is nothing to save.
            self.delete_worktree()?;
            return Ok(Some(complaint));
        }
        files::replace(&ready, b"").map(|()| None)
    }

    fn copy_personal_rules(&self) -> Result<()> {
        for (from, to) in [
            (self.project.dir(), self.git.dir()),
            (&self.runner.dir, &self.folder),
        ] {
            for name in PERSONAL_RULES {
                let (from, to) = (from.join(name), to.join(name));
                if from.is_file() && !to.exists() {
                    std::fs::create_dir_all(to.parent().unwrap_or(&to))
                        .and_then(|()| std::fs::copy(&from, &to))
                        .with_context(|| format!("cannot copy {} to a worktree", from.display()))?;
                }
            }
        }
        Ok(())
    }

    fn set_up(&self, job: usize) -> Result<Option<String>> {
        let setup = self.runner.setup.settings.setup.trim();
        if setup.is_empty() {
            return Ok(None);
        }
        let command = self.command(setup).env("CODEMAN_PROJECT", &self.runner.dir);
        let outcome = command.env("CODEMAN_JOB", (job + 1).to_string()).run();
        if !outcome.succeeded() {
            let said = tail(outcome.output.trim(), 2000);
            return Ok(Some(format!("`setup` {}: {said}", outcome.end)));
        }
        let changed = self.git.changed_files(&[])?;
        Ok((!changed.is_empty()).then(|| {
            let names = listed(&changed);
            format!("`setup` left files that would be committed with a task: {names}; add them to .gitignore")
        }))
    }

    pub fn clean_up(&mut self) -> Result<ChoreResult> {
        for job in 0..self.runner.jobs {
            let memo = Memo::blank(self.job_file(".leftovers"));
            let mut tree = ChoreContext::of_job(self.runner, Some(job), memo, self.marker.clone())?;
            let kept = tree.remove_worktree()?;
            self.notes.extend(tree.notes.into_iter().chain(kept));
        }
        Ok(ChoreResult::CleanedUp)
    }

    /// It may be left from a night that was killed and never resumed. Returns why it is kept, if it is.
    pub fn remove_worktree(&mut self) -> Result<Option<String>> {
        let (tree, saved) = (self.git.dir().to_owned(), self.job_file(".saved"));
        // One whose checkout was cut off has no index, and one whose removal was cut off is saved already.
        let is_whole = tree.join(".git").exists()
            && self.git.own_file("index").is_ok_and(|index| index.exists());
        if is_whole && !saved.exists() {
            self.await_locks(&self.runner.branch)?;
            if let Some(submodule) = first_unshared(&self.git, &self.project)? {
                return Ok(Some(format!(
                    "{} is kept, because its submodule {submodule} has work that exists nowhere else; remove it once you have that",
                    tree.display()
                )));
            }
            self.save_leftovers()?;
            files::replace(&saved, b"")?;
        }
        self.delete_worktree()?;
        if saved.exists() {
            std::fs::remove_file(saved)?;
        }
        Ok(None)
    }

    /// Between two tasks a worktree holds nothing of its own, unless a person or a killed night has written there.
    fn save_leftovers(&mut self) -> Result<()> {
        let snapshot = Snapshot::take(&self.git)?;
        self.shelve(&snapshot.repositories, "repositories of their own")?;
        if self.job_file(".ready").exists() {
            self.shelve_ignored_files()?;
        } else {
            // Nothing says what `setup` made in the worktree of an earlier night, so all but build output is kept.
            let files = made_since(self.git.dir(), &snapshot.ignored, std::time::UNIX_EPOCH);
            self.shelve(&files, "an earlier night's ignored files")?;
        }
        self.shelve_withheld(&snapshot.tree, |_| true)?;
        let unshared = self
            .git
            .text(&["rev-list", "-n1", "HEAD", "--not", "--branches"])?;
        if snapshot.tree != self.git.tree_of("HEAD")? || !unshared.is_empty() {
            let words = format!("left in job {}", self.worktree_job.unwrap_or(0) + 1);
            let branch = self.new_branch_name(&words)?;
            let commit = self.commit_of(&snapshot, &[], &format!("Files {words}\n"))?;
            let commit = self.fit_to_keep(&commit)?;
            self.git
                .run(&["branch", "--force", "--no-track", &branch, &commit])?;
            self.notes
                .push(format!("what was {words} is on the branch {branch}"));
        }
        Ok(())
    }

    fn delete_worktree(&self) -> Result<()> {
        let tree = self.git.dir().to_owned();
        Redirect::remove(&tree)?;
        if tree.exists() {
            std::fs::remove_dir_all(&tree)
                .with_context(|| format!("cannot remove {}", tree.display()))?;
        }
        let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        if self.project.work_trees()?.contains(&tree) {
            self.project
                .run(&["worktree", "remove", "-f", "-f", &tree.to_string_lossy()])?;
        }
        Ok(())
    }
}
