//! The links that lead from a worktree to the project's tracked files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Redirect, is_search_path, own_variables};

/// Package managers link their workspaces near the top, as in `node_modules/@scope/name` or `vendor/maker/name`.
const MAX_DEPTH: usize = 3;

/// The links at `path` and below it, each with where it leads in the end.
fn links_at(path: &Path, depth: usize) -> Vec<(PathBuf, PathBuf)> {
    if path.is_symlink() {
        return Vec::from_iter(path.canonicalize().ok().map(|end| (path.into(), end)));
    }
    if depth == MAX_DEPTH {
        return Vec::new();
    }
    let entries = path.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()))
        .flat_map(|entry| links_at(&entry.path(), depth + 1))
        .collect()
}

impl Redirect {
    /// Turns the worktree's own links to the worktree. One that lies in a folder of the project's is not ours to
    /// change, and the complaint names it. `made` is what `setup` has left.
    pub(super) fn mend_links(&self, made: &[PathBuf]) -> Result<Option<String>> {
        let mut borrowed = Vec::new();
        let paths = made.iter().map(|name| self.worktree.join(name));
        for (link, end) in paths.flat_map(|path| links_at(&path, 0)) {
            if let Some(below) = self.tracked(&end) {
                std::fs::remove_file(&link)
                    .and_then(|()| std::os::unix::fs::symlink(self.counterpart(below), &link))
                    .with_context(|| format!("cannot turn the link {}", link.display()))?;
            } else if end.starts_with(&self.project) {
                borrowed.push(end);
            }
        }
        for (_, value) in own_variables().filter(|(name, _)| is_search_path(name)) {
            borrowed.extend(std::env::split_paths(&value).filter(|folder| {
                self.below_project(folder)
                    .is_some_and(|below| self.is_shared(below))
            }));
        }
        // A store like pnpm's is linked many times over.
        borrowed.sort();
        borrowed.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(borrowed.iter().find_map(|folder| self.complaint(folder)))
    }

    fn tracked<'a>(&self, real: &'a Path) -> Option<&'a Path> {
        let below = real.strip_prefix(&self.project).ok()?;
        let is_tracked = !self.is_ignored(below) && self.worktree.join(below).exists();
        is_tracked.then_some(below)
    }

    fn complaint(&self, folder: &Path) -> Option<String> {
        let links = links_at(folder, 0);
        let (link, source) = links
            .iter()
            .find_map(|(link, end)| Some((link, self.tracked(end)?)))?;
        let name = self.below_project(folder)?;
        let top = self.ignored.iter().find(|top| name.starts_with(top));
        let top = top.map_or(name, PathBuf::as_path).display();
        Some(format!(
            "a worktree would use {}, which leads to the project's own ./{}, so its checks would not see a task's \
             changes there; give each worktree its own {top}, with your install command as `setup` or with \
             setup = 'cp -a \"$CODEMAN_PROJECT/{top}\" \"{top}\"'",
            link.display(),
            source.display(),
        ))
    }
}
