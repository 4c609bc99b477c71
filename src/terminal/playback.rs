//! What `Log` and `Stream` share: bytes of any format in, events and a screen out.

use anyhow::{Result, bail};

use super::cast::{Cast, Change, LogEvent, Opening};
use super::script::ScriptFilter;
use super::{Emulator, Screen, Size};
use crate::time::Period;

/// How the files of each compressor begin.
const PACKED: [(&[u8], &str); 3] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ\0", "xz"),
];

enum Format {
    Undecided,
    Untimed(ScriptFilter),
    Cast(Cast),
}

pub struct Playback {
    /// The size that the user gave, which outranks the one in the log.
    size: Option<Size>,
    /// Bytes of which the first `taken` have become events.
    bytes: Vec<u8>,
    taken: usize,
    format: Format,
    emulator: Emulator,
}

impl Playback {
    pub fn new(size: Option<Size>) -> Self {
        Self {
            size,
            bytes: Vec::new(),
            taken: 0,
            format: Format::Undecided,
            emulator: Emulator::for_untimed(size),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
        if !self.is_decided() && !may_be_packed(&self.bytes)? {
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
    pub fn next_event(&mut self) -> Result<Option<LogEvent>> {
        match &mut self.format {
            Format::Undecided => Ok(None),
            Format::Untimed(filter) => {
                let output = filter.take_output(&mut self.bytes);
                Ok((!output.is_empty()).then_some(LogEvent {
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

    pub fn keep_scrollback(&mut self) {
        self.emulator.keep_scrollback();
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

/// Refuses a packed log. True while there are too few bytes to tell.
fn may_be_packed(start: &[u8]) -> Result<bool> {
    if let Some((_, tool)) = PACKED.iter().find(|(mark, _)| start.starts_with(mark)) {
        bail!("the log is packed with {tool}; unpack it first: {tool} -dc FILE | codeman ...");
    }
    Ok(PACKED.iter().any(|(mark, _)| mark.starts_with(start)))
}
