//! Keeping secrets and very large files out of each commit that saves a task's work, without losing them.

use std::path::PathBuf;

use anyhow::Result;

use super::context::ChoreContext;
use crate::os::withheld;
use crate::policy::secrets;

impl ChoreContext<'_> {
    /// For what an agent or a hook has said, before it goes into a commit or a prompt.
    pub fn redact(&self, text: &str) -> String {
        secrets::redact_with(text, &withheld::known_values(&[self.git.dir()]))
    }

    /// The newest commit below this one that the user's branch has. What it holds is the user's own affair.
    fn trusted_part_of(&self, commit: &str) -> Result<String> {
        let tip = self.target_tip()?;
        Ok(self.git.text(&["merge-base", commit, &tip]).unwrap_or(tip))
    }

    /// A commit with the same work, which a branch or a ref may point to.
    pub fn fit_to_keep(&self, commit: &str) -> Result<String> {
        withheld::commit_without(&self.git, &self.trusted_part_of(commit)?, commit)
    }

    /// Whether the agent has staged or committed such a file. It could then not mend that by ignoring the file.
    pub fn has_added_withheld(&self, base: &str) -> Result<bool> {
        let staged = self.git.text(&["write-tree"]).unwrap_or(base.into());
        Ok(!withheld::in_tree(&self.git, base, &staged)?.is_empty()
            || !withheld::in_history(&self.git, base, "HEAD")?.is_empty())
    }

    /// Moves such files of `tree` out of the job's tree, if `is_at_risk`. Returns whether there were any.
    pub fn shelve_withheld(
        &mut self,
        tree: &str,
        is_at_risk: impl Fn(&PathBuf) -> bool,
    ) -> Result<bool> {
        let found = withheld::in_tree(&self.git, &self.trusted_part_of("HEAD")?, tree)?;
        let paths = found.into_iter().map(|file| file.path).filter(is_at_risk);
        self.shelve_as_withheld(paths.collect())
    }

    pub fn shelve_as_withheld(&mut self, mut paths: Vec<PathBuf>) -> Result<bool> {
        paths.retain(|path| self.git.dir().join(path).exists());
        let prefix = withheld::shelf_prefix(&self.runner.key);
        let shelf = self.shelve_in(&prefix, &paths, "secrets and large files")?;
        Ok(shelf.is_some())
    }
}
