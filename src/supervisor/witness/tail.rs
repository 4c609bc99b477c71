//! Reading the lines that are added to a transcript, a bounded amount at a time.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::agent::program::Dialect;
use crate::agent::transcript::{TranscriptFact, TranscriptParser};
use crate::time::Timestamp;

/// The most that one call reads, and how far from its end a transcript is first opened.
const MOST_READ_BYTES: u64 = 1 << 20;
/// A longer line holds an image or a tool's output, and is skipped.
const MOST_LINE_BYTES: usize = 4 << 20;

pub struct TranscriptTail {
    pub path: PathBuf,
    parser: TranscriptParser,
    /// How far the file has been read. `None` before the first read.
    offset: Option<u64>,
    /// The start of a line that has no end yet.
    unfinished: Vec<u8>,
}

impl TranscriptTail {
    pub fn new(path: PathBuf, dialect: Dialect) -> Self {
        Self {
            path,
            parser: TranscriptParser::new(dialect),
            offset: None,
            unfinished: Vec::new(),
        }
    }

    /// The facts of the lines that have been completed since the last call, each with its entry's time.
    pub fn read(&mut self) -> Vec<(Timestamp, TranscriptFact)> {
        let mut all = Vec::new();
        let bytes = self.new_bytes().unwrap_or_default();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            // A line that has lost a part is not JSON, so the parser ignores it.
            if self.unfinished.len() > MOST_LINE_BYTES {
                self.unfinished.clear();
            }
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n")
                && let Some((at, facts)) = self.parser.read(&std::mem::take(&mut self.unfinished))
            {
                all.extend(facts.into_iter().map(|fact| (at, fact)));
            }
        }
        all
    }

    fn new_bytes(&mut self) -> Option<Vec<u8>> {
        let length = self.path.metadata().ok().filter(|it| it.is_file())?.len();
        // A file that has shrunk was written anew, and what it holds now has been read.
        let start = self
            .offset
            .unwrap_or(length.saturating_sub(MOST_READ_BYTES));
        let start = start.min(length);
        let mut bytes = vec![0; (length - start).min(MOST_READ_BYTES) as usize];
        if !bytes.is_empty() {
            let file = File::open(&self.path).ok()?;
            file.read_exact_at(&mut bytes, start).ok()?;
        }
        self.offset = Some(start + bytes.len() as u64);
        Some(bytes)
    }
}
