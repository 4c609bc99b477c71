//! Writes what a pane shows as an asciicast v2.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::os::files;
use crate::terminal::Size;
use crate::time::{Period, Timestamp};

/// At this length a new file is begun, and only the one before it is kept.
const MAX_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Recorder(Arc<Mutex<CastFile>>);

struct CastFile {
    file: File,
    path: PathBuf,
    /// The bytes that this file may still take.
    room: usize,
    started_at: Timestamp,
    size: Option<Size>,
    /// The start of a character whose end is still to come.
    unfinished: Vec<u8>,
    failure: Option<std::io::Error>,
}

impl Recorder {
    /// An older recording is kept under a numbered name, since a resumed run names the same file.
    pub fn create(path: &Path) -> Result<Self> {
        if path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            let free = (1..10_000)
                .map(|n| path.with_extension(format!("{n}.cast")))
                .find(|it| !it.exists());
            std::fs::rename(path, free.context("too many old recordings")?)
                .context("cannot keep the old recording")?;
        }
        let file = files::private()
            .open(path)
            .with_context(|| format!("cannot record to {}", path.display()))?;
        let started_at = Timestamp::from_second(Timestamp::now().as_second())?;
        Ok(Self(Arc::new(Mutex::new(CastFile {
            file,
            path: path.to_owned(),
            room: MAX_BYTES,
            started_at,
            size: None,
            unfinished: Vec::new(),
            failure: None,
        }))))
    }

    /// Where a full file goes.
    pub fn earlier_file(path: &Path) -> PathBuf {
        path.with_extension("earlier.cast")
    }

    fn with<T>(&self, work: impl FnOnce(&mut CastFile) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The first size starts the recording.
    pub fn resize(&self, size: Size) {
        self.with(|cast| match cast.size.replace(size) {
            None => cast.write_header(size),
            Some(old) if old != size => cast.event("r", &format!("{}x{}", size.cols, size.rows)),
            Some(_) => {}
        });
    }

    pub fn output(&self, bytes: &[u8]) {
        self.with(|cast| {
            let mut bytes = [&cast.unfinished, bytes].concat();
            let last = bytes
                .utf8_chunks()
                .last()
                .map_or(&[][..], |chunk| chunk.invalid());
            let is_cut = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
            cast.unfinished = bytes.split_off(bytes.len() - if is_cut { last.len() } else { 0 });
            cast.event("o", &String::from_utf8_lossy(&bytes));
        });
    }

    pub fn check(&self) -> Result<()> {
        self.with(|cast| cast.failure.take())
            .map_or(Ok(()), Err)
            .context("cannot write the recording")
    }
}

impl CastFile {
    fn write_header(&mut self, size: Size) {
        let timestamp = self.started_at.as_second();
        self.write(
            json!({"version": 2, "width": size.cols, "height": size.rows, "timestamp": timestamp}),
        );
    }

    /// A pipe or a device takes no room, and is written on.
    fn begin_next_file(&mut self, size: Size) -> std::io::Result<()> {
        self.room = MAX_BYTES;
        if self.path.symlink_metadata()?.is_file() {
            std::fs::rename(&self.path, Recorder::earlier_file(&self.path))?;
            self.file = files::private().open(&self.path)?;
            self.started_at =
                Timestamp::from_second(Timestamp::now().as_second()).unwrap_or(self.started_at);
            self.write_header(size);
        }
        Ok(())
    }

    fn event(&mut self, kind: &str, data: &str) {
        if let (0, Some(size)) = (self.room, self.size)
            && let Err(error) = self.begin_next_file(size)
        {
            self.failure = Some(error);
        }
        let seconds =
            Period::between(self.started_at, Timestamp::now()).as_millis() as f64 / 1000.0;
        self.write(json!([seconds, kind, data]));
    }

    fn write(&mut self, line: Value) {
        let line = format!("{line}\n");
        self.room = self.room.saturating_sub(line.len());
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            self.failure = Some(error);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::Log;

    #[test]
    fn a_full_file_gives_way_to_a_new_one_and_only_the_last_two_are_kept() {
        let dir = tempfile::tempdir().unwrap();
        let recorder = Recorder::create(&dir.path().join("night.cast")).unwrap();
        recorder.resize(Size { cols: 20, rows: 5 });
        for text in ["first", "second", "third"] {
            recorder.output(text.as_bytes());
            recorder.with(|cast| cast.room = 0);
        }
        for (name, text) in [("night.earlier.cast", "second"), ("night.cast", "third")] {
            let log = Log::open(File::open(dir.path().join(name)).unwrap(), None).unwrap();
            let screens = log.ending(Period::ZERO).unwrap();
            assert_eq!(screens.last().unwrap().1.rows[0].text, text);
        }
        assert_eq!(dir.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn a_split_character_is_recorded_whole_and_an_old_file_is_kept() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("night.cast");
        std::fs::write(&path, "old").unwrap();
        let recorder = Recorder::create(&path).unwrap();
        recorder.resize(Size { cols: 20, rows: 5 });
        "a❯b"
            .as_bytes()
            .chunks(2)
            .for_each(|chunk| recorder.output(chunk));
        let screens = Log::open(File::open(path).unwrap(), None)
            .unwrap()
            .ending(Period::ZERO)
            .unwrap();
        assert_eq!(screens.last().unwrap().1.rows[0].text, "a❯b");
        assert_eq!(
            std::fs::read(dir.path().join("night.1.cast")).unwrap(),
            b"old"
        );
    }
}
