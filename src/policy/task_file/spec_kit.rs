//! spec-kit's `tasks.md`: a checklist whose tasks have ids and follow each other.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use super::ParsedTask;
use super::outline::Outline;
use crate::policy::backlog::{Task, TaskStatus};

const MAX_DEPENDENCIES: usize = 1_000_000;

/// Most boxes have an id. Under spec-kit's own title one is enough, since a sign-off can be longer than the tasks.
pub(super) fn is_spec_kit(outline: &Outline, entries: &[ParsedTask]) -> bool {
    let with_id = entries
        .iter()
        .filter(|entry| split_id(&entry.task.title).is_some())
        .count();
    let has_title = outline
        .headings
        .first()
        .is_some_and(|heading| heading.words.to_lowercase().starts_with("tasks:"));
    with_id * 2 > entries.len() || has_title && with_id > 0
}

/// The id of `T012 [P] [US1] Add the model`, and the rest.
fn split_id(words: &str) -> Option<(&str, &str)> {
    let (first, rest) = words.split_once(char::is_whitespace)?;
    let id = first.trim_matches(['*', ':', '[', ']', '~']);
    let number = id
        .strip_prefix(['T', 't'])?
        .trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_id = number.len() >= 2 && number.bytes().all(|byte| byte.is_ascii_digit());
    is_id.then_some((id, rest.trim_start()))
}

/// Gives the tasks their ids and dependencies. A *step* is one task, or neighbours in a phase that all have `[P]`.
/// Each task depends on the step before its own.
pub(super) fn read(outline: &Outline, entries: &mut [ParsedTask]) -> Result<()> {
    let headings = outline.headings.iter();
    let phases = headings
        .filter(|heading| heading.level <= 2 || heading.words.to_lowercase().starts_with("phase"));
    let phase_starts: Vec<_> = phases.map(|heading| heading.span.start).collect();
    let (mut previous_step, mut step): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    let (mut indices, mut parallel_in, mut dependencies) = (HashMap::new(), None, 0);
    let unstruck = entries
        .iter()
        .filter(|entry| !entry.task.title.contains("~~"));
    let ids_in_use: HashSet<_> = unstruck
        .filter_map(|entry| Some(split_id(&entry.task.title)?.0.to_owned()))
        .collect();
    for index in 0..entries.len() {
        let Some(is_parallel) = take_id_and_labels(&mut entries[index], &ids_in_use) else {
            entries[index].leave_out("it has no id such as T001");
            continue;
        };
        let phase = phase_starts.partition_point(|start| *start < entries[index].offset);
        if !is_parallel || parallel_in != Some(phase) {
            // A step with nothing left to do holds nothing back, so what is open before it still counts.
            let is_open = |index: &usize| entries[*index].task.status == TaskStatus::Open;
            let is_finished = !step.iter().any(is_open);
            previous_step.retain(|index| is_finished && is_open(index));
            step.retain(|index| entries[*index].task.status != TaskStatus::Skipped);
            previous_step.append(&mut step);
        }
        parallel_in = is_parallel.then_some(phase);
        step.push(index);

        let entry = &mut entries[index];
        entry.needs = previous_step.clone();
        let words = entry.task.goal.main_goal.to_lowercase();
        if let Some((_, named)) = words.split_once("(depends on") {
            let named = named.split(')').next().unwrap_or_default();
            entry
                .needs
                .extend(named.split([' ', ',']).filter_map(|id| indices.get(id)));
            entry.needs.sort_unstable();
            entry.needs.dedup();
        }
        indices.insert(entry.task.id.to_lowercase(), index);
        dependencies += entry.needs.len() + 1;
        ensure!(
            dependencies <= MAX_DEPENDENCIES,
            "its tasks have more than {MAX_DEPENDENCIES} dependencies"
        );
    }
    Ok(())
}

/// Moves the id out of the task's words and drops its labels. Returns whether `[P]` was among them, if it has an id.
fn take_id_and_labels(entry: &mut ParsedTask, ids_in_use: &HashSet<String>) -> Option<bool> {
    let words = entry.task.goal.main_goal.clone();
    let (id, mut rest) = split_id(&words)?;
    let mut is_parallel = false;
    while let Some((label, after)) = rest
        .strip_prefix('[')
        .and_then(|inside| inside.split_once(']'))
    {
        if label.contains(' ') || after.is_empty() || after.starts_with('(') {
            break;
        }
        is_parallel |= label.eq_ignore_ascii_case("P");
        rest = after.trim_start();
    }
    let mut title = rest.to_owned();
    if words.starts_with("~~") || rest.starts_with("~~") {
        entry.leave_out("it is struck out");
        // The task that replaced it may have taken its id.
        if ids_in_use.contains(id) {
            return None;
        }
        title = title.replace("~~", "");
    }
    let task = &mut entry.task;
    (task.id, task.key, entry.has_own_id) = (id.into(), id.into(), true);
    (task.title, task.goal.main_goal) = (Task::title_from(&title), title);
    Some(is_parallel)
}
