//! What a person can say to a backlog through `ctl`. Each order is answered with one sentence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Backlog, Task, TaskList, TaskStatus};
use crate::text::one_line;

const MAX_ADDED: usize = 200;
const MAX_ADDED_BYTES: usize = 8 << 10;

pub(super) type Reply = Result<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    Add {
        text: String,
    },
    Skip {
        id: String,
    },
    Retry {
        id: String,
        note: Option<String>,
    },
    /// A person has landed this held task, as these commits.
    Accepted {
        id: String,
        commits: Vec<String>,
    },
    /// A person has taken this task's work out again.
    Rejected {
        id: String,
        note: Option<String>,
    },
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
