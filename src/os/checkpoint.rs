//! A checkpoint is a commit of everything in a work tree, also of what is not committed or not tracked yet.
//!
//! It lies under `refs/codeman/RUN/NAME`, on no branch. It is made through a copy of the index, so that the user's
//! index, branch and files stay as they are. Its parent is the HEAD of that moment.
//!
//! A new secret or a very large file is left out. If one has been committed since the run began, the parent is the
//! commit at which it began.

use std::path::Path;

use anyhow::{Context, Result};

use crate::os::git::{Git, ScratchIndex};
use crate::os::withheld::{self, MAX_FILE_BYTES};

/// The ref of the checkpoint with this name, in the run with this key.
fn reference(run: &str, name: &str) -> String {
    format!("refs/codeman/{run}/{name}")
}

/// Saves the work tree that holds `dir`, and returns the ref. Outside git there is none.
/// `first_head` is the commit at which the run began, unless there was none yet.
pub fn save(dir: &Path, run: &str, name: &str, first_head: Option<&str>) -> Result<Option<String>> {
    let Some(Contents { tree, parent }) =
        contents(dir, first_head).context("cannot make a checkpoint")?
    else {
        return Ok(None);
    };
    let git = Git::at(dir)
        .without_hooks()
        .env("GIT_AUTHOR_NAME", "codeman")
        .env("GIT_AUTHOR_EMAIL", "codeman@localhost")
        .env("GIT_COMMITTER_NAME", "codeman")
        .env("GIT_COMMITTER_EMAIL", "codeman@localhost");
    let message = format!("codeman checkpoint: {name}");
    let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", &message, &tree];
    if let Some(parent) = &parent {
        arguments.extend(["-p", parent]);
    }
    let (commit, reference) = (git.text(&arguments)?, reference(run, name));
    git.run(&["update-ref", &reference, &commit])?;
    Ok(Some(reference))
}

/// Removes the refs of a run's checkpoints. git's own clean-up then frees their space.
pub fn remove_all(dir: &Path, run: &str) -> Result<()> {
    let prefix = reference(run, "");
    let orders = Git::at(dir).bytes(&["for-each-ref", "--format=delete %(refname)", &prefix])?;
    Git::at(dir)
        .without_hooks()
        .stdin(orders)
        .run(&["update-ref", "--stdin"])
}

/// The hash of the tree that a checkpoint would have now. Outside git there is none.
pub fn current_tree(dir: &Path, first_head: Option<&str>) -> Result<Option<String>> {
    Ok(contents(dir, first_head)?.map(|contents| contents.tree))
}

struct Contents {
    tree: String,
    parent: Option<String>,
}

fn contents(dir: &Path, first_head: Option<&str>) -> Result<Option<Contents>> {
    let Ok(root) = Git::at(dir).path(&["rev-parse", "--show-toplevel"]) else {
        return Ok(None);
    };
    let git = Git::at(&root);
    // A new repository has no HEAD yet.
    let mut parent = git.resolve("HEAD")?;
    let nothing = git.text(&["hash-object", "-t", "tree", "--stdin"])?;
    if let Some(head) = &parent
        && first_head != Some(head)
    {
        let start = first_head.and_then(|first| git.text(&["merge-base", first, head]).ok());
        if !withheld::in_history(&git, start.as_ref().unwrap_or(&nothing), head)?.is_empty() {
            parent = start;
        }
    }
    let base = parent.as_ref().unwrap_or(&nothing);
    let tree = withheld::tree_without(&git, base, &files_on_disk(&root)?)?;
    Ok(Some(Contents { tree, parent }))
}

/// A very large file that is not tracked is not even read.
fn files_on_disk(root: &Path) -> Result<String> {
    let git = ScratchIndex::copy_of(&Git::at(root))?;
    let untracked = git.text(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let mut left_out = Vec::new();
    for name in untracked.split_terminator('\0') {
        let size = root
            .join(name)
            .symlink_metadata()
            .map_or(0, |file| file.len());
        // A name that ends in a slash is another repository, whose files git does not add.
        if size > MAX_FILE_BYTES || name.ends_with('/') {
            left_out.push(format!(":(exclude,literal){name}"));
        }
    }
    let mut add = vec!["add", "--all", "--", "."];
    add.extend(left_out.iter().map(String::as_str));
    git.run(&add)?;
    git.text(&["write-tree"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::git::scratch::ScratchRepo;

    #[test]
    fn there_is_no_checkpoint_outside_git() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(save(dir.path(), "run", "start", None).unwrap(), None);
    }

    #[test]
    fn a_checkpoint_holds_all_work_and_disturbs_nothing() {
        let repo = ScratchRepo::with("mkdir sub; echo 1 >kept; echo 1 >gone; echo log >.gitignore");
        repo.sh(
            "git config user.name ''; git config user.email ''; git config commit.gpgSign true
            echo 2 >kept; git add kept; echo 3 >kept; rm gone; echo new >sub/new; echo x >log
            git init -q nested; head -c 22000000 /dev/zero >'big [1]'",
        );

        let state = "cksum .git/index; git rev-parse HEAD; git --no-optional-locks status -sb";
        let before = repo.sh(state);
        let saved = save(&repo.root.join("sub"), "run", "cycle-1", None)
            .unwrap()
            .unwrap();
        assert_eq!(repo.sh(state), before);
        assert_eq!(
            repo.sh(&format!("git ls-tree -r --name-only {saved}")),
            ".gitignore\nkept\nsub/new"
        );
        assert_eq!(repo.sh(&format!("git show {saved}:kept")), "3");
        assert_eq!(
            repo.sh(&format!("git rev-parse {saved}^")),
            repo.sh("git rev-parse HEAD")
        );
    }

    #[test]
    fn a_checkpoint_reaches_no_new_secret_even_one_that_is_committed() {
        let repo = ScratchRepo::with("echo A=1 >old.env");
        let first = repo.sh("git rev-parse HEAD");
        for script in [
            "echo B=2 >.env; touch work",
            "git add -A; git commit -qm Own",
        ] {
            repo.sh(script);
            let saved = save(&repo.root, "run", "end", Some(&first))
                .unwrap()
                .unwrap();
            let files = format!("git log --format= --name-only {saved} | xargs; cat .env");
            assert_eq!(repo.sh(&files), "work old.env\nB=2");
        }
    }

    #[test]
    fn a_repository_without_commits_gets_checkpoints_and_each_run_loses_only_its_own() {
        let repo = ScratchRepo::with("echo 1 >file");
        repo.sh("rm -rf .git; git init -q");
        for (run, name) in [("run", "start"), ("run", "end"), ("run2", "start")] {
            save(&repo.root, run, name, None).unwrap();
        }
        remove_all(&repo.root, "run").unwrap();
        assert_eq!(
            repo.sh("git for-each-ref --format='%(refname)'"),
            "refs/codeman/run2/start"
        );
    }
}
