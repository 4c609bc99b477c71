//! Undoes `capture-pane -J`, which can join a full-width rule to the rows around it.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Row, Style};

const NARROWEST_PANE: usize = 20;

/// The longest rule gives the pane's width. A wider row is cut up if such a rule fills one of its pieces.
pub fn split(rows: Vec<Row>) -> Vec<Row> {
    let width = rows
        .iter()
        .flat_map(|row| rules(&row.text))
        .map(|rule| rule.width())
        .max()
        .unwrap_or(0);
    if width < NARROWEST_PANE {
        return rows;
    }
    let mut split = Vec::with_capacity(rows.len());
    for row in rows {
        let pieces = if row.text.contains('─') {
            pieces(&row, width)
        } else {
            Vec::new()
        };
        let is_rule = |piece: &Row| {
            piece.text.width() == width && rules(&piece.text).next() == Some(&piece.text)
        };
        // A rule with a title in it is not two rows.
        let is_titled = pieces
            .last()
            .is_some_and(|last| last.text.ends_with('─') && !is_rule(last));
        if pieces.iter().any(is_rule) && !is_titled {
            split.extend(pieces)
        } else {
            split.push(row)
        }
    }
    split
}

/// Each run of line, with its corners if it is the edge of a box.
fn rules(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (before, from) = rest.split_at(rest.find('─')?);
        let after = from.trim_start_matches('─');
        let before = before.strip_suffix(['╭', '╰', '┌', '└']).unwrap_or(before);
        let after = after.strip_prefix(['╮', '╯', '┐', '┘']).unwrap_or(after);
        let rule = &rest[before.len()..rest.len() - after.len()];
        rest = after;
        Some(rule)
    })
}

fn pieces(row: &Row, width: usize) -> Vec<Row> {
    let mut cuts = vec![0];
    let mut filled = 0;
    for (at, glyph) in row.text.char_indices() {
        let columns = glyph.width().unwrap_or(0);
        if filled + columns > width {
            cuts.push(at);
            filled = 0;
        }
        filled += columns;
    }
    cuts.push(row.text.len());
    cuts.windows(2)
        .map(|cut| piece(row, cut[0], cut[1]))
        .collect()
}

fn piece(row: &Row, start: usize, end: usize) -> Row {
    let text = row.text[start..end].trim_end_matches(' ').to_owned();
    let first = Some((start, row.style_at(start))).filter(|(_, style)| *style != Style::default());
    let later = row.styles.iter().copied().filter(|(at, _)| *at > start);
    let styles = first
        .into_iter()
        .chain(later)
        .map(|(at, style)| (at - start, style));
    Row {
        styles: styles.take_while(|(at, _)| *at < text.len()).collect(),
        text,
    }
}
