//! Finding what one agent draws at the bottom of its screen: an input box or a dialog.
//!
//! A frame stays on screen after its agent has died, so the rows below it matter as much as its own. A row there that
//! the profile does not know is a *stray* row. It may be a shell's, or just something new that the agent draws.

use std::cell::LazyCell;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::menu::{self, FoundMenu};
use super::pattern::{Test, fits};
use super::profile::{BoxShape, DialogShape, Profile};
use super::row_part::RowPart;
use super::shell;

/// A frame whose top is out of sight must fill this many rows; fewer is a bare menu.
const LEAST_CLIPPED_ROWS: usize = 12;

/// The marks that open the boxes of the built-in profiles.
const USUAL_MARKS: [&str; 3] = ["❯", "›", ">"];

/// Which marks may open a box.
#[derive(Clone, Copy, PartialEq)]
enum Marks {
    Own,
    Any,
}

pub enum FrameContent<'a> {
    Input(Vec<RowPart<'a>>),
    Dialog {
        lines: Vec<RowPart<'a>>,
        menu: Option<FoundMenu>,
        /// Its first row on screen, which is above the frame's own if it has several sections.
        opens_at: usize,
    },
    /// Nothing but transcript.
    Bare,
}

/// What the rows below a frame say of its agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Live,
    /// This row is a stray one, but nothing shows a shell.
    Doubtful(usize),
    /// The agent's own rows end before this one, and a shell's prompt follows.
    Gone(usize),
}

impl Liveness {
    /// `stray` is the first row below a frame that is not the agent's.
    fn of(rows: &[RowPart], stray: Option<usize>) -> Self {
        match stray {
            None => Self::Live,
            Some(at) if shell::prompt_among_stray(&rows[at..]).is_some() => Self::Gone(at),
            Some(at) => Self::Doubtful(at),
        }
    }

    fn stray_row(self) -> Option<usize> {
        match self {
            Self::Live => None,
            Self::Doubtful(row) | Self::Gone(row) => Some(row),
        }
    }
}

pub struct Frame<'a> {
    /// From its first row to the one that it was recognised by.
    pub rows: Range<usize>,
    pub content: FrameContent<'a>,
    pub liveness: Liveness,
    /// Its top has scrolled off, so it is weaker evidence.
    pub clipped: bool,
    /// How many rows besides its text a box had to show.
    pub tested_rows: usize,
}

impl Frame<'_> {
    pub fn bare(rows: &[RowPart], liveness: Liveness) -> Self {
        Self {
            rows: rows.len()..rows.len(),
            content: FrameContent::Bare,
            liveness,
            clipped: false,
            tested_rows: 0,
        }
    }

    pub fn is_live(&self) -> bool {
        self.liveness == Liveness::Live
    }

    /// Whatever lies below such a box is its footer, even if it looks like a dialog.
    pub fn is_live_box(&self) -> bool {
        matches!(self.content, FrameContent::Input(_)) && self.is_live() && !self.clipped
    }

    /// Whether this frame rather than the other is the one in use. `None` if they are equally good readings of the
    /// same rows.
    pub fn outranks(&self, other: &Self) -> Option<bool> {
        let overlap = self.rows.start < other.rows.end && other.rows.start < self.rows.end;
        if self.is_live() != other.is_live() {
            let (live, dead) = if self.is_live() {
                (self, other)
            } else {
                (other, self)
            };
            let died_before = dead.liveness.stray_row() < Some(live.rows.start);
            let is_only_doubt = matches!(dead.liveness, Liveness::Doubtful(_));
            let is_lower = live.rows.end > dead.rows.end;
            let live_wins = match (live.clipped, dead.clipped) {
                _ if died_before => true,
                (true, false) => false,
                (false, true) => true,
                _ => is_lower || overlap || is_only_doubt,
            };
            return Some(live_wins == self.is_live());
        }
        if self.is_live() && self.clipped != other.clipped {
            return Some(other.clipped);
        }
        if !overlap {
            return Some(self.rows.end > other.rows.end);
        }
        if self.is_live() {
            let detail = |frame: &Self| (frame.is_live_box(), frame.tested_rows);
            return (detail(self) != detail(other)).then(|| detail(self) > detail(other));
        }
        let detail = |frame: &Self| (frame.rows.end, frame.tested_rows);
        (detail(self) != detail(other)).then(|| detail(self) > detail(other))
    }
}

