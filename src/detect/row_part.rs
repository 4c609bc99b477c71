//! Rows of a screen, and parts of them that keep their place and colours.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::profile::Profile;
use crate::terminal::{Row, Style};

#[derive(Clone, Copy)]
pub struct RowPart<'a> {
    /// The row's place on the screen.
    pub index: usize,
    pub row: &'a Row,
    /// The byte of the row at which `text` starts.
    pub start: usize,
    pub text: &'a str,
}

impl RowPart<'_> {
    pub fn part(self, span: Range<usize>) -> Self {
        Self {
            start: self.start + span.start,
            text: self.text[span].trim_end(),
            ..self
        }
    }

    pub fn after(self, bytes: usize) -> Self {
        let rest = self.text[bytes..].trim_start();
        self.part(self.text.len() - rest.len()..self.text.len())
    }

    pub fn trimmed(self) -> Self {
        self.after(0)
    }

    pub fn whole(self) -> Self {
        Self {
            start: 0,
            text: &self.row.text,
            ..self
        }
    }

    pub fn column(self) -> usize {
        self.row.text[..self.start].width()
    }

    pub fn style_at(self, byte: usize) -> Style {
        self.row.style_at(self.start + byte)
    }

    fn before_column(self, column: usize) -> Self {
        let mut used = 0;
        let beyond = self.text.grapheme_indices(true).find(|(_, cluster)| {
            used += cluster.width();
            used > column
        });
        self.part(0..beyond.map_or(self.text.len(), |(at, _)| at))
    }
}

/// Each row, without what this agent draws beside or over its conversation.
pub fn conversation<'a>(profile: &Profile, rows: &'a [Row]) -> Vec<RowPart<'a>> {
    let lines = rows.iter().enumerate().map(|(index, row)| RowPart {
        index,
        row,
        start: 0,
        text: &row.text,
    });
    let edge = profile.sidebar.as_ref().and_then(|sidebar| {
        let mut lowest = lines.clone().rev().take(3);
        lowest.find_map(|row| Some(row.part(sidebar.span(row.text)?).column()))
    });
    let toast = |line: RowPart| profile.toast.as_ref()?.span(line.text);
    let lines = lines.map(|line| edge.map_or(line, |edge| line.before_column(edge)));
    lines
        .map(|line| toast(line).map_or(line, |toast| line.part(0..toast.start)))
        .collect()
}
