//! The worktrees that an agent makes inside the project or inside the job's tree, as Claude Code does for a subagent.

use anyhow::Result;

use super::context::ChoreContext;
use crate::os::work_tree::WorkTree;

impl ChoreContext<'_> {
    /// Has git ignore each, so that it is neither committed nor in a later task's way.
    pub fn leave_inner_worktrees_alone(&mut self) -> Result<()> {
        for tree in self.project.work_trees()? {
            for outer in [&self.git, &self.project] {
                let Ok(name) = tree.strip_prefix(outer.dir()) else {
                    continue;
                };
                let name = format!("./{}", name.display());
                if tree != outer.dir()
                    && tree.is_dir()
                    && !outer.says_yes(&["check-ignore", "-q", &name])?
                {
                    WorkTree::at(outer.dir()).exclude_from_commits(&tree)?;
                    self.notes.push(format!(
                        "the worktree {} is kept out of the commits; see what it holds before you remove it",
                        tree.display()
                    ));
                }
            }
        }
        Ok(())
    }
}
