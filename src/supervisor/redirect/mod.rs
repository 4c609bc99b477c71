//! Pointing what runs in a job's worktree at that worktree, where it would otherwise use the project's own files.
//!
//! A check that looks at the project passes whatever the task has broken. The ways that lead there are variables,
//! paths in the check itself (`script`), links that `setup` has made (`links`), and Python's editable installs
//! (`sitecustomize.py`). What is known of a worktree is kept in a folder beside it.

mod links;
mod script;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::os::files;
use crate::os::git::Git;
use crate::os::process::Job;

const SUFFIX: &str = ".redirect";
const FILE: &str = "redirect.json";
const PYTHON_PATH: &str = "PYTHONPATH";

/// These say who and where the user is, and mean the same in a worktree. So do those that begin with a `KEPT_PREFIX`.
const KEPT_VARIABLES: [&str; 5] = ["HOME", "PWD", "OLDPWD", "TMPDIR", "_"];
const KEPT_PREFIXES: [&str; 3] = ["CODEMAN_", "GIT_", "XDG_"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Redirect {
    /// The top of the user's own work tree.
    project: PathBuf,
    worktree: PathBuf,
    /// What git does not bring to a worktree, from the project's top.
    ignored: Vec<PathBuf>,
}

/// The ignored files of a work tree, and the folders that are ignored as a whole.
fn ignored_in(git: &Git) -> Result<Vec<PathBuf>> {
    let list = ["ls-files", "-z", "-oi", "--exclude-standard", "--directory"];
    let names = git.fields(&list)?;
    let names = names.iter().map(|name| String::from_utf8_lossy(name));
    Ok(names
        .map(|name| name.trim_end_matches('/').into())
        .collect())
}

impl Redirect {
    /// For a worktree in which `setup` has run. Returns why it cannot be made to stand for itself, if it cannot.
    pub fn install(project: &Git, worktree: &Git) -> Result<Option<String>> {
        let mut redirect = Self {
            project: project.dir().canonicalize()?,
            worktree: worktree.dir().canonicalize()?,
            ignored: ignored_in(project)?,
        };
        redirect.ignored.push(".git".into());
        if let Some(complaint) = redirect.mend_links(&ignored_in(worktree)?)? {
            return Ok(Some(complaint));
        }
        let folder = redirect.own_folder();
        std::fs::create_dir_all(&folder)?;
        let tops = [&redirect.project, &redirect.worktree].map(|top| top.as_os_str().as_bytes());
        files::replace(&folder.join("folders"), &tops.join(&0))?;
        let python = include_bytes!("sitecustomize.py");
        files::replace(&folder.join("sitecustomize.py"), python)?;
        files::replace(&folder.join(FILE), &serde_json::to_vec(&redirect)?)?;
        Ok(None)
    }

    pub fn remove(worktree: &Path) -> Result<()> {
        let folder = files::with_suffix(worktree, SUFFIX);
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        Ok(())
    }

    /// `None` unless `dir` is in a job's worktree.
    pub fn of(dir: &Path) -> Option<Self> {
        // Only the user can write in the state folder, so nobody else can plant variables for their commands.
        let worktrees = files::state_root()?.join("worktrees").canonicalize().ok()?;
        let name = dir.strip_prefix(&worktrees).ok()?.iter().next()?;
        Self::beside(&worktrees.join(name))
    }

    fn beside(worktree: &Path) -> Option<Self> {
        let saved = std::fs::read(files::with_suffix(worktree, SUFFIX).join(FILE));
        serde_json::from_slice(&saved.ok()?).ok()
    }

    /// The variables that a command needs changed if it runs in `dir`.
    pub fn variables_in(dir: &Path) -> Vec<(String, OsString)> {
        Self::of(dir).map_or(Vec::new(), |redirect| redirect.variables(own_variables()))
    }

    /// One of the user's checks, for `dir`. The allowlist judges it as they wrote it.
    pub fn check_in(dir: &Path, check: &str) -> Job {
        let Some(redirect) = Self::of(dir) else {
            return Job::shell(check);
        };
        Job::shell(&redirect.script(check, std::env::home_dir().as_deref())).judged_as(check)
    }

    fn own_folder(&self) -> PathBuf {
        files::with_suffix(&self.worktree, SUFFIX)
    }

    /// The path from the project's top, however the way to that top is spelled.
    fn below_project<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        if !path.is_absolute() || path.starts_with(&self.worktree) {
            return None;
        }
        let is_top = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == self.project);
        let below = path.strip_prefix(path.ancestors().find(is_top)?).ok()?;
        (!below.starts_with("..")).then_some(below)
    }

    fn is_ignored(&self, below: &Path) -> bool {
        self.ignored.iter().any(|name| below.starts_with(name))
    }

    /// A worktree shares the project's venv, tools and secrets unless `setup` has given it its own.
    fn is_shared(&self, below: &Path) -> bool {
        below.starts_with(".git") || self.is_ignored(below) && !self.worktree.join(below).exists()
    }

    fn counterpart(&self, below: &Path) -> PathBuf {
        self.worktree.join(below).components().collect()
    }

    /// Those of these variables that must change, with their new values.
    fn variables(&self, all: impl Iterator<Item = (String, OsString)>) -> Vec<(String, OsString)> {
        let mut python_path = self.own_folder().into_os_string();
        let mut changed = Vec::new();
        for (name, value) in all {
            let is_kept = KEPT_VARIABLES.contains(&name.as_str())
                || KEPT_PREFIXES.iter().any(|start| name.starts_with(start));
            if is_kept || value.is_empty() {
                continue;
            }
            let moved = self.moved(&name, &value);
            if name == PYTHON_PATH {
                python_path.extend([OsStr::new(":"), &moved]);
            } else if moved != value {
                changed.push((name, moved));
            }
        }
        changed.push((PYTHON_PATH.into(), python_path));
        changed
    }

    /// The value may be a path, a list of them, or a line of options such as `-I/project/include`.
    fn moved(&self, name: &str, value: &OsStr) -> OsString {
        let mut parts = Vec::new();
        for part in std::env::split_paths(value) {
            match self.below_project(&part) {
                Some(below) if !self.is_shared(below) => parts.push(self.counterpart(below)),
                // What a build puts there later, as in `target/debug`, must be found before the project's.
                Some(below) if is_search_path(name) => {
                    parts.extend([self.counterpart(below), part])
                }
                _ => parts.push(part),
            }
        }
        let joined = std::env::join_paths(parts).unwrap_or_else(|_| value.into());
        match joined.to_str() {
            Some(text) => self.in_text(text).into(),
            None => joined,
        }
    }
}

/// Names like `DB_PATH` hold one path, so only the known lists may get another.
fn is_search_path(name: &str) -> bool {
    const LISTS: [&str; 10] = [
        "PATH",
        PYTHON_PATH,
        "NODE_PATH",
        "CLASSPATH",
        "CPATH",
        "LIBRARY_PATH",
        "LD_LIBRARY_PATH",
        "DYLD_LIBRARY_PATH",
        "PERL5LIB",
        "RUBYLIB",
    ];
    LISTS.contains(&name)
}

fn own_variables() -> impl Iterator<Item = (String, OsString)> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
}
