//! The two JSON formats: `prd.json`, and Task Master's `tasks.json`.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::{Contents, ParsedTask};
use crate::policy::backlog::{Task, TaskFormat, TaskStatus};
use crate::text::{line_at, one_line};

pub(super) fn read(text: &str) -> Result<Contents> {
    let root: Value = serde_json::from_str(text).context("it is not valid JSON")?;
    let (format, path) = find_tasks(&root)?;
    let mut value = &root;
    let mut span = text.len() - text.trim_start().len()..text.len();
    for key in path {
        value = &value[key];
        span = member(text, span.start, key).context("its list of tasks cannot be found")?;
    }
    let values = value.as_array().map_or(&[][..], Vec::as_slice);
    ensure!(
        !values.is_empty(),
        "line {}: it has no tasks",
        line_at(text, span.start)
    );

    let mut entries = Vec::new();
    for (value, span) in values.iter().zip(parts(text, span.start)) {
        let entry = read_entry(format, value, text, span.start, entries.len() + 1);
        entries.push(entry.with_context(|| format!("line {}", line_at(text, span.start)))?);
    }
    let indices: HashMap<_, _> = entries
        .iter()
        .map(|it| it.task.id.clone())
        .zip(0..)
        .collect();
    for (index, (entry, value)) in entries.iter_mut().zip(values).enumerate() {
        for id in [texts(&value["dependencies"]), texts(&value["dependsOn"])].concat() {
            // Task Master writes a subtask as `3.1`, and a task is done with all its subtasks.
            let parent = id
                .split_once('.')
                .and_then(|(parent, _)| indices.get(parent));
            match (indices.get(&id), parent) {
                (Some(needed), _) => entry.needs.push(*needed),
                (None, Some(parent)) => entry.needs.extend(Some(*parent).filter(|it| *it != index)),
                (None, None) => bail!(
                    "line {}: task {} depends on {:?}, which is not in the file",
                    line_at(text, entry.offset),
                    entry.task.id,
                    one_line(&id, 60)
                ),
            }
        }
        entry.needs.sort_unstable();
        entry.needs.dedup();
    }
    Ok(Contents {
        format,
        entries,
        checks: Vec::new(),
        warnings: Vec::new(),
    })
}

/// The format, and the keys that lead to its array of tasks.
fn find_tasks(root: &Value) -> Result<(TaskFormat, Vec<&str>)> {
    if root["userStories"].is_array() {
        return Ok((TaskFormat::Prd, vec!["userStories"]));
    }
    let members = root.as_object().into_iter().flatten();
    let tagged = members.filter(|(_, value)| value["tasks"].is_array());
    let tags: Vec<_> = tagged.map(|(tag, _)| tag.as_str()).collect();
    let path = match tags[..] {
        _ if tags.contains(&"master") => vec!["master", "tasks"],
        _ if root["tasks"].is_array() => vec!["tasks"],
        [only] => vec![only, "tasks"],
        _ => bail!(
            "it has no tasks; JSON needs a list under `userStories`, `master.tasks` or `tasks`"
        ),
    };
    Ok((TaskFormat::TaskMaster, path))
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
    let id = texts(&value["id"])
        .pop()
        .unwrap_or_else(|| number.to_string());
    let words = [texts(&value["title"]), texts(&value["description"])].concat();
    let mut entry = ParsedTask::new(Task::new(id, &words.join("\n\n")), offset);
    let goal = &mut entry.task.goal;
    let (key, done, open) = if format == TaskFormat::Prd {
        goal.subtasks = texts(&value["acceptanceCriteria"]);
        goal.suggestions = texts(&value["notes"]);
        if let Some(priority) = texts(&value["priority"]).pop() {
            entry.priority = priority
                .parse()
                .ok()
                .context("`priority` must be a number")?;
        }
        entry.task.status = match value["passes"] {
            Value::Bool(true) => TaskStatus::Done,
            Value::Bool(false) | Value::Null => TaskStatus::Open,
            _ => bail!("`passes` must be true or false, without quotes"),
        };
        ("passes", "true", "false")
    } else {
        goal.details = texts(&value["details"]);
        goal.details.extend(
            texts(&value["testStrategy"])
                .iter()
                .map(|it| format!("How to test it: {it}")),
        );
        for subtask in value["subtasks"].as_array().into_iter().flatten() {
            let fields = [
                subtask,
                &subtask["title"],
                &subtask["description"],
                &subtask["details"],
            ];
            let words = fields.map(texts).concat();
            if !words.is_empty() && status_of(subtask) != TaskStatus::Skipped {
                goal.subtasks.push(words.join(": "));
            }
        }
        entry.task.status = status_of(value);
        ("status", "\"done\"", "\"pending\"")
    };
    match member(text, offset, key) {
        Some(span) => {
            entry.to_done.push((span.clone(), done.into()));
            entry.to_open.push((span, open.into()));
        }
        None => entry
            .to_done
            .push((offset + 1..offset + 1, format!("\"{key}\": {done},"))),
    }
    Ok(entry)
}

fn status_of(task: &Value) -> TaskStatus {
    match texts(&task["status"]).concat().to_lowercase().as_str() {
        "done" | "completed" => TaskStatus::Done,
        "cancelled" | "deferred" => TaskStatus::Skipped,
        _ => TaskStatus::Open,
    }
}

/// The text of a string or a number, or of each of those in an array. Empty ones are left out.
fn texts(value: &Value) -> Vec<String> {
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
        serde_json::from_str::<String>(&text[span.clone()]).is_ok_and(|it| it == key)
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
