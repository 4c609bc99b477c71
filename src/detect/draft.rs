//! Telling a person's text in the box, a *draft*, from a *hint* that the agent shows there while the box is empty.

use super::hue::{Hue, is_muted};
use super::pattern::fits;
use super::profile::Profile;
use super::row_part::RowPart;
use crate::terminal::Screen;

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
    let whole = Vec::from_iter(lines.iter().map(|line| line.text)).join("\n");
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
    let typed = Vec::from_iter(lines.iter().map(|&line| without_hint(line))).join("\n");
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
fn without_hint<'a>(line: RowPart<'a>) -> &'a str {
    let mut characters = line.text.char_indices();
    let Some((at, last)) = characters.rfind(|&(at, c)| c != ' ' && !is_muted(line.style_at(at)))
    else {
        return "";
    };
    let end = at + last.len_utf8();
    let is_under_cursor = end < line.text.len() && line.style_at(at).inverse;
    line.text[..if is_under_cursor { at } else { end }].trim_end()
}