/// The frame in use, as this profile sees it. `known` says that the screen is known to be this agent's.
pub fn find<'a>(profile: &Profile, rows: &[RowPart<'a>], known: bool) -> Option<Frame<'a>> {
    let is_likely = LazyCell::new(|| known || has_signature(profile, rows));
    let counts = |weak: bool| !weak || *is_likely;
    let input = (1..=rows.len()).rev().find_map(|end| {
        profile.boxes.iter().find_map(|shape| {
            box_ending_at(profile, shape, rows, end, Marks::Own).filter(|_| counts(shape.weak))
        })
    });
    if input.as_ref().is_some_and(Frame::is_live_box) {
        return input;
    }
    let dialogs = profile
        .dialogs
        .iter()
        .filter_map(|shape| dialog(profile, shape, rows, known).filter(|_| counts(shape.weak)));
    // A program with no box prints its output below a menu that has been answered, so that is no sign of an exit.
    let dialogs = dialogs.filter(|dialog| dialog.is_live() || !profile.boxes.is_empty());
    let frames = dialogs.chain(input).chain(farewell(profile, rows));
    let best = frames.reduce(|best, next| match next.outranks(&best) {
        Some(true) => next,
        _ => best,
    });
    let is_whole = |frame: &Frame| frame.is_live() && !frame.clipped;
    if best.as_ref().is_some_and(is_whole) || !*is_likely {
        return best;
    }
    box_with_another_mark(profile, rows).or(best)
}

/// A release or a setting can change a box's mark. All the rest of the box must then be beyond doubt.
fn box_with_another_mark<'a>(profile: &Profile, rows: &[RowPart<'a>]) -> Option<Frame<'a>> {
    let found = (1..=rows.len()).rev().find_map(|end| {
        let mut shapes = profile
            .boxes
            .iter()
            .filter(|shape| !shape.weak && !shape.exited);
        shapes.find_map(|shape| box_ending_at(profile, shape, rows, end, Marks::Any))
    })?;
    // An agent whose own mark this is has the better claim to the box.
    found.is_live_box().then_some(Frame {
        tested_rows: 0,
        ..found
    })
}

/// Where the text is in the first row of a box.
fn text_after_mark(shape: &BoxShape, row: &str, marks: Marks) -> Option<Range<usize>> {
    if marks == Marks::Own {
        return shape.prompt.find(row, |_| None);
    }
    let is_border = |word: &str| word.chars().all(|c| ('─'..='▟').contains(&c));
    let mut words = row
        .split([' ', '\u{a0}'])
        .skip_while(|word| is_border(word));
    let (mark, next) = (words.next()?, words.next().unwrap_or_default());
    // A key of the keyboard in that place stands for a mode, such as the shell's, and a number follows a menu's cursor.
    let is_symbol = |c: char| c == '>' || !c.is_ascii() && !c.is_alphanumeric();
    if !mark.chars().all(is_symbol) || next.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    USUAL_MARKS.iter().find_map(|usual| {
        let text = shape.prompt.find(&row.replacen(mark, usual, 1), |_| None)?;
        let in_row = |byte: usize| (byte + mark.len()).checked_sub(usual.len());
        let text = in_row(text.start)?..in_row(text.end)?;
        row.get(text.clone()).and(Some(text))
    })
}

pub fn has_signature(profile: &Profile, rows: &[RowPart]) -> bool {
    let signature = profile.signature.as_ref();
    signature.is_some_and(|it| rows.iter().any(|row| it.is_match(&row.row.text)))
}

fn all_fit(tests: &[Test], rows: &[RowPart]) -> bool {
    tests
        .iter()
        .zip(rows)
        .all(|(test, row)| test.fits(row.text))
}

fn box_ending_at<'a>(
    profile: &Profile,
    shape: &BoxShape,
    rows: &[RowPart<'a>],
    end: usize,
    marks: Marks,
) -> Option<Frame<'a>> {
    let below = end
        .checked_sub(shape.below.len())
        .filter(|&below| all_fit(&shape.below, &rows[below..]))?;
    let is_even = |top: usize| {
        !shape.even
            || rows
                .get(below)
                .is_some_and(|b| b.text.width() == rows[top].text.width())
    };
    let opens_at = |prompt: usize| {
        let top = prompt.checked_sub(shape.above.len())?;
        let has_mark = match marks {
            Marks::Own => shape.prompt.fits(rows[prompt].text),
            Marks::Any => text_after_mark(shape, rows[prompt].text, marks).is_some(),
        };
        (has_mark && all_fit(&shape.above, &rows[top..]) && is_even(top)).then_some(top)
    };
    let mut first = below.checked_sub(1)?;
    while first > 0 && opens_at(first).is_none() && shape.more.fits(rows[first].text) {
        first -= 1;
    }
    let top = opens_at(first);
    // A draft can be so tall that its top is out of sight. Then only a full lower edge shows that it is a box.
    let has_edge = || {
        let widest = rows[..below].iter().map(|row| row.text.width()).max();
        below < end && Some(rows[below].text.width()) >= widest
    };
    let may_be_clipped = first == 0 && !shape.exited && below >= LEAST_CLIPPED_ROWS && has_edge();
    if top.is_none() && !may_be_clipped {
        return None;
    }
    let shows = |test| rows[first..].iter().any(|row| fits(test, row.text));
    if shape.needs.is_some() && !shows(&shape.needs) || shows(&shape.unless) {
        return None;
    }
    let text_of = |index: usize| {
        let row = rows[index];
        if row.text.is_empty() {
            return Some(row);
        }
        let prompt = (index == first).then(|| text_after_mark(shape, row.text, marks));
        let text = prompt.flatten();
        Some(row.part(text.or_else(|| shape.more.find(row.text, |_| None))?))
    };
    let lines = (first..below).map(text_of).collect::<Option<Vec<_>>>()?;
    let has_text = lines.iter().any(|line| !line.text.is_empty());
    let is_footer = |text: &str| {
        text.is_empty()
            || profile.input.footer.fits(text)
            || has_text && fits(&profile.input.popup, text)
    };
    let stray = if shape.exited {
        Some(below)
    } else {
        (end..rows.len()).find(|&at| !is_footer(rows[at].text))
    };
    if top.is_none() && (stray.is_some() || !has_text) {
        return None;
    }
    // The rows of a broken box below its text are not the agent's, so they must not outrank a dialog there.
    let end = if shape.exited { first + 1 } else { end };
    // Half a box is weak evidence of an agent, so a bare `>` below it may be some other program's prompt.
    let liveness = if shape.exited && rows.last().is_some_and(|row| row.text == ">") {
        Liveness::Doubtful(below)
    } else {
        Liveness::of(rows, stray)
    };
    Some(Frame {
        rows: top.unwrap_or(0)..end,
        content: FrameContent::Input(lines),
        liveness,
        clipped: top.is_none(),
        tested_rows: shape.above.len() + shape.below.len() + usize::from(shape.needs.is_some()),
    })
}

