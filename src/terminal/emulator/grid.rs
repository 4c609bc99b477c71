//! The rows of one screen, with its cursor and scrolling region. Rows and columns count from zero.

use std::collections::VecDeque;
use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::line::GridLine;
use crate::terminal::{Colour, Row, Size, Style};

const AS_EMOJI: char = '\u{fe0f}';
const MAX_SCROLLBACK_ROWS: usize = 10_000;

pub struct Grid {
    lines: VecDeque<GridLine>,
    cols: usize,
    row: usize,
    /// Equal to `cols` after the last column is written: the wrap waits for the next character.
    col: usize,
    region: Range<usize>,
    pub wraps: bool,
    /// The rows that have left by the top since the screen was last erased, if they are wanted.
    pub scrollback: Option<VecDeque<Row>>,
}

impl Grid {
    pub fn new(size: Size) -> Self {
        let mut grid = Self {
            lines: VecDeque::new(),
            cols: 0,
            row: 0,
            col: 0,
            region: 0..0,
            wraps: true,
            scrollback: None,
        };
        grid.resize(size);
        grid
    }

    /// Rows go from below the cursor first, then from the top. Text is cut, not wrapped again.
    pub fn resize(&mut self, size: Size) {
        let [rows, cols] =
            [size.rows, size.cols].map(|side| usize::from(side.clamp(2, Size::MOST)));
        let lost = (self.row + 1).saturating_sub(rows);
        self.lines.drain(..lost);
        self.lines.resize_with(rows, GridLine::default);
        self.lines.iter_mut().for_each(|line| line.truncate(cols));
        (self.cols, self.region) = (cols, 0..rows);
        self.go_to(self.row - lost, self.col);
    }

    pub fn size(&self) -> Size {
        Size {
            cols: self.cols as u16,
            rows: self.lines.len() as u16,
        }
    }

    pub fn cursor(&self) -> (usize, usize) {
        (self.row, self.col)
    }

    /// The columns from the cursor to the right edge.
    pub fn room(&self) -> usize {
        self.cols.saturating_sub(self.col)
    }

    pub fn is_blank(&self, rows: Range<usize>) -> bool {
        self.lines.range(rows).all(GridLine::is_blank)
    }

    pub fn read(&self) -> Vec<Row> {
        let length = self
            .lines
            .iter()
            .rposition(|line| !line.is_blank())
            .map_or(0, |last| last + 1);
        self.lines
            .range(..length)
            .map(|line| line.read(self.cols))
            .collect()
    }

    /// Does what `print` would do with each of these characters, none of which may be a control.
    pub fn print_ascii(&mut self, mut text: &[u8], style: Style) {
        while !text.is_empty() {
            if self.room() == 0 {
                self.wrap(1);
            }
            let (fitting, rest) = text.split_at(text.len().min(self.room().max(1)));
            self.lines[self.row].put_ascii(self.col, fitting, style);
            self.col += fitting.len();
            text = rest;
        }
    }

    #[inline]
    pub fn print(&mut self, glyph: char, style: Style) {
        match glyph {
            ' '..='~' | '─'..='▟' => self.put(glyph, 1, style),
            _ => self.print_uncommon(glyph, style),
        }
    }

    #[inline(never)]
    fn print_uncommon(&mut self, glyph: char, style: Style) {
        match (glyph, glyph.width()) {
            // The parser's stand-in for broken bytes, as at the start of a log that was cut.
            (char::REPLACEMENT_CHARACTER, _) | (_, None) => {}
            ('\u{a0}', _) => self.put(' ', 1, style),
            (_, Some(0)) => self.combine(glyph, style),
            _ if self.joins_emoji(glyph) => self.combine(glyph, style),
            (_, Some(1)) if self.col < 4 * self.cols && self.continues_cluster(glyph) => {
                self.lines[self.row].put_tail(self.col, glyph, style);
                self.col += 1;
            }
            (_, Some(1)) => self.put(glyph, 1, style),
            _ => {
                self.put(glyph, 2, style);
                self.lines[self.row].put_right_half(self.col - 1, style);
            }
        }
    }

    fn continues_cluster(&self, glyph: char) -> bool {
        self.col > 0 && self.lines[self.row].is_continued_by(self.col - 1, glyph)
    }

    /// A skin tone, or an emoji after a joiner, shares the two columns of the emoji before it.
    fn joins_emoji(&self, glyph: char) -> bool {
        glyph >= '\u{2190}'
            && self.continues_cluster(glyph)
            && self.lines[self.row].is_right_half(self.col - 1)
    }

    #[inline]
    fn put(&mut self, glyph: char, width: usize, style: Style) {
        if self.col + width > self.cols {
            self.wrap(width);
        }
        self.lines[self.row].put(self.col, glyph, style);
        self.col += width;
    }

    /// Some agents count a cluster as one column, and a wrap that they do not expect would spoil their screen for
    /// good. So a row may run past the edge by as many cells as its clusters have tails.
    #[cold]
    fn wrap(&mut self, width: usize) {
        let tails = self.lines[self.row].tails_before(self.col);
        if self.col + width <= self.cols + tails.min(3 * self.cols) {
            return;
        }
        if self.wraps {
            self.line_feed();
        }
        self.col = if self.wraps { 0 } else { self.cols - width };
    }

