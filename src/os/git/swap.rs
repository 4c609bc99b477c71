//! Putting other versions of some files into a work tree for a while, so that a kill at any instant loses nothing.
//!
//! The real files are first copied, byte for byte, into a folder among git's own. Only then is the list of their names
//! written there, and the work tree touched. As long as that list exists, `undo_swap` can put everything back.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::{Git, ScratchIndex};
use crate::os::files;

const FOLDER: &str = "codeman-swap";
const LIST: &str = "list";
/// A copy of git's file of that name, which says what was checked out.
const HEAD: &str = "HEAD";
const REAL: &str = "real";
const STAND_INS: &str = "stand-ins";
/// A round of checks that was just cancelled needs a moment to end and to put its files back.
const PATIENCE: Duration = Duration::from_secs(60);

pub enum StandIn {
    /// The file of the commit, or no file if the commit has none.
    OfCommit,
    Text(String),
}

/// Runs `work` while these files, named from the top of the tree, are replaced. `git` must be at that top.
pub fn with_swapped<T>(
    git: &Git,
    commit: &str,
    stand_ins: &[(&Path, StandIn)],
    work: impl FnOnce() -> T,
) -> Result<T> {
    let swap = Swap::lock(git)?;
    swap.recover()?;
    let result = swap.make(git, commit, stand_ins).map(|()| work());
    swap.undo()?;
    result
}

/// Puts the real files back into the work tree that holds `dir`, if a killed codeman has left them swapped.
/// Returns what a person should know.
pub fn undo_swap(dir: &Path) -> Result<Vec<String>> {
    let git = Git::at(dir);
    // Outside git, nothing is ever swapped.
    if !git.own_file(FOLDER).is_ok_and(|folder| folder.exists()) {
        return Ok(Vec::new());
    }
    Swap::lock(&Git::at(git.path(&["rev-parse", "--show-toplevel"])?))?.recover()
}

struct Swap {
    root: PathBuf,
    folder: PathBuf,
    /// It keeps one codeman from undoing the swap of another that is alive.
    _lock: File,
}

impl Swap {
    fn lock(git: &Git) -> Result<Self> {
        let (root, folder) = (git.dir(), git.own_file(FOLDER)?);
        let lock = files::lock(&files::with_suffix(&folder, ".lock"), PATIENCE)?;
        let lock = lock.with_context(|| {
            format!(
                "another codeman is running the old checks in {}; wait for it",
                root.display()
            )
        })?;
        Ok(Self {
            root: root.into(),
            folder,
            _lock: lock,
        })
    }

