//! Where HEAD is in a job's tree, who put it there, and moving it without touching a file.

use std::path::Path;

use anyhow::Result;

use super::context::{ChoreContext, full_name};
use crate::os::git::Git;

/// git notes the committer's name in each commit and each move of HEAD, so this tells the agent's from a person's.
pub(super) const AGENT: &str = "codeman agent";
const MAX_NAME_CHARS: usize = 48;

/// The variable that marks what a backlog's agent does in git. Its commits are folded into one of the user's own.
pub fn agents_identity(dir: &Path) -> Option<(&'static str, &'static str)> {
    let setting = |key: &str, kind| Git::at(dir).text(&["config", kind, key]).ok();
    let signs = setting("commit.gpgSign", "--bool").is_some_and(|value| value == "true");
    // Without a named key, the signer looks for one by the committer's name.
    let needs_name = signs && setting("user.signingKey", "--get").is_none();
    (!needs_name).then_some(("GIT_COMMITTER_NAME", AGENT))
}

impl ChoreContext<'_> {
    pub fn is_on(&self, branch: &str) -> Result<bool> {
        Ok(self.git.branch()?.as_deref() == Some(branch))
    }

    /// Whether the tree is the task's to change: it is on the task's branch, or only its agent can have moved it off.
    pub fn is_tasks_tree(&self, branch: &str) -> Result<bool> {
        if self.worktree_job.is_some() || self.is_on(branch)? {
            return Ok(true);
        }
        let moves = self
            .git
            .text(&["log", "-g", "-n200", "--format=%gn%x09%gs", "HEAD", "--"]);
        let moves = moves.unwrap_or_default();
        let mut since_ours = moves
            .lines()
            .take_while(|line| !line.ends_with(&format!(" to {branch}")))
            .filter(|line| line.contains("checkout") || line.contains("Branch: renamed"))
            .peekable();
        Ok(since_ours.peek().is_some() && since_ours.all(|line| line.starts_with(AGENT)))
    }

    /// Puts the task's branch at `commit`, and HEAD on that branch. The commits that this leaves behind are kept.
    pub fn stand_at(&self, branch: &str, commit: &str) -> Result<()> {
        let reference = full_name(branch);
        let mut tips = vec![self.git.resolve("HEAD")?, self.git.resolve(&reference)?];
        tips.dedup();
        for tip in tips.iter().flatten().filter(|tip| *tip != commit) {
            self.keep(tip)?;
        }
        if tips != [Some(commit.to_owned())] {
            self.git
                .run(&["update-ref", "-m", "codeman", &reference, commit])?;
        }
        self.put_head_on(branch)
    }

    /// It is logged as git logs a switch, so that `git switch -` works.
    pub fn put_head_on(&self, branch: &str) -> Result<()> {
        let from = self.git.branch()?.unwrap_or("HEAD".into());
        if from == branch {
            return Ok(());
        }
        let reason = format!("checkout: moving from {from} to {branch}");
        self.git
            .run(&["symbolic-ref", "-m", &reason, "HEAD", &full_name(branch)])
    }

    /// Takes HEAD off the task's branch, once the files are those of `tip`, the tip of the user's branch.
    pub fn go_home(&self, tip: &str) -> Result<()> {
        match self.worktree_job {
            None => self.put_head_on(&self.runner.branch),
            Some(_) => self.git.run(&["update-ref", "--no-deref", "HEAD", tip]),
        }
    }

    /// Keeps a commit reachable for as long as the run is kept, and returns its ref.
    pub fn keep(&self, commit: &str) -> Result<String> {
        let reference = format!("refs/codeman/{}/kept/{commit:.12}", self.runner.key);
        let commit = self.fit_to_keep(commit)?;
        self.git.run(&["update-ref", &reference, &commit])?;
        Ok(reference)
    }

    /// Deletes a task's branch if it is at `commit`, and so holds nothing of its own.
    pub fn drop_branch_at(&self, branch: &str, commit: &str) -> Result<()> {
        let reference = full_name(branch);
        if self.git.resolve(&reference)?.as_deref() == Some(commit) {
            self.git.run(&["update-ref", "-d", &reference, commit])?;
        }
        Ok(())
    }

    /// A name like `codeman/3-add-a-flag` that no branch has. It stays the same if the chore is done again.
    pub fn new_branch_name(&mut self, words: &str) -> Result<String> {
        let words = words.to_lowercase();
        let parts = words.split(|c: char| !c.is_alphanumeric());
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        let name: String = parts.join("-").chars().take(MAX_NAME_CHARS).collect();
        let name = match name.trim_end_matches('-') {
            "" => "codeman/task".into(),
            name => format!("codeman/{name}"),
        };
        self.memo.remember(&format!("branch {words}"), || {
            let (mut free, mut number) = (name.clone(), 1);
            while self.project.resolve(&full_name(&free))?.is_some() {
                number += 1;
                free = format!("{name}-{number}");
            }
            Ok(free)
        })
    }
}
