//! Finding what an agent draws at the bottom of its screen: an input box or a dialog.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::line::Line;
use super::menu::{self, Found};
use super::pattern::{Test, fits};
use super::profile::{BoxShape, DialogShape, Profile};

/// A dialog whose top is out of sight must fill this many rows; fewer is a bare menu.
const LEAST_CLIPPED_ROWS: usize = 12;

pub enum Content<'a> {
    Input(Vec<Line<'a>>),
    Dialog {
        lines: Vec<Line<'a>>,
        menu: Option<Found>,
    },
    /// Nothing but transcript.
    Bare,
}

pub struct Frame<'a> {
    /// From its first row to the one that it was recognised by.
    pub rows: Range<usize>,
    pub content: Content<'a>,
    /// The row which shows that the agent has gone.
    pub exit: Option<usize>,
    /// Its top has scrolled off, so it is weaker evidence.
    pub clipped: bool,
}

impl Frame<'_> {
    pub fn bare(rows: &[Line], exit: Option<usize>) -> Self {
        Self {
            rows: rows.len()..rows.len(),
            content: Content::Bare,
            exit,
            clipped: false,
        }
    }

    /// Whatever lies below such a box is its footer, so there is no need to look further.
    pub fn is_live_box(&self) -> bool {
        matches!(self.content, Content::Input(_)) && self.exit.is_none() && !self.clipped
    }

    /// Of two frames the lower is the newer, but a guess at a clipped one yields to any whole one that is alive.
    pub fn beats(&self, other: &Self) -> bool {
        let outlives = |live: &Self, dead: &Self| {
            live.exit.is_none() && dead.exit.is_some_and(|at| at < live.rows.start)
        };
        match (self.clipped, other.clipped) {
            _ if outlives(self, other) || outlives(other, self) => self.exit.is_none(),
            (true, false) if other.exit.is_none() => false,
            (false, true) if self.exit.is_none() => true,
            _ => self.rows.end > other.rows.end,
        }
    }
}

/// `sure` says that the screen is known to be this agent's.
pub fn find<'a>(profile: &Profile, rows: &[Line<'a>], sure: bool) -> Option<Frame<'a>> {
    let boxes = (1..=rows.len())
        .rev()
        .flat_map(|end| profile.boxes.iter().map(move |shape| (shape, end)));
    let input = boxes
        .into_iter()
        .find_map(|(shape, end)| box_ending_at(profile, shape, rows, end));
    if input.as_ref().is_some_and(Frame::is_live_box) {
        return input;
    }
    let dialogs = profile
        .dialogs
        .iter()
        .filter_map(|shape| dialog(profile, shape, rows, sure));
    // Without a box to lose, a menu with output below it is merely old.
    let dialogs = dialogs.filter(|dialog| dialog.exit.is_none() || !profile.boxes.is_empty());
    dialogs
        .chain(input)
        .chain(farewell(profile, rows))
        .reduce(|best, next| if next.beats(&best) { next } else { best })
}

fn all_fit(tests: &[Test], rows: &[Line]) -> bool {
    tests
        .iter()
        .zip(rows)
        .all(|(test, row)| test.fits(row.text))
}

