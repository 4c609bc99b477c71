//! Noting where a task begins, and going back there when it does not land.

use anyhow::{Result, ensure};

use super::context::ChoreContext;
use crate::os::files;
use crate::os::git::{Rewind, ScratchIndex, await_locks, untouchable_paths};
use crate::policy::work::{ChoreResult, Ending, StartPoint};
use crate::text::one_line;

const UNTOUCHABLE: &str = ".untouchable";
const MAX_NAME_CHARS: usize = 48;

impl ChoreContext<'_> {
    pub fn prepare(&mut self) -> Result<ChoreResult> {
        if let Some(job) = self.worktree_job
            && let Some(message) = self.prepare_worktree(job)?
        {
            return Ok(ChoreResult::Error { message });
        }
        ensure!(
            self.git.branch()?.as_ref() == Some(&self.home),
            "{} is no longer on the branch {}",
            self.git.dir().display(),
            self.home
        );
        files::replace(&self.job_file(UNTOUCHABLE), &untouchable_paths(&self.git)?)?;
        let start = StartPoint {
            commit: self.git.hash("HEAD")?,
            files: ScratchIndex::copy_of(&self.git)?.snapshot()?,
        };
        Ok(ChoreResult::Prepared {
            folder: self.folder.clone(),
            start,
        })
    }

    pub fn park(
        &mut self,
        id: &str,
        title: &str,
        ending: &Ending,
        done: &[(usize, usize)],
        start: &StartPoint,
    ) -> Result<ChoreResult> {
        let branch = self.new_branch_name("branch", &format!("{id} {title}"))?;
        let why = match ending.failure() {
            Some(reason) => format!("failed: {}", one_line(reason, 300)),
            None if *ending == Ending::Skipped => "was skipped".into(),
            None => "was interrupted".into(),
        };
        await_locks(&self.git, &[&self.home, &branch], &self.runner.cancel)?;
        let rewind = Rewind {
            home: Some(&self.home),
            commit: &start.commit,
            files: &start.files,
            untouchable: &std::fs::read(self.job_file(UNTOUCHABLE))?,
            branch: &branch,
            message: &format!("Unfinished: {title}\n\nTask {id} {why}\n"),
            always_branches: ending.failure().is_some(),
        };
        self.notes.extend(rewind.run(&self.git)?);
        // git has not put back a task file that is ignored or lies elsewhere.
        if let Some(source) = &self.list.source
            && self.worktree_job.is_none()
            && self.versioned_source()?.is_none()
        {
            self.set_marks(source, done);
        }
        let exists = self.git.resolve(&format!("refs/heads/{branch}"))?.is_some();
        Ok(ChoreResult::Parked {
            branch: exists.then_some(branch),
        })
    }

    /// A name like `codeman/3-add-a-flag` that no branch has, remembered as `fact`.
    pub fn new_branch_name(&mut self, fact: &str, words: &str) -> Result<String> {
        let words = words.to_lowercase();
        let words: Vec<_> = words
            .split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .collect();
        let name: String = words.join("-").chars().take(MAX_NAME_CHARS).collect();
        let name = format!(
            "codeman/{}",
            if name.is_empty() {
                "task"
            } else {
                name.trim_end_matches('-')
            }
        );
        self.memo.remember(fact, || {
            let (mut candidate, mut number) = (name.clone(), 1);
            while self
                .project
                .resolve(&format!("refs/heads/{candidate}"))?
                .is_some()
            {
                number += 1;
                candidate = format!("{name}-{number}");
            }
            Ok(candidate)
        })
    }

    /// Whether this file or folder was ignored, or a repository of its own, when the task began.
    pub fn is_untouchable(&self, name: &str) -> Result<bool> {
        let paths = std::fs::read(self.job_file(UNTOUCHABLE))?;
        Ok(paths
            .split(|byte| *byte == 0)
            .any(|path| path == name.as_bytes()))
    }
}
