//! What each control character and escape sequence does. Those not listed do nothing.

use vte::{Params, Perform};

use super::colours::restyle;
use super::grid::{Grid, Part};
use super::guess::{FormatClues, ROOMY, UnsizedScreen};
use crate::terminal::{Colour, Size, Style};

/// A program that asks without reading cannot make the answers pile up.
const MOST_REPLY_BYTES: usize = 4096;

#[derive(Clone, Copy, Default)]
struct Saved {
    cursor: (usize, usize),
    style: Style,
}

#[derive(Default)]
pub struct Modes {
    pub application_cursor: bool,
    pub bracketed_paste: bool,
    pub cursor_hidden: bool,
    pub mid_frame: bool,
    /// Inside `ESC k NAME ESC \`, with which shells name a window of tmux or screen.
    naming_window: bool,
}

pub struct Terminal {
    pub grid: Grid,
    /// The main screen, while the alternate one is shown.
    hidden: Option<(Grid, Saved)>,
    style: Style,
    saved: Saved,
    last_glyph: char,
    /// The parser has just ended a sequence, so what comes before the next escape is text. This makes it pause.
    pub is_between_sequences: bool,
    pub modes: Modes,
    pub title: Option<String>,
    pub replies: Option<Vec<u8>>,
    /// While the size is not known.
    guess: Option<UnsizedScreen>,
    /// For a log that may be a capture.
    pub clues: Option<FormatClues>,
}

impl Terminal {
    pub fn new(size: Option<Size>) -> Self {
        Self {
            grid: Grid::new(size.unwrap_or(ROOMY)),
            hidden: None,
            style: Style::default(),
            saved: Saved::default(),
            last_glyph: ' ',
            is_between_sequences: true,
            modes: Modes::default(),
            title: None,
            replies: None,
            guess: size.is_none().then(UnsizedScreen::default),
            clues: None,
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.guess = None;
        self.grid.resize(size);
        if let Some((grid, saved)) = &mut self.hidden {
            grid.resize(size);
            saved.cursor = grid.cursor();
        }
    }

    /// Does what the parser would do with text that holds no escape, but takes each run of ASCII at once.
    pub fn write(&mut self, text: &str) {
        let mut rest = text.chars();
        loop {
            let bytes = rest.as_str().as_bytes();
            let is_shown = !self.modes.naming_window;
            let is_plain = |byte: &&u8| is_shown && matches!(byte, b' '..=b'~');
            let length = bytes.iter().take_while(is_plain).count();
            if length > 1 {
                self.grid.print_ascii(&bytes[..length], self.style);
                self.last_glyph = bytes[length - 1].into();
                rest = rest.as_str()[length..].chars();
            }
            match rest.next() {
                Some(control @ ('\0'..='\x1f' | '\u{80}'..='\u{9f}')) => {
                    self.execute(control as u8)
                }
                Some(glyph) => self.print(glyph),
                None => return,
            }
        }
    }

    fn reset(&mut self) {
        let keeps_scrollback = self.grid.scrollback.is_some();
        self.grid = Grid::new(self.grid.size());
        self.grid.scrollback = keeps_scrollback.then(Default::default);
        (self.hidden, self.style, self.saved, self.modes) = Default::default();
    }

    #[inline]
    fn note_raw(&mut self) {
        if let Some(clues) = self.clues.as_mut().filter(|clues| !clues.is_raw) {
            clues.is_raw = true;
            if let Some(size) = clues.raw_size {
                self.resize(size);
            }
        }
    }

    #[inline(never)]
    fn line_feed(&mut self) {
        let col = self.grid.cursor().1;
        if self
            .clues
            .as_mut()
            .is_some_and(|clues| clues.line_feed_returns(col))
            && self.hidden.is_none()
        {
            self.grid.go_to_col(0);
        }
        if self
            .guess
            .as_mut()
            .is_none_or(|guess| guess.allows_line_feed(&self.grid))
        {
            self.grid.line_feed();
        }
    }

    fn go_to(&mut self, row: usize, col: usize) {
        self.note_named(row, col);
        self.grid.go_to(row, col);
    }

    fn set_region(&mut self, top: usize, end: usize) {
        self.note_named(end - 1, 0);
        self.grid.set_region(top..end);
    }

    fn note_named(&mut self, row: usize, col: usize) {
        if let Some(guess) = &mut self.guess {
            guess.before_naming(&mut self.grid, (row, col), self.hidden.is_none());
        }
    }

    fn erase(&mut self, action: char, part: usize) {
        let Some(&part) = [Part::After, Part::Before, Part::All].get(part) else {
            return;
        };
        if action == 'J' {
            return self.grid.erase_in_screen(part, self.style.background);
        }
        self.grid.erase_in_line(part, self.style.background);
        if let (Some(guess), Part::All) = (&mut self.guess, part) {
            guess.after_erasing_row(self.grid.cursor().0);
        }
    }

    fn save(&self) -> Saved {
        Saved {
            cursor: self.grid.cursor(),
            style: self.style,
        }
    }

    fn save_cursor(&mut self) {
        self.saved = self.save();
        if let Some(guess) = &mut self.guess {
            guess.visiting = true;
        }
    }

    fn restore(&mut self, saved: Saved) {
        if let Some(guess) = &mut self.guess {
            guess.visiting = false;
        }
        self.grid.go_to(saved.cursor.0, saved.cursor.1);
        self.style = saved.style;
    }

    fn set_mode(&mut self, mode: u16, on: bool) {
        match mode {
            1 => self.modes.application_cursor = on,
            7 => self.grid.wraps = on,
            25 => self.modes.cursor_hidden = !on,
            47 | 1047 | 1049 if on => self.show_alternate_screen(),
            47 | 1047 | 1049 => {
                if let Some((grid, saved)) = self.hidden.take() {
                    self.grid = grid;
                    self.restore(saved);
                }
            }
            2004 => self.modes.bracketed_paste = on,
            2026 => {
                self.modes.mid_frame = on;
                if let (Some(guess), false) = (&mut self.guess, on) {
                    guess.after_frame(&mut self.grid);
                }
            }
            _ => {}
        }
    }

    fn show_alternate_screen(&mut self) {
        if self.hidden.is_some() {
            return self.grid.erase_in_screen(Part::All, Colour::Default);
        }
        let (saved, alternate) = (self.save(), Grid::new(self.grid.size()));
        self.hidden = Some((std::mem::replace(&mut self.grid, alternate), saved));
    }

    fn answer(&mut self, prefix: &[u8], query: usize, action: char) {
        let Some(replies) = &mut self.replies else {
            return;
        };
        let (Size { cols, rows }, (row, col)) = (self.grid.size(), self.grid.cursor());
        let (row, col) = (row + 1, (col + 1).min(cols.into()));
        let reply = match (prefix, query, action) {
            (b"", 0, 'c') => "\x1b[?1;2c".into(),
            (b">", 0, 'c') => "\x1b[>0;0;0c".into(),
            (b"", 5, 'n') => "\x1b[0n".into(),
            (b"", 6, 'n') => format!("\x1b[{row};{col}R"),
            (b"?", 6, 'n') => format!("\x1b[?{row};{col}R"),
            (b"", 18, 't') => format!("\x1b[8;{rows};{cols}t"),
            _ => return,
        };
        if replies.len() + reply.len() <= MOST_REPLY_BYTES {
            replies.extend_from_slice(reply.as_bytes());
        }
    }
}

impl Perform for Terminal {
    fn terminated(&self) -> bool {
        self.is_between_sequences
    }