    fn make(&self, git: &Git, commit: &str, stand_ins: &[(&Path, StandIn)]) -> Result<()> {
        let (real, prepared) = (self.folder.join(REAL), self.folder.join(STAND_INS));
        fs::create_dir_all(&real)?;
        let names: Vec<_> = stand_ins
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| self.has_room_for(name))
            .collect();
        let index = ScratchIndex::copy_of(git)?;
        index.run(&["read-tree", "--reset", commit])?;
        let committed = index.fields(&["ls-files", "-z"])?;
        let mut committed: Vec<_> = committed
            .iter()
            .map(|name| Path::new(OsStr::from_bytes(name)))
            .collect();
        let wanted: HashSet<_> = names.iter().collect();
        committed.retain(|name| wanted.contains(name));
        let checkout = tempfile::tempdir()?;
        let prefix = format!("--prefix={}/", checkout.path().display());
        Git::clone(&index).stdin(with_zeros(&committed)).run(&[
            "checkout-index",
            "-z",
            &prefix,
            "--stdin",
        ])?;
        for (name, stand_in) in stand_ins.iter().filter(|(name, _)| wanted.contains(name)) {
            let file = checkout.path().join(name);
            if let (StandIn::Text(text), false) = (stand_in, file.is_symlink()) {
                create_parent(&file)?;
                fs::write(&file, text)?;
            }
            copy(&file, &copy_in(&prepared, name))?;
            copy(&self.root.join(name), &copy_in(&real, name))?;
        }
        copy(&self.folder.with_file_name(HEAD), &self.folder.join(HEAD))?;
        files::replace(&self.folder.join(LIST), &with_zeros(&names))?;
        names
            .iter()
            .try_for_each(|name| self.place(&prepared, name))
    }

    /// Not where a folder stands, nor behind a file or a link, which could lead out of the tree.
    fn has_room_for(&self, name: &Path) -> bool {
        let is_folder = |name: &Path| {
            self.root
                .join(name)
                .symlink_metadata()
                .ok()
                .map(|file| file.is_dir())
        };
        is_folder(name) != Some(true)
            && name
                .ancestors()
                .skip(1)
                .all(|above| is_folder(above) != Some(false))
    }

    /// Files that belong to one branch must not turn up on another.
    fn recover(&self) -> Result<Vec<String>> {
        let [then, now] = [self.folder.join(HEAD), self.folder.with_file_name(HEAD)]
            .map(|head| fs::read(head).ok());
        if then == now || !self.folder.join(LIST).exists() {
            return self.undo();
        }
        let shelf = self.new_shelf()?;
        fs::rename(&self.folder, &shelf)?;
        Ok(vec![format!(
            "the old checks were cut off while something else was checked out; the files that they had replaced are in {}",
            shelf.join(REAL).display()
        )])
    }

    fn new_shelf(&self) -> Result<PathBuf> {
        let shelves = files::with_suffix(&self.folder, "-kept");
        fs::create_dir_all(&shelves)?;
        Ok(tempfile::Builder::new()
            .prefix("")
            .tempdir_in(shelves)?
            .keep())
    }

    fn undo(&self) -> Result<Vec<String>> {
        self.put_back().with_context(|| {
            format!(
                "cannot put back the files that the old checks replaced; they are in {}",
                self.folder.join(REAL).display()
            )
        })
    }

    fn put_back(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let (list, real) = (self.folder.join(LIST), self.folder.join(REAL));
        if list.exists() {
            // A missing copy means that there was no such file, which must not be thought of all of them.
            anyhow::ensure!(real.is_dir(), "that folder is gone");
            for name in fs::read(&list)?
                .split(|byte| *byte == 0)
                .filter(|name| !name.is_empty())
            {
                let name = Path::new(OsStr::from_bytes(name));
                anyhow::ensure!(
                    self.has_room_for(name),
                    "something is in the way of {}",
                    name.display()
                );
                notes.extend(self.keep_if_edited(name)?);
                self.place(&real, name)?;
                // This removes the folders that were made for a stand-in, and stops at one that holds anything.
                for above in name.ancestors().skip(1) {
                    if fs::remove_dir(self.root.join(above)).is_err() {
                        break;
                    }
                }
            }
            fs::remove_file(list)?;
        }
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        Ok(notes)
    }

    /// Somebody may have edited the stand-in, taking it for the real file.
    fn keep_if_edited(&self, name: &Path) -> Result<Option<String>> {
        let content = |file: &Path| match file.read_link() {
            Ok(target) => Some(target.as_os_str().as_bytes().to_vec()),
            Err(_) => fs::read(file).ok(),
        };
        let now = content(&self.root.join(name));
        if now.is_some()
            && [STAND_INS, REAL]
                .iter()
                .all(|known| now != content(&copy_in(&self.folder.join(known), name)))
        {
            let kept = copy_in(&self.new_shelf()?, name);
            copy(&self.root.join(name), &kept)?;
            return Ok(Some(format!(
                "{} was edited while the old checks had replaced it; that edit is in {}",
                name.display(),
                kept.display()
            )));
        }
        Ok(None)
    }

    /// Makes the work tree's file like the one in `source`, which may mean that there is none.
    fn place(&self, source: &Path, name: &Path) -> Result<()> {
        let (from, to) = (copy_in(source, name), self.root.join(name));
        let modified = |path: &Path| {
            path.symlink_metadata()
                .and_then(|file| file.modified())
                .ok()
        };
        let replaced = modified(&to);
        if replaced.is_some() {
            fs::remove_file(&to)?;
        }
        copy(&from, &to)?;
        if let Some(replaced) = replaced
            && to.is_file()
            && !to.is_symlink()
        {
            // Python trusts its cache of a file that has the same size and was written in the same second.
            File::open(&to)?
                .set_modified(SystemTime::now().max(replaced + Duration::from_secs(1)))?;
        }
        Ok(())
    }
}

