//! Appending to a run's journal, which is never more than two files of bounded size.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::os::files;
use crate::session::Setup;
use crate::session::journal::{SIGNATURE, Snapshot};

const MAX_BYTES: u64 = 16 << 20;

pub struct JournalFile {
    path: PathBuf,
    file: File,
    length: u64,
}

/// Where the part before the current one is.
pub fn older_part(path: &Path) -> PathBuf {
    path.with_extension("1.jsonl")
}

/// The settings and the tasks that the run had last.
pub fn newest_setup(path: &Path) -> Result<Setup> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut newest = None;
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        if line.starts_with(SIGNATURE.as_bytes()) {
            newest = serde_json::from_slice(&line).ok().or(newest);
        }
    }
    let (snapshot, _) = Snapshot::from_json(newest.context("the run's journal has no settings")?)?;
    Ok(snapshot.setup)
}

impl JournalFile {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> std::io::Result<Self> {
            let mut file = files::private().read(true).append(true).open(path)?;
            let (length, mut last) = (file.metadata()?.len(), [b'\n']);
            file.read_at(&mut last, length.saturating_sub(1))?;
            // A torn last line must not swallow the next one.
            if last != [b'\n'] {
                file.write_all(b"\n")?;
            }
            Ok(Self {
                path: path.to_owned(),
                file,
                length,
            })
        };
        open().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn append(&mut self, line: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(line)? + "\n";
        self.length += line.len() as u64;
        self.file
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Starts a new file if this one is full. The caller then owes it a snapshot.
    pub fn rotate_if_full(&mut self) -> Result<bool> {
        if self.length < MAX_BYTES {
            return Ok(false);
        }
        std::fs::rename(&self.path, older_part(&self.path)).context("cannot rotate the journal")?;
        *self = Self::open(&self.path)?;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_is_closed_and_the_size_stays_bounded() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("journal.jsonl");
        std::fs::write(&path, "{\"to").unwrap();
        let mut journal = JournalFile::open(&path).unwrap();
        journal.append(&1).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "{\"to\n1\n");
        for _ in 0..3 {
            journal.append(&2).unwrap();
            journal.length = MAX_BYTES;
            assert!(journal.rotate_if_full().unwrap() && !journal.rotate_if_full().unwrap());
        }
        assert_eq!(
            (
                dir.path().read_dir().unwrap().count(),
                std::fs::read(older_part(&path)).unwrap()
            ),
            (2, b"2\n".to_vec())
        );
    }
}
