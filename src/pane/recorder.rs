//! Writes what a pane shows as an asciicast v2.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::os::files;
use crate::terminal::Size;
use crate::time::{Period, Timestamp};

#[derive(Clone)]
pub struct Recorder(Arc<Mutex<CastFile>>);

struct CastFile {
    file: File,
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
            started_at,
            size: None,
            unfinished: Vec::new(),
            failure: None,
        }))))
    }

    fn with<T>(&self, work: impl FnOnce(&mut CastFile) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The first size starts the recording.
    pub fn resize(&self, size: Size) {
        self.with(|cast| match cast.size.replace(size) {
            None => {
                let timestamp = cast.started_at.as_second();
                cast.write(json!({"version": 2, "width": size.cols, "height": size.rows, "timestamp": timestamp}));
            }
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
    fn event(&mut self, kind: &str, data: &str) {
        let seconds =
            Period::between(self.started_at, Timestamp::now()).as_millis() as f64 / 1000.0;
        self.write(json!([seconds, kind, data]));
    }

    fn write(&mut self, line: Value) {
        if let Err(error) = self.file.write_all(format!("{line}\n").as_bytes()) {
            self.failure = Some(error);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::Log;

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