/// The suffix hides the copy from runners such as `node --test`, which search git's folder too.
fn copy_in(folder: &Path, name: &Path) -> PathBuf {
    files::with_suffix(&folder.join(name), ".copy")
}

/// Copies a file or a link, if there is one.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let attempt = || match from.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(())
        }
        Ok(file) if file.is_symlink() => {
            create_parent(to).and_then(|()| std::os::unix::fs::symlink(from.read_link()?, to))
        }
        _ => {
            create_parent(to)?;
            fs::copy(from, to)?;
            File::open(to)?.sync_data()
        }
    };
    attempt().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

fn create_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn with_zeros(names: &[&Path]) -> Vec<u8> {
    names
        .iter()
        .flat_map(|name| [name.as_os_str().as_bytes(), b"\0"].concat())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::git::scratch::ScratchRepo;

    const SURVEY: &str = "cksum .git/index; find . -name .git -prune -o -print | sort; cat edited mixed; ls -l link | cut -c1; ./edited";

    fn changed_repository() -> (ScratchRepo, Vec<(&'static Path, StandIn)>) {
        let repo = ScratchRepo::with(
            "mkdir gone away; for f in edited mixed link gone/file away/file; do echo old >$f; done",
        );
        repo.sh("echo 'echo new' >edited; chmod +x edited; echo new >mixed; rm -r gone link; ln -s mixed link
            mkdir added; echo new >added/file; mv away ..; ln -s ../away away; echo outside >away/file");
        let names = ["edited", "link", "gone/file", "added/file", "away/file"];
        let mut stand_ins: Vec<_> = names
            .map(|name| (Path::new(name), StandIn::OfCommit))
            .into();
        stand_ins.push((Path::new("mixed"), StandIn::Text("both\n".into())));
        (repo, stand_ins)
    }

    fn cut_off(git: &Git, stand_ins: &[(&Path, StandIn)]) {
        let swap = Swap::lock(git).unwrap();
        swap.make(git, "HEAD", stand_ins).unwrap();
    }

    #[test]
    fn the_files_are_swapped_only_for_the_work() {
        let (repo, stand_ins) = changed_repository();
        let before = repo.sh(SURVEY);
        let look = || repo.sh("test ! -e added/file; cat edited link gone/file mixed away/file");
        let seen = with_swapped(&Git::at(&repo.root), "HEAD", &stand_ins, look).unwrap();
        assert_eq!(seen, "old\nold\nold\nboth\noutside");
        assert_eq!(repo.sh(SURVEY), before);
    }

    #[test]
    fn a_swap_that_was_cut_off_is_undone_and_a_later_edit_is_kept() {
        let (repo, stand_ins) = changed_repository();
        let (before, git) = (repo.sh(SURVEY), Git::at(&repo.root));
        cut_off(&git, &stand_ins);
        repo.sh("echo mine >edited");
        assert_eq!(undo_swap(&repo.root.join("gone")).unwrap().len(), 1);
        assert_eq!(repo.sh(SURVEY), before);
        assert_eq!(repo.sh("cat .git/codeman-swap-kept/*/edited.copy"), "mine");

        cut_off(&git, &stand_ins);
        repo.sh("git switch -qfc other");
        assert_eq!(undo_swap(&repo.root).unwrap().len(), 1);
        assert_eq!(
            repo.sh("cat edited .git/codeman-swap-kept/*/real/edited.copy"),
            "old\necho new"
        );
    }
}
