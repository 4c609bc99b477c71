//! The machine behind the real emulator and the built-in profiles.

use jiff::tz::TimeZone;

use super::prelude::*;
use crate::detect::{Profiles, Reader};
use crate::terminal::{Size, Stream};

pub struct Pane {
    pub sim: Sim,
    pub stream: Stream,
    pub reader: Reader,
}

impl Pane {
    pub fn new(agent: Option<&str>, settings: &[&str]) -> Self {
        let reader = Reader::new(Profiles::built_in(), agent, TimeZone::UTC).unwrap();
        Self {
            sim: Sim::new(settings),
            stream: Stream::new(Some(Size {
                cols: 100,
                rows: 30,
            })),
            reader,
        }
    }

    /// Output from the agent. The machine is shown the verdict on the screen that it leaves.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Verdict {
        self.stream.push(bytes.as_ref()).unwrap();
        let verdict = self.reader.read(&self.stream.screen(), self.sim.now);
        self.sim.show(verdict.clone());
        verdict
    }

    /// Paints Claude Code's input box below this transcript.
    pub fn paint_claude(&mut self, transcript: &str) -> Verdict {
        let rule = "─".repeat(100);
        self.write(
            format!("\x1b[2J\x1b[H{transcript}\n\n{rule}\n❯ \n{rule}\n  ? for shortcuts")
                .replace('\n', "\r\n"),
        )
    }
}
