//! What a folder holds, as a short text that changes when the work does.
//!
//! The *fingerprint* is about one tree: its HEAD and every file that differs from it. It shows whether a turn or a
//! verifier changed anything there. *Progress* is about the whole repository, since an agent may work on another
//! branch or in a linked worktree, and it leaves out the files that an agent writes even when it gets nothing done.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{File, Metadata, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os::git::Git;
use crate::text::Fingerprint;

const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 200;
/// Past these, a file counts by its size and time.
const MAX_BYTES_PER_FILE: u64 = 4 << 20;
const MAX_BYTES_READ: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub struct WorkTree {
    /// The top of the git work tree, or else the folder itself.
    pub root: PathBuf,
    is_git: bool,
    ignored: Vec<PathBuf>,
    not_progress: Vec<PathBuf>,
}

impl WorkTree {
    pub fn at(dir: &Path) -> Self {
        let top = Git::at(dir).path(&["rev-parse", "--show-toplevel"]).ok();
        // Our own output may be redirected into the tree.
        let ignored = crate::os::files::own_output();
        Self {
            is_git: top.is_some(),
            root: top.unwrap_or_else(|| dir.to_owned()),
            ignored,
            not_progress: Vec::new(),
        }
    }

    /// Leaves these files out of both the fingerprint and progress.
    pub fn ignoring(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.ignored.extend(paths);
        self
    }

    /// Leaves these files out of progress only, so that a verifier that edits one is still caught.
    pub fn not_counting(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.not_progress.extend(paths);
        self
    }

    /// Whether it was in a repository when it was opened.
    pub fn is_git(&self) -> bool {
        self.is_git
    }

    pub fn head(&self) -> Option<String> {
        Git::at(&self.root).resolve("HEAD").ok().flatten()
    }

    /// The short hash and subject of the commits after `from` and up to `to`, oldest first.
    pub fn commits(&self, from: Option<&str>, to: &str) -> Option<Vec<String>> {
        let range = from.map_or_else(|| to.to_owned(), |from| format!("{from}..{to}"));
        let log = ["log", "--reverse", "-n1000", "--format=%h %s"];
        let log = [&log[..], &["--end-of-options", &range, "--"]].concat();
        let log = Git::at(&self.root).text(&log).ok()?;
        Some(log.lines().map(String::from).collect())
    }

    /// The path from the top of the tree to a file, which need not exist. `None` if it lies outside.
    pub fn relative(&self, file: &Path) -> Option<PathBuf> {
        let file = std::path::absolute(file).ok()?;
        let existing = file.ancestors().skip(1).find(|dir| dir.exists())?;
        let real = existing.canonicalize().ok()?;
        let real = real.join(file.strip_prefix(existing).ok()?);
        let root = self.root.canonicalize().ok()?;
        Some(real.strip_prefix(root).ok()?.to_owned())
    }

    /// Keeps a file out of `git add -A` in every worktree, through `info/exclude`. It does nothing outside git, or
    /// for a file that is tracked or already ignored.
    pub fn exclude_from_commits(&self, file: &Path) -> Result<()> {
        if !self.is_git {
            return Ok(());
        }
        let Some(name) = self.relative(file) else {
            return Ok(());
        };
        let (git, name) = (Git::at(&self.root), name.to_string_lossy());
        let tracked = git.bytes(&["ls-files", "--", &format!(":(literal){name}")])?;
        if !tracked.is_empty() || git.says_yes(&["check-ignore", "-q", &format!("./{name}")])? {
            return Ok(());
        }
        let mut line = String::from("\n/");
        for c in name.chars() {
            match c {
                '*' | '?' | '[' | '\\' | ' ' => line.extend(['\\', c]),
                '\n' => line.push('?'),
                _ => line.push(c),
            }
        }
        line.push('\n');
        let path = git.own_file("info/exclude")?;
        let append = || {
            // A `!` rule in .gitignore wins over this file, and the line must not pile up then.
            if String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).contains(&line) {
                return Ok(());
            }
            std::fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            let mut file = OpenOptions::new().create(true).append(true).open(&path)?;
            file.write_all(line.as_bytes())
        };
        append().with_context(|| format!("cannot write {}", path.display()))
    }

    /// `None` outside git, where the work may be anywhere, and if git fails.
    pub fn progress(&self) -> Option<String> {
        if !self.is_git {
            return None;
        }
        let left_out = [&self.ignored[..], &self.not_progress].concat();
        let mut survey = Survey::without(&left_out);
        let names = self.names_of(&left_out);
        let mut trees = Git::at(&self.root).work_trees().ok()?;
        trees.retain(|tree| tree.join(".git").exists());
        // In a submodule, git lists its own folder in place of the tree.
        if !trees.contains(&self.root) {
            trees.push(self.root.clone());
        }
        for tree in &trees {
            // A worktree inside another is surveyed once, as a worktree.
            survey.left_out_paths.push(tree.clone());
            let paths = names.iter().map(|name| tree.join(name));
            survey.left_out_paths.extend(paths);
        }
        survey.commits(&self.root, "--branches", 10, &names)?;
        for tree in &trees {
            let surveyed = survey
                .commits(tree, "HEAD", 1, &names)
                .and_then(|()| survey.changes(tree));
            // A broken worktree of the user's must not hide what happens in the others.
            if surveyed.is_none() && *tree == self.root {
                return None;
            }
        }
        Some(survey.sum.hex())
    }

    /// `None` if git fails, or there are too many files.
    pub fn fingerprint(&self) -> Option<String> {
        let mut survey = Survey::without(&self.ignored);
        if self.is_git {
            survey.repository(&self.root)
        } else {
            survey.entry(&self.root, 0)
        }?;
        Some(survey.sum.hex())
    }

    /// The names of these files in the tree. A link, as from CLAUDE.md to AGENTS.md, has its target's name too.
    pub fn names_of(&self, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let targets = files.iter().filter_map(|file| file.canonicalize().ok());
        let all = files.iter().cloned().chain(targets);
        all.filter_map(|file| self.relative(&file)).collect()
    }
}

