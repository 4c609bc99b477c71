//! Playing output whose terminal is not known.
//!
//! It goes on a screen larger than any real one. Agents wrap their own text, so spare width changes nothing, and spare
//! height is scrollback. What remains is the program that names a row: its row 1 may not be ours. Each guess here
//! erases rather than leave an old frame below the new one.

use super::grid::{Grid, Part};
use crate::terminal::{Colour, Size};

pub const ROOMY: Size = Size {
    cols: Size::MOST,
    rows: 300,
};

/// No terminal in use is this much taller than the lowest row that its program names.
const MOST_UNNAMED_ROWS: usize = 60;
const FEWEST_WIPED_ROWS: usize = 4;
const FEWEST_REPAINTED_ROWS: usize = 8;
const FEWEST_REPAINTED_COLS: usize = 20;
const MOST_BLANK_ROWS: usize = 100;

#[derive(Default)]
pub struct UnsizedScreen {
    lowest_named: usize,
    /// The cursor is saved, so a move is only a visit.
    pub visiting: bool,
    /// How many rows have been erased one after another, from the top down.
    wiped: usize,
    /// The rows and columns of the block that this frame has painted, row after row from the top left corner.
    repainted: Option<(usize, usize)>,
    /// How many blank rows in a run have been left by a line feed.
    blank: usize,
    /// Where the last line feed left the cursor.
    fed_to: usize,
}

impl UnsizedScreen {
    pub fn before_naming(
        &mut self,
        grid: &mut Grid,
        (row, col): (usize, usize),
        on_main_screen: bool,
    ) {
        // A move far out of range is how programs ask for the size.
        if row >= ROOMY.rows.into() {
            return;
        }
        self.lowest_named = self.lowest_named.max(row);
        let has_scrolled = on_main_screen
            && !self.visiting
            && grid.cursor().0 > self.lowest_named + MOST_UNNAMED_ROWS;
        let wiped = std::mem::take(&mut self.wiped);
        if has_scrolled || row == 0 && wiped >= FEWEST_WIPED_ROWS && grid.is_blank(0..wiped) {
            grid.erase_in_screen(Part::All, Colour::Default);
        }
        let reached = grid.cursor().1;
        self.repainted = match self.repainted {
            _ if (row, col) == (0, 0) => Some((1, 0)),
            Some((rows, _)) if row < rows => self.repainted,
            Some((rows, cols)) if (row, col) == (rows, 0) && (rows == 1 || reached == cols) => {
                Some((rows + 1, reached))
            }
            _ => None,
        };
    }

    /// A frame that paints a block from the top left corner, and names no row outside it, has painted the whole
    /// screen. After the terminal shrinks, that is all that some programs do.
    pub fn after_frame(&mut self, grid: &mut Grid) {
        if let Some((rows @ FEWEST_REPAINTED_ROWS.., cols @ FEWEST_REPAINTED_COLS..)) =
            self.repainted.take()
        {
            grid.erase_outside(rows, cols);
        }
    }

    pub fn after_erasing_row(&mut self, row: usize) {
        self.wiped = if row == 0 || row == self.wiped {
            row + 1
        } else {
            0
        };
    }

    /// False when blank rows would push the last text off the screen.
    pub fn allows_line_feed(&mut self, grid: &Grid) -> bool {
        self.visiting = false;
        let row = grid.cursor().0;
        if !grid.is_blank(row..row + 1) {
            self.blank = 0;
        } else {
            self.blank = if row == self.fed_to {
                self.blank + 1
            } else {
                1
            };
        }
        let allowed = self.blank <= MOST_BLANK_ROWS;
        self.fed_to = (row + usize::from(allowed)).min(usize::from(ROOMY.rows) - 1);
        allowed
    }
}

/// Tells a capture from a raw stream, as the bytes go by.
#[derive(Default)]
pub struct FormatClues {
    /// The size to take on if this turns out to be a raw stream.
    pub raw_size: Option<Size>,
    pub has_colours: bool,
    /// There has been a sequence that no capture has.
    pub is_raw: bool,
    pub has_returned: bool,
    has_crlf: bool,
}

impl FormatClues {
    pub fn new(raw_size: Option<Size>) -> Self {
        Self {
            raw_size,
            ..Self::default()
        }
    }

    /// A terminal's driver writes CR LF for a new line. Until that is seen, the text has not been through one.
    pub fn line_feed_returns(&mut self, col: usize) -> bool {
        self.has_crlf |= std::mem::take(&mut self.has_returned) && col == 0;
        !(self.is_raw && self.has_crlf)
    }
}
