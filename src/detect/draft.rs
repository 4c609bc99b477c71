//! Telling a person's text in the box, a *draft*, from a *hint* that the agent shows there while the box is empty.

use unicode_segmentation::UnicodeSegmentation;

use super::hue::{Hue, is_muted};
use super::pattern::fits;
use super::profile::Profile;
use super::row_part::RowPart;
use crate::terminal::Screen;

/// A family of four takes this many columns too many. Every marker for a paste or an image is longer.
const MAX_REMNANT_CELLS: usize = 7;

pub enum BoxText {
    /// Nothing, or a hint.
    Empty,
    /// It looks like a hint only because the cursor is at its start, where a person can move it too.
    BehindCursor(String),
    /// A capture without styles cannot tell.
    DraftOrHint(String),
    Draft(String),
}

/// `lines` are the rows of the box, without its prompt.
pub fn read(profile: &Profile, lines: &[RowPart], screen: &Screen, has_colours: bool) -> BoxText {
    let whole = Vec::from_iter(lines.iter().map(|&line| without_remnants(line))).join("\n");
    let is_blank = whole.trim().is_empty();
    // Several blank rows are a draft too: what is typed would start below them.
    if is_blank && lines.len() == 1 || fits(&profile.input.placeholder, whole.trim()) {
        return BoxText::Empty;
    }
    if !profile.input.suggestions || is_blank {
        return BoxText::Draft(whole);
    }
    if whole.starts_with(|c| profile.typing.mode_prefixes.contains(c)) && !screen.has_styles {
        return BoxText::Draft(whole);
    }
    let typed = Vec::from_iter(
        lines
            .iter()
            .map(|&line| without_remnants(without_hint(line))),
    )
    .join("\n");
    if typed.trim().is_empty() {
        return BoxText::Empty;
    }
    if !screen.has_styles {
        return BoxText::DraftOrHint(whole);
    }
    if let [line] = *lines
        && let Some((second, _)) = line.text.char_indices().nth(1)
        && starts_at_cursor(line, second, screen)
        && (!has_colours || Hue::of(line.style_at(second).foreground) == Hue::Grey)
    {
        return BoxText::BehindCursor(whole);
    }
    BoxText::Draft(typed)
}

/// Agents either draw the cursor themselves, in inverse, or leave it to the terminal.
fn starts_at_cursor(line: RowPart, second_character: usize, screen: &Screen) -> bool {
    line.style_at(0).inverse && !line.style_at(second_character).inverse
        || screen.cursor == Some((line.index, line.column()))
}

/// A line without its muted end. The cursor may cover that end's first character.
fn without_hint(line: RowPart) -> RowPart {
    let mut characters = line.text.char_indices();
    let Some((at, last)) = characters.rfind(|&(at, c)| c != ' ' && !is_muted(line.style_at(at)))
    else {
        return line.part(0..0);
    };
    let end = at + last.len_utf8();
    let is_under_cursor = end < line.text.len() && line.style_at(at).inverse;
    line.part(0..if is_under_cursor { at } else { end })
}

/// An agent redraws only the cells that it believes to have changed. Where its terminal gives a character another
/// width than it does, two things stay behind that nobody has typed: a vowel sign or a skin tone without its
/// character, and a few muted letters of the hint that the text has replaced.
fn without_remnants(line: RowPart) -> String {
    if line.text.is_ascii() {
        return line.text.to_owned();
    }
    let is_faint = |at: usize| is_muted(line.style_at(at));
    let clusters = Vec::from_iter(line.text.grapheme_indices(true));
    let mut kept = String::new();
    for run in clusters.chunk_by(|one, next| is_faint(one.0) == is_faint(next.0)) {
        let follows_odd_width = kept
            .trim_end_matches(' ')
            .ends_with(|c: char| !c.is_ascii());
        if is_faint(run[0].0) && run.len() <= MAX_REMNANT_CELLS && follows_odd_width {
            kept.push(' ');
            continue;
        }
        for (_, cluster) in run {
            // A character that only extends another makes one cluster with a space before it.
            let is_orphan = format!(" {}", cluster.trim_start_matches(' '))
                .graphemes(true)
                .count()
                == 1;
            kept += if is_orphan { " " } else { cluster };
        }
    }
    kept.trim_end().to_owned()
}
