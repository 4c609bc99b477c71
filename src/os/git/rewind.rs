//! Saving all that has happened in a work tree on a branch, and then putting the tree back as it was.
//!
//! It goes in rounds. Each takes a snapshot, commits it if it holds anything new, and lets git replace only those
//! files that are still as in the snapshot. An edit that comes in between therefore costs a round, not the edit.
//! Another round is also needed when putting back a `.gitignore` reveals more files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, anyhow};

use super::{Git, ScratchIndex, nested_repositories};

const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Rewind<'a> {
    /// The branch that is checked out afterwards, and points to `commit`. With `None`, HEAD is detached.
    pub home: Option<&'a str>,
    pub commit: &'a str,
    /// The tree that the files are put back to.
    pub files: &'a str,
    /// What `untouchable_paths` gave at that time.
    pub untouchable: &'a [u8],
    /// The branch that takes the work. If it exists, it is added to.
    pub branch: &'a str,
    pub message: &'a str,
    /// Whether the branch is made even if there is nothing to save.
    pub always_branches: bool,
}

/// The ignored files and folders, and nested repositories, each followed by a zero byte. A rewind leaves them alone
/// even if somebody has since changed what is ignored, or has added them by force.
pub fn untouchable_paths(git: &Git) -> Result<Vec<u8>> {
    let status = git.fields(&[
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "-unormal",
        "--ignored=matching",
    ])?;
    let nested = nested_repositories(git)?;
    let ignored = status.iter().filter_map(|line| line.strip_prefix(b"!! "));
    Ok(with_zeros(
        ignored.chain(nested.iter().map(String::as_bytes)),
    ))
}

fn with_zeros<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    names
        .flat_map(|name| name.iter().copied().chain([0]))
        .collect()
}

