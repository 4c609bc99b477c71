//! From a file's entries to a list in which each task comes after those that it depends on.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use anyhow::{Result, anyhow, bail, ensure};

use super::{Contents, MAX_TASKS, ParsedTask};
use crate::policy::backlog::{Task, TaskFormat, TaskList, TaskStatus, shortened};
use crate::text::{line_at, one_line};

const MAX_CHECKS: usize = 100;
const MAX_REMARKS: usize = 30;

pub(super) fn into_list(contents: Contents, text: &str) -> Result<TaskList> {
    let Contents {
        format,
        mut entries,
        checks,
        prose,
        sections,
        tag,
        mut warnings,
    } = contents;
    ensure!(
        checks.len() <= MAX_CHECKS,
        "it has more than {MAX_CHECKS} shared checks"
    );
    check_entries(&entries, text)?;
    look_up_needs(format, &mut entries, text)?;
    warnings.extend(remarks_on(&entries));
    let order = order_of(&entries).map_err(|cycle| {
        let ids: Vec<_> = cycle
            .iter()
            .map(|index| entries[*index].task.id.as_str())
            .collect();
        let line = line_at(text, entries[cycle[0]].offset);
        anyhow!(
            "line {line}: these tasks depend on each other in a cycle: {}",
            one_line(&ids.join(" -> "), 300)
        )
    })?;
    let mut places = vec![0; entries.len()];
    for (place, index) in order.into_iter().enumerate() {
        places[index] = place;
    }
    let mut tasks = Vec::new();
    for (position, entry) in entries.into_iter().enumerate() {
        let mut task = entry.task;
        task.position = position;
        task.after = entry.needs.iter().map(|index| places[*index]).collect();
        if task.status != TaskStatus::Done {
            task.done_steps = entry
                .done_steps
                .into_iter()
                .map(|(title, _)| title)
                .collect();
        }
        tasks.push(task);
    }
    tasks.sort_by_key(|task| places[task.position]);
    Ok(TaskList {
        checks,
        prose: shortened(&prose, TaskList::MAX_PROSE_BYTES),
        sections,
        tag,
        warnings,
        ..TaskList::new(format, tasks)
    })
}

/// Adds the dependencies that are named by id to `needs`.
fn look_up_needs(format: TaskFormat, entries: &mut [ParsedTask], text: &str) -> Result<()> {
    let ids = entries.iter().map(|entry| entry.task.id.clone());
    let mut indices: HashMap<_, _> = ids.zip(0..).collect();
    for (index, entry) in entries.iter().enumerate() {
        indices.entry(entry.task.id.to_lowercase()).or_insert(index);
        // A checklist may number its titles, as in "1.2 Mail the rota".
        let label = entry
            .task
            .title
            .split(' ')
            .next()
            .unwrap_or_default()
            .trim_end_matches('.');
        if !entry.has_own_id && label.contains('.') {
            indices.entry(label.to_owned()).or_insert(index);
        }
    }
    for (index, entry) in entries.iter_mut().enumerate() {
        for id in &entry.named_needs {
            let needed = indices.get(id).or_else(|| indices.get(&id.to_lowercase()));
            // Task Master writes a subtask as `3.1`, and a task is done with all its subtasks.
            let parent = id
                .split_once('.')
                .and_then(|(parent, _)| indices.get(parent));
            let has_subtasks = matches!(
                format,
                TaskFormat::TaskMaster | TaskFormat::Prd | TaskFormat::Kiro
            );
            match (needed, parent) {
                (Some(needed), _) => entry.needs.push(*needed),
                (None, Some(parent)) if has_subtasks && *parent == index => {}
                (None, Some(parent)) if has_subtasks => entry.needs.push(*parent),
                _ if entry.task.status == TaskStatus::Done => {}
                // A filter that keeps the open tasks drops what they waited for.
                _ if format == TaskFormat::Listed => {
                    let remark = format!(
                        "depends on {:?}, which is not listed and counts as done",
                        one_line(id, 60)
                    );
                    entry.remark.get_or_insert(remark);
                }
                _ => bail!(
                    "line {}: task {} depends on {:?}, which is not in the file",
                    line_at(text, entry.offset),
                    entry.task.id,
                    one_line(id, 60)
                ),
            }
        }
        entry.needs.sort_unstable();
        entry.needs.dedup();
    }
    Ok(())
}

