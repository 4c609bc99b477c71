//! The notes that agents leave for later tasks. The project has the one file, and a worktree has a copy for a task.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::context::ChoreContext;
use crate::os::files;
use crate::os::git::{Git, literal};
use crate::os::work_tree::WorkTree;
use crate::settings::Settings;
use crate::text::tail;

/// A task is given this much of their end, and may add this much.
const MAX_NOTES_BYTES: usize = 6000;

pub fn keep_notes_out_of_git(dir: &Path, settings: &Settings) -> Result<()> {
    let name = settings.notes_file.trim();
    let tree = WorkTree::at(dir);
    if name.is_empty() || tree.relative(&dir.join(name)).is_none() || !tree.is_git() {
        return Ok(());
    }
    ensure!(
        Git::at(dir)
            .bytes(&["ls-files", "--", &literal(name)])?
            .is_empty(),
        "notes_file names {name}, which git tracks, and notes are never committed; choose another name"
    );
    tree.exclude_from_commits(&dir.join(name))
}

/// A file that is missing or is no text has no notes.
fn read(path: &Path) -> String {
    files::read_text(path).unwrap_or_default()
}

impl ChoreContext<'_> {
    /// The project's file and the job's, which are one with one job.
    fn notes_files(&self) -> Option<(PathBuf, PathBuf)> {
        let name = self.runner.setup.settings.notes_file.trim();
        (!name.is_empty()).then(|| (self.runner.dir.join(name), self.folder.join(name)))
    }

    /// Returns the notes that a task begins with.
    pub fn hand_out_notes(&self) -> Result<String> {
        let Some((shared, own)) = self.notes_files() else {
            return Ok(String::new());
        };
        let notes = tail(read(&shared).trim(), MAX_NOTES_BYTES).to_owned();
        if own != shared && !notes.is_empty() {
            std::fs::create_dir_all(own.parent().unwrap_or(&own))?;
            files::replace(&own, format!("{notes}\n").as_bytes())?;
        }
        Ok(notes)
    }

    /// Adds a worktree's new lines to the project's file, as its task ends.
    pub fn collect_notes(&self) -> Result<()> {
        let Some((shared, own)) = self.notes_files() else {
            return Ok(());
        };
        if own == shared || !own.exists() {
            return Ok(());
        }
        let (known, left) = (read(&shared), read(&own));
        let new: Vec<_> = left.lines().filter(|line| !known.contains(line)).collect();
        if !new.is_empty() {
            let start = if known.is_empty() || known.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            std::fs::create_dir_all(shared.parent().unwrap_or(&shared))?;
            let mut file = std::fs::File::options()
                .create(true)
                .append(true)
                .open(&shared)?;
            file.write_all(
                format!("{start}{}\n", tail(&new.join("\n"), MAX_NOTES_BYTES)).as_bytes(),
            )?;
        }
        Ok(std::fs::remove_file(own)?)
    }
}