fn dialog<'a>(
    profile: &Profile,
    shape: &DialogShape,
    rows: &[RowPart<'a>],
    known: bool,
) -> Option<Frame<'a>> {
    let text = |index: usize| rows[index].text;
    let mark = (0..rows.len()).rfind(|&at| shape.mark.fits(text(at)))?;
    let outside = (0..mark).rfind(|&at| fits(&shape.outside, text(at)));
    // With no row to open it, a dialog starts after the blank row that ends the transcript's last entry.
    let blank = outside
        .filter(|_| shape.top.is_none())
        .and_then(|outside| (outside..mark).find(|&at| text(at).is_empty()));
    let floor = blank.or(outside).map_or(0, |row| row + 1);
    let top_above = |row: usize| (floor..=row).rfind(|&at| fits(&shape.top, text(at)));
    // Only a dialog that starts above the screen may lack its top.
    if shape.top.is_some() && floor > 0 && top_above(mark).is_none() {
        return None;
    }
    let content = |index: usize| {
        let line = rows[index];
        shape
            .inside
            .as_ref()
            .and_then(|inside| inside.span(line.text))
            .map_or(line, |span| line.part(span))
    };
    let mut lines: Vec<RowPart> = (floor..rows.len()).map(content).collect();
    let width = rows.iter().map(|row| row.text.width()).max().unwrap_or(0);
    // An indented menu that ends above the nearest top is only quoted in the transcript.
    let is_flush = |menu: &FoundMenu| {
        menu.rows
            .clone()
            .any(|at| text(at).starts_with(|c| profile.menu.cursors.contains(c)))
    };
    let menu = menu::find(&profile.menu, &lines, width)
        .filter(|menu| top_above(mark) < Some(menu.rows.end) || is_flush(menu));
    let body = menu.as_ref().map_or(mark, |menu| menu.rows.start.min(mark));
    let top = top_above(body);
    let clipped = shape.top.is_some() && top.is_none();
    if clipped && (floor > 0 || !known && body < LEAST_CLIPPED_ROWS) {
        return None;
    }
    lines.drain(..top.map_or(0, |top| top + 1 - floor));
    let own: Vec<&str> = lines.iter().map(|line| line.text).collect();
    if !shape.needs.fits(&own.join("\n")) {
        return None;
    }
    let is_outer_top = |&at: &usize| fits(&shape.top, text(at)) && !fits(&shape.section, text(at));
    let opens_at = top
        .and_then(|top| (floor..=top).rfind(is_outer_top))
        .unwrap_or(floor);
    let stray = (body..rows.len()).find(|&at| !text(at).is_empty() && !shape.rest.fits(text(at)));
    Some(Frame {
        rows: top.unwrap_or(floor)..mark + 1,
        content: FrameContent::Dialog {
            lines,
            menu,
            opens_at,
        },
        liveness: Liveness::of(rows, stray),
        tested_rows: 0,
        clipped,
    })
}

/// The row that an agent prints as it quits. Some print it after a clear too, so a shell's prompt must follow.
fn farewell<'a>(profile: &Profile, rows: &[RowPart<'a>]) -> Option<Frame<'a>> {
    let at = rows
        .iter()
        .rposition(|row| fits(&profile.farewell, row.text))?;
    Some(Frame {
        rows: at..at + 1,
        ..Frame::bare(rows, Liveness::of(rows, Some(at)))
    })
}