fn box_ending_at<'a>(
    profile: &Profile,
    shape: &BoxShape,
    rows: &[Line<'a>],
    end: usize,
) -> Option<Frame<'a>> {
    let below = end
        .checked_sub(shape.below.len())
        .filter(|&below| all_fit(&shape.below, &rows[below..]))?;
    if !rows[end..].iter().any(|row| fits(&shape.needs, row.text)) && shape.needs.is_some() {
        return None;
    }
    let is_even = |top: usize| {
        !shape.even
            || rows
                .get(below)
                .is_some_and(|b| b.text.width() == rows[top].text.width())
    };
    let opens_at = |prompt: usize| {
        let top = prompt.checked_sub(shape.above.len())?;
        (shape.prompt.fits(rows[prompt].text)
            && all_fit(&shape.above, &rows[top..])
            && is_even(top))
        .then_some(top)
    };
    let mut first = below.checked_sub(1)?;
    while first > 0 && opens_at(first).is_none() && shape.more.fits(rows[first].text) {
        first -= 1;
    }
    let top = opens_at(first);
    let text_of = |index: usize| {
        let line = rows[index];
        if line.text.is_empty() {
            return Some(line);
        }
        let prompt = shape
            .prompt
            .find(line.text, |_| None)
            .filter(|_| index == first);
        Some(line.part(prompt.or_else(|| shape.more.find(line.text, |_| None))?))
    };
    if top.is_none() && (first > 0 || shape.exited || below < LEAST_CLIPPED_ROWS) {
        return None;
    }
    let lines = (first..below).map(text_of).collect::<Option<Vec<_>>>()?;
    let has_text = lines.iter().any(|line| !line.text.is_empty());
    let is_footer = |text: &str| {
        text.is_empty()
            || profile.input.footer.fits(text)
            || has_text && fits(&profile.input.popup, text)
    };
    let exit = if shape.exited {
        Some(below)
    } else {
        (end..rows.len()).find(|&at| !is_footer(rows[at].text))
    };
    if top.is_none() && (exit.is_some() || !has_text) {
        return None;
    }
    // The rows of a broken box below its text are not the agent's, so they must not outrank a dialog there.
    let end = if shape.exited { first + 1 } else { end };
    Some(Frame {
        rows: top.unwrap_or(0)..end,
        content: Content::Input(lines),
        exit,
        clipped: top.is_none(),
    })
}

fn dialog<'a>(
    profile: &Profile,
    shape: &DialogShape,
    rows: &[Line<'a>],
    sure: bool,
) -> Option<Frame<'a>> {
    let text = |index: usize| rows[index].text;
    let mark = (0..rows.len()).rfind(|&at| shape.mark.fits(text(at)))?;
    let floor = (0..mark)
        .rfind(|&at| fits(&shape.outside, text(at)))
        .map_or(0, |outside| outside + 1);
    let top_above = |row: usize| (floor..=row).rfind(|&at| fits(&shape.top, text(at)));
    let content = |index: usize| {
        let line = rows[index];
        shape
            .inside
            .as_ref()
            .and_then(|inside| inside.span(line.text))
            .map_or(line, |span| line.part(span))
    };
    let mut lines: Vec<Line> = (floor..rows.len()).map(content).collect();
    let width = rows.iter().map(|row| row.text.width()).max().unwrap_or(0);
    // An indented menu that ends above the nearest top is only quoted in the transcript.
    let is_flush = |menu: &Found| {
        menu.rows
            .clone()
            .any(|at| text(at).starts_with(|c| profile.menu.cursors.contains(c)))
    };
    let menu = menu::find(&profile.menu, &lines, width)
        .filter(|menu| top_above(mark) < Some(menu.rows.end) || is_flush(menu));
    let body = menu.as_ref().map_or(mark, |menu| menu.rows.start.min(mark));
    let top = top_above(body);
    let clipped = shape.top.is_some() && top.is_none();
    if clipped && (floor > 0 || !sure && body < LEAST_CLIPPED_ROWS) {
        return None;
    }
    lines.drain(..top.map_or(0, |top| top + 1 - floor));
    let own: Vec<&str> = lines.iter().map(|line| line.text).collect();
    if !shape.needs.fits(&own.join("\n")) {
        return None;
    }
    let exit = (body..rows.len()).find(|&at| !text(at).is_empty() && !shape.rest.fits(text(at)));
    Some(Frame {
        rows: top.unwrap_or(floor)..mark + 1,
        content: Content::Dialog { lines, menu },
        exit,
        clipped,
    })
}

fn farewell<'a>(profile: &Profile, rows: &[Line<'a>]) -> Option<Frame<'a>> {
    let at =
        (0..rows.len().saturating_sub(1)).rfind(|&at| fits(&profile.farewell, rows[at].text))?;
    Some(Frame {
        rows: at..at + 1,
        ..Frame::bare(rows, Some(at))
    })
}
