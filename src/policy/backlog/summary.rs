//! Every task with what became of it, for `tasks`, `status` and `report`.

use super::{Backlog, BacklogEnd, Task, TaskList, TaskRecord, TaskStatus};
use crate::text::printable;

pub struct TaskRow<'a> {
    pub task: &'a Task,
    /// False for a task that was done before the run, or that was left out of it.
    pub is_in_run: bool,
    pub record: TaskRecord,
}

impl TaskRow<'_> {
    /// What has become of the task and why, as for a pull request. Whatever an agent or a check wrote is a block of code.
    pub fn in_markdown(&self, list: &TaskList) -> String {
        let (task, record) = (self.task, &self.record);
        let checks = if record.is_known_to_pass_checks() {
            list.checks_of(task)
        } else {
            Vec::new()
        };
        let flags: Vec<_> = record.flags.iter().map(ToString::to_string).collect();
        let mut text = format!("**Status:** {}\n", record.status);
        for (heading, content) in [
            ("Task", Some(&task.goal.main_goal)),
            ("Checks that passed", Some(&checks.join("\n"))),
            ("The verifier says", record.verdict.as_ref()),
            ("Flags to review", Some(&flags.join("\n"))),
            ("Why it is not done", record.reason.as_ref()),
            ("Its last output", record.output.as_ref()),
        ] {
            if let Some(content) = content.filter(|content| !content.is_empty()) {
                text += &format!("\n### {heading}\n\n");
                text.extend(
                    printable(content)
                        .lines()
                        .map(|line| format!("    {line}\n")),
                );
            }
        }
        if let Some(number) = task.issue {
            text += &format!("\nCloses #{number}\n");
        }
        text
    }
}

impl Backlog {
    /// In the order in which the tasks are taken.
    pub fn rows<'a>(&'a self, list: &'a TaskList) -> Vec<TaskRow<'a>> {
        let mut rows: Vec<TaskRow> = Vec::new();
        for (place, task) in list.tasks.iter().chain(&self.added).enumerate() {
            let mut record = self.records.get(&place).cloned().unwrap_or(TaskRecord {
                status: task.status,
                ..TaskRecord::default()
            });
            // The run skips a dependant only when it comes to it.
            let mut needed = task.after.iter().filter_map(|place| rows.get(*place));
            if record.status == TaskStatus::Open
                && let Some(lost) = needed.find(|row| row.record.status.is_lost())
            {
                record.status = TaskStatus::Skipped;
                record.reason = Some(depends_on(lost.task));
            }
            let is_in_run = task.status == TaskStatus::Open;
            rows.push(TaskRow {
                task,
                is_in_run,
                record,
            });
        }
        rows
    }

    /// How the run ends if it ends now.
    pub fn outcome(&self, list: &TaskList) -> BacklogEnd {
        let rows = self.rows(list);
        let count = |status| {
            let counts = |row: &&TaskRow| row.is_in_run && row.record.status == status;
            rows.iter().filter(counts).count()
        };
        let (done, failed) = (count(TaskStatus::Done), count(TaskStatus::Failed));
        let (skipped, open) = (count(TaskStatus::Skipped), count(TaskStatus::Open));
        let (held, asked) = (count(TaskStatus::Held), count(TaskStatus::Asked));
        match &self.halt {
            Some(BacklogEnd::ThreeFailures) if open > 0 => BacklogEnd::ThreeFailures,
            Some(halt) if *halt != BacklogEnd::ThreeFailures => halt.clone(),
            _ if held + asked + failed + skipped + open == 0 => BacklogEnd::AllDone,
            _ => BacklogEnd::NotAllDone {
                done,
                held,
                asked,
                failed,
                skipped,
                open,
            },
        }
    }
}

/// The reason for skipping a dependant.
pub(super) fn depends_on(lost: &Task) -> String {
    format!("it depends on task {}, which is not done", lost.id)
}