    fn combine(&mut self, mark: char, style: Style) {
        let Some(narrow) = self
            .col
            .checked_sub(1)
            .and_then(|col| self.lines[self.row].combine(col, mark))
        else {
            return;
        };
        if mark == AS_EMOJI && self.room() > 0 && String::from_iter([narrow, mark]).width() == 2 {
            self.lines[self.row].put_right_half(self.col, style);
            self.col += 1;
        }
    }

    pub fn go_to(&mut self, row: usize, col: usize) {
        self.row = row.min(self.lines.len() - 1);
        self.go_to_col(col);
    }

    pub fn go_to_col(&mut self, col: usize) {
        self.col = col.min(self.cols - 1);
    }

    pub fn up(&mut self, count: usize) {
        let top = if self.row < self.region.start {
            0
        } else {
            self.region.start
        };
        self.go_to(self.row.saturating_sub(count).max(top), self.col);
    }

    pub fn down(&mut self, count: usize) {
        let end = if self.row < self.region.end {
            self.region.end
        } else {
            self.lines.len()
        };
        self.go_to((self.row + count).min(end - 1), self.col);
    }

    pub fn line_feed(&mut self) {
        if self.row + 1 == self.region.end {
            self.scroll_up(1);
        } else if self.row + 1 < self.lines.len() {
            self.row += 1;
        }
    }

    pub fn reverse_line_feed(&mut self) {
        if self.row == self.region.start {
            self.scroll_down(1);
        } else {
            self.row = self.row.saturating_sub(1);
        }
    }

    pub fn set_region(&mut self, rows: Range<usize>) {
        let rows = rows.start..rows.end.min(self.lines.len());
        if rows.len() > 1 {
            self.region = rows;
            self.go_to(0, 0);
        }
    }

    pub fn scroll_up(&mut self, count: usize) {
        if let Some(scrollback) = &mut self.scrollback
            && self.region.start == 0
        {
            let leaving = self.lines.range(self.region.clone()).take(count);
            scrollback.extend(leaving.map(|line| line.read(self.cols)));
            scrollback.drain(..scrollback.len().saturating_sub(MAX_SCROLLBACK_ROWS));
        }
        self.recycle(self.region.start, self.region.end - 1, count);
    }

    pub fn scroll_down(&mut self, count: usize) {
        self.recycle(self.region.end - 1, self.region.start, count);
    }

    pub fn insert_lines(&mut self, count: usize) {
        if self.region.contains(&self.row) {
            self.recycle(self.region.end - 1, self.row, count);
        }
    }

    pub fn delete_lines(&mut self, count: usize) {
        if self.region.contains(&self.row) {
            self.recycle(self.row, self.region.end - 1, count);
        }
    }

    /// Takes `count` lines out at one row, and puts them back blank at another.
    fn recycle(&mut self, from: usize, to: usize, count: usize) {
        for _ in 0..count.min(from.abs_diff(to) + 1) {
            if let Some(mut line) = self.lines.remove(from) {
                line.erase_from(0, Colour::Default);
                self.lines.insert(to, line);
            }
        }
    }

    pub fn insert_cells(&mut self, count: usize) {
        let cols = self.ahead(count);
        self.lines[self.row].insert(cols);
        self.lines[self.row].truncate(self.cols);
    }

    pub fn delete_cells(&mut self, count: usize) {
        let cols = self.ahead(count);
        self.lines[self.row].remove(cols);
    }

    pub fn erase_cells(&mut self, count: usize, background: Colour) {
        let cols = self.ahead(count);
        self.lines[self.row].erase(cols, background);
    }

    fn ahead(&self, count: usize) -> Range<usize> {
        self.col..self.col + count.min(self.room())
    }

    pub fn erase_in_line(&mut self, part: Part, background: Colour) {
        let line = &mut self.lines[self.row];
        match part {
            Part::After => line.erase_from(self.col, background),
            Part::Before => line.erase(0..(self.col + 1).min(self.cols), background),
            Part::All => line.erase_from(0, background),
        }
    }

    pub fn erase_outside(&mut self, rows: usize, cols: usize) {
        for (row, line) in self.lines.iter_mut().enumerate() {
            line.truncate(if row < rows { cols } else { 0 });
        }
    }

    pub fn erase_in_screen(&mut self, part: Part, background: Colour) {
        self.erase_in_line(part, background);
        // An agent that erases the screen paints its whole transcript again.
        if let (Some(scrollback), Part::All) = (&mut self.scrollback, part) {
            scrollback.clear();
        }
        let rows = match part {
            Part::After => self.row + 1..self.lines.len(),
            Part::Before => 0..self.row,
            Part::All => 0..self.lines.len(),
        };
        self.lines
            .range_mut(rows)
            .for_each(|line| line.erase_from(0, background));
    }
}

/// What to erase, seen from the cursor. Its own cell is always included.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    After,
    Before,
    All,
}
