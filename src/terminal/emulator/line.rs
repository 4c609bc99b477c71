//! One row of cells. Only the cells up to the last one written are stored, so a wide screen costs nothing.

use std::cell::OnceCell;
use std::ops::Range;

use crate::terminal::{Colour, Row, Style};

/// Stands in the right half of a wide character.
const RIGHT_HALF: char = '\0';

#[derive(Clone, Copy)]
struct Cell {
    glyph: char,
    /// Combining characters. Two are enough for accents and joined emoji; more are dropped.
    marks: [Option<char>; 2],
    style: Style,
}

impl Cell {
    #[inline]
    fn new(glyph: char, style: Style) -> Self {
        Self {
            glyph,
            marks: [None; 2],
            style,
        }
    }

    fn blank(background: Colour) -> Self {
        Self::new(
            ' ',
            Style {
                background,
                ..Style::default()
            },
        )
    }

    fn is_inked(&self) -> bool {
        self.glyph != ' ' || self.marks[0].is_some()
    }
}

#[derive(Clone, Default)]
pub struct GridLine {
    cells: Vec<Cell>,
    /// The background of the blank cells after `cells`.
    rest: Colour,
    /// The cells as text, until one changes. Most rows stay the same from one look to the next.
    row: OnceCell<Row>,
}

impl GridLine {
    #[inline(always)]
    pub fn put(&mut self, col: usize, glyph: char, style: Style) {
        self.forget_row();
        if col < self.cells.len() {
            self.cut_at(col);
            self.cut_at(col + 1);
            self.cells[col] = Cell::new(glyph, style);
        } else {
            self.extend_to(col);
            self.cells.push(Cell::new(glyph, style));
        }
    }

    /// Does what `put` would do with each of these characters, from `col` on.
    pub fn put_ascii(&mut self, col: usize, text: &[u8], style: Style) {
        self.forget_row();
        self.extend_to(col);
        self.cut_at(col);
        self.cut_at(col + text.len());
        let cell_of = |&byte: &u8| Cell::new(byte.into(), style);
        let (over, beyond) = text.split_at(text.len().min(self.cells.len() - col));
        for (cell, byte) in self.cells[col..].iter_mut().zip(over) {
            *cell = cell_of(byte);
        }
        self.cells.extend(beyond.iter().map(cell_of));
    }

    /// Makes the character before `col` a wide one.
    pub fn put_right_half(&mut self, col: usize, style: Style) {
        self.put(col, RIGHT_HALF, style);
    }

    /// Adds a combining character to the one that covers `col`, and returns that one if it is narrow.
    pub fn combine(&mut self, col: usize, mark: char) -> Option<char> {
        self.forget_row();
        self.extend_to(col + 1);
        let wide = self.cells[col].glyph == RIGHT_HALF;
        let cell = &mut self.cells[col.saturating_sub(wide.into())];
        *cell.marks.iter_mut().find(|place| place.is_none())? = Some(mark);
        (!wide).then_some(cell.glyph)
    }

    pub fn erase(&mut self, cols: Range<usize>, background: Colour) {
        self.forget_row();
        self.extend_to(cols.end);
        self.cut_at(cols.start);
        self.cut_at(cols.end);
        self.cells[cols].fill(Cell::blank(background));
    }

    pub fn erase_from(&mut self, col: usize, background: Colour) {
        if background != self.rest {
            self.extend_to(col);
        }
        self.truncate(col);
        self.rest = background;
    }

    pub fn truncate(&mut self, cols: usize) {
        self.forget_row();
        self.cut_at(cols);
        self.cells.truncate(cols);
    }

    pub fn insert(&mut self, cols: Range<usize>) {
        self.forget_row();
        self.extend_to(cols.start);
        self.cut_at(cols.start);
        self.cells.splice(
            cols.start..cols.start,
            cols.map(|_| Cell::blank(Colour::Default)),
        );
    }

    pub fn remove(&mut self, cols: Range<usize>) {
        self.forget_row();
        self.extend_to(cols.end);
        self.cut_at(cols.start);
        self.cut_at(cols.end);
        self.cells.drain(cols);
    }

    pub fn is_blank(&self) -> bool {
        !self.cells.iter().any(Cell::is_inked)
    }

    pub fn read(&self) -> Row {
        self.row.get_or_init(|| self.to_row()).clone()
    }

    fn to_row(&self) -> Row {
        let length = self
            .cells
            .iter()
            .rposition(Cell::is_inked)
            .map_or(0, |last| last + 1);
        let mut row = Row {
            text: String::with_capacity(3 * length),
            styles: Vec::new(),
        };
        let mut style = Style::default();
        for cell in self.cells[..length]
            .iter()
            .filter(|cell| cell.glyph != RIGHT_HALF)
        {
            if cell.style != style {
                style = cell.style;
                row.styles.push((row.text.len(), style));
            }
            row.text.push(cell.glyph);
            if cell.marks[0].is_some() {
                row.text.extend(cell.marks.iter().flatten());
            }
        }
        row
    }

    #[inline]
    fn forget_row(&mut self) {
        if self.row.get().is_some() {
            self.drop_row();
        }
    }

    /// It stands apart so that `put`, which runs for each character, stays small enough to be inlined.
    #[cold]
    #[inline(never)]
    fn drop_row(&mut self) {
        self.row.take();
    }

    #[inline]
    fn extend_to(&mut self, cols: usize) {
        if self.cells.len() < cols {
            self.cells.resize(cols, Cell::blank(self.rest));
        }
    }

    /// Blanks a wide character that lies across the left edge of `col`: half of one cannot stand.
    #[inline]
    fn cut_at(&mut self, col: usize) {
        if self
            .cells
            .get(col)
            .is_some_and(|cell| cell.glyph == RIGHT_HALF)
        {
            for cell in &mut self.cells[col.saturating_sub(1)..=col] {
                *cell = Cell::new(' ', cell.style);
            }
        }
    }
}
