//! What `Log` and `Stream` share: bytes of any format in, events and a screen out.

use anyhow::Result;

use super::cast::{Cast, Change, Event, Opening};
use super::encoding::Decoder;
use super::script::ScriptFilter;
use super::{Emulator, Screen, Size};
use crate::time::Period;

enum Format {
    Undecided,
    Untimed(ScriptFilter),
    Cast(Cast),
}

pub struct Playback {
    /// The user's word, which outranks the log's.
    size: Option<Size>,
    decoder: Decoder,
    /// Decoded bytes, of which the first `taken` have become events.
    bytes: Vec<u8>,
    taken: usize,
    format: Format,
    emulator: Emulator,
}

impl Playback {
    pub fn new(size: Option<Size>) -> Self {
        Self {
            size,
            decoder: Decoder::default(),
            bytes: Vec::new(),
            taken: 0,
            format: Format::Undecided,
            emulator: Emulator::for_untimed(size),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.decoder.decode(bytes, &mut self.bytes)?;
        if !self.is_decided() {
            match Cast::open(&self.bytes)? {
                Opening::Undecided => {}
                Opening::NotACast => self.format = Format::Untimed(ScriptFilter::default()),
                Opening::Cast(cast, header) => {
                    self.emulator = Emulator::of_size(self.size.or(cast.size));
                    self.format = Format::Cast(cast);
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
        if let Format::Cast(cast) = &self.format {
            Some(cast)
        } else {
            None
        }
    }

    /// None until more bytes are pushed.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        match &mut self.format {
            Format::Undecided => Ok(None),
            Format::Untimed(filter) => {
                let output = filter.take_output(&mut self.bytes);
                Ok((!output.is_empty()).then_some(Event {
                    time: Period::ZERO,
                    change: Change::Output(output),
                }))
            }
            Format::Cast(cast) => {
                let mut rest = &self.bytes[self.taken..];
                let event = cast.next_event(&mut rest)?;
                self.taken = self.bytes.len() - rest.len();
                Ok(event)
            }
        }
    }

    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Output(bytes) => self.emulator.feed(bytes),
            Change::Resize(size) => self.emulator.resize(*size),
            Change::Nothing => {}
        }
    }

    pub fn mid_frame(&self) -> bool {
        self.emulator.mid_frame()
    }

    pub fn screen(&self) -> Screen {
        if self.is_decided() {
            self.emulator.screen()
        } else {
            super::capture_screen(&self.bytes)
        }
    }
}
