//! Taking the candidate: the base's files with the task's own change, whatever the agent has done to the history.

use std::collections::HashSet;

use anyhow::Result;

use super::context::{ChoreContext, full_name};
use super::head::AGENT;
use crate::os::git::{Merge, Snapshot, replay};
use crate::policy::work::{Candidate, ChoreResult, TaskAt};

const MAX_SUBJECTS: usize = 50;
pub(super) const MAX_CONFLICTS_NAMED: usize = 100;

/// The history of a commit, as far as it differs from the base's.
struct History {
    /// Of the task's own commits, oldest first.
    subjects: Vec<String>,
    /// The commits on which those stand. It is just the base, unless there was a reset, a merge or a switch.
    footing: Vec<String>,
}

impl ChoreContext<'_> {
    pub fn capture(&mut self, task: &TaskAt) -> Result<ChoreResult> {
        let branch = &task.start.branch;
        self.await_locks(branch)?;
        if let Some(reason) = self.what_holds_the_tree(branch)? {
            return Ok(ChoreResult::InTheWay { reason });
        }
        let mut snapshot = Snapshot::take(&self.git)?;
        if let Some(output) = self.what_the_agent_must_mend(&snapshot)? {
            return Ok(ChoreResult::Unfit { output });
        }
        let (on_disk, outputs) = (snapshot.tree.clone(), self.outputs());
        if !outputs.0.is_empty() {
            snapshot.leave_out_new(&task.start.commit, |path| outputs.cover(path))?;
        }
        let flags = Vec::from_iter(self.flag_ignored_source(&snapshot.ignored));
        let files = self.mend_source(task, &snapshot.tree)?;
        let candidate = self.own_change(task, &files)?;
        let Candidate { base, tree, .. } = &candidate;
        let (head, start) = (self.git.hash("HEAD")?, &task.start);
        let stands_on_base = self.is_on(branch)?
            && self.history_of(&head, &start.commit, branch)?.footing == [base.as_str()];
        if *tree != on_disk || !stands_on_base || self.has_added_withheld(base)? {
            self.set_files(tree, tree)?;
            self.stand_at(branch, base)?;
            self.unstage()?;
        }
        Ok(ChoreResult::Captured(Candidate { flags, ..candidate }))
    }

    /// A person who has gone back to their own branch has brought the task's files along, so that is no obstacle.
    fn what_holds_the_tree(&self, branch: &str) -> Result<Option<String>> {
        if self.is_tasks_tree(branch)? {
            return Ok(None);
        }
        if let Some(command) = self.git.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "a `git {command}` is unfinished; finish it or abort it"
            )));
        }
        Ok((!self.is_on(&self.runner.branch)?).then(|| {
            let other = self
                .git
                .branch()
                .ok()
                .flatten()
                .unwrap_or("no branch".into());
            format!("the project was switched to {other}; run `git switch {branch}`")
        }))
    }

    fn what_the_agent_must_mend(&self, snapshot: &Snapshot) -> Result<Option<String>> {
        if let Some(command) = self.git.unfinished_commands()?.first() {
            return Ok(Some(format!(
                "A `git {command}` is unfinished. Finish it or abort it."
            )));
        }
        let untouchables = self.untouchables();
        if let Some(path) = snapshot
            .repositories
            .iter()
            .find(|path| !untouchables.cover(path))
        {
            let name = path.display();
            return Ok(Some(format!(
                "{name} is a git repository of its own. Remove its .git, or ignore it."
            )));
        }
        let submodule = self.submodule_with_changes(&snapshot.tree)?;
        Ok(submodule
            .map(|name| format!("The submodule {name} has changes that are not committed in it.")))
    }

    fn own_change(&self, task: &TaskAt, files: &str) -> Result<Candidate> {
        let head = self.history_of(
            &self.git.hash("HEAD")?,
            &task.start.commit,
            &task.start.branch,
        )?;
        let mut candidate = Candidate {
            base: task.start.commit.clone(),
            tree: files.into(),
            subjects: head.subjects.clone(),
            ..Candidate::default()
        };
        // The work may have been left behind on the task's branch by a switch.
        let mut parts = Vec::new();
        if let Some(tip) = self.git.resolve(&full_name(&task.start.branch))?
            && tip != task.start.commit
            && !self.git.is_ancestor(&tip, "HEAD")?
        {
            let history = self.history_of(&tip, &task.start.commit, &task.start.branch)?;
            candidate.subjects.splice(..0, history.subjects);
            parts.push((history.footing, tip));
        }
        match &head.footing[..] {
            [only] if parts.is_empty() && *only == candidate.base => return Ok(candidate),
            // Work that stands on a newer commit of the user's branch is simply newer.
            [only]
                if parts.is_empty()
                    && self.git.is_ancestor(&candidate.base, only)?
                    && self.git.is_ancestor(only, &self.target_tip()?)? =>
            {
                candidate.base.clone_from(only);
                return Ok(candidate);
            }
            _ => parts.push((head.footing, files.into())),
        }
        candidate.tree = self.git.tree_of(&candidate.base)?;
        for (footing, files) in parts {
            let before = self.merged(&footing)?;
            let Merge { tree, conflicts } = self.replay_on(&before, &files, &candidate.tree)?;
            candidate.tree = tree;
            candidate.conflicts.extend(conflicts);
        }
        candidate.conflicts.truncate(MAX_CONFLICTS_NAMED);
        Ok(candidate)
    }

    /// A commit is the task's own if its agent made it, or if no other branch has it.
    fn history_of(&self, tip: &str, base: &str, branch: &str) -> Result<History> {
        if tip == base {
            return Ok(History {
                subjects: Vec::new(),
                footing: vec![tip.into()],
            });
        }
        let (not_base, not_target) = (format!("^{base}"), format!("^{}", self.target_tip()?));
        let range = [tip, &not_base, &not_target];
        let own_branch = format!("--exclude={branch}");
        let its_copies = format!("--exclude=*/{branch}");
        let mut others = vec!["--not", &own_branch, "--branches", &its_copies, "--remotes"];
        // What was pulled by its address is on no branch here.
        if self.git.resolve("FETCH_HEAD")?.is_some() {
            others.push("FETCH_HEAD");
        }
        let unshared = self
            .git
            .text(&[&["rev-list"], &range[..], &others].concat())?;
        let unshared: HashSet<_> = unshared.lines().collect();
        let format = [
            "rev-list",
            "--reverse",
            "--no-commit-header",
            "--format=%H%x09%P%x09%cn%x09%s",
        ];
        let log = self.git.text(&[&format[..], &range].concat())?;
        let (mut own, mut parents, mut subjects) = (HashSet::new(), vec![tip], Vec::new());
        for line in log.lines() {
            if let [commit, its_parents, committer, subject] =
                line.splitn(4, '\t').collect::<Vec<_>>()[..]
                && (committer == AGENT || unshared.contains(commit))
            {
                own.insert(commit);
                parents.extend(its_parents.split_whitespace());
                subjects.push(subject.to_owned());
            }
        }
        subjects.truncate(MAX_SUBJECTS);
        parents.retain(|parent| !own.contains(parent));
        // A history that the agent has begun anew stands on nothing, and its files are all that counts.
        if parents.is_empty() {
            parents.push(base);
        }
        let footing = self
            .git
            .text(&[&["merge-base", "--independent"], &parents[..]].concat())?;
        Ok(History {
            subjects,
            footing: footing.lines().map(String::from).collect(),
        })
    }

    /// The files that a task's own commits up to `tip` have changed.
    pub fn footing_of(&self, tip: &str, base: &str, branch: &str) -> Result<String> {
        self.merged(&self.history_of(tip, base, branch)?.footing)
    }

    /// What merging these commits gives before anybody has resolved a conflict.
    fn merged(&self, commits: &[String]) -> Result<String> {
        let mut merged = commits.first().cloned().unwrap_or_default();
        for other in commits.iter().skip(1) {
            let flags = ["--write-tree", "--allow-unrelated-histories"];
            let (_, stdout) = self
                .git
                .attempt(&[&["merge-tree"], &flags[..], &[&merged, other]].concat())?;
            let output = String::from_utf8_lossy(&stdout);
            let tree = output.lines().next().unwrap_or_default();
            merged = self.git.commit_tree(tree, &[&merged, other], "Merged")?;
        }
        Ok(merged)
    }

    /// Like `replay`, where a conflict in the task file goes to `onto`, since only codeman's marks count there.
    pub fn replay_on(&self, before: &str, after: &str, onto: &str) -> Result<Merge> {
        let mut merge = replay(&self.git, before, after, onto)?;
        if !merge.conflicts.is_empty()
            && let Some(source) = self.versioned_source()?
        {
            let is_in_source = |name: &String| std::path::Path::new(name).starts_with(&source);
            if merge.conflicts.iter().any(is_in_source) {
                merge.conflicts.retain(|name| !is_in_source(name));
                merge.tree = self.git.with_path(&merge.tree, &source, onto)?;
            }
        }
        merge.conflicts.dedup();
        Ok(merge)
    }
}
