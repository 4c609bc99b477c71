//! The files of a work tree as a git tree, taken without touching its index.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Git, ScratchIndex};

pub struct Snapshot {
    /// Every file that is tracked, or is not ignored.
    pub tree: String,
    /// The index, if it holds a version of some file that is neither committed nor on disk.
    pub staged: Option<String>,
    /// The ignored files, and the folders that are ignored as a whole.
    pub ignored: Vec<PathBuf>,
    /// The untracked folders that are repositories of their own. No tree can hold their files.
    pub repositories: Vec<PathBuf>,
    index: ScratchIndex,
}

fn path_of(name: &[u8]) -> PathBuf {
    OsStr::from_bytes(name).into()
}

impl Snapshot {
    /// `git` is at the top of the work tree. This goes through the files once, which is what takes time in a large one.
    pub fn take(git: &Git) -> Result<Self> {
        Self::without_untracked(git, |_| false)
    }

    /// The same, where git does not even read the untracked files for which `is_left_out` holds.
    pub fn without_untracked(git: &Git, is_left_out: impl Fn(&Path) -> bool) -> Result<Self> {
        let index = ScratchIndex::copy_of(git)?;
        let status =
            "status --porcelain -z --no-renames -uall --ignored=matching --ignore-submodules=dirty";
        let (mut changed, mut ignored, mut repositories) = (Vec::new(), Vec::new(), Vec::new());
        let mut has_staged_version = false;
        for line in index.fields(&status.split(' ').collect::<Vec<_>>())? {
            match &line[..] {
                [b'!', _, _, name @ ..] => ignored.push(path_of(name)),
                [b'?', _, _, name @ .., b'/'] => repositories.push(path_of(name)),
                [b'?', _, _, name @ ..] if is_left_out(&path_of(name)) => {}
                [_, b' ', ..] => {}
                [in_index, _, _, name @ ..] => {
                    has_staged_version |= matches!(in_index, b'M' | b'A');
                    changed.push(path_of(name));
                }
                _ => {}
            }
        }
        // With a conflict, the index has no tree.
        let staged = has_staged_version.then(|| index.text(&["write-tree"]).ok());
        let mut snapshot = Self {
            tree: String::new(),
            staged: staged.flatten(),
            ignored,
            repositories,
            index,
        };
        // Unlike `git add`, this also takes a file that lies outside a sparse checkout.
        snapshot.update(&["--add", "--remove", "--replace"], &changed)?;
        Ok(snapshot)
    }

    fn update(&mut self, flags: &[&str], paths: &[PathBuf]) -> Result<()> {
        if !paths.is_empty() {
            let names: Vec<_> = paths
                .iter()
                .map(|path| path.as_os_str().as_bytes())
                .collect();
            let index = Git::clone(&self.index).stdin([names.join(&0), vec![0]].concat());
            index.run(&[&["update-index", "-z"], flags, &["--stdin"]].concat())?;
        }
        if !paths.is_empty() || self.tree.is_empty() {
            self.tree = self.index.text(&["write-tree"])?;
        }
        Ok(())
    }

    /// Leaves out those of the files that `base` does not have for which `is_meant` holds.
    pub fn leave_out_new(&mut self, base: &str, is_meant: impl Fn(&Path) -> bool) -> Result<()> {
        let mut added = self.index.differing(base, &self.tree, "A")?;
        added.retain(|path| is_meant(path));
        self.update(&["--force-remove"], &added)
    }

    /// Takes in each ignored file that lies where `other` has one, since going to `other` overwrites it.
    pub fn take_in_what_is_in_the_way(&mut self, other: &str) -> Result<()> {
        let mut missing = self.index.differing(other, &self.tree, "D")?;
        let is_link = |path: &Path| self.index.dir().join(path).is_symlink();
        missing.retain(|path| {
            self.index.dir().join(path).is_file() && !path.ancestors().skip(1).any(is_link)
        });
        self.update(&["--add"], &missing)
    }

    /// Makes the files and the index as in `tree`. git refuses if a file has changed since the snapshot.
    pub fn go_to(self, tree: &str) -> Result<()> {
        let switch = ["read-tree", "-m", "-u", &self.tree, tree];
        if self.tree != tree && self.index.run(&switch).is_err() {
            // A file that was only touched counts as changed until a refresh, which goes through all the files.
            self.index.attempt(&["update-index", "-q", "--refresh"])?;
            self.index.run(&switch)?;
        }
        self.index.install()
    }
}
