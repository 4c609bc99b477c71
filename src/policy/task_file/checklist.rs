//! A Markdown list whose items at the top are the tasks: those with a box, or all of them in a file without boxes.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use super::checkbox::{Checkbox, add_steps, is_struck_out, words_of};
use super::labels::{after_label, read_labels};
use super::outline::{ListItem, Outline};
use super::{Contents, ParsedTask, words_in};
use crate::policy::backlog::{Task, TaskFormat, TaskStatus};
use crate::text::{Fingerprint, one_line};

/// Words that may stand beside "Optional" or "Future" in the name of a section of wishes.
const WISH_WORDS: &str = "optional future nice to have haves and or enhancements extras features ideas improvements \
                          items plans tasks work";

/// Adds an entry for each task, and returns where each lies.
pub(super) fn read(outline: &Outline, contents: &mut Contents) -> Result<Vec<Range<usize>>> {
    let (mut spans, mut repeats) = (Vec::new(), HashMap::new());
    for (item, end) in top_items(outline, contents.format) {
        let (words, body) = (words_of(outline, item), item.lead.end..end);
        let details = outline.prose(body.clone());
        if words.is_empty() && details.is_empty() {
            continue;
        }
        let mut task = Task::new((contents.entries.len() + 1).to_string(), &words);
        let repeat = repeats.entry(words.clone()).or_insert(0);
        *repeat += 1;
        task.key = format!("{} {repeat}", Fingerprint::of(&words));
        if !details.is_empty() {
            task.goal.details.push(details);
        }
        let mut entry = ParsedTask::new(task, item.span.start);
        read_labels(outline, &body, &mut entry)?;
        let has_open_step = add_steps(outline, &body, contents.format, &mut entry);
        match Checkbox::of(outline, item) {
            Some(checkbox) if checkbox.status == TaskStatus::Done => {
                entry.to_open.push(checkbox.cleared());
                if has_open_step {
                    entry.remark =
                        Some("is ticked, but a box under it is not, so it is not done".into());
                } else {
                    entry.task.status = TaskStatus::Done;
                }
            }
            Some(checkbox) => {
                entry.to_done.push(checkbox.ticked());
                if checkbox.status_in(contents.format) == TaskStatus::Skipped {
                    entry.leave_out("its box cancels it");
                } else if checkbox.is_optional {
                    entry.leave_out("its star makes it optional");
                }
            }
            None => {
                let start = item.lead.start;
                entry.place_for_box = Some(start);
                entry.to_done.push((start..start, "[x] ".into()));
                entry.to_open.push((start..start, "[ ] ".into()));
            }
        }
        if is_struck_out(&words) {
            entry.leave_out("it is struck out");
        }
        contents.entries.push(entry);
        spans.push(item.span.start..end);
    }
    Ok(spans)
}

/// Each item that is a task, and where it ends.
fn top_items<'a>(outline: &'a Outline, format: TaskFormat) -> Vec<(&'a ListItem, usize)> {
    let is_plain_task = |item: &ListItem| {
        let words = words_of(outline, item);
        !words.is_empty() && after_label(&words, "check").is_none()
    };
    let mut found: Vec<(&ListItem, usize)> = Vec::new();
    for item in outline.items.iter().filter(|item| item.depth == 0) {
        // Under `1. [ ] Task`, people indent by two, where Markdown asks for three.
        if let Some((task, end)) = found.last_mut()
            && outline.indent(item) >= outline.indent(task) + 2
            && outline.text[*end..item.span.start.max(*end)]
                .trim()
                .is_empty()
        {
            *end = item.span.end;
        } else if Checkbox::of(outline, item).is_some()
            || format == TaskFormat::Bullets && is_plain_task(item)
        {
            found.push((item, item.span.end));
        }
    }
    found
}

/// Leaves out what stands in a section of wishes. An item without a box is done if its section says so.
pub(super) fn heed_headings(outline: &Outline, contents: &mut Contents) {
    // A file's title says what all of it is, and sets nothing apart.
    let mut titles = outline.headings.iter().filter(|heading| heading.level == 1);
    let title = titles.next().map(|heading| &heading.words);
    let title = if titles.next().is_none() { title } else { None };
    for entry in &mut contents.entries {
        let Some(section) = entry.task.section else {
            continue;
        };
        for heading in &contents.sections[section].headings {
            let words = words_in(heading.split('(').next().unwrap_or_default());
            let name = words.join(" ");
            let begins_wish = ["optional", "future", "nice to have"]
                .iter()
                .any(|start| name.starts_with(start));
            let is_wish_word = |word: &String| WISH_WORDS.split(' ').any(|known| known == word);
            if begins_wish && words.iter().all(is_wish_word) && Some(heading) != title {
                entry.leave_out(&format!("it stands under {:?}", one_line(heading, 60)));
            } else if entry.place_for_box.is_some()
                && matches!(name.as_str(), "done" | "completed" | "finished")
            {
                (entry.task.status, entry.remark) = (TaskStatus::Done, None);
            }
        }
    }
}
