//! The `[ ]` at the start of a Markdown item, and the item's own words.

use std::ops::Range;

use super::outline::{ListItem, Outline};
use super::{Edit, ParsedTask};
use crate::policy::backlog::{TaskFormat, TaskStatus};

pub(super) struct Checkbox {
    inside: Range<usize>,
    /// Where the item's words may begin.
    end: usize,
    pub status: TaskStatus,
    /// It is written `[ ]*`.
    pub is_optional: bool,
}

impl Checkbox {
    pub fn at(text: &str, offset: usize) -> Option<Self> {
        let rest = text[offset..].strip_prefix('[')?;
        let length = rest.bytes().take(8).position(|byte| byte == b']')?;
        let (mark, after) = (&rest[..length], &rest[length + 1..]);
        let status = match mark.trim_matches([' ', '\t', '\u{a0}']) {
            // It is a link.
            _ if after.starts_with('(') => return None,
            "" | "/" => TaskStatus::Open,
            "x" | "X" | "✓" | "✔" => TaskStatus::Done,
            "-" | "~" => TaskStatus::Skipped,
            _ => return None,
        };
        // Formatters escape the star. One that touches a word begins emphasis instead.
        let star = ["*", "\\*"].into_iter().find(|star| {
            let words = after.strip_prefix(star);
            words.is_some_and(|words| words.starts_with([' ', '\t', '\u{a0}']))
        });
        Some(Self {
            inside: offset + 1..offset + 1 + length,
            end: offset + length + 2 + star.map_or(0, str::len),
            status,
            is_optional: star.is_some(),
        })
    }

    pub fn of(outline: &Outline, item: &ListItem) -> Option<Self> {
        Self::at(outline.text, item.lead.start).filter(|found| found.end <= item.lead.end)
    }

    /// Kiro writes `[-]` for a task in progress and `[~]` for a queued one. Elsewhere they cancel it.
    pub fn status_in(&self, format: TaskFormat) -> TaskStatus {
        match (self.status, format) {
            (TaskStatus::Skipped, TaskFormat::Kiro) => TaskStatus::Open,
            (status, _) => status,
        }
    }

    pub fn ticked(&self) -> Edit {
        (self.inside.clone(), "x".into())
    }

    pub fn cleared(&self) -> Edit {
        (self.inside.clone(), " ".into())
    }
}

/// The item's first paragraph, without its box, on one line.
pub(super) fn words_of(outline: &Outline, item: &ListItem) -> String {
    let start = Checkbox::of(outline, item).map_or(item.lead.start, |found| found.end);
    let prose = outline.prose(start..item.lead.end);
    prose.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// A remark may follow, as in `~~Port it~~ (not needed)`. In `~~Port~~ Rewrite it` only a word was corrected.
pub(super) fn is_struck_out(words: &str) -> bool {
    let struck = words
        .strip_prefix("~~")
        .and_then(|rest| rest.split_once("~~"));
    struck.is_some_and(|(_, after)| !after.trim_start().starts_with(char::is_alphanumeric))
}

/// Makes the boxes in this part of the file the task's steps, which are ticked with it. Returns whether one is open.
pub(super) fn add_steps(
    outline: &Outline,
    span: &Range<usize>,
    format: TaskFormat,
    entry: &mut ParsedTask,
) -> bool {
    let (mut has_open, mut unwanted_until) = (false, 0);
    for item in outline.items_in(span) {
        let Some(checkbox) = Checkbox::of(outline, item) else {
            continue;
        };
        let (words, status) = (words_of(outline, item), checkbox.status_in(format));
        if status == TaskStatus::Done {
            entry.done_steps.push((words, checkbox.cleared()));
        } else if status == TaskStatus::Skipped || checkbox.is_optional || is_struck_out(&words) {
            unwanted_until = unwanted_until.max(item.span.end);
        } else if item.span.start >= unwanted_until {
            entry.to_done.push(checkbox.ticked());
            has_open = true;
        }
    }
    has_open
}
