//! What `Log` and `Stream` share: bytes of any format in, events and a screen out.

use anyhow::Result;

use super::cast::{Cast, Change, Event, Opening};
use super::encoding::Decoder;
use super::untimed::Untimed;
use super::{Emulator, Screen, Size};
use crate::time::Period;

enum Format {
    Undecided,
    Untimed(Untimed),
    Cast(Cast, Emulator),
}

pub struct Playback {
    /// The user's word, which outranks the log's.
    size: Option<Size>,
    decoder: Decoder,
    /// Decoded bytes, of which the first `taken` have become events.
    bytes: Vec<u8>,
    taken: usize,
    format: Format,
}

impl Playback {
    pub fn new(size: Option<Size>) -> Self {
        Self { size, decoder: Decoder::default(), bytes: Vec::new(), taken: 0, format: Format::Undecided }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.decoder.decode(bytes, &mut self.bytes)?;
        if !self.is_decided() {
            match Cast::open(&self.bytes)? {
                Opening::Undecided => {}
                Opening::NotACast => self.format = Format::Untimed(Untimed::new(self.size)),
                Opening::Cast(cast, header) => {
                    let size = self.size.or(cast.size).unwrap_or(Size { cols: 240, rows: 100 });
                    self.format = Format::Cast(cast, Emulator::new(size));
                    self.taken = header;
                }
            }
        }
        Ok(())
    }

    pub fn is_decided(&self) -> bool {
        !matches!(self.format, Format::Undecided)
    }

    pub fn cast(&self) -> Option<&Cast> {
        if let Format::Cast(cast, _) = &self.format { Some(cast) } else { None }
    }

    /// None until more bytes are pushed.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        match &mut self.format {
            Format::Untimed(_) if !self.bytes.is_empty() => {
                Ok(Some(Event { time: Period::ZERO, change: Change::Output(std::mem::take(&mut self.bytes)) }))
            }
            Format::Undecided | Format::Untimed(_) => Ok(None),
            Format::Cast(cast, _) => {
                let mut rest = &self.bytes[self.taken..];
                let event = cast.next_event(&mut rest)?;
                self.taken = self.bytes.len() - rest.len();
                Ok(event)
            }
        }
    }

    pub fn apply(&mut self, change: &Change) {
        match (&mut self.format, change) {
            (Format::Untimed(untimed), Change::Output(bytes)) => untimed.feed(bytes),
            (Format::Cast(_, emulator), Change::Output(bytes)) => emulator.feed(bytes),
            (Format::Cast(_, emulator), Change::Resize(size)) => emulator.resize(*size),
            _ => {}
        }
    }

    pub fn screen(&self) -> Screen {
        match &self.format {
            Format::Undecided => super::capture_screen(&[&self.bytes, self.decoder.undecided()].concat()),
            Format::Untimed(untimed) => untimed.screen(),
            Format::Cast(_, emulator) => emulator.screen(),
        }
    }
}
