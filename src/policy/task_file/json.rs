//! The JSON formats that can be marked: `prd.json`, and Task Master's `tasks.json`.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::{Contents, Edit, Hints, ParsedTask};
use crate::policy::backlog::{Task, TaskFormat, TaskStatus};
use crate::text::{line_at, one_line};

const MEDIUM_PRIORITY: f64 = 2.0;

pub(super) fn read(text: &str, hints: &Hints) -> Result<Contents> {
    let root: Value = serde_json::from_str(text).context("it is not valid JSON")?;
    let path = find_tasks(&root, hints.tag.as_deref())?;
    let (mut parent, mut value) = (&root, &root);
    let mut span = text.len() - text.trim_start().len()..text.len();
    for key in &path {
        (parent, value) = (value, &value[key]);
        span = member(text, span.start, key).context("its list of tasks cannot be found")?;
    }
    let values = value.as_array().map_or(&[][..], Vec::as_slice);
    ensure!(
        !values.is_empty(),
        "line {}: it has no tasks",
        line_at(text, span.start)
    );

    let is_prd =
        path.last() != Some(&"tasks") || values.iter().any(|task| task.get("passes").is_some());
    let mut contents = Contents::new(if is_prd {
        TaskFormat::Prd
    } else {
        TaskFormat::TaskMaster
    });
    for (value, span) in values.iter().zip(parts(text, span.start)) {
        let entry = read_entry(
            contents.format,
            value,
            text,
            span.start,
            contents.entries.len() + 1,
        );
        contents
            .entries
            .push(entry.with_context(|| format!("line {}", line_at(text, span.start)))?);
    }
    let about = [
        &parent["project"],
        &parent["name"],
        &parent["description"],
        &parent["metadata"]["description"],
    ];
    contents.prose = about.map(texts).concat().join("\n\n");
    if let [tag, _] = path[..] {
        contents.tag = Some(tag.into());
        let others: Vec<_> = tags_of(&root)
            .into_iter()
            .filter(|other| *other != tag)
            .collect();
        if !others.is_empty() {
            contents.warnings.push(format!(
                "the tag in use is {:?}, so the tasks of {} are left out; `task-master use-tag` chooses another",
                one_line(tag, 60),
                one_line(&others.join(", "), 300)
            ));
        }
    }
    Ok(contents)
}

/// Whether this is a whole file of tasks, and not one task.
pub(super) fn holds_tasks(root: &Value) -> bool {
    find_tasks(root, None).is_ok()
}

fn tags_of(root: &Value) -> Vec<&str> {
    let members = root.as_object().into_iter().flatten();
    let tagged = members.filter(|(_, value)| value["tasks"].is_array());
    tagged.map(|(tag, _)| tag.as_str()).collect()
}

/// The keys that lead to the array of tasks.
fn find_tasks<'a>(root: &'a Value, tag: Option<&'a str>) -> Result<Vec<&'a str>> {
    if root[0].get("passes").is_some() {
        return Ok(Vec::new());
    }
    if root["userStories"].is_array() {
        return Ok(vec!["userStories"]);
    }
    let tags = tags_of(root);
    let wanted = tag.unwrap_or("master");
    Ok(match tags[..] {
        _ if tags.contains(&wanted) => vec![wanted, "tasks"],
        _ if root["stories"][0].get("passes").is_some() => vec!["stories"],
        _ if root["tasks"].is_array() => vec!["tasks"],
        [] if root["stories"].is_array() => vec!["stories"],
        [] => bail!(
            "it has no tasks; JSON needs a list under `userStories`, `stories`, `master.tasks` or `tasks`"
        ),
        [only] if tag.is_none() => vec![only, "tasks"],
        _ => bail!(
            "it has no tag {:?}, only {}; choose one with `task-master use-tag`",
            one_line(wanted, 60),
            one_line(&tags.join(", "), 300)
        ),
    })
}

fn read_entry(
    format: TaskFormat,
    value: &Value,
    text: &str,
    offset: usize,
    number: usize,
) -> Result<ParsedTask> {
    ensure!(
        value.is_object(),
        "a task must be an object with an `id` and a `title`"
    );
    let own_id = texts(&value["id"]).pop();
    let id = own_id.clone().unwrap_or_else(|| number.to_string());
    let words = [texts(&value["title"]), texts(&value["description"])].concat();
    let mut entry = ParsedTask::new(Task::new(id, &words.join("\n\n")), offset);
    entry.has_own_id = own_id.is_some();
    entry.named_needs = [texts(&value["dependencies"]), texts(&value["dependsOn"])].concat();
    if format == TaskFormat::TaskMaster {
        entry.priority = MEDIUM_PRIORITY;
    }
    if let Some(word) = texts(&value["priority"]).pop() {
        match priority_of(&word) {
            Some(priority) => entry.priority = priority,
            None => {
                entry.remark = Some(format!(
                    "has the unknown priority {:?}, which counts as none",
                    one_line(&word, 60)
                ))
            }
        }
    }
    if format == TaskFormat::Prd {
        read_story(value, text, &mut entry)?;
    } else {
        read_task_master(value, text, &mut entry);
    }
    Ok(entry)
}