impl Rewind<'_> {
    /// Returns what a person should know, apart from the branch.
    pub fn run(&self, git: &Git) -> Result<Vec<String>> {
        let git = git.clone().without_hooks();
        let mut notes = self.rewind_submodules(&git)?;
        let mut obstacle = anyhow!("its files keep changing");
        for _ in 0..MAX_ROUNDS {
            notes.extend(self.move_nested_repositories(&git)?);
            let index = ScratchIndex::copy_of(&git)?;
            // With a conflict, the index has no tree.
            let staged = index.text(&["write-tree"]).ok();
            let tree = self.snapshot(&index)?;
            let home = self
                .home
                .map_or("HEAD".into(), |name| format!("refs/heads/{name}"));
            let home_tip = git.resolve(&home)?;
            self.save(&git, &tree, staged, home_tip.as_deref())?;
            if tree == self.files {
                git.quit_unfinished_commands()?;
                // With the old tip named, git refuses if somebody has committed since it was saved.
                let update = [
                    "update-ref",
                    "--no-deref",
                    "-m",
                    "codeman: put back",
                    &home,
                    self.commit,
                ];
                git.run(&[&update[..], &[home_tip.as_deref().unwrap_or_default()]].concat())?;
                if self.home.is_some() {
                    git.run(&["symbolic-ref", "HEAD", &home])?;
                }
                git.run(&["reset", "-q"])?;
                return Ok(notes);
            }
            match index.run(&["read-tree", "-m", "-u", &tree, self.files]) {
                Ok(()) => git.run(&["read-tree", "--reset", self.files])?,
                Err(error) => obstacle = error,
            }
        }
        Err(obstacle.context(format!(
            "{} cannot be put back; its work is also on the branch {}",
            git.dir().display(),
            self.branch
        )))
    }

    fn is_untouchable(&self) -> impl Fn(&[u8]) -> bool {
        let paths: HashSet<_> = self.untouchable.split(|byte| *byte == 0).collect();
        move |name| {
            let mut folders = (0..name.len()).filter(|at| name[*at] == b'/');
            paths.contains(name) || folders.any(|at| paths.contains(&name[..=at]))
        }
    }

    fn snapshot(&self, index: &ScratchIndex) -> Result<String> {
        index.snapshot()?;
        let differing = |filter| {
            index.fields(&[
                "diff-index",
                "-z",
                "--cached",
                "--name-only",
                filter,
                self.files,
            ])
        };
        let is_untouchable = self.is_untouchable();
        let added = differing("--diff-filter=A")?;
        let names = with_zeros(
            added
                .iter()
                .map(Vec::as_slice)
                .filter(|name| is_untouchable(name)),
        );
        Git::clone(index)
            .stdin(names)
            .run(&["update-index", "-z", "--force-remove", "--stdin"])?;

        // A file that was tracked and is ignored now is about to be overwritten, so it must be saved too.
        let exists = |name: &&[u8]| index.dir().join(OsStr::from_bytes(name)).is_file();
        let dropped = differing("--diff-filter=D")?;
        let names = with_zeros(dropped.iter().map(Vec::as_slice).filter(exists));
        // This fails for a file that lies behind a link now, which git then does not overwrite.
        Git::clone(index)
            .stdin(names)
            .attempt(&["update-index", "-z", "--add", "--stdin"])?;
        index.text(&["write-tree"])
    }

    /// Makes sure that the branch holds this tree, what is staged, and every commit that is about to be left.
    fn save(
        &self,
        git: &Git,
        tree: &str,
        staged: Option<String>,
        home_tip: Option<&str>,
    ) -> Result<()> {
        let reference = format!("refs/heads/{}", self.branch);
        let tip = git.resolve(&reference)?;
        let head = git.resolve("HEAD")?;
        let rebased = std::fs::read_to_string(git.own_file("rebase-merge/orig-head")?).ok();
        let mut parents: Vec<String> = tip.iter().cloned().collect();
        for commit in [head.as_deref(), home_tip, rebased.as_deref().map(str::trim)]
            .into_iter()
            .flatten()
        {
            let mut is_kept = false;
            for keeper in parents.iter().map(String::as_str).chain([self.commit]) {
                is_kept |= git.is_ancestor(commit, keeper)?;
            }
            if !is_kept {
                parents.push(commit.to_owned());
            }
        }
        let has_new_commits = parents.len() > tip.iter().len();
        if parents.is_empty() {
            parents.push(self.commit.to_owned());
        }
        let mut known = vec![tree.to_owned(), self.files.to_owned()];
        known.extend(git.resolve("HEAD^{tree}")?);
        known.push(git.hash(&format!("{}^{{tree}}", self.commit))?);
        let staged = staged.filter(|staged| !known.contains(staged));
        if let Some(staged) = &staged {
            parents.push(git.text(&[
                "commit-tree",
                "-m",
                "What was staged",
                "-p",
                &parents[0],
                staged,
            ])?);
        }

        let (tree, has_new_files) = match &tip {
            Some(tip) => {
                let joined = self.lay_over(git, tip, tree)?;
                let is_new = joined != git.hash(&format!("{tip}^{{tree}}"))?;
                (joined, is_new)
            }
            None => (tree.to_owned(), tree != self.files || self.always_branches),
        };
        if has_new_files || has_new_commits || staged.is_some() {
            let mut commit = vec!["commit-tree", "--no-gpg-sign", &tree];
            commit.extend(parents.iter().flat_map(|parent| ["-p", parent]));
            let commit = git.clone().stdin(self.message).text(&commit)?;
            git.run(&[
                "update-ref",
                &reference,
                &commit,
                tip.as_deref().unwrap_or_default(),
            ])?;
        }
        Ok(())
    }

    /// The tree of `tip`, with each file that `tree` has added or changed. A tree that is partly put back already
    /// then takes nothing away from the branch.
    fn lay_over(&self, git: &Git, tip: &str, tree: &str) -> Result<String> {
        let changes =
            git.fields(&["diff-tree", "-r", "-z", "--diff-filter=d", self.files, tree])?;
        let mut entries = Vec::new();
        for [change, name] in changes.as_chunks().0 {
            if let [_, mode, _, blob, _] =
                change.split(|byte| *byte == b' ').collect::<Vec<_>>()[..]
            {
                entries.extend([mode, b" ", blob, b"\t", name, b"\0"].concat());
            }
        }
        let index = ScratchIndex::copy_of(git)?;
        index.run(&["read-tree", "--reset", tip])?;
        Git::clone(&index)
            .stdin(entries)
            .run(&["update-index", "-z", "--index-info"])?;
        index.text(&["write-tree"])
    }

    /// A commit cannot hold another repository, so a new one is moved into git's own folder.
    fn move_nested_repositories(&self, git: &Git) -> Result<Vec<String>> {
        let (mut notes, is_untouchable) = (Vec::new(), self.is_untouchable());
        for name in nested_repositories(git)? {
            if is_untouchable(name.as_bytes()) {
                continue;
            }
            let common = git
                .dir()
                .join(git.path(&["rev-parse", "--git-common-dir"])?);
            let shelf = common.join(self.branch).join(&name);
            std::fs::create_dir_all(&shelf)
                .and_then(|()| std::fs::rename(git.dir().join(&name), &shelf))
                .with_context(|| {
                    format!("cannot move the repository {name} to {}", shelf.display())
                })?;
            notes.push(format!(
                "{name} is a repository of its own, so it was moved to {}",
                shelf.display()
            ));
        }
        Ok(notes)
    }

    /// The work in a submodule goes on a branch of the same name in that submodule.
    fn rewind_submodules(&self, git: &Git) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if git
            .resolve(&format!("{}:.gitmodules", self.files))?
            .is_none()
        {
            return Ok(notes);
        }
        for entry in git.fields(&["ls-tree", "-r", "-z", self.files])? {
            let entry = String::from_utf8_lossy(&entry);
            let Some((commit, name)) = entry
                .strip_prefix("160000 commit ")
                .and_then(|it| it.split_once('\t'))
            else {
                continue;
            };
            let submodule = git.in_folder(name);
            if !submodule.dir().join(".git").exists()
                || submodule.hash("HEAD")? == commit && submodule.changed_files(&[])?.is_empty()
            {
                continue;
            }
            let files = &submodule.hash(&format!("{commit}^{{tree}}"))?;
            let untouchable = &untouchable_paths(&submodule)?;
            let rewind = Rewind {
                home: None,
                commit,
                files,
                untouchable,
                always_branches: false,
                ..*self
            };
            notes.extend(rewind.run(&submodule)?);
            notes.push(format!(
                "the work in the submodule {name} is on its own branch {}",
                self.branch
            ));
        }
        Ok(notes)
    }
}