/// A warning for each task that has a remark. Past a limit, one warning has the ids of all the rest.
fn remarks_on(entries: &[ParsedTask]) -> Vec<String> {
    let unfinished = entries
        .iter()
        .filter(|entry| entry.task.status != TaskStatus::Done);
    let mut remarks = unfinished.filter_map(|entry| Some((&entry.task, entry.remark.as_ref()?)));
    let describe = |(task, remark): (&Task, &String)| {
        format!(
            "task {} ({}) {remark}",
            one_line(&task.id, 60),
            one_line(&task.title, 80)
        )
    };
    let mut warnings: Vec<_> = remarks.by_ref().take(MAX_REMARKS).map(describe).collect();
    let rest: Vec<_> = remarks.map(|(task, _)| task.id.as_str()).collect();
    if !rest.is_empty() {
        let ids = one_line(&rest.join(", "), 2000);
        warnings.push(format!(
            "{} more tasks are left out or have a warning: {ids}",
            rest.len()
        ));
    }
    warnings
}

fn check_entries(entries: &[ParsedTask], text: &str) -> Result<()> {
    ensure!(
        entries.len() <= MAX_TASKS,
        "it has more than {MAX_TASKS} tasks"
    );
    let mut offsets = HashMap::new();
    for ParsedTask { task, offset, .. } in entries {
        let fault = match offsets.insert(&task.id, *offset) {
            Some(first) => format!(
                "is repeated; that id is first used on line {}",
                line_at(text, first)
            ),
            None if task.status == TaskStatus::Open && task.is_too_long() => {
                format!("is longer than {} KiB", Task::MAX_BYTES >> 10)
            }
            None if task.goal.checks.len() > MAX_CHECKS => {
                format!("has more than {MAX_CHECKS} checks")
            }
            None if task.title.is_empty() => "has no title".into(),
            None => continue,
        };
        bail!(
            "line {}: task {} {fault}",
            line_at(text, *offset),
            one_line(&task.id, 60)
        );
    }
    Ok(())
}

/// The entries' indices by priority, and else as written, as far as the dependencies allow. The error is a cycle.
fn order_of(entries: &[ParsedTask]) -> Result<Vec<usize>, Vec<usize>> {
    let mut preferred: Vec<_> = (0..entries.len()).collect();
    preferred.sort_by(|a, b| entries[*a].priority.total_cmp(&entries[*b].priority));
    let waits_for = |index: usize| {
        let needs = entries[index].needs.iter().copied();
        needs.filter(|needed| entries[*needed].task.status != TaskStatus::Done)
    };
    let mut unmet = vec![0; entries.len()];
    let mut dependants = vec![Vec::new(); entries.len()];
    let mut ready = BinaryHeap::new();
    for (rank, &index) in preferred.iter().enumerate() {
        for needed in waits_for(index) {
            unmet[index] += 1;
            dependants[needed].push(rank);
        }
        if unmet[index] == 0 {
            ready.push(Reverse(rank));
        }
    }
    let mut order = Vec::new();
    while let Some(Reverse(rank)) = ready.pop() {
        order.push(preferred[rank]);
        for &dependant in &dependants[preferred[rank]] {
            unmet[preferred[dependant]] -= 1;
            if unmet[preferred[dependant]] == 0 {
                ready.push(Reverse(dependant));
            }
        }
    }
    // Each task that is left waits for another that is left, so following them leads round a cycle.
    let (mut path, mut seen_at) = (Vec::new(), HashMap::new());
    let mut next = unmet.iter().position(|count| *count > 0);
    while let Some(index) = next {
        path.push(index);
        if let Some(first) = seen_at.insert(index, path.len() - 1) {
            return Err(path.split_off(first));
        }
        next = waits_for(index).find(|needed| unmet[*needed] > 0);
    }
    Ok(order)
}
