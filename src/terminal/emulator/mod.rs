//! The terminal emulator: `vte` parses, and a small grid of our own keeps the text.
//!
//! The `vt100` crate does the same, and the tests compare the two. It is not used here because it needs the size in
//! advance, which a raw stream does not state, and because it alone takes as long as a whole `detect` may.

mod colours;
mod grid;
mod guess;
mod line;
mod terminal;

use self::guess::FormatClues;
use self::terminal::Terminal;
use super::{Screen, Size, joined};

/// The parser searches the rest of its input again after each broken character, so it gets little at a time.
const SLICE_BYTES: usize = 1024;
const ESCAPE: u8 = 0x1b;

pub struct Emulator {
    parser: Box<vte::Parser>,
    terminal: Terminal,
    /// The start of a character. The parser can lose the text after one that reaches it in pieces.
    held: Vec<u8>,
}

impl Emulator {
    pub fn new(size: Size) -> Self {
        Self::of_size(Some(size))
    }

    pub(super) fn of_size(size: Option<Size>) -> Self {
        Self {
            parser: Box::default(),
            terminal: Terminal::new(size),
            held: Vec::new(),
        }
    }

    /// For bytes that may be a capture or a raw stream. Only a raw stream is held to `size`.
    pub(super) fn for_untimed(size: Option<Size>) -> Self {
        let mut emulator = Self::of_size(None);
        emulator.terminal.clues = Some(FormatClues::new(size));
        emulator
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for slice in bytes.chunks(SLICE_BYTES) {
            self.held.extend_from_slice(slice);
            let whole = whole_characters(&self.held);
            play(&mut self.parser, &mut self.terminal, &self.held[..whole]);
            self.held.drain(..whole);
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size);
    }

    /// From now on, `screen` starts with the rows that have scrolled out of sight.
    pub fn keep_scrollback(&mut self) {
        self.terminal.grid.scrollback.get_or_insert_default();
    }

    pub fn screen(&self) -> Screen {
        let grid = &self.terminal.grid;
        let mut rows: Vec<_> = grid.scrollback.iter().flatten().cloned().collect();
        let cursor = (rows.len() + grid.cursor().0, grid.cursor().1);
        rows.extend(grid.read());
        let mut screen = Screen {
            rows,
            title: self.terminal.title.clone(),
            has_styles: true,
            cursor: (!self.terminal.modes.cursor_hidden).then_some(cursor),
        };
        if let Some(capture) = self.terminal.clues.as_ref().filter(|clues| !clues.is_raw) {
            screen.rows = joined::split(screen.rows);
            screen.has_styles = capture.has_colours;
            screen.cursor = None;
        }
        screen
    }

    /// The program has begun a synchronized update and not ended it, so the screen may be half painted.
    /// A program that is killed never ends it: wait only for a moment.
    pub fn mid_frame(&self) -> bool {
        self.terminal.modes.mid_frame
    }

    /// Starts collecting answers to the program's queries, for when no real terminal is there to give them.
    pub fn answer_queries(&mut self) {
        self.terminal.replies.get_or_insert_default();
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        self.terminal
            .replies
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default()
    }

    pub fn bracketed_paste(&self) -> bool {
        self.terminal.modes.bracketed_paste
    }

    pub fn application_cursor(&self) -> bool {
        self.terminal.modes.application_cursor
    }
}

/// The parser reads the escape sequences. The text between them goes round it, since it takes one character at a time.
fn play(parser: &mut vte::Parser, terminal: &mut Terminal, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        if terminal.is_between_sequences && bytes[0] != ESCAPE {
            let length = memchr::memchr(ESCAPE, bytes).unwrap_or(bytes.len());
            if let Ok(text) = str::from_utf8(&bytes[..length]) {
                terminal.write(text);
                bytes = &bytes[length..];
                continue;
            }
        }
        terminal.is_between_sequences = false;
        bytes = &bytes[parser.advance_until_terminated(terminal, bytes)..];
    }
}

/// The screen in the output of one `tmux capture-pane -p` or `-ep`.
pub fn capture_screen(bytes: &[u8]) -> Screen {
    let mut emulator = Emulator::for_untimed(None);
    emulator.feed(bytes);
    emulator.screen()
}

/// The length of `bytes` without a last character that is cut short.
fn whole_characters(bytes: &[u8]) -> usize {
    let tail = bytes.iter().rev().take(3).zip(1..);
    let mut cut = tail
        .take_while(|(byte, _)| !byte.is_ascii())
        .filter(|(byte, have)| byte.leading_ones() > *have);
    bytes.len() - cut.next().map_or(0, |(_, have)| have as usize)
}
