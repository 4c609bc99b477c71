//! One row of cells. Only the cells up to the last one written are stored, so a wide screen costs nothing.

use std::cell::OnceCell;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::terminal::{Colour, Row, Style};

/// Stands in the right half of a wide character.
const RIGHT_HALF: char = '\0';
/// More than any script or emoji joins to one character. The rest is dropped.
const MAX_MARK_BYTES: usize = 48;

#[derive(Clone, Copy)]
struct Cell {
    glyph: char,
    /// The place in the line's `marks` of what is joined to the glyph.
    marks: Option<u16>,
    /// It goes on with the cluster in the cell before it, as a vowel sign or the second consonant of a ligature does.
    is_tail: bool,
    style: Style,
}

impl Cell {
    #[inline]
    fn new(glyph: char, style: Style) -> Self {
        Self {
            glyph,
            marks: None,
            is_tail: false,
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
        self.glyph != ' ' || self.marks.is_some()
    }
}

#[derive(Clone, Default)]
pub struct GridLine {
    cells: Vec<Cell>,
    /// Few cells have marks, so they are kept apart, and a cell stays small.
    marks: Vec<String>,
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
            self.drop_tail_at(col + 1);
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
        self.drop_tail_at(col + text.len());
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
        if self.marks.len() > 2 * self.cells.len() {
            self.drop_unused_marks();
        }
        let cell = &mut self.cells[col.saturating_sub(wide.into())];
        let place = *cell.marks.get_or_insert_with(|| {
            self.marks.push(String::new());
            (self.marks.len() - 1) as u16
        });
        let marks = &mut self.marks[usize::from(place)];
        if marks.len() >= MAX_MARK_BYTES {
            return None;
        }
        marks.push(mark);
        (!wide).then_some(cell.glyph)
    }

    fn drop_unused_marks(&mut self) {
        let mut old = std::mem::take(&mut self.marks);
        for place in self.cells.iter_mut().filter_map(|cell| cell.marks.as_mut()) {
            self.marks
                .push(std::mem::take(&mut old[usize::from(*place)]));
            *place = (self.marks.len() - 1) as u16;
        }
    }

    /// Whether `glyph` would make one cluster with the character that covers `col`.
    pub fn is_continued_by(&self, col: usize, glyph: char) -> bool {
        let cells = self.cells.get(..=col).unwrap_or_default();
        let Some(cell) = cells.iter().rfind(|cell| cell.glyph != RIGHT_HALF) else {
            return false;
        };
        if cell.glyph.is_ascii() {
            return false;
        }
        // A flag is made of two letters, and a third starts the next flag.
        let is_whole_flag = cell.is_tail && ('🇦'..='🇿').contains(&cell.glyph);
        let cluster = format!("{}{}{glyph}", cell.glyph, self.marks_of(cell));
        !is_whole_flag && cluster.graphemes(true).count() == 1
    }

    pub fn is_right_half(&self, col: usize) -> bool {
        self.cells
            .get(col)
            .is_some_and(|cell| cell.glyph == RIGHT_HALF)
    }

    pub fn put_tail(&mut self, col: usize, glyph: char, style: Style) {
        self.put(col, glyph, style);
        self.cells[col].is_tail = true;
    }

    pub fn tails_before(&self, col: usize) -> usize {
        self.cells
            .iter()
            .take(col)
            .filter(|cell| cell.is_tail)
            .count()
    }

    /// Blanks the rest of a cluster whose start has been written over, as programs expect of a wide character.
    #[inline]
    fn drop_tail_at(&mut self, col: usize) {
        let rest = self.cells.iter_mut().skip(col);
        for cell in rest.take_while(|cell| cell.is_tail) {
            *cell = Cell::new(' ', cell.style);
        }
    }

    fn marks_of(&self, cell: &Cell) -> &str {
        cell.marks
            .map_or("", |place| &self.marks[usize::from(place)])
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

    pub fn read(&self, cols: usize) -> Row {
        self.row.get_or_init(|| self.to_row(cols)).clone()
    }

    /// How many cells show in a row of this width. What ran past its edge goes with the clusters that let it.
    fn shown_cells(&self, cols: usize) -> usize {
        if self.cells.len() <= cols {
            return self.cells.len();
        }
        let mut heads = (0..self.cells.len()).filter(|&at| !self.cells[at].is_tail);
        heads.nth(cols).unwrap_or(self.cells.len())
    }

    fn to_row(&self, cols: usize) -> Row {
        let length = self.cells[..self.shown_cells(cols)]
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
            if cell.marks.is_some() {
                row.text += self.marks_of(cell);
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
