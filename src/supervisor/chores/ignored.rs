//! The ignored files that a task has made. No commit holds them, though its checks may have passed thanks to them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::context::{ChoreContext, listed};
use crate::os::git::Snapshot;
use crate::policy::goal::{Flag, FlagKind};

/// Folders that tools fill, and can fill again.
const BUILD_FOLDERS: &str = ".cache .dart_tool .eggs .gradle .hypothesis .mypy_cache .next .nox .nuxt .nyc_output \
    .parcel-cache .pnpm-store .pytest_cache .ruff_cache .stack-work .svelte-kit .terraform .tox .turbo .venv .yarn \
    .zig-cache __pycache__ _build bower_components build CMakeFiles coverage DerivedData dist dist-newstyle htmlcov \
    node_modules obj out Pods site-packages target venv zig-out";
const BUILD_EXTENSIONS: &str =
    "a class d dll dylib egg-info exe gcda gcno o obj pyc pyo rlib so tsbuildinfo";
const SOURCE_EXTENSIONS: &str = "bash c cc cjs clj cpp cs css cxx dart erl ex exs go graphql h hpp hs html java js jsx \
    kt lua m mjs ml php pl proto py r rb rs scala scss sh sql svelte swift tf ts tsx vue zig";
const MAX_ENTRIES: usize = 100_000;

fn is_among(words: &str, word: Option<&std::ffi::OsStr>) -> bool {
    word.is_some_and(|word| words.split_whitespace().any(|known| word == known))
}

/// A folder of such a name below `src` is more likely a part of the program, like `src/build`.
fn is_build_output(root: &Path, path: &Path) -> bool {
    let is_in_source =
        path.starts_with("src") && is_among("build out coverage target", path.file_name());
    is_among(BUILD_FOLDERS, path.file_name()) && !is_in_source
        || is_among(BUILD_EXTENSIONS, path.extension())
        || ["CACHEDIR.TAG", "pyvenv.cfg"]
            .iter()
            .any(|sign| root.join(path).join(sign).exists())
}

/// The files among these ignored files and folders that were made since then, apart from build output.
pub(super) fn made_since(root: &Path, ignored: &[PathBuf], since: SystemTime) -> Vec<PathBuf> {
    let (mut waiting, mut made) = (ignored.to_vec(), Vec::new());
    for _ in 0..MAX_ENTRIES {
        let Some(path) = waiting.pop() else { break };
        let Ok(metadata) = root.join(&path).symlink_metadata() else {
            continue;
        };
        if is_build_output(root, &path) {
            continue;
        }
        if metadata.is_dir() {
            let children = root.join(&path).read_dir().into_iter().flatten().flatten();
            waiting.extend(
                children
                    .take(MAX_ENTRIES)
                    .map(|child| path.join(child.file_name())),
            );
        } else if metadata
            .created()
            .or(metadata.modified())
            .is_ok_and(|at| at >= since)
        {
            made.push(path);
        }
    }
    made.sort();
    made
}

impl ChoreContext<'_> {
    fn new_ignored_files(&self, ignored: &[PathBuf]) -> Vec<PathBuf> {
        // This file is written as each task begins, and has its time from the same clock as the task's files.
        let began = self
            .job_file(".untouchable")
            .metadata()
            .and_then(|file| file.modified());
        let mut made = made_since(self.git.dir(), ignored, began.unwrap_or(SystemTime::now()));
        let (untouchables, settings) = (self.untouchables(), &self.runner.setup.settings);
        made.retain(|path| {
            !untouchables.0.contains(path) && !path.ends_with(&settings.machine.handoff_file)
        });
        made
    }

    pub fn flag_ignored_source(&self, ignored: &[PathBuf]) -> Option<Flag> {
        let mut sources = self.new_ignored_files(ignored);
        // Editors and agents keep their own scripts in hidden folders.
        let is_hidden = |path: &Path| {
            path.iter()
                .any(|part| part.as_encoded_bytes().starts_with(b"."))
        };
        sources.retain(|path| is_among(SOURCE_EXTENSIONS, path.extension()) && !is_hidden(path));
        (!sources.is_empty()).then(|| {
            let message = format!(
                "git ignores these new files, so no commit has them: {}",
                listed(&sources)
            );
            Flag::new(FlagKind::IgnoredFile, &sources, message)
        })
    }

    /// As a task ends in a worktree, which will be removed. In the project they stay where they are.
    pub fn shelve_ignored_files(&mut self) -> Result<()> {
        if self.worktree_job.is_some() {
            self.collect_notes()?;
            let mut files = self.new_ignored_files(&Snapshot::take(&self.git)?.ignored);
            files.retain(|path| {
                !super::worktrees::PERSONAL_RULES
                    .iter()
                    .any(|rule| path.ends_with(rule))
            });
            self.shelve(&files, "ignored files that the task made")?;
        }
        Ok(())
    }
}