    #[inline]
    fn print(&mut self, glyph: char) {
        if !self.modes.naming_window {
            self.last_glyph = glyph;
            self.grid.print(glyph, self.style);
        }
    }

    #[inline]
    fn execute(&mut self, control: u8) {
        self.modes.naming_window = false;
        let col = self.grid.cursor().1;
        match control {
            0x08 => self.grid.go_to_col(col.saturating_sub(1)),
            b'\t' if self.grid.room() > 0 => self.grid.go_to_col(col / 8 * 8 + 8),
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            b'\r' => {
                self.grid.go_to_col(0);
                if let Some(clues) = &mut self.clues {
                    clues.has_returned = true;
                }
            }
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, prefix: &[u8], _: bool, action: u8) {
        self.modes.naming_window = (prefix, action) == (b"", b'k');
        // A capture can have the end of a link, and a choice of character set.
        if !prefix.is_empty() || action == b'\\' {
            return;
        }
        self.note_raw();
        match action {
            b'7' => self.save_cursor(),
            b'8' => self.restore(self.saved),
            b'D' => self.grid.line_feed(),
            b'E' => {
                self.grid.go_to_col(0);
                self.grid.line_feed();
            }
            b'M' => self.grid.reverse_line_feed(),
            b'c' => self.reset(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, prefix: &[u8], _: bool, action: char) {
        self.is_between_sequences = true;
        if action == 'm' && prefix.is_empty() {
            if let Some(clues) = &mut self.clues {
                clues.has_colours = true;
            }
            return restyle(&mut self.style, params.iter());
        }
        self.note_raw();
        let mut numbers = params.iter().filter_map(|param| param.first().copied());
        if let (b"?", 'h' | 'l') = (prefix, action) {
            return numbers.for_each(|mode| self.set_mode(mode, action == 'h'));
        }
        let first = usize::from(numbers.next().unwrap_or(0));
        let mut second = || numbers.next().filter(|&number| number > 0).map(usize::from);
        let (count, (row, col)) = (first.max(1), self.grid.cursor());
        match action {
            'c' | 'n' | 't' => self.answer(prefix, first, action),
            _ if !prefix.is_empty() => {}
            'A' => self.grid.up(count),
            'B' | 'e' => self.grid.down(count),
            'C' | 'a' => self.grid.go_to_col(col + count),
            'D' => self.grid.go_to_col(col.saturating_sub(count)),
            'E' | 'F' => {
                self.grid.go_to(row, 0);
                if action == 'E' {
                    self.grid.down(count)
                } else {
                    self.grid.up(count)
                }
            }
            'G' | '`' => self.grid.go_to_col(count - 1),
            'H' | 'f' => self.go_to(count - 1, second().unwrap_or(1) - 1),
            'd' => self.go_to(count - 1, col),
            'J' | 'K' => self.erase(action, first),
            'X' => self.grid.erase_cells(count, self.style.background),
            '@' => self.grid.insert_cells(count),
            'P' => self.grid.delete_cells(count),
            'L' => self.grid.insert_lines(count),
            'M' => self.grid.delete_lines(count),
            'S' => self.grid.scroll_up(count),
            'T' => self.grid.scroll_down(count),
            'r' => self.set_region(count - 1, second().unwrap_or(usize::MAX)),
            // As in tmux, a repeat stops at the right edge.
            'b' => (0..count.min(self.grid.room()))
                .for_each(|_| self.grid.print(self.last_glyph, self.style)),
            's' => self.save_cursor(),
            'u' => self.restore(self.saved),
            _ => {}
        }
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        if let [b"0" | b"2", parts @ ..] = params {
            self.note_raw();
            let title = String::from_utf8_lossy(&parts.join(&b';')).replace(char::is_control, "");
            self.title = Some(title).filter(|title| !title.is_empty());
        }
    }
}
