//! What the next night must know of earlier ones, and no task file can say. A repository stores this as it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Backlog, Task, TaskList, TaskRecord, TaskStatus};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskMemory {
    /// By what tells a task from all others in the repository.
    tasks: BTreeMap<String, TaskRecord>,
}

/// An id alone would not do, since the next plan in the same file has the same ids.
fn name_of(list: &TaskList, task: &Task) -> String {
    if let Some(number) = task.issue {
        return format!("issue {number}");
    }
    let file = list.source.as_deref().and_then(|source| source.file_name());
    format!(
        "{}\n{}\n{}",
        file.unwrap_or_default().display(),
        task.key,
        task.title
    )
}

impl TaskMemory {
    /// Takes in what has become of the run's tasks so far.
    pub fn update(&mut self, backlog: &Backlog, list: &TaskList) {
        for (place, record) in backlog.records.range(..list.tasks.len()) {
            let task = &list.tasks[*place];
            let is_worth_keeping = match record.status {
                TaskStatus::Running | TaskStatus::Skipped => continue,
                TaskStatus::Held | TaskStatus::Asked | TaskStatus::Failed => true,
                TaskStatus::Open => {
                    record.note.is_some() || record.lesson.is_some() || record.goes_on
                }
                // Any other task that is done has its mark in the file.
                TaskStatus::Done => !list.format.can_be_marked() || backlog.keeps_branches,
            };
            if is_worth_keeping {
                self.tasks.insert(name_of(list, task), record.clone());
            } else {
                self.tasks.remove(&name_of(list, task));
            }
        }
    }

    /// Gives a new run's open tasks what is known of them. One that failed is tried again, and is told how.
    pub fn recall(&self, backlog: &mut Backlog, list: &TaskList) {
        for (place, task) in list.tasks.iter().enumerate() {
            let known = self.tasks.get(&name_of(list, task));
            let (TaskStatus::Open, Some(known)) = (task.status, known) else {
                continue;
            };
            // Work that stayed on a branch is not on the user's, so it counts only for another run with branches.
            if known.status == TaskStatus::Done
                && list.format.can_be_marked()
                && !backlog.keeps_branches
            {
                continue;
            }
            let record = backlog.record(place);
            *record = TaskRecord {
                job: None,
                ..known.clone()
            };
            if record.status == TaskStatus::Failed {
                record.learn();
                (record.status, record.goes_on) = (TaskStatus::Open, false);
            }
        }
    }
}
