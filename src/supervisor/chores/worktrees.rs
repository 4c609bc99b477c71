//! Making each job's worktree, bringing it up to date for a task, and removing it.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::context::ChoreContext;
use crate::os::files;
use crate::os::git::{Git, Rewind, await_locks, untouchable_paths};
use crate::policy::work::ChoreResult;
use crate::text::{one_line, tail};

/// The user's own rules for their agent. git does not bring them to a worktree, and without them the agent would be
/// allowed more there than in the project.
const PERSONAL_RULES: [&str; 4] = [
    ".claude/settings.local.json",
    "CLAUDE.local.md",
    ".codex/config.toml",
    "AGENTS.override.md",
];

/// git fails if it comes upon a worktree that another git has half made or half removed.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

impl ChoreContext<'_> {
    /// Puts the job's worktree at the tip of the user's branch. Returns why `setup` failed, if it did.
    pub fn prepare_worktree(&mut self, job: usize) -> Result<Option<String>> {
        let (target, ready) = (self.target(), self.job_file(".ready"));
        let is_new = !(ready.exists() && self.git.dir().join(".git").exists());
        if is_new {
            self.remove_worktree(job)?;
            let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
            let path = self.git.dir().to_string_lossy();
            let add = [
                "worktree",
                "add",
                "-q",
                "-f",
                "-f",
                "--no-track",
                "-B",
                &self.home,
                &path,
                &target,
            ];
            self.project.run(&add)?;
        } else {
            await_locks(&self.git, &[&self.home], &self.runner.cancel)?;
            self.save_leftovers(job)?;
            self.git
                .run(&["checkout", "-q", "--no-track", "-B", &self.home, &target])?;
        }
        self.update_submodules();
        // git has no empty folders.
        std::fs::create_dir_all(&self.folder)?;
        if is_new {
            self.copy_personal_rules()?;
            if let Some(complaint) = self.set_up(job)? {
                // Nobody has worked here, so there is nothing to save.
                self.delete_worktree(job)?;
                return Ok(Some(complaint));
            }
            files::replace(&ready, b"")?;
        }
        Ok(None)
    }

    /// Brings the submodules that the project uses to their recorded commits. Without a network that may fail, which
    /// matters only to a task that needs them, and then its checks say so.
    pub fn update_submodules(&self) {
        if self.git.dir().join(".gitmodules").exists() {
            let _ = self.git.run(&["submodule", "update", "-q", "--recursive"]);
        }
    }

    fn copy_personal_rules(&self) -> Result<()> {
        for (from, to) in [
            (self.project.dir(), self.git.dir()),
            (&self.runner.dir, &self.folder),
        ] {
            for name in PERSONAL_RULES {
                let (from, to) = (from.join(name), to.join(name));
                if let Some(folder) = to.parent().filter(|_| from.is_file() && !to.exists()) {
                    std::fs::create_dir_all(folder)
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
            return Ok(Some(format!(
                "`setup` {}: {}",
                outcome.end,
                tail(outcome.output.trim(), 2000)
            )));
        }
        let changed = self.git.changed_files(&[])?;
        Ok((!changed.is_empty()).then(|| {
            let names = one_line(&changed.join(", "), 300);
            format!("`setup` left files that would be committed with a task: {names}; add them to .gitignore")
        }))
    }

    pub fn clean_up(&mut self) -> Result<ChoreResult> {
        for job in 0..self.runner.jobs {
            let git = self.git_of(job)?;
            let unshared = [
                "submodule",
                "foreach",
                "-q",
                "--recursive",
                "git rev-list -n1 --all --not --remotes --tags",
            ];
            if git.dir().join(".gitmodules").exists()
                && git.text(&unshared).is_ok_and(|it| !it.is_empty())
            {
                let tree = git.dir().display();
                self.notes.push(format!(
                    "{tree} is kept, because a submodule there has commits that exist nowhere else"
                ));
            } else {
                self.remove_worktree(job)?;
            }
        }
        Ok(ChoreResult::CleanedUp)
    }

    fn git_of(&self, job: usize) -> Result<Git> {
        Ok(self.project.in_folder(self.runner.job_tree(job)?))
    }

    /// It may be left from a night that was killed and never resumed.
    fn remove_worktree(&mut self, job: usize) -> Result<()> {
        let git = self.git_of(job)?;
        // One whose checkout was cut off has no index, and one whose removal was cut off is saved already.
        let is_whole =
            git.dir().join(".git").exists() && git.own_file("index").is_ok_and(|it| it.exists());
        let fact = format!("saved {job}");
        if is_whole && !self.memo.has(&fact) {
            await_locks(&git, &[&self.runner.job_branch(job)], &self.runner.cancel)?;
            self.save_leftovers(job)?;
        }
        self.memo.remember(&fact, || Ok(String::new()))?;
        self.delete_worktree(job)
    }

    fn delete_worktree(&self, job: usize) -> Result<()> {
        let (tree, branch) = (self.runner.job_tree(job)?, self.runner.job_branch(job));
        if tree.exists() {
            std::fs::remove_dir_all(&tree)
                .with_context(|| format!("cannot remove {}", tree.display()))?;
        }
        let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        if self.project.work_trees()?.contains(&tree) {
            self.project
                .run(&["worktree", "remove", "-f", "-f", &tree.to_string_lossy()])?;
        }
        let reference = format!("refs/heads/{branch}");
        if let Some(tip) = self.project.resolve(&reference)? {
            await_locks(&self.project, &[&branch], &self.runner.cancel)?;
            // Somebody has deleted the worktree, and the branch is all that is left of its work.
            if !self.project.is_ancestor(&tip, &self.target())?
                && !self.is_on_another_branch(&tip)?
            {
                self.project.run(&[
                    "branch",
                    "--no-track",
                    &format!("codeman/left-{tip:.10}"),
                    &tip,
                ])?;
            }
            self.project.run(&["update-ref", "-d", &reference, &tip])?;
        }
        Ok(())
    }

    fn is_on_another_branch(&self, commit: &str) -> Result<bool> {
        let holders = self.project.text(&[
            "for-each-ref",
            "--count=2",
            "--contains",
            commit,
            "refs/heads",
        ])?;
        Ok(holders.lines().count() > 1)
    }

    /// Between two tasks a worktree holds nothing that has not landed, unless a person or a hook has written there.
    fn save_leftovers(&mut self, job: usize) -> Result<()> {
        let git = self.git_of(job)?;
        let commit = git.text(&["merge-base", "HEAD", &self.target()])?;
        if git.hash("HEAD")? == commit && git.changed_files(&[])?.is_empty() {
            return Ok(());
        }
        let words = format!("left in job {}", job + 1);
        let branch = self.new_branch_name(&words, &words)?;
        let rewind = Rewind {
            home: Some(&self.runner.job_branch(job)),
            commit: &commit,
            files: &git.hash(&format!("{commit}^{{tree}}"))?,
            untouchable: &untouchable_paths(&git)?,
            branch: &branch,
            message: &format!("Files {words}\n"),
            always_branches: true,
        };
        self.notes.extend(rewind.run(&git)?);
        self.notes
            .push(format!("what was {words} is on the branch {branch}"));
        Ok(())
    }
}
