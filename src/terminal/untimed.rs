//! Terminal output without times: a capture, until a byte shows it to be a raw stream.

use super::{Emulator, Screen, Size, capture_screen};

pub struct Untimed {
    size: Option<Size>,
    text: Vec<u8>,
    raw: Option<Emulator>,
}

impl Untimed {
    pub fn new(size: Option<Size>) -> Self {
        Self { size, text: Vec::new(), raw: None }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if let Some(raw) = &mut self.raw {
            return raw.feed(bytes);
        }
        self.text.extend_from_slice(bytes);
        let moves = memchr::memmem::find_iter(&self.text, b"\x1b[").any(|at| {
            self.text[at + 2..].iter().find(|byte| byte.is_ascii_alphabetic()).is_some_and(|&last| last != b'm')
        });
        if moves {
            let size = self.size.unwrap_or(Size { cols: 240, rows: 100 });
            self.raw.insert(Emulator::new(size)).feed(&std::mem::take(&mut self.text));
        }
        self.text.drain(..self.text.len().saturating_sub(1 << 18));
    }

    pub fn screen(&self) -> Screen {
        self.raw.as_ref().map_or_else(|| capture_screen(&self.text), Emulator::screen)
    }
}
