//! Setting the files of a job's tree. Whatever that removes or overwrites is saved first.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::context::{ChoreContext, listed};
use crate::os::files;
use crate::os::git::Snapshot;
use crate::policy::work::TaskAt;

/// An edit in the middle of a move costs a round, and so does a `.gitignore` whose return reveals more files.
const MAX_ROUNDS: usize = 8;
const MAX_OUTPUTS: usize = 10_000;

/// Some files and folders, from the top of a tree.
#[derive(Default)]
pub(super) struct Paths(pub HashSet<PathBuf>);

impl Paths {
    /// A missing file is an empty list.
    pub fn load(file: &Path) -> Self {
        let bytes = std::fs::read(file).unwrap_or_default();
        let names = bytes
            .split(|byte| *byte == 0)
            .filter(|name| !name.is_empty());
        Self(names.map(|name| OsStr::from_bytes(name).into()).collect())
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        let names: Vec<_> = self
            .0
            .iter()
            .map(|path| path.as_os_str().as_bytes())
            .collect();
        files::replace(file, &names.join(&0))
    }

    pub fn cover(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.0.contains(folder))
    }
}

impl ChoreContext<'_> {
    /// Notes what is ignored, or a repository of its own, as a task begins. None of it is ever removed, even if the
    /// task changes what is ignored.
    pub fn note_untouchables(&self, snapshot: &Snapshot) -> Result<()> {
        let paths = snapshot.ignored.iter().chain(&snapshot.repositories);
        Paths(paths.cloned().collect()).save(&self.job_file(".untouchable"))
    }

    pub fn untouchables(&self) -> Paths {
        Paths::load(&self.job_file(".untouchable"))
    }

    /// The files that the checks were seen to create. They are left out of a candidate even if the agent made them.
    pub fn outputs(&self) -> Paths {
        Paths::load(&self.runner.run_dir.join("chores/outputs"))
    }

    /// Makes the files and the index as in `tree`. `saved` is a tree that is safe already, if the files may be that.
    /// Returns a note on whatever else had to be saved.
    pub fn set_files(&mut self, tree: &str, saved: &str) -> Result<Option<String>> {
        self.set_files_from(Snapshot::take(&self.git)?, tree, saved)
    }

    pub fn set_files_from(
        &mut self,
        first: Snapshot,
        tree: &str,
        saved: &str,
    ) -> Result<Option<String>> {
        let (tree, saved) = (self.git.tree_of(tree)?, self.git.tree_of(saved)?);
        let (untouchables, mut note) = (self.untouchables(), None);
        let (mut first, mut obstacle) = (Some(first), anyhow!("they keep changing"));
        for _ in 0..MAX_ROUNDS {
            let mut snapshot = first.take().map_or_else(|| Snapshot::take(&self.git), Ok)?;
            let mut strangers = snapshot.repositories.clone();
            strangers.retain(|path| !untouchables.cover(path));
            self.shelve(&strangers, "repositories of their own")?;
            if snapshot.tree == tree {
                return snapshot.go_to(&tree).map(|()| note);
            }
            snapshot.leave_out_new(&tree, |path| untouchables.cover(path))?;
            snapshot.take_in_what_is_in_the_way(&tree)?;
            let changes = self.git.differing(&snapshot.tree, &tree, "ADMT")?;
            if self.shelve_withheld(&snapshot.tree, |path| changes.contains(path))? {
                continue;
            }
            if snapshot.tree != saved && snapshot.tree != tree {
                let commit = self.commit_of(&snapshot, &[], "Files that were put back")?;
                let mut lost = self.git.differing(&saved, &snapshot.tree, "AMT")?;
                lost.retain(|path| changes.contains(path));
                let reference = self.keep(&commit)?;
                if !lost.is_empty() {
                    note = Some(format!(
                        "{} (`git show {reference}` has them)",
                        listed(&lost)
                    ));
                }
            }
            match snapshot.go_to(&tree) {
                Ok(()) if changes.iter().any(|path| path.ends_with(".gitignore")) => {}
                Ok(()) => return self.follow_submodules(&tree).map(|()| note),
                Err(error) => obstacle = error,
            }
        }
        let folder = self.git.dir().display();
        Err(obstacle.context(format!("the files in {folder} cannot be set")))
    }

    /// Like `set_files`, where anything that had to be saved is worth a note.
    pub fn set_files_and_tell(&mut self, tree: &str, saved: &str) -> Result<()> {
        if let Some(files) = self.set_files(tree, saved)? {
            self.notes.push(format!(
                "changes that are no part of a task were taken out of the tree: {files}"
            ));
        }
        Ok(())
    }

    /// A commit on HEAD and these further parents, with the snapshot's files. It also keeps what was only staged.
    pub fn commit_of(
        &self,
        snapshot: &Snapshot,
        more_parents: &[String],
        message: &str,
    ) -> Result<String> {
        let mut parents = Vec::from_iter(self.git.resolve("HEAD")?);
        parents.extend_from_slice(more_parents);
        if let Some(staged) = &snapshot.staged {
            let first = Vec::from_iter(parents.first().map(String::as_str));
            parents.push(self.git.commit_tree(staged, &first, "What was staged")?);
        }
        let parents: Vec<_> = parents.iter().map(String::as_str).collect();
        self.git.commit_tree(&snapshot.tree, &parents, message)
    }

    /// Takes back what checks have written over the task's candidate. Returns false if somebody has moved HEAD.
    pub fn put_back(&mut self, task: &TaskAt) -> Result<bool> {
        let is_ours = self.is_on(&task.start.branch)?;
        if is_ours {
            self.take_back_outputs(&task.candidate)?;
        }
        Ok(is_ours)
    }

    pub fn take_back_outputs(&mut self, tree: &str) -> Result<()> {
        let mut snapshot = Snapshot::take(&self.git)?;
        if snapshot.tree == tree {
            return Ok(());
        }
        let (mut outputs, untouchables) = (self.outputs(), self.untouchables());
        snapshot.leave_out_new(tree, |path| untouchables.cover(path))?;
        let mut written = self.git.differing(tree, &snapshot.tree, "ADMT")?;
        written.retain(|path| !outputs.cover(path));
        let room = MAX_OUTPUTS.saturating_sub(outputs.0.len());
        outputs.0.extend(
            self.git
                .differing(tree, &snapshot.tree, "A")?
                .into_iter()
                .take(room),
        );
        outputs.save(&self.runner.run_dir.join("chores/outputs"))?;
        if let Some(files) = self.set_files_from(snapshot, tree, tree)?
            && !written.is_empty()
        {
            self.notes.push(format!(
                "what was written while the checks ran is not committed: {files}"
            ));
        }
        self.unstage()
    }

    /// Makes the index as HEAD is, so that the agent finds its work uncommitted.
    pub fn unstage(&self) -> Result<()> {
        self.git.run(&["reset", "-q", "--no-refresh"])
    }

    /// Moves files and folders that no commit can hold out of the job's tree, and says where they are.
    pub fn shelve(&mut self, paths: &[PathBuf], what: &str) -> Result<Option<PathBuf>> {
        self.shelve_in(&format!("{}-", self.runner.key), paths, what)
    }

    /// The same, to a new folder whose name begins with `prefix`.
    pub fn shelve_in(
        &mut self,
        prefix: &str,
        paths: &[PathBuf],
        what: &str,
    ) -> Result<Option<PathBuf>> {
        if paths.is_empty() {
            return Ok(None);
        }
        // Each place is on the same disk as its tree, so that nothing has to be copied.
        let shelves = match self.worktree_job {
            None => self.project.own_file("codeman")?,
            Some(_) => self.runner.state_dir()?.join("kept"),
        };
        std::fs::create_dir_all(&shelves)?;
        let shelf = tempfile::TempDir::with_prefix_in(prefix, shelves)?.keep();
        for path in paths {
            let (from, to) = (self.git.dir().join(path), shelf.join(path));
            std::fs::create_dir_all(to.parent().unwrap_or(&shelf))
                .and_then(|()| std::fs::rename(&from, &to))
                .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))?;
            if to.join(".git").is_file() {
                self.git
                    .attempt(&["worktree", "repair", &to.to_string_lossy()])?;
            }
        }
        self.notes.push(format!(
            "{what} were moved to {}: {}",
            shelf.display(),
            listed(paths)
        ));
        Ok(Some(shelf))
    }
}
