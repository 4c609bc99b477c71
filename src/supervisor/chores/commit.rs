//! Making a verified task's one commit, on its own branch, as the user and through their hooks.

use anyhow::{Result, bail};

use super::Fatal;
use super::context::ChoreContext;
use crate::os::files;
use crate::os::git::{Git, Snapshot};
use crate::policy::backlog::{Task, TaskStatus};
use crate::policy::work::{Approval, ChoreResult, TaskAt, commit_message};
use crate::text::tail;

const MAX_TITLES_TRIED: usize = 20;

/// Why git cannot make a commit here whatever it holds, if it cannot. It is most often a key that cannot sign.
pub(super) fn inability_to_commit(git: &Git) -> Result<Option<String>> {
    let signs = git
        .text(&["config", "--bool", "commit.gpgSign"])
        .is_ok_and(|value| value == "true");
    let signing = if signs { "-S" } else { "--no-gpg-sign" };
    let (outcome, _) = git.attempt(&["commit-tree", signing, "-m", "A trial", "HEAD^{tree}"])?;
    let verb = if signs { "sign" } else { "make" };
    let said = tail(outcome.output.trim(), 1000);
    Ok((!outcome.succeeded()).then(|| format!("git cannot {verb} a commit: {said}")))
}

impl ChoreContext<'_> {
    pub fn commit(&mut self, task: &TaskAt, message: &str) -> Result<ChoreResult> {
        let (branch, base) = (&task.start.branch, &task.start.commit);
        self.await_locks(branch)?;
        if !self.is_on(branch)? {
            return Ok(ChoreResult::Displaced);
        }
        let has_committed =
            self.memo.get("stands at the base").is_some() && self.git.hash("HEAD")? != *base;
        if !has_committed {
            let tree = self.with_marks(task)?;
            self.set_files_and_tell(&tree, &task.candidate)?;
            self.stand_at(branch, base)?;
            self.memo
                .remember("stands at the base", || Ok(String::new()))?;
            if tree != self.git.tree_of(base)?
                && let Some(output) = self.commit_through_hooks(base, &tree, message)?
            {
                self.set_files(&task.candidate, &tree)?;
                self.unstage()?;
                if self.refusal_of_message(message)?.is_some() {
                    return Ok(ChoreResult::MessageRefused { output });
                }
                let reason = "a git hook refused the commit".into();
                return Ok(ChoreResult::Committed(Approval::Refused { reason, output }));
            }
        }
        let commit = self.git.hash("HEAD")?;
        self.set_files_and_tell(&commit, &commit)?;
        self.share_submodule_commits(&commit, branch)?;
        Ok(ChoreResult::Committed(Approval::Given(commit)))
    }

    /// What the hooks that see a commit's message say against this one, if anything.
    pub fn refusal_of_message(&self, message: &str) -> Result<Option<String>> {
        let (git, file) = (self.git_with_hooks()?, self.job_file(".message"));
        files::replace(&file, message.as_bytes())?;
        let (run, file) = (["hook", "run", "--ignore-missing"], file.to_string_lossy());
        git.attempt(&[&run[..], &["prepare-commit-msg", "--", &file, "message"]].concat())?;
        let (outcome, _) = git.attempt(&[&run[..], &["commit-msg", "--", &file]].concat())?;
        Ok((!outcome.succeeded()).then(|| tail(outcome.output.trim(), 2000).to_owned()))
    }

    /// Without a verifier nobody writes a message, so the titles must pass as they are.
    pub fn try_titles(&self) -> Result<Approval<()>> {
        let is_open = |task: &&Task| task.status == TaskStatus::Open;
        for task in self
            .list
            .tasks
            .iter()
            .filter(is_open)
            .take(MAX_TITLES_TRIED)
        {
            let message = commit_message(task, &Default::default(), &Default::default());
            if let Some(said) = self.refusal_of_message(&message)? {
                return Ok(Approval::Refused {
                    reason: format!(
                        "git's commit-msg hook refuses the title of task {}",
                        task.id
                    ),
                    output: format!(
                        "{said}\nWrite the titles in the form that it wants, or turn the verifier on, which words each message."
                    ),
                });
            }
        }
        Ok(Approval::Given(()))
    }

    /// Returns what a hook said, if one refuses. A hook that only reformats the task's files gets a second try.
    fn commit_through_hooks(
        &self,
        base: &str,
        tree: &str,
        message: &str,
    ) -> Result<Option<String>> {
        let Some(refusal) = self.try_commit(base, message)? else {
            return Ok(None);
        };
        let mut snapshot = Snapshot::take(&self.git)?;
        snapshot.leave_out_new(tree, |_| true)?;
        let rewritten = self.git.differing(tree, &snapshot.tree, "DMT")?;
        let own = self.git.differing(base, tree, "AMT")?;
        if rewritten.is_empty() || !rewritten.iter().all(|path| own.contains(path)) {
            return Ok(Some(refusal));
        }
        let reformatted = snapshot.tree.clone();
        snapshot.go_to(&reformatted)?;
        self.try_commit(base, message)
    }

    fn try_commit(&self, base: &str, message: &str) -> Result<Option<String>> {
        let git = self.git_with_hooks()?;
        let (outcome, stdout) =
            git.attempt(&["commit", "-q", "--cleanup=whitespace", "-m", message])?;
        // A post-commit hook that hangs does not undo the commit.
        if outcome.succeeded() || self.git.hash("HEAD")? != base {
            return Ok(None);
        }
        let said = format!(
            "{}{}",
            tail(&String::from_utf8_lossy(&stdout), 2000),
            outcome.output
        );
        self.runner.ensure_room()?;
        if let Some(cause) = inability_to_commit(&self.git)? {
            bail!(Fatal(cause));
        }
        // git exits with 1 for a hook, and with 128 for a trouble of its own, which no agent can mend.
        if outcome.end == crate::os::process::End::Exit(128) {
            bail!(Fatal(format!("`git commit` failed: {}", said.trim())));
        }
        let subject = message.lines().next().unwrap_or_default();
        Ok(Some(format!(
            "{}\n[`git commit` {}, with the message {subject:?}]",
            self.redact(said.trim_end()),
            outcome.end
        )))
    }
}
