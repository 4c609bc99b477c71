//! Signs of work that need no profile: something that spins or ticks beside the box, whatever its words.
//!
//! A still screen can show a spinner's glyph or its clock. Two screens can show a *tick*: a row that keeps its words
//! while its digits or glyphs change. The footer is left out of both, because a user's status line there can spin
//! and tick all night.

use std::sync::LazyLock;

use super::pattern::Pattern;
use super::profile::Region;
use super::regions::Regions;

/// The frames of the usual spinners. Other braille characters draw logos and progress bars.
const SPINNER_GLYPHS: &str = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏⣾⣽⣻⢿⡿⣟⣯⣷";

/// Seconds in brackets after an ellipsis, or beside the key that stops the turn.
static CLOCK: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(r"(?:… ?\(|\.\.\. ?\(|to cancel, )(?:[0-9]+[hm] )*[0-9]+s|[0-9]s [·•] [Ee]sc")
});

/// A status row that has lost its glyph: a few words, and then a clock or the key that stops the turn, in brackets.
static BARE_STATUS: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"^ *[A-Z0-9][^()]*(?:(?:…|\.\.\.) ?\((?:(?:[0-9]+[hm] )*[0-9.]+s[ ,)]|[Ee]sc to )",
        r"| \((?:[0-9]+[hm] )*[0-9.]+s [·•] [^()]* to (?:interrupt|cancel))",
    ))
});

/// The region in which a spinner shows. `turn_ended` says that a completion line ends the transcript.
pub fn spinner(regions: &Regions, turn_ended: bool) -> Option<Region> {
    let spins = |text: &str| text.split(' ').any(is_spinner_glyph) || CLOCK.is_match(text);
    if spins(&regions.get(Region::Border).text) {
        return Some(Region::Border);
    }
    // Once the turn is over, what is left above the box is a notification.
    if turn_ended {
        return None;
    }
    let status = &regions.get(Region::Status).text;
    if spins(status) || BARE_STATUS.is_match(status) {
        return Some(Region::Status);
    }
    if regions.last_is_prompt() && !ends_in_bare_status(regions) {
        return None;
    }
    // A spinner that the profile does not know is taken for the newest entry.
    let (_, row) = regions.get(Region::Last).lines.first()?;
    let has_mark = row.text.starts_with(|c: char| !c.is_alphanumeric());
    let is_spinner = starts_with_spinner(row.text) || has_mark && CLOCK.is_match(row.text);
    (is_spinner || ends_in_bare_status(regions)).then_some(Region::Last)
}

/// With no glyph to open an entry, a status row is taken for the newest entry's last paragraph.
fn ends_in_bare_status(regions: &Regions) -> bool {
    let lines = &regions.get(Region::Last).lines;
    let mut paragraphs = lines.rsplit(|(_, row)| row.text.is_empty());
    let opening = paragraphs.find_map(|paragraph| paragraph.first());
    opening.is_some_and(|(_, row)| BARE_STATUS.is_match(row.text))
}

fn is_spinner_glyph(word: &str) -> bool {
    word.chars().count() == 1 && SPINNER_GLYPHS.contains(word)
}

fn starts_with_spinner(row: &str) -> bool {
    row.split_whitespace().next().is_some_and(is_spinner_glyph)
}

/// The rows that are watched for a tick.
pub fn rows_beside_box(regions: &Regions) -> Vec<String> {
    let beside = [Region::Status, Region::Border].map(|region| &regions.get(region).lines);
    let newest = regions.get(Region::Last).lines.first();
    let rows = beside.into_iter().flatten().chain(newest);
    rows.map(|(_, row)| row.text)
        .filter(|text| text.contains(is_letter))
        .map(str::to_owned)
        .collect()
}

/// Borders are ruled out first, because looking up each of their characters in Unicode's tables is slow.
fn is_letter(c: char) -> bool {
    !('─'..='▟').contains(&c) && c.is_alphabetic()
}

pub fn has_ticked(before: &[String], now: &[String]) -> bool {
    fn letters(row: &str) -> impl Iterator<Item = char> {
        row.chars().filter(|&c| is_letter(c))
    }
    let mut changed = now.iter().filter(|row| !before.contains(row));
    changed.any(|row| before.iter().any(|old| letters(old).eq(letters(row))))
}
