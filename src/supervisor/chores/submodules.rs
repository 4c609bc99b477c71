//! Submodules, at any depth. A worktree's are filled from the project's own, and their new commits go back there.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::context::{ChoreContext, full_name};
use crate::os::git::{Git, Snapshot};
use crate::os::withheld;

/// The path of each submodule in `tree`, with the commit that the tree names for it.
fn submodules(git: &Git, tree: &str) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    if git.resolve(&format!("{tree}:.gitmodules"))?.is_some() {
        for entry in git.fields(&["ls-tree", "-r", "-d", "-z", tree])? {
            let entry = String::from_utf8_lossy(&entry);
            let link = entry.strip_prefix("160000 commit ");
            if let Some((commit, path)) = link.and_then(|link| link.split_once('\t')) {
                found.push((path.to_owned(), commit.to_owned()));
            }
        }
    }
    Ok(found)
}

fn is_filled(submodule: &Git) -> bool {
    submodule.dir().join(".git").exists()
}

fn fetch(into: &Git, from: &Git, refspec: &str) -> Result<()> {
    let from = from.dir().to_string_lossy();
    into.run(&[
        "-c",
        "protocol.file.allow=always",
        "fetch",
        "-q",
        "--no-recurse-submodules",
        &from,
        refspec,
    ])
}

/// Checks out in each submodule the commit that `tree` names. One that `original` has filled is filled from there.
fn follow(git: &Git, original: &Git, tree: &str) -> Result<()> {
    for (path, commit) in submodules(git, tree)? {
        let (submodule, original) = (git.in_folder(&path), original.in_folder(&path));
        if !is_filled(&submodule) && is_filled(&original) {
            let from = original.dir().to_string_lossy();
            git.run(&[
                "-c",
                "protocol.file.allow=always",
                "clone",
                "-q",
                "--no-checkout",
                "--",
                &from,
                &path,
            ])?;
            submodule.run(&["read-tree", "-u", "--reset", "HEAD"])?;
        }
        if !is_filled(&submodule) {
            continue;
        }
        if submodule.hash("HEAD")? != commit {
            if submodule
                .resolve(&format!("{commit}^{{commit}}"))?
                .is_none()
            {
                fetch(&submodule, &original, &commit)?;
            }
            // git refuses to overwrite a change that is not committed.
            submodule.run(&["checkout", "-q", "--detach", &commit])?;
        }
        follow(&submodule, &original, &commit)?;
    }
    Ok(())
}

fn first_with_changes(git: &Git, tree: &str) -> Result<Option<String>> {
    for (path, _) in submodules(git, tree)? {
        let submodule = git.in_folder(&path);
        if is_filled(&submodule) && !submodule.changed_files(&[])?.is_empty() {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The secrets and large files that are new in each submodule since `tree`.
fn withheld_files(git: &Git, tree: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for (path, commit) in submodules(git, tree)? {
        let submodule = git.in_folder(&path);
        if is_filled(&submodule) {
            let own = withheld::in_tree(&submodule, &commit, &Snapshot::take(&submodule)?.tree)?;
            let all = own
                .into_iter()
                .map(|file| file.path)
                .chain(withheld_files(&submodule, &commit)?);
            paths.extend(all.map(|inner| Path::new(&path).join(inner)));
        }
    }
    Ok(paths)
}

/// Commits whatever has changed in each submodule since `tree`, on a branch of this name. Returns their paths.
fn park(git: &Git, tree: &str, branch: &str) -> Result<Vec<String>> {
    let mut parked = Vec::new();
    for (path, commit) in submodules(git, tree)? {
        let submodule = git.in_folder(&path);
        if !is_filled(&submodule) {
            continue;
        }
        parked.extend(
            park(&submodule, &commit, branch)?
                .iter()
                .map(|inner| format!("{path}/{inner}")),
        );
        let (snapshot, mut head) = (Snapshot::take(&submodule)?, submodule.hash("HEAD")?);
        // A submodule has settings of its own, which may name nobody.
        let named = submodule.clone().config("user.name=codeman".into());
        let named = named.config("user.email=codeman@localhost".into());
        if snapshot.tree != submodule.tree_of(&head)? {
            head = named.commit_tree(&snapshot.tree, &[&head], "Unfinished")?;
        }
        head = withheld::commit_without(&named, &commit, &head)?;
        if head != commit {
            submodule.run(&["update-ref", "--create-reflog", &full_name(branch), &head])?;
            snapshot.go_to(&submodule.tree_of(&head)?)?;
            submodule.run(&["update-ref", "--no-deref", "HEAD", &head])?;
            parked.push(path);
        }
    }
    Ok(parked)
}

/// Gives the original of each submodule the commit that `tree` names, on a branch of this name if it was new there.
fn share(git: &Git, original: &Git, tree: &str, branch: &str) -> Result<()> {
    for (path, commit) in submodules(git, tree)? {
        let (submodule, original) = (git.in_folder(&path), original.in_folder(&path));
        if is_filled(&submodule) && is_filled(&original) {
            if original.resolve(&format!("{commit}^{{commit}}"))?.is_none() {
                fetch(
                    &original,
                    &submodule,
                    &format!("+{commit}:{}", full_name(branch)),
                )?;
            }
            share(&submodule, &original, &commit, branch)?;
        }
    }
    Ok(())
}

/// A submodule that has a commit or a change which neither its original nor any remote has.
pub(super) fn first_unshared(git: &Git, original: &Git) -> Result<Option<String>> {
    for (path, _) in submodules(git, "HEAD")? {
        let (submodule, original) = (git.in_folder(&path), original.in_folder(&path));
        if !is_filled(&submodule) {
            continue;
        }
        let mut is_unshared = !submodule.changed_files(&[])?.is_empty();
        for commit in submodule
            .text(&["rev-list", "--all", "--not", "--remotes"])?
            .lines()
        {
            is_unshared |= !is_filled(&original)
                || original.resolve(&format!("{commit}^{{commit}}"))?.is_none();
        }
        if is_unshared || first_unshared(&submodule, &original)?.is_some() {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

impl ChoreContext<'_> {
    fn original(&self) -> Git {
        self.project.clone().without_hooks()
    }

    pub fn follow_submodules(&self, tree: &str) -> Result<()> {
        follow(&self.git, &self.original(), tree)
    }

    /// After a landing, unless the person has moved one of them or has changes in one.
    pub fn follow_submodules_in_project(&mut self, base: &str, commit: &str) -> Result<()> {
        let project = self.original();
        for (path, before) in submodules(&project, base)? {
            let submodule = project.in_folder(&path);
            if is_filled(&submodule) && submodule.hash("HEAD")? != before {
                return Ok(());
            }
        }
        if let Err(error) = follow(&project, &project, commit) {
            self.notes.push(format!(
                "run `git submodule update` in the project: {error:#}"
            ));
        }
        Ok(())
    }

    pub fn submodule_with_changes(&self, tree: &str) -> Result<Option<String>> {
        first_with_changes(&self.git, tree)
    }

    pub fn park_submodules(&mut self, base: &str, branch: &str) -> Result<()> {
        self.shelve_as_withheld(withheld_files(&self.git, base)?)?;
        for path in park(&self.git, base, branch)? {
            self.notes.push(format!(
                "the work in the submodule {path} is on its own branch {branch}"
            ));
        }
        Ok(())
    }

    pub fn share_submodule_commits(&self, tree: &str, branch: &str) -> Result<()> {
        match self.worktree_job {
            Some(_) => share(&self.git, &self.original(), tree, branch),
            None => Ok(()),
        }
    }
}
