//! A person's `ctl add`, `ctl skip` and `ctl retry`. Each answers with one sentence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Backlog, BacklogEnd, Task, TaskList, TaskStatus};
use crate::text::one_line;

const MAX_ADDED: usize = 200;
const MAX_ADDED_BYTES: usize = 8 << 10;

type Reply = Result<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    Add { text: String },
    Skip { id: String },
    Retry { id: String },
}

impl Backlog {
    pub fn add(&mut self, list: &TaskList, text: &str) -> Reply {
        if text.is_empty() {
            return Err("the task has no text".into());
        }
        if text.len() > MAX_ADDED_BYTES {
            let limit = MAX_ADDED_BYTES >> 10;
            return Err(format!("the text is longer than {limit} KiB"));
        }
        if self.added.len() >= MAX_ADDED {
            return Err(format!("a run takes at most {MAX_ADDED} added tasks"));
        }
        self.ensure_not_halted()?;
        let mut number = self.added.len() + 1;
        while self.find(list, &format!("added-{number}")).is_ok() {
            number += 1;
        }
        let task = Task::new(format!("added-{number}"), text);
        let reply = format!(
            "added task {} at the end of this run's list: {}",
            task.id, task.title
        );
        self.added.push(task);
        Ok(reply)
    }

    pub fn retry(&mut self, list: &TaskList, id: &str) -> Reply {
        let (place, status) = self.find(list, id)?;
        if !status.is_lost() {
            return Err(format!(
                "task {id} is {status}; only a held, failed or skipped task can be tried again"
            ));
        }
        let Some(record) = self.records.get(&place) else {
            return Err(format!("task {id} is no part of this run"));
        };
        if let Some(lost) = record.skipped_for.and_then(|lost| self.task(list, lost)) {
            return Err(format!(
                "task {id} depends on task {}; retry that one",
                lost.id
            ));
        }
        // A person who retries has looked at the common cause.
        if self.halt == Some(BacklogEnd::ThreeFailures) {
            self.halt = None;
        }
        self.ensure_not_halted()?;
        self.failures_in_a_row = 0;
        // A dependant comes after what it depends on, so one pass finds them all, and the places stay sorted.
        let mut reopened = vec![place];
        for (&later, record) in self.records.range(place..) {
            if record
                .skipped_for
                .is_some_and(|lost| reopened.binary_search(&lost).is_ok())
            {
                reopened.push(later);
            }
        }
        for &place in &reopened {
            self.reopen(place);
            let record = self.record(place);
            (record.reason, record.output) = (None, None);
        }
        Ok(match reopened.len() - 1 {
            0 => format!("task {id} is open again"),
            count => format!("task {id} is open again, with {count} that depended on it"),
        })
    }

    fn ensure_not_halted(&self) -> Result<(), String> {
        if self.is_halted() {
            return Err("the run is stopping, and begins no more tasks".into());
        }
        Ok(())
    }

    /// The place and the status of the task with this id.
    pub fn find(&self, list: &TaskList, id: &str) -> Result<(usize, TaskStatus), String> {
        let mut tasks = list.tasks.iter().chain(&self.added);
        let place = tasks.position(|task| task.id == id);
        place
            .and_then(|place| Some((place, self.status(list, place)?)))
            .ok_or_else(|| {
                format!(
                    "no task has the id {:?}; `codeman tasks` lists the ids",
                    one_line(id, 60)
                )
            })
    }
}
