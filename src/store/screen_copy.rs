//! A copy of what a job's agent shows, in the run's folder, for the live view.

use std::io::Write;
use std::path::PathBuf;

use super::runs::RunDir;
use crate::os::files;
use crate::terminal::Screen;
use crate::time::{Period, Timestamp};

/// The screen is compared with the copy at most this often.
const GAP: Period = Period::seconds(1);

pub struct ScreenCopy {
    path: PathBuf,
    text: String,
    compared_at: Timestamp,
}

impl ScreenCopy {
    /// Jobs count from 1.
    pub fn of(run: &RunDir, job: usize) -> Self {
        Self {
            path: run.path.join(format!("screen-{job}.txt")),
            text: String::new(),
            compared_at: Timestamp::MIN,
        }
    }

    pub fn read(&self) -> Option<String> {
        files::read_text(&self.path).ok()
    }

    pub fn update(&mut self, screen: &Screen, now: Timestamp) {
        if !(self.compared_at..self.compared_at + GAP).contains(&now) {
            self.compared_at = now;
            self.write(screen);
        }
    }

    pub fn write(&mut self, screen: &Screen) {
        let text = screen.text();
        if text != self.text {
            let file = files::private().truncate(true).open(&self.path);
            // The run does not depend on the copy, and a full disk will show when its record is saved.
            let _ = file.and_then(|mut file| file.write_all(text.as_bytes()));
            self.text = text;
        }
    }
}
