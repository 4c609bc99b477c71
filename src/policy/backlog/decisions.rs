//! A person's decisions about tasks that have ended. They hold during a run and after it.

use super::steering::Reply;
use super::{Backlog, BacklogEnd, TaskList, TaskRecord, TaskStatus};
use crate::text::head;

const MAX_NOTE_BYTES: usize = 8 << 10;
const ACCEPTED: &str = "A person accepted it. ";

impl TaskRecord {
    /// A secret or a large file holds a task before its checks run. Once a person has accepted a task its flags are
    /// gone, so only a verifier's verdict still shows that it came further.
    pub fn is_known_to_pass_checks(&self) -> bool {
        matches!(self.status, TaskStatus::Done | TaskStatus::Held)
            && !self.flags.iter().any(|flag| flag.kind.is_forbidden())
            && self.verdict.as_deref() != Some(ACCEPTED)
    }

    /// Turns how it has ended into what its next attempt is told.
    pub(super) fn learn(&mut self) {
        let (reason, output) = (self.reason.take(), self.output.take());
        self.lesson = match self.status {
            TaskStatus::Asked => output.map(|question| format!("It asked: {question}")),
            TaskStatus::Held | TaskStatus::Failed => {
                reason.map(|reason| format!("{reason}\n{}", output.unwrap_or_default()))
            }
            _ => self.lesson.take(),
        };
        (self.flags, self.verdict, self.message) = (Vec::new(), None, None);
    }

    fn take_note(&mut self, note: Option<&str>) {
        if let Some(note) = note {
            self.note = Some(head(note.trim(), MAX_NOTE_BYTES).into());
        }
    }
}

impl Backlog {
    /// The place of the task with this id, if it has this status and is part of the run.
    pub fn find_with(
        &self,
        list: &TaskList,
        id: &str,
        wanted: TaskStatus,
    ) -> Result<usize, String> {
        let (place, status) = self.find(list, id)?;
        if status != wanted {
            return Err(format!(
                "task {id} is {status}, and this is for a task that is {wanted}"
            ));
        }
        if !self.records.contains_key(&place) {
            return Err(format!(
                "task {id} is no part of this run; --run names an earlier one"
            ));
        }
        Ok(place)
    }

    pub fn retry(&mut self, list: &TaskList, id: &str, note: Option<&str>) -> Reply {
        let (_, status) = self.find(list, id)?;
        if !status.is_lost() {
            return Err(format!(
                "task {id} is {status}; only one that failed, asked, is held or was skipped can be tried again"
            ));
        }
        let place = self.find_with(list, id, status)?;
        if let Some(lost) = self.records[&place]
            .skipped_for
            .and_then(|lost| self.task(list, lost))
        {
            return Err(format!(
                "task {id} depends on task {}; decide on that one",
                lost.id
            ));
        }
        // A person who retries has looked at the common cause.
        self.halt.take_if(|halt| *halt == BacklogEnd::ThreeFailures);
        self.failures_in_a_row = 0;
        let record = self.record(place);
        record.learn();
        record.take_note(note);
        record.goes_on = record.branch.is_some();
        self.reopen(place);
        Ok(format!(
            "task {id} is open again{}",
            self.reopen_dependants(place)
        ))
    }

    pub fn on_accepted(&mut self, list: &TaskList, id: &str, commits: &[String]) -> Reply {
        let place = self.find_with(list, id, TaskStatus::Held)?;
        let keeps_branches = self.keeps_branches;
        let record = self.record(place);
        (record.status, record.commits) = (TaskStatus::Done, commits.to_vec());
        (record.reason, record.message) = (None, None);
        // The person has looked at its flags, so the report need not ask them to.
        record.flags.clear();
        record.verdict = Some(format!(
            "{ACCEPTED}{}",
            record.verdict.take().unwrap_or_default()
        ));
        if !keeps_branches {
            record.branch = None;
        }
        self.reopen_dependants(place);
        Ok(format!(
            "task {id} is done: {}",
            commits.last().map_or("it changes nothing", String::as_str)
        ))
    }

    pub fn on_rejected(&mut self, list: &TaskList, id: &str, note: Option<&str>) -> Reply {
        let (place, status) = self.find(list, id)?;
        if status != TaskStatus::Held {
            self.find_with(list, id, TaskStatus::Done)?;
        }
        let record = self.record(place);
        *record = TaskRecord {
            reason: Some("a person rejected it".into()),
            lesson: Some("The person rejected its work, so none of that is in the files.".into()),
            branch: record.branch.take(),
            note: record.note.take(),
            ..TaskRecord::default()
        };
        record.take_note(note);
        self.reopen(place);
        self.reopen_dependants(place);
        Ok(format!("task {id} is taken out, and is open again"))
    }

    /// Opens the tasks that were skipped for the sake of this one, and returns the words for that.
    fn reopen_dependants(&mut self, place: usize) -> String {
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
        for &later in &reopened[1..] {
            self.reopen(later);
            self.record(later).reason = None;
        }
        match reopened.len() - 1 {
            0 => String::new(),
            count => format!(", with {count} that depended on it"),
        }
    }
}
