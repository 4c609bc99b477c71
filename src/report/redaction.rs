//! Hiding secrets in all that a report quotes from an agent, a check or a diff, and the tags that are meant for codeman.

use std::sync::LazyLock;

use regex::Regex;

use super::changes::Changes;
use super::morning::Stage;
use super::status::{JobStatus, RunStatus};
use crate::policy::secrets;
use crate::session::history::{Call, PastCycle};

/// What follows the first word inside the tag is the agent's own, and stays.
static PROMISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<promise>\s*(COMPLETE|BLOCKED)?:?|</promise>").expect("a valid pattern")
});

pub struct Redactor {
    /// Passwords that no form gives away.
    pub known_values: Vec<String>,
}

impl Redactor {
    pub fn texts<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            *text = secrets::redact_with(&PROMISE.replace_all(text, ""), &self.known_values);
        }
    }

    pub fn status(&self, status: &mut RunStatus) {
        self.texts(&mut status.ending);
        self.texts(&mut status.ending_without_counts);
        for job in status.jobs.iter_mut().chain([&mut status.foremost]) {
            self.job(job);
        }
    }

    fn job(&self, job: &mut JobStatus) {
        self.texts([&mut job.waiting_for]);
        self.texts(&mut job.last_reply);
        self.texts(job.dialog.iter_mut().flat_map(|dialog| &mut dialog.asks));
        if let Some(goal) = &mut job.goal {
            self.texts(&mut goal.reason);
            self.texts(
                goal.verdicts
                    .iter_mut()
                    .map(|past| &mut past.judgement.details),
            );
        }
    }

    pub fn stages(&self, stages: &mut [Stage]) {
        for stage in stages {
            let quoted = [
                &mut stage.reason,
                &mut stage.failure,
                &mut stage.last_words,
                &mut stage.question,
                &mut stage.verdict,
                &mut stage.note,
            ];
            self.texts(quoted.into_iter().flatten());
            self.texts(&mut stage.checks);
            self.texts(stage.flags.iter_mut().map(|flag| &mut flag.message));
            self.changes(&mut stage.changes);
        }
    }

    pub fn changes(&self, changes: &mut Option<Changes>) {
        if let Some(changes) = changes {
            self.texts(&mut changes.commits);
            changes.diff = secrets::redact_with(&changes.diff, &self.known_values);
        }
    }

    pub fn cycles(&self, cycles: &mut [PastCycle]) {
        self.texts(
            cycles
                .iter_mut()
                .flat_map(|cycle| &mut cycle.work.last_words),
        );
    }

    pub fn calls(&self, calls: &mut [Call]) {
        self.texts(calls.iter_mut().map(|call| &mut call.message));
    }
}
