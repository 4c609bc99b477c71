//! A person's `ctl add`, `ctl skip` and `ctl retry`. Each answers with one sentence.

use super::progress::BacklogStep;
use super::state::BacklogPhase;
use super::{BacklogEffect, BacklogEnd, Task, TaskStatus};
use crate::text::one_line;

const MOST_ADDED: usize = 200;
const MOST_ADDED_BYTES: usize = 8 << 10;

type Reply = Result<String, String>;

impl BacklogStep<'_> {
    pub(super) fn steer(&mut self, action: fn(&mut Self, &str) -> Reply, argument: &str) {
        let reply = match self.backlog.phase {
            BacklogPhase::CleaningUp | BacklogPhase::Ended => Err("the run is ending".into()),
            _ => action(self, argument.trim()),
        };
        self.effects.push(BacklogEffect::Reply(reply));
    }

    pub(super) fn add(&mut self, text: &str) -> Reply {
        if text.is_empty() {
            return Err("the task has no text".into());
        }
        if text.len() > MOST_ADDED_BYTES {
            return Err(format!(
                "the text is longer than {} KiB",
                MOST_ADDED_BYTES >> 10
            ));
        }
        if self.backlog.added.len() >= MOST_ADDED {
            return Err(format!("a run takes at most {MOST_ADDED} added tasks"));
        }
        self.ensure_that_tasks_begin()?;
        let mut number = self.backlog.added.len() + 1;
        while self.place_of(&format!("added-{number}")).is_ok() {
            number += 1;
        }
        let task = Task::new(format!("added-{number}"), text);
        let reply = format!(
            "added task {} at the end of this run's list: {}",
            task.id, task.title
        );
        self.backlog.added.push(task);
        Ok(reply)
    }

    pub(super) fn skip(&mut self, id: &str) -> Reply {
        let (place, status) = self.place_of(id)?;
        match status {
            TaskStatus::Open => {
                self.skip_for_person(place);
                Ok(format!("skipped task {id}"))
            }
            TaskStatus::Running => {
                let job = self.record(place).job.unwrap_or_default();
                let is_landing = self.backlog.landing_queue.contains(&job);
                if let Some(attempt) = self.attempt_mut(job) {
                    attempt.is_withdrawn = true;
                    if attempt.is_with_agent {
                        self.effects.push(BacklogEffect::Withdraw { job });
                    }
                }
                Ok(if is_landing {
                    format!(
                        "task {id} is verified and about to be committed; it is skipped only if that fails"
                    )
                } else {
                    format!(
                        "task {id} is skipped at its agent's next free prompt, and its work is saved on a branch"
                    )
                })
            }
            TaskStatus::Failed => Err(format!("task {id} has failed already")),
            TaskStatus::Done | TaskStatus::Skipped => Err(format!("task {id} is {status} already")),
        }
    }

    pub(super) fn retry(&mut self, id: &str) -> Reply {
        let (place, status) = self.place_of(id)?;
        if !matches!(status, TaskStatus::Failed | TaskStatus::Skipped) {
            return Err(format!(
                "task {id} is {status}; only a failed or skipped task can be tried again"
            ));
        }
        let Some(record) = self.backlog.records.get(&place) else {
            return Err(format!("task {id} is no part of this run"));
        };
        if let Some(lost) = record
            .skipped_for
            .and_then(|it| self.backlog.task(self.list, it))
        {
            return Err(format!(
                "task {id} depends on task {}; retry that one",
                lost.id
            ));
        }
        // A person who retries has looked at the common cause.
        if self.backlog.halt == Some(BacklogEnd::ThreeFailures) {
            self.backlog.halt = None;
        }
        self.ensure_that_tasks_begin()?;
        self.backlog.failures_in_a_row = 0;
        // A dependant comes after what it depends on, so one pass finds them all, and the places stay sorted.
        let mut reopened = vec![place];
        for (&later, record) in self.backlog.records.range(place..) {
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

    fn ensure_that_tasks_begin(&self) -> Result<(), String> {
        if self.takes_new_tasks() {
            Ok(())
        } else {
            Err("the run is stopping, and begins no more tasks".into())
        }
    }

    fn place_of(&self, id: &str) -> Result<(usize, TaskStatus), String> {
        let mut tasks = self.list.tasks.iter().chain(&self.backlog.added);
        let place = tasks.position(|task| task.id == id);
        place
            .and_then(|place| Some((place, self.backlog.status(self.list, place)?)))
            .ok_or_else(|| {
                format!(
                    "no task has the id {:?}; `codeman tasks` lists the ids",
                    one_line(id, 60)
                )
            })
    }
}
