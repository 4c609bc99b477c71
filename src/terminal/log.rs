//! The two ways to read a terminal log: pulled from a reader, or pushed as it arrives.

use std::io::{ErrorKind, Read};

use anyhow::{Context, Result};

use super::cast::LogEvent;
use super::ending::Ending;
use super::playback::Playback;
use super::{Screen, Size};
use crate::time::{Period, Timestamp};

/// The buffer starts small, because for one screen touching memory is much of the cost.
const CHUNK_BYTES: [usize; 2] = [8 << 10, 64 << 10];

/// A log of any format, played one event at a time in constant memory.
pub struct Log<R> {
    /// None once it has ended: a terminal would wait for a second end of file.
    reader: Option<R>,
    chunk: Vec<u8>,
    playback: Playback,
    next: Option<LogEvent>,
}

impl<R: Read> Log<R> {
    /// `size` overrides the size that the log states or suggests.
    pub fn open(reader: R, size: Option<Size>) -> Result<Self> {
        let mut log = Self {
            reader: Some(reader),
            chunk: vec![0; CHUNK_BYTES[0]],
            playback: Playback::new(size),
            next: None,
        };
        while !log.playback.is_decided() && log.read_chunk()? {}
        Ok(log)
    }

    /// Its screens then start with the rows that have scrolled out of sight.
    pub fn with_scrollback(mut self) -> Self {
        self.playback.keep_scrollback();
        self
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        self.playback.cast()?.started_at
    }

    pub fn is_timed(&self) -> bool {
        self.playback.cast().is_some()
    }

    /// When the next event of any type happens, never before the last one; zero in an untimed log, None at the end.
    pub fn next_time(&mut self) -> Result<Option<Period>> {
        while self.next.is_none() {
            self.next = self.playback.next_event()?;
            if self.next.is_none() && !self.read_chunk()? {
                break;
            }
        }
        Ok(self.next.as_ref().map(|event| event.time))
    }

    pub fn apply_next(&mut self) -> Result<()> {
        self.next_time()?;
        if let Some(event) = self.next.take() {
            self.playback.apply(&event.change);
        }
        Ok(())
    }

    pub fn screen(&self) -> Screen {
        self.playback.screen()
    }

    /// A few screens from the last `window` of the log, oldest first, each with the time at which it came to be.
    /// The first is from the window's start or before; the last has the time of the log's last event.
    pub fn ending(mut self, window: Period) -> Result<Vec<(Period, Screen)>> {
        let mut ending = Ending::new(window);
        while self.next_time()?.is_some() {
            if let Some(event) = self.next.take() {
                ending.add(event, &mut self.playback);
            }
        }
        Ok(ending.finish(&mut self.playback))
    }

    /// False at the end of the log.
    fn read_chunk(&mut self) -> Result<bool> {
        let Some(reader) = &mut self.reader else {
            return Ok(false);
        };
        match reader.read(&mut self.chunk) {
            Ok(0) => self.reader = None,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            length => {
                let length = length.context("cannot read the log")?;
                self.playback.push(&self.chunk[..length])?;
                if length == self.chunk.len() {
                    self.chunk.resize(CHUNK_BYTES[1], 0);
                }
            }
        }
        Ok(self.reader.is_some())
    }
}

/// A log of any format that is still being written. How it is cut into chunks makes no difference.
pub struct Stream(Playback);

impl Stream {
    pub fn new(size: Option<Size>) -> Self {
        Self(Playback::new(size))
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.push(bytes)?;
        while let Some(event) = self.0.next_event()? {
            self.0.apply(&event.change);
        }
        Ok(())
    }

    pub fn screen(&self) -> Screen {
        self.0.screen()
    }
}
