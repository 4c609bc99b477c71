//! The rows of a dialog's menu, and which is selected.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::profile::MenuShape;
use super::row_part::RowPart;
use crate::verdict::{Menu, MenuRow};

/// Borders and padding that can lie between wrapped text and the screen's edge.
const RIGHT_MARGIN: usize = 4;

pub struct FoundMenu {
    /// The screen's rows, from the first choice to the last.
    pub rows: Range<usize>,
    pub menu: Menu,
}

/// A row read as a choice, whether or not it is one.
#[derive(Clone, Copy)]
struct Choice<'a> {
    has_cursor: bool,
    number: Option<u32>,
    /// From the number on, or else the label.
    body: RowPart<'a>,
    label: RowPart<'a>,
}

impl<'a> Choice<'a> {
    fn read(line: RowPart<'a>, cursors: &str) -> Self {
        let line = line.trimmed();
        let pointer = line
            .text
            .chars()
            .next()
            .filter(|&c| cursors.contains(c) || "↑↓".contains(c));
        let body = line.after(pointer.map_or(0, char::len_utf8));
        let numbered = body
            .text
            .split_once(['.', ')'])
            .filter(|(_, rest)| rest.is_empty() || rest.starts_with(' '));
        let number =
            numbered.and_then(|(digits, _)| Some((digits.parse::<u16>().ok()?, digits.len() + 1)));
        Self {
            has_cursor: pointer.is_some_and(|c| cursors.contains(c)),
            number: number.map(|(number, _)| number.into()),
            body,
            label: body.after(number.map_or(0, |(_, bytes)| bytes)),
        }
    }

    /// Numbers may be aligned on either side, so `9.` and `10.` can be a column apart.
    fn is_beside(&self, other: &Self) -> bool {
        let is_wide = |choice: &Self| choice.number > Some(9);
        self.body.column().abs_diff(other.body.column())
            <= usize::from(is_wide(self) != is_wide(other))
    }
}

/// Its background differs from the one just before its padding.
fn is_highlighted(line: RowPart) -> bool {
    let (own, before) = (
        line.style_at(0),
        line.row.style_at(line.start.saturating_sub(2)),
    );
    (own.background, own.inverse) != (before.background, before.inverse)
}

/// The lowest menu in these lines, on a screen of this width.
pub fn find(shape: &MenuShape, lines: &[RowPart], width: usize) -> Option<FoundMenu> {
    horizontal(shape, lines).or_else(|| vertical(shape, lines, width))
}

fn horizontal(shape: &MenuShape, lines: &[RowPart]) -> Option<FoundMenu> {
    let pattern = shape.horizontal.as_ref()?;
    let mut rest = lines
        .iter()
        .rev()
        .find_map(|line| Some(line.part(pattern.span(line.text)?).trimmed()))?;
    let mut choices = Vec::new();
    while !rest.text.is_empty() {
        let end = rest.text.find("  ").unwrap_or(rest.text.len());
        choices.push((rest.text[..end].to_owned(), is_highlighted(rest)));
        rest = rest.after(end);
    }
    Some(FoundMenu {
        rows: rest.index..rest.index + 1,
        menu: menu(shape, choices, true),
    })
}

fn vertical(shape: &MenuShape, lines: &[RowPart], width: usize) -> Option<FoundMenu> {
    let all: Vec<Choice> = lines
        .iter()
        .map(|&line| Choice::read(line, &shape.cursors))
        .collect();
    let by_colour = shape.cursors.is_empty();
    let anchor = all.iter().rposition(|row| {
        if by_colour {
            row.number.is_some()
        } else {
            row.has_cursor
        }
    })?;
    let mut places = siblings(&all, anchor, (0..anchor).rev(), -1);
    places.reverse();
    places.push(anchor);
    places.extend(siblings(&all, anchor, anchor + 1..all.len(), 1));
    let choice = |&at: &usize| {
        let following = (at + 1..lines.len())
            .take_while(|next| !places.contains(next))
            .map(|next| lines[next]);
        (
            label(all[at], following, width),
            if by_colour {
                is_highlighted(all[at].body)
            } else {
                all[at].has_cursor
            },
        )
    };
    let rows = lines[*places.first()?].index..lines[*places.last()?].index + 1;
    Some(FoundMenu {
        rows,
        menu: menu(shape, places.iter().map(choice).collect(), false),
    })
}

/// The other choices on one side of the anchor: numbers in sequence, or else a block of rows in one column.
fn siblings(
    all: &[Choice],
    anchor: usize,
    side: impl Iterator<Item = usize>,
    step: i32,
) -> Vec<usize> {
    let is_beside = |at: &usize| all[*at].is_beside(&all[anchor]);
    let Some(mut number) = all[anchor].number else {
        let is_inside = |at: &usize| {
            !all[*at].body.text.is_empty() && all[*at].body.column() >= all[anchor].body.column()
        };
        return side.take_while(is_inside).filter(is_beside).collect();
    };
    let is_next = |at: &usize| {
        number = number.saturating_add_signed(step);
        number > 0 && all[*at].number == Some(number)
    };
    side.filter(|&at| all[at].number.is_some())
        .filter(is_beside)
        .take_while(is_next)
        .collect()
}

/// A following row carries on the label if its first word would not have fitted; if not, it is a description.
fn label<'a>(
    choice: Choice<'a>,
    following: impl Iterator<Item = RowPart<'a>>,
    width: usize,
) -> String {
    let mut label = choice.label.text.to_owned();
    let mut end = choice.label.column() + choice.label.text.width();
    for line in following.map(RowPart::trimmed) {
        let word = line.text.split(' ').next().unwrap_or_default();
        if word.is_empty()
            || line.column() < choice.body.column()
            || end + 1 + word.width() + RIGHT_MARGIN <= width
        {
            break;
        }
        label = format!("{label} {}", line.text);
        end = line.column() + line.text.width();
    }
    let before_description = label
        .split("  ")
        .next()
        .and_then(|label| label.split(" · ").next());
    before_description
        .unwrap_or_default()
        .trim_end_matches(['✔', '✓', ' '])
        .to_owned()
}

fn menu(shape: &MenuShape, choices: Vec<(String, bool)>, horizontal: bool) -> Menu {
    let selected: Vec<usize> = (0..choices.len()).filter(|&at| choices[at].1).collect();
    let row = |(label, _): (String, bool)| MenuRow {
        roles: shape
            .roles
            .iter()
            .filter(|(_, test)| test.fits(&label))
            .map(|(role, _)| *role)
            .collect(),
        label,
    };
    let selected = if let [only] = selected[..] {
        Some(only)
    } else {
        None
    };
    Menu {
        rows: choices.into_iter().map(row).collect(),
        selected,
        horizontal,
    }
}
