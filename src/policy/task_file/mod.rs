//! Reading the task files that people already have, and marking tasks done in them.
//!
//! The format is known by the content. Each format's reader gives `ParsedTask`s in file order: a task, what it
//! depends on, and the edits that would mark it done or open. `order` makes a `TaskList` of them.

mod json;
mod markdown;
mod order;
mod outline;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::policy::backlog::{Task, TaskFormat, TaskList, TaskStatus};
use crate::policy::goal::Goal;

pub const MAX_FILE_BYTES: usize = 8 << 20;
pub const MAX_TASKS: usize = 20_000;

/// A part of the file's text, and what is to stand there.
type Edit = (Range<usize>, String);

struct ParsedTask {
    task: Task,
    /// Where it starts in the text.
    offset: usize,
    /// The tasks that it depends on, by their index among the entries.
    needs: Vec<usize>,
    /// Lowest first.
    priority: f64,
    to_done: Vec<Edit>,
    to_open: Vec<Edit>,
}

impl ParsedTask {
    fn new(task: Task, offset: usize) -> Self {
        Self {
            task,
            offset,
            needs: Vec::new(),
            priority: f64::INFINITY,
            to_done: Vec::new(),
            to_open: Vec::new(),
        }
    }
}

struct Contents {
    format: TaskFormat,
    entries: Vec<ParsedTask>,
    checks: Vec<String>,
    warnings: Vec<String>,
}

/// An error names the line where it can.
pub fn parse(bytes: &[u8]) -> Result<TaskList> {
    let (text, _) = decode(bytes)?;
    order::into_list(contents(&text)?, &text)
}

/// The file with each task of `is_done` marked done or open, by its key, and with every other byte kept.
/// The keys of the tasks that are no longer in the file stay in `is_done`.
pub fn with_marks(bytes: &[u8], is_done: &mut HashMap<&str, bool>) -> Result<Vec<u8>> {
    let (text, encoding) = decode(bytes)?;
    let mut edits = Vec::new();
    for entry in contents(&text)?.entries {
        match (
            is_done.remove(entry.task.key.as_str()),
            entry.task.status == TaskStatus::Done,
        ) {
            (Some(true), false) => edits.extend(entry.to_done),
            (Some(false), true) => edits.extend(entry.to_open),
            _ => {}
        }
    }
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        edited += &text[copied..range.start];
        edited += &replacement;
        copied = range.end;
    }
    edited += &text[copied..];

    let bom_length = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let mut marked = bytes[..bom_length].to_vec();
    if encoding == UTF_16LE {
        marked.extend(edited.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        marked.extend(edited.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        marked.extend(edited.bytes());
    }
    Ok(marked)
}

/// A folder's goals, each with its file's name without `.toml` and whether it is done. `2-x` comes before `10-x`.
pub fn from_goals(mut goals: Vec<(String, Goal, bool)>) -> TaskList {
    goals.sort_by_cached_key(|(id, ..)| {
        let digits = id
            .chars()
            .skip_while(|c| !c.is_ascii_digit())
            .take_while(char::is_ascii_digit);
        let letters: String = id.chars().take_while(|c| !c.is_ascii_digit()).collect();
        (
            letters,
            digits.collect::<String>().parse::<u64>().ok(),
            id.clone(),
        )
    });
    let tasks = goals.into_iter().map(|(id, goal, is_done)| {
        let task = Task::new(id, &goal.main_goal);
        let status = if is_done {
            TaskStatus::Done
        } else {
            TaskStatus::Open
        };
        Task {
            goal,
            status,
            ..task
        }
    });
    TaskList {
        source: None,
        format: TaskFormat::GoalFolder,
        checks: Vec::new(),
        tasks: tasks.collect(),
        warnings: Vec::new(),
    }
}

/// A file that does not decode exactly is refused, because it could not be written back as it was.
fn decode(bytes: &[u8]) -> Result<(String, &'static Encoding)> {
    ensure!(
        bytes.len() <= MAX_FILE_BYTES,
        "it is larger than {} MiB",
        MAX_FILE_BYTES >> 20
    );
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[bom_length..])
        .context("it is not UTF-8 text; save it as UTF-8")?;
    ensure!(
        !text.contains('\0'),
        "it has zero bytes, so it is not UTF-8 text; save it as UTF-8"
    );
    Ok((text.into_owned(), encoding))
}

fn contents(text: &str) -> Result<Contents> {
    if text.trim_start().starts_with('{') {
        json::read(text)
    } else {
        markdown::read(text)
    }
}
