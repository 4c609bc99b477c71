//! Reading the task files that people already have, and marking tasks done in them.
//!
//! The format is known by the content. Each format's reader gives `ParsedTask`s in file order: a task, what it
//! depends on, and the edits that would mark it done or open. `order` makes a `TaskList` of them.
//! To mark a file, it is read again, and `matching` finds the list's tasks in it.

mod checkbox;
mod checklist;
mod json;
mod labels;
mod listed;
mod markdown;
mod matching;
mod order;
mod outline;
mod plan;
mod spec_kit;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::policy::backlog::{Section, Task, TaskFormat, TaskList, TaskStatus};
use crate::policy::goal::Goal;

pub const MAX_FILE_BYTES: usize = 8 << 20;
pub const MAX_TASKS: usize = 20_000;

/// A part of the file's text, and what is to stand there.
type Edit = (Range<usize>, String);

/// What is known of a file beside its content.
#[derive(Default)]
pub struct Hints {
    /// Tells Kiro's list from another, and a plain list that has gained a box from a checklist.
    pub format: Option<TaskFormat>,
    /// The tag that Task Master has in use.
    pub tag: Option<String>,
}

struct ParsedTask {
    task: Task,
    /// Where it starts in the text.
    offset: usize,
    /// Its id is written in the file, and is not just its number there.
    has_own_id: bool,
    /// The tasks that it depends on, by their index among the entries.
    needs: Vec<usize>,
    /// More of them, by their ids. These are not looked up for marking, so a stale one does not hinder that.
    named_needs: Vec<String>,
    /// Lowest first.
    priority: f64,
    /// A warning about it, which follows its name.
    remark: Option<String>,
    to_done: Vec<Edit>,
    to_open: Vec<Edit>,
    /// The title of each step or subtask that is done, and the edit that opens it.
    done_steps: Vec<(String, Edit)>,
    /// Where a box would go, if it is an item without one.
    place_for_box: Option<usize>,
}

impl ParsedTask {
    fn new(task: Task, offset: usize) -> Self {
        Self {
            task,
            offset,
            has_own_id: false,
            needs: Vec::new(),
            named_needs: Vec::new(),
            priority: f64::INFINITY,
            remark: None,
            to_done: Vec::new(),
            to_open: Vec::new(),
            done_steps: Vec::new(),
            place_for_box: None,
        }
    }

    fn leave_out(&mut self, reason: &str) {
        if self.task.status == TaskStatus::Open {
            self.task.status = TaskStatus::Skipped;
            self.remark = Some(format!(
                "is left out unless --only names it, since {reason}"
            ));
        }
    }

    /// Opens it again, but keeps the steps that were done before the run.
    fn reopening(&self, frozen: &Task) -> Vec<Edit> {
        let steps = self.done_steps.iter();
        let newly_done = steps.filter(|(title, _)| !frozen.done_steps.contains(title));
        let mut edits = self.to_open.clone();
        edits.extend(newly_done.map(|(_, edit)| edit.clone()));
        // A plan's task has no box but those of its steps.
        if edits.is_empty() {
            edits.extend(self.done_steps.iter().map(|(_, edit)| edit.clone()));
        }
        edits
    }
}

struct Contents {
    format: TaskFormat,
    entries: Vec<ParsedTask>,
    checks: Vec<String>,
    prose: String,
    sections: Vec<Section>,
    tag: Option<String>,
    warnings: Vec<String>,
}

impl Contents {
    fn new(format: TaskFormat) -> Self {
        Self {
            format,
            entries: Vec::new(),
            checks: Vec::new(),
            prose: String::new(),
            sections: Vec::new(),
            tag: None,
            warnings: Vec::new(),
        }
    }
}

/// An error names the line where it can.
pub fn parse(bytes: &[u8], hints: &Hints) -> Result<TaskList> {
    let (text, _) = decode(bytes)?;
    order::into_list(contents(&text, hints)?, &text)
}

/// The file with each task of `is_done` marked done or open, and with every other byte kept. Its keys are those of
/// `list`. The keys of the tasks that cannot be found for sure stay in `is_done`.
pub fn with_marks(
    bytes: &[u8],
    list: &TaskList,
    is_done: &mut HashMap<&str, bool>,
) -> Result<Vec<u8>> {
    let (text, encoding) = decode(bytes)?;
    let hints = Hints {
        format: Some(list.format),
        tag: list.tag.clone(),
    };
    let contents = contents(&text, &hints)?;
    ensure!(
        contents.format.can_be_marked(),
        "it is no longer a file that can be marked"
    );
    let had_box = contents
        .entries
        .iter()
        .any(|entry| entry.place_for_box.is_none());
    let (mut edits, mut new_boxes) = (Vec::new(), Vec::new());
    for (entry, task) in contents
        .entries
        .iter()
        .zip(matching::tasks_of(list, &contents))
    {
        let was_done = entry.task.status == TaskStatus::Done;
        let wanted = task.and_then(|task| is_done.remove(task.key.as_str()));
        match (task, wanted, entry.place_for_box) {
            (_, Some(true), _) if !was_done => edits.extend(entry.to_done.clone()),
            (Some(task), Some(false), _) if was_done => edits.extend(entry.reopening(task)),
            (_, _, Some(place)) if task.is_some() || !had_box => {
                new_boxes.push((
                    place..place,
                    if was_done { "[x] " } else { "[ ] " }.to_owned(),
                ));
            }
            _ => {}
        }
    }
    // Once a plain list has one box, only items with a box are tasks, so the others need theirs.
    if had_box || !edits.is_empty() {
        edits.append(&mut new_boxes);
    }
    edits.sort_by_key(|(range, _)| range.start);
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
    TaskList::new(TaskFormat::GoalFolder, tasks.collect())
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

fn contents(text: &str, hints: &Hints) -> Result<Contents> {
    // Markdown can start with a bracket too, as a link does.
    let in_array = text.trim().strip_prefix('[').map(str::trim_start);
    let is_json = text.trim_start().starts_with('{')
        || in_array.is_some_and(|rest| rest.starts_with('{') || rest == "]");
    if !is_json {
        markdown::read(text, hints)
    } else if listed::is_listed(text) {
        listed::read(text)
    } else {
        json::read(text, hints)
    }
}

/// In lower case, without punctuation.
fn words_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
