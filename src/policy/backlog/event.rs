//! What a backlog is told, and what it asks for.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChoreOrder, ChoreResult, TaskStatus};
use crate::policy::goal::Goal;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BacklogEvent {
    Start,
    /// codeman has started again. Every open chore is ordered again, and no job counts as free.
    Resumed,
    /// The job may take a task, now or when one becomes ready.
    JobFree {
        job: usize,
    },
    /// Takes back `job_free`.
    JobHeld {
        job: usize,
    },
    /// This and the next two come only when the job's agent is at rest or has ended.
    Verified {
        job: usize,
    },
    Failed {
        job: usize,
        reason: String,
        output: String,
    },
    Interrupted {
        job: usize,
    },
    /// No agent gets new work from now on.
    NoMoreTasks,
    ChoreDone {
        ticket: u64,
        result: ChoreResult,
    },
    Add {
        text: String,
    },
    Skip {
        id: String,
    },
    Retry {
        id: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum BacklogEffect {
    Chore(ChoreOrder),
    Assign(Assignment),
    /// The job's agent is to work on its task again.
    SendBack {
        job: usize,
        feedback: String,
    },
    /// The job's agent is to stop. `interrupted` answers this.
    Withdraw {
        job: usize,
    },
    News(TaskNews),
    /// Something else that a person should know.
    Note(String),
    /// What `add`, `skip` or `retry` did, or why it did nothing.
    Reply(Result<String, String>),
    End(BacklogEnd),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub job: usize,
    pub id: String,
    pub title: String,
    /// With the shared checks.
    pub goal: Goal,
    pub folder: PathBuf,
    pub has_own_check: bool,
}

/// A task's status has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskNews {
    pub id: String,
    pub job: Option<usize>,
    pub status: TaskStatus,
    /// A whole sentence.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BacklogEnd {
    AllDone,
    NotAllDone {
        done: usize,
        failed: usize,
        skipped: usize,
        open: usize,
    },
    ThreeFailures,
    ChecksAlreadyFail {
        output: String,
    },
    /// git or `setup` failed, in a way that another task would not mend.
    CannotGoOn {
        message: String,
    },
}

impl fmt::Display for BacklogEnd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AllDone => out.write_str("every task is done"),
            Self::NotAllDone { done, failed, skipped, open } => {
                write!(out, "{done} of {} tasks done", done + failed + skipped + open)?;
                for (count, word) in [(failed, "failed"), (skipped, "skipped"), (open, "still open")] {
                    if *count > 0 {
                        write!(out, ", {count} {word}")?;
                    }
                }
                Ok(())
            }
            Self::ThreeFailures => out.write_str(
                "three tasks failed in a row, so the cause is probably common; `codeman report` shows why",
            ),
            Self::ChecksAlreadyFail { output } => write!(
                out,
                "the shared checks already fail before the first task; mend them, or add --despite-failing-checks\n{output}"
            ),
            Self::CannotGoOn { message } => out.write_str(message),
        }
    }
}