fn priority_of(word: &str) -> Option<f64> {
    match word.to_lowercase().as_str() {
        "critical" | "highest" | "urgent" => Some(0.0),
        "high" | "must" => Some(1.0),
        "medium" | "normal" | "should" => Some(MEDIUM_PRIORITY),
        "low" | "could" => Some(3.0),
        "lowest" => Some(4.0),
        number => number.trim_start_matches('p').parse().ok(),
    }
}

fn read_story(value: &Value, text: &str, entry: &mut ParsedTask) -> Result<()> {
    let goal = &mut entry.task.goal;
    goal.subtasks = [
        texts(&value["acceptanceCriteria"]),
        texts(&value["acceptance_criteria"]),
    ]
    .concat();
    goal.details = [texts(&value["details"]), texts(&value["steps"])].concat();
    goal.suggestions = texts(&value["notes"]);
    entry.task.status = match value["passes"] {
        Value::Bool(true) => TaskStatus::Done,
        Value::Bool(false) | Value::Null => TaskStatus::Open,
        _ => bail!("`passes` must be true or false, without quotes"),
    };
    entry
        .to_done
        .push(assignment(text, entry.offset, "passes", "true"));
    entry
        .to_open
        .push(assignment(text, entry.offset, "passes", "false"));
    Ok(())
}

fn read_task_master(value: &Value, text: &str, entry: &mut ParsedTask) {
    let close = |offset| assignment(text, offset, "status", "\"done\"");
    let reopen = |offset| assignment(text, offset, "status", "\"pending\"");
    entry.to_done.push(close(entry.offset));
    entry.to_open.push(reopen(entry.offset));
    match status_of(value).as_str() {
        "done" | "completed" => entry.task.status = TaskStatus::Done,
        "" | "pending" | "in-progress" => {}
        other => entry.leave_out(&format!("its status is {:?}", one_line(other, 60))),
    }
    let goal = &mut entry.task.goal;
    goal.details = texts(&value["details"]);
    let strategies = texts(&value["testStrategy"]);
    goal.details.extend(
        strategies
            .iter()
            .map(|strategy| format!("How to test it: {strategy}")),
    );

    let (Some(subtasks), Some(list)) = (
        value["subtasks"].as_array(),
        member(text, entry.offset, "subtasks"),
    ) else {
        return;
    };
    for (subtask, span) in subtasks.iter().zip(parts(text, list.start)) {
        let fields = [
            subtask,
            &subtask["title"],
            &subtask["description"],
            &subtask["details"],
        ];
        let words = fields.map(texts).concat();
        let Some(title) = words.first() else {
            continue;
        };
        match status_of(subtask).as_str() {
            "cancelled" | "deferred" => {}
            // Agents append long notes to the subtasks that they finish.
            "done" | "completed" => {
                goal.subtasks.push(format!("{title} (done)"));
                entry.done_steps.push((title.clone(), reopen(span.start)));
            }
            _ => {
                goal.subtasks.push(words.join(": "));
                if subtask.is_object() {
                    entry.to_done.push(close(span.start));
                }
            }
        }
    }
}

fn status_of(task: &Value) -> String {
    texts(&task["status"])
        .concat()
        .to_lowercase()
        .replace(['_', ' '], "-")
}

/// The edit that gives `key` this value, in the object that starts at `start`.
fn assignment(text: &str, start: usize, key: &str, value: &str) -> Edit {
    match member(text, start, key) {
        Some(span) => (span, value.into()),
        None => (start + 1..start + 1, format!("\"{key}\": {value},")),
    }
}

/// The text of a string or a number, or of each of those in an array. Empty ones are left out.
pub(super) fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => vec![text.trim().to_owned()],
        Value::Number(number) => vec![number.to_string().trim_end_matches(".0").to_owned()],
        Value::Array(values) => values.iter().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// Where the value of `key` lies, in the object that starts at `start`. Of repeated keys the last counts.
fn member(text: &str, start: usize, key: &str) -> Option<Range<usize>> {
    let parts = parts(text, start);
    let is_key = |span: &Range<usize>| {
        serde_json::from_str::<String>(&text[span.clone()]).is_ok_and(|name| name == key)
    };
    let [_, value] = parts.as_chunks().0.iter().rfind(|[name, _]| is_key(name))?;
    Some(value.clone())
}

/// Where each value of an array lies, or each key and value of an object. The text is known to be valid JSON.
fn parts(text: &str, start: usize) -> Vec<Range<usize>> {
    let (mut parts, mut end) = (Vec::new(), start + 1);
    loop {
        let rest = text[end..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if !matches!(values.next(), Some(Ok(_))) {
            return parts;
        }
        let start = text.len() - rest.len();
        end = start + values.byte_offset();
        parts.push(start..end);
    }
}
