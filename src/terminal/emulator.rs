//! The terminal emulator. No other file names the crate behind it.

use std::num::NonZeroU16;

use super::{Colour, Row, Screen, Size, Style};

/// A program that asks without reading cannot make the answers pile up.
const MOST_REPLY_BYTES: usize = 4096;

pub struct Emulator {
    parser: vt100::Parser<Extras>,
}

impl Emulator {
    pub fn new(size: Size) -> Self {
        let (rows, cols) = sides(size);
        Self { parser: vt100::Parser::new_with_callbacks(rows, cols, 0, Extras::default()) }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.process(bytes);
    }

    pub fn resize(&mut self, size: Size) {
        let (rows, cols) = sides(size);
        self.parser.set_size(rows, cols);
    }

    pub fn screen(&self) -> Screen {
        let screen = self.parser.screen();
        let mut rows: Vec<Row> = (0..screen.size().0.get()).map(|row| read_row(screen, row)).collect();
        rows.truncate(rows.iter().rposition(|row| !row.text.is_empty()).map_or(0, |last| last + 1));
        Screen { rows, title: self.parser.callbacks().title.clone(), has_styles: true }
    }

    /// Starts collecting answers to the program's queries, for when no real terminal is there to give them.
    pub fn answer_queries(&mut self) {
        self.parser.callbacks_mut().replies.get_or_insert_default();
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        self.parser.callbacks_mut().replies.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn bracketed_paste(&self) -> bool {
        self.parser.screen().bracketed_paste()
    }

    pub fn application_cursor(&self) -> bool {
        self.parser.screen().application_cursor()
    }
}

fn sides(size: Size) -> (NonZeroU16, NonZeroU16) {
    let side = |length: u16| NonZeroU16::new(length.clamp(2, Size::MOST)).unwrap_or(NonZeroU16::MIN);
    (side(size.rows), side(size.cols))
}

fn read_row(screen: &vt100::Screen, row: u16) -> Row {
    let cell = |col| screen.cell(row, col);
    let last = (0..screen.size().1.get()).rev().find(|&col| cell(col).is_some_and(is_inked));
    let Some(last) = last else { return Row::default() };
    let mut read = Row { text: String::with_capacity(usize::from(last) + 16), styles: Vec::new() };
    let mut current = Style::default();
    for cell in (0..=last).filter_map(cell).filter(|cell| !cell.is_wide_continuation()) {
        let style = Style {
            foreground: colour(cell.fgcolor()),
            background: colour(cell.bgcolor()),
            dim: cell.dim(),
            inverse: cell.inverse(),
        };
        if style != current {
            read.styles.push((read.text.len(), style));
            current = style;
        }
        read.text.push_str(if is_inked(cell) { cell.contents() } else { " " });
    }
    read
}

fn is_inked(cell: &vt100::Cell) -> bool {
    cell.has_contents() && !matches!(cell.contents(), " " | "\u{a0}")
}

fn colour(colour: vt100::Color) -> Colour {
    match colour {
        vt100::Color::Default => Colour::Default,
        vt100::Color::Idx(index) => Colour::Indexed(index),
        vt100::Color::Rgb(red, green, blue) => Colour::Rgb(red, green, blue),
    }
}

/// What the crate leaves to its user.
#[derive(Default)]
struct Extras {
    title: Option<String>,
    replies: Option<Vec<u8>>,
}

impl vt100::Callbacks for Extras {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        let title: String = String::from_utf8_lossy(title).chars().filter(|c| !c.is_control()).collect();
        self.title = Some(title).filter(|title| !title.is_empty());
    }

    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, params: &[&[u8]]) {
        if let [b"0" | b"2", parts @ ..] = params {
            self.set_window_title(screen, &parts.join(&b';'));
        }
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        lead: Option<u8>,
        _: Option<u8>,
        params: &[&[u16]],
        last: char,
    ) {
        let Some(replies) = &mut self.replies else { return };
        let (rows, cols) = screen.size();
        let (row, col) = screen.cursor_position();
        let (row, col) = (row + 1, (col + 1).min(cols.get()));
        let reply = match (lead, params.first().and_then(|param| param.first()).unwrap_or(&0), last) {
            (None, 0, 'c') => "\x1b[?1;2c".into(),
            (Some(b'>'), 0, 'c') => "\x1b[>0;0;0c".into(),
            (None, 5, 'n') => "\x1b[0n".into(),
            (None, 6, 'n') => format!("\x1b[{row};{col}R"),
            (Some(b'?'), 6, 'n') => format!("\x1b[?{row};{col}R"),
            (None, 18, 't') => format!("\x1b[8;{rows};{cols}t"),
            _ => return,
        };
        if replies.len() + reply.len() <= MOST_REPLY_BYTES {
            replies.extend_from_slice(reply.as_bytes());
        }
    }
}
