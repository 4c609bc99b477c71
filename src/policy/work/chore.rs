//! The slow work that a session asks codeman itself to do, and how each kind can end. Journals hold these types.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage::Ending;
use crate::policy::goal::{Evidence, Goal, Judged, Round};

/// A chore with its ticket. After a crash it is ordered again with the same ticket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChoreOrder {
    pub ticket: u64,
    /// `None` for a chore of the whole run.
    pub job: Option<usize>,
    pub chore: Chore,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Chore {
    /// Runs the shared checks before the first task.
    FirstChecks { checks: Vec<String> },
    /// Makes the job's folder ready for a task.
    Prepare,
    /// Runs one round of the gates.
    Judge {
        round: Round,
        goal: Goal,
        /// The worker's own account of what it has done.
        claim: Option<String>,
        evidence: Evidence,
    },
    /// Moves the job's work on top of the user's branch.
    Rebase {
        /// The files in which the agent was to resolve a conflict.
        conflicted: Vec<String>,
    },
    /// Runs the task's checks again after a rebase.
    Recheck { checks: Vec<String> },
    /// Marks the task done, and commits what is left.
    Commit {
        title: String,
        /// The task's place in the list.
        place: usize,
        /// The first and last place of each stretch of tasks that this run has done, without this one.
        done: Vec<(usize, usize)>,
        start: StartPoint,
        /// Whether a hook has refused this task before.
        was_refused: bool,
    },
    /// Moves the user's branch on to the job's commits.
    Merge { done: Vec<(usize, usize)> },
    /// Saves the job's work on a branch, and puts its tree back.
    Park {
        id: String,
        title: String,
        ending: Ending,
        done: Vec<(usize, usize)>,
        start: StartPoint,
    },
    /// Removes the worktrees.
    CleanUp,
}

/// What a job's tree held when its task began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartPoint {
    pub commit: String,
    /// A git tree, which also has what was not committed, such as an edited task file.
    pub files: String,
}

/// Each chore has one kind of result, and any can end in `Error`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChoreResult {
    /// Of `FirstChecks` and `Recheck`.
    Checked(Approval<()>),
    Prepared {
        folder: PathBuf,
        start: StartPoint,
    },
    Judged(Judged),
    Rebased(Rebased),
    /// With the short hash and subject of each of the task's commits.
    Committed(Approval<Vec<String>>),
    Merged(Merged),
    /// There is no branch if there was nothing to save.
    Parked {
        branch: Option<String>,
    },
    CleanedUp,
    /// git or the disk has failed, or the chore's thread has.
    Error {
        message: String,
    },
}

/// What the user's checks or hooks have said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Approval<T> {
    Given(T),
    Refused { reason: String, output: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rebased {
    /// The work was on top of the branch already.
    Unmoved,
    Moved,
    /// The job's tree is on top of the branch, with conflict markers in these files.
    Conflict {
        files: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Merged {
    Landed {
        commits: Vec<String>,
    },
    /// Somebody moved the branch after the rebase.
    Outdated,
}

impl ChoreResult {
    /// What went wrong, for a result that is not of the kind that its chore has.
    pub fn as_error(&self) -> String {
        match self {
            Self::Error { message } => message.clone(),
            other => format!("a chore ended in an unexpected way: {other:?}"),
        }
    }
}