struct Survey {
    /// The device and inode of each file that is left out.
    left_out_files: Vec<(u64, u64)>,
    left_out_paths: Vec<PathBuf>,
    sum: Fingerprint,
    files: usize,
    bytes_read: u64,
}

impl Survey {
    fn without(paths: &[PathBuf]) -> Self {
        let existing = paths.iter().filter_map(|path| path.metadata().ok());
        Self {
            left_out_files: existing.map(|file| (file.dev(), file.ino())).collect(),
            left_out_paths: Vec::new(),
            sum: Fingerprint::default(),
            files: 0,
            bytes_read: 0,
        }
    }

    fn repository(&mut self, root: &Path) -> Option<()> {
        let head = Git::at(root).resolve("HEAD").ok()?;
        self.sum.add(head.unwrap_or_default());
        self.changes(root)
    }

    /// Adds what the newest `count` commits changed, passing over those that change only the files in `apart_from`.
    /// Their hashes would not do, because amending a commit with such a file changes its hash.
    fn commits(
        &mut self,
        root: &Path,
        tips: &str,
        count: usize,
        apart_from: &BTreeSet<PathBuf>,
    ) -> Option<()> {
        let log = "log -n60 -z --format=%H --raw --root --no-abbrev --no-renames --no-show-signature \
                   --ignore-submodules=none --ignore-missing";
        let log: Vec<_> = log.split(' ').chain([tips, "--"]).collect();
        let log = Git::at(root).bytes(&log).ok()?;
        // Each hash is followed by two fields for each file: its modes and blobs after a colon, and its name.
        let mut fields = log
            .split(|byte| *byte == 0)
            .map(<[u8]>::trim_ascii_start)
            .peekable();
        let mut commits = Vec::new();
        while commits.len() < count
            && let Some(hash) = fields.next()
        {
            let (mut changes, mut is_empty) = (Vec::new(), true);
            while let Some(blobs) = fields.next_if(|field| field.starts_with(b":")) {
                let name = fields.next()?;
                is_empty = false;
                if !apart_from.contains(Path::new(OsStr::from_bytes(name))) {
                    changes.extend([blobs, name].concat());
                }
            }
            if is_empty {
                commits.push(hash.to_vec());
            } else if !changes.is_empty() {
                commits.push(changes);
            }
        }
        // Commits of the same second come in no fixed order.
        commits.sort_unstable();
        self.sum.add(commits.concat());
        Some(())
    }

    /// Adds the files that differ from HEAD.
    fn changes(&mut self, root: &Path) -> Option<()> {
        let status = ["-c", "core.fsmonitor=false", "status", "--porcelain", "-z"];
        let flags = ["--no-renames", "-uall", "--ignore-submodules=none"];
        let listing = Git::at(root).bytes(&[&status[..], &flags].concat()).ok()?;
        for line in listing.split(|byte| *byte == 0) {
            if let Some(name) = line.get(3..) {
                self.entry(&root.join(OsStr::from_bytes(name)), 0)?;
            }
        }
        Some(())
    }

    fn entry(&mut self, path: &Path, depth: usize) -> Option<()> {
        self.files += 1;
        if self.files > MAX_FILES || depth > MAX_DEPTH {
            return None;
        }
        let metadata = path.symlink_metadata().ok();
        let file = metadata.as_ref().map(|file| (file.dev(), file.ino()));
        if file.is_some_and(|file| self.left_out_files.contains(&file))
            || self.left_out_paths.iter().any(|left_out| left_out == path)
        {
            return Some(());
        }
        self.sum.add(path.as_os_str().as_bytes());
        match metadata {
            None => self.sum.add("gone"),
            Some(metadata) if !metadata.is_dir() => self.file(path, &metadata),
            Some(_) if path.join(".git/HEAD").exists() || path.join(".git").is_file() => {
                self.repository(path)?
            }
            Some(_) => {
                let children = path.read_dir().into_iter().flatten().flatten();
                let mut children: Vec<_> =
                    children.take(MAX_FILES).map(|child| child.path()).collect();
                children.sort();
                for child in children {
                    self.entry(&child, depth + 1)?;
                }
            }
        }
        Some(())
    }

    fn file(&mut self, path: &Path, metadata: &Metadata) {
        let is_small = metadata.is_file()
            && metadata.len() <= MAX_BYTES_PER_FILE
            && self.bytes_read < MAX_BYTES_READ;
        let mut content = Vec::new();
        if is_small
            && File::open(path)
                .and_then(|file| file.take(MAX_BYTES_PER_FILE).read_to_end(&mut content))
                .is_ok()
        {
            self.bytes_read += metadata.len();
            self.sum.add(content);
        } else {
            self.sum
                .add(format!("{} {}", metadata.mtime(), metadata.mtime_nsec()));
        }
        self.sum
            .add(format!("{} {}", metadata.mode(), metadata.len()));
    }
}

#[cfg(test)]
mod tests;
