//! From a file's entries to a list in which each task comes after those that it depends on.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use anyhow::{Result, anyhow, bail, ensure};

use super::{Contents, MAX_TASKS, ParsedTask};
use crate::policy::backlog::{Task, TaskList, TaskStatus};
use crate::text::{line_at, one_line};

const MAX_TASK_BYTES: usize = 64 << 10;
const MAX_CHECKS: usize = 100;

pub(super) fn into_list(contents: Contents, text: &str) -> Result<TaskList> {
    let Contents {
        format,
        entries,
        checks,
        warnings,
    } = contents;
    ensure!(
        checks.len() <= MAX_CHECKS,
        "it has more than {MAX_CHECKS} shared checks"
    );
    check_entries(&entries, text)?;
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
    for (entry, place) in entries.into_iter().zip(&places) {
        let after = entry.needs.iter().map(|index| places[*index]).collect();
        tasks.push((
            place,
            Task {
                after,
                ..entry.task
            },
        ));
    }
    tasks.sort_by_key(|(place, _)| *place);
    let tasks = tasks.into_iter().map(|(_, task)| task).collect();
    Ok(TaskList {
        source: None,
        format,
        checks,
        tasks,
        warnings,
    })
}

fn check_entries(entries: &[ParsedTask], text: &str) -> Result<()> {
    ensure!(
        entries.len() <= MAX_TASKS,
        "it has more than {MAX_TASKS} tasks"
    );
    let mut offsets = HashMap::new();
    for ParsedTask { task, offset, .. } in entries {
        let goal = &task.goal;
        let texts = [
            &goal.subtasks,
            &goal.details,
            &goal.suggestions,
            &goal.checks,
        ];
        let size =
            goal.main_goal.len() + texts.into_iter().flatten().map(String::len).sum::<usize>();
        let fault = match offsets.insert(&task.id, *offset) {
            Some(first) => format!(
                "is repeated; that id is first used on line {}",
                line_at(text, first)
            ),
            None if size > MAX_TASK_BYTES => {
                format!("is longer than {} KiB", MAX_TASK_BYTES >> 10)
            }
            None if goal.checks.len() > MAX_CHECKS => {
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
