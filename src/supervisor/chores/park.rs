//! Leaving a task that does not land on its branch, and taking the tree back to the user's.

use anyhow::Result;

use super::context::{ChoreContext, full_name};
use crate::os::git::Snapshot;
use crate::policy::work::{ChoreResult, Ending, TaskAt};
use crate::text::one_line;

impl ChoreContext<'_> {
    pub fn park(&mut self, task: &TaskAt, ending: &Ending) -> Result<ChoreResult> {
        let branch = &task.start.branch;
        self.await_locks(branch)?;
        if self.is_tasks_tree(branch)? {
            self.commit_what_is_left(task, ending)?;
            self.go_home_with_files(task, &self.git.hash("HEAD")?)?;
            self.shelve_ignored_files()?;
        } else if self.memo.get("parked").is_none() {
            self.notes.push(format!(
                "the project is no longer on {branch}, so what task {} had not committed is left as it is",
                task.id
            ));
        }
        self.mend_unversioned_source(&task.done)?;
        self.drop_branch_at(branch, &task.start.commit)?;
        let exists = self.git.resolve(&full_name(branch))?.is_some();
        Ok(ChoreResult::Parked {
            branch: exists.then(|| branch.clone()),
        })
    }

    /// Takes the tree back to the user's branch. The files that it has now are safe if they are those of `saved`.
    pub fn go_home_with_files(&mut self, task: &TaskAt, saved: &str) -> Result<()> {
        let tip = self.target_tip()?;
        let mut files = tip.clone();
        // What the person had not committed of the task file comes back with them.
        if let Some(name) = self.versioned_source()?
            && task.start.has_edited_list
        {
            files = self.git.with_path(&tip, &name, &task.start.files)?;
        }
        self.set_files_and_tell(&files, saved)?;
        self.git.run(&["read-tree", "--reset", &tip])?;
        self.go_home(&tip)
    }

    /// Puts all that the task has done on its branch, and HEAD on that.
    fn commit_what_is_left(&mut self, task: &TaskAt, ending: &Ending) -> Result<()> {
        let branch = &task.start.branch;
        if self.memo.get("parked").is_none() {
            self.park_submodules(&task.start.commit, branch)?;
            let commit = self.fit_to_keep(&self.last_commit(task, ending)?)?;
            self.memo.remember("parked", || Ok(commit))?;
        }
        self.git.quit_unfinished_commands()?;
        let commit = self.memo.get("parked").unwrap_or_default();
        self.share_submodule_commits(commit, branch)?;
        self.stand_at(branch, commit)
    }

    fn last_commit(&self, task: &TaskAt, ending: &Ending) -> Result<String> {
        let (base, untouchables) = (&task.start.commit, self.untouchables());
        let mut snapshot = Snapshot::take(&self.git)?;
        snapshot.leave_out_new(base, |path| untouchables.cover(path))?;
        snapshot.take_in_what_is_in_the_way(base)?;
        // An unfinished rebase or a switch has left commits that HEAD does not reach.
        let rebased = std::fs::read_to_string(self.git.own_file("rebase-merge/orig-head")?).ok();
        let tips = [self.git.resolve(&full_name(&task.start.branch))?, rebased];
        let (head, mut left_behind) = (self.git.resolve("HEAD")?, Vec::new());
        for tip in tips.iter().flatten().map(|tip| tip.trim().to_owned()) {
            if !left_behind.contains(&tip)
                && (head.is_none() || !self.git.is_ancestor(&tip, "HEAD")?)
            {
                left_behind.push(tip);
            }
        }
        if let Some(head) = head
            && left_behind.is_empty()
            && snapshot.staged.is_none()
        {
            let is_untouched = head == *base && snapshot.tree == task.start.files;
            // A task that failed or is held always gets a commit, whose message says why.
            let is_judged = ending.failure().is_some() || matches!(ending, Ending::Held { .. });
            if !is_judged && (is_untouched || snapshot.tree == self.git.tree_of(&head)?) {
                return Ok(head);
            }
        }
        let why = match (ending, ending.failure()) {
            (_, Some(reason)) => format!("failed: {}", one_line(reason, 300)),
            (Ending::Held { reason }, _) => format!("is held: {}", one_line(reason, 300)),
            (Ending::Asked { question }, _) => format!("asks: {}", one_line(question, 300)),
            (Ending::Skipped, _) => "was skipped".into(),
            _ => "was interrupted".into(),
        };
        let message = format!("Unfinished: {}\n\nTask {} {why}\n", task.title, task.id);
        self.commit_of(&snapshot, &left_behind, &self.redact(&message))
    }
}
