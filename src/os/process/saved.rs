//! Private files that hold the output which was too long to show.

use std::cmp::Reverse;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

const MAX_BYTES: u64 = 16 << 20;
const PREFIX: &str = "output-";

/// The newest files are kept for days, so that they can be read after a weekend. The others are kept for minutes.
const NEWEST: usize = 32;
const NEWEST_STAY: Duration = Duration::from_secs(7 * 24 * 3600);
const OTHERS_STAY: Duration = Duration::from_secs(15 * 60);

pub struct SavedOutput {
    pub path: PathBuf,
    pub bytes: u64,
    /// Closed after a failed write, so that the file is always a true start of the output.
    file: Option<File>,
}

impl SavedOutput {
    pub fn create(dir: &Path) -> Result<Self> {
        remove_expired(dir);
        let (file, path) = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(".log")
            .tempfile_in(dir)?
            .keep()?;
        // The lock keeps other processes from cleaning up under a command that still runs. Saving works without it too.
        let _ = file.try_lock();
        Ok(Self {
            path,
            bytes: 0,
            file: Some(file),
        })
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let fitting = &bytes[..bytes.len().min((MAX_BYTES - self.bytes) as usize)];
        let Some(file) = &mut self.file else { return };
        if file.write_all(fitting).is_ok() {
            self.bytes += fitting.len() as u64;
        } else {
            self.bytes = file.metadata().map_or(self.bytes, |file| file.len());
            self.file = None;
        }
    }
}

/// A file that cannot be removed now is tried again with the next one.
fn remove_expired(dir: &Path) {
    let ours = dir.read_dir().into_iter().flatten().flatten();
    let ours = ours.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    let mut files: Vec<_> = ours
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    files.sort_by_key(|(modified, _)| Reverse(*modified));
    for (rank, (modified, path)) in files.iter().enumerate() {
        let stay = if rank < NEWEST {
            NEWEST_STAY
        } else {
            OTHERS_STAY
        };
        if modified.elapsed().is_ok_and(|age| age > stay) && !crate::os::files::is_locked(path) {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn aged(path: PathBuf, minutes: u64) -> PathBuf {
        File::create(&path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(60 * minutes))
            .unwrap();
        path
    }

    #[test]
    fn a_file_goes_once_it_is_both_outnumbered_and_stale() {
        let dir = tempfile::tempdir().unwrap();
        let file = |name: &str, minutes| aged(dir.path().join(format!("{PREFIX}{name}")), minutes);
        let (stale, fresh) = (file("stale", 16), file("fresh", 14));
        remove_expired(dir.path());
        assert!(stale.exists());
        for number in 0..NEWEST {
            file(&number.to_string(), 1);
        }
        remove_expired(dir.path());
        assert!(!stale.exists() && fresh.exists());
    }

    #[test]
    fn an_old_file_goes_unless_it_is_in_use_or_not_ours() {
        let dir = tempfile::tempdir().unwrap();
        let in_use = SavedOutput::create(dir.path()).unwrap();
        let paths = [
            dir.path().join("output-old"),
            dir.path().join("notes"),
            in_use.path.clone(),
        ];
        let paths = paths.map(|path| aged(path, 8 * 24 * 60));
        SavedOutput::create(dir.path()).unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
    }
}
