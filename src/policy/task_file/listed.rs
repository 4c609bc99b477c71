//! Lists that a program printed, and that are never marked: the JSON of `gh issue list`, and the lines of
//! `codeman tasks --json`.
//!
//! Anyone can write an issue. Its text is never read as Markdown, and a task that has an issue gets no checks.

use anyhow::{Context, Result, ensure};
use serde_json::{Deserializer, Value};

use super::json::{holds_tasks, texts};
use super::{Contents, ParsedTask};
use crate::policy::backlog::{Section, Task, TaskFormat, TaskStatus};
use crate::text::one_line;

/// Whether the JSON is an array of tasks, or a task on each line.
pub(super) fn is_listed(text: &str) -> bool {
    let Some(Ok(first)) = Deserializer::from_str(text).into_iter::<Value>().next() else {
        return false;
    };
    let is_task =
        first.get("number").is_some() || first.get("id").is_some() && first.get("title").is_some();
    (first.is_array() || is_task) && !holds_tasks(&first)
}

pub(super) fn read(text: &str) -> Result<Contents> {
    let mut contents = Contents::new(TaskFormat::Listed);
    let (mut stream, mut shared) = (Deserializer::from_str(text).into_iter::<Value>(), None);
    loop {
        let offset = text.len() - text[stream.byte_offset()..].trim_start().len();
        let values = match stream.next().transpose().context("it is not valid JSON")? {
            Some(Value::Array(values)) => values,
            Some(value) => vec![value],
            None => break,
        };
        for value in values {
            let number = contents.entries.len() + 1;
            let mut entry =
                read_entry(&value, offset).with_context(|| format!("entry {number}"))?;
            let headings = texts(&value["headings"]);
            if !headings.is_empty() {
                entry.task.section = Some(contents.sections.len());
                contents.sections.push(Section::new(headings, ""));
            }
            // Lines of several lists may be mixed, and a check is shared only if each of them has it.
            let shared = shared.get_or_insert_with(|| texts(&value["shared_checks"]));
            shared.retain(|check| entry.task.goal.checks.contains(check));
            contents.entries.push(entry);
        }
    }
    ensure!(
        !contents.entries.is_empty(),
        "it has no tasks; the list is empty"
    );
    contents.checks = shared.unwrap_or_default();
    for entry in &mut contents.entries {
        entry
            .task
            .goal
            .checks
            .retain(|check| !contents.checks.contains(check));
    }
    Ok(contents)
}

fn read_entry(value: &Value, offset: usize) -> Result<ParsedTask> {
    let field = |key: &str| texts(&value[key]).join("\n").replace("\r\n", "\n");
    let issue = match [&value["number"], &value["issue"]]
        .into_iter()
        .find(|number| !number.is_null())
    {
        Some(number) => Some(
            number
                .as_u64()
                .context("the number of an issue must be a whole number")?,
        ),
        None => None,
    };
    let id = match value["number"].as_u64() {
        Some(number) => number.to_string(),
        None => field("id"),
    };
    let (title, text, body) = (
        Task::title_from(&field("title")),
        field("text"),
        field("body"),
    );
    ensure!(
        !id.is_empty() && !title.is_empty(),
        "it needs a `title`, and a `number` or an `id`, as from `gh issue list --json number,title,body`"
    );
    // `gh` has an `id` too, and an issue that came without its number would not be known as one.
    ensure!(
        issue.is_some() || value.get("body").is_none(),
        "an issue needs its `number`, as from `gh issue list --json number,title,body`"
    );
    let mut task = Task::new(id, if text.is_empty() { &title } else { &text });
    (task.title, task.issue) = (title, issue);
    task.goal.suggestions = texts(&value["suggestions"]);
    if !body.is_empty() {
        task.goal.details.push(body);
    }
    let mut entry = ParsedTask::new(task, offset);
    entry.named_needs = texts(&value["depends_on"]);
    let checks = texts(&value["checks"]);
    if issue.is_none() {
        entry.task.goal.checks = checks;
    } else if !checks.is_empty() {
        entry.remark =
            Some("is an issue, so its checks are not taken; give them with --check".into());
    }
    match (field("status") + &field("state")).to_lowercase().as_str() {
        "done" | "closed" => entry.task.status = TaskStatus::Done,
        "" | "open" | "running" | "failed" => {}
        other => entry.leave_out(&format!("its status is {:?}", one_line(other, 60))),
    }
    // One stranger's long issue must not refuse the whole list.
    if issue.is_some() && entry.task.is_too_long() && entry.task.status == TaskStatus::Open {
        entry.task.status = TaskStatus::Skipped;
        entry.remark = Some(format!(
            "is left out, since it is longer than {} KiB",
            Task::MAX_BYTES >> 10
        ));
    }
    Ok(entry)
}
