//! The work that a backlog asks codeman itself to do, and how it can end.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A chore with its ticket. After a crash the same order is given again.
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
    /// Runs the shared checks before the first task. Ends in `passed` or `refused`.
    FirstChecks { checks: Vec<String> },
    /// Makes the job's folder ready for a task. Ends in `begun`.
    Begin,
    /// Moves the job's work on top of the user's branch. Ends in `rebased` or `conflict`.
    Rebase {
        /// The files in which the agent was to resolve a conflict.
        conflicted: Vec<String>,
    },
    /// Runs the task's checks again after a rebase. Ends in `passed` or `refused`.
    Recheck { checks: Vec<String> },
    /// Marks the task done, and commits what is left. Ends in `committed` or `refused`.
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
    /// Moves the user's branch on to the job's commits. Ends in `committed` or `outdated`.
    Land { done: Vec<(usize, usize)> },
    /// Saves the job's work on a branch, and puts its tree back. Ends in `parked`.
    Park {
        id: String,
        title: String,
        cause: ParkCause,
        done: Vec<(usize, usize)>,
        start: StartPoint,
    },
    /// Removes the worktrees. Ends in `passed`.
    CleanUp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParkCause {
    Failed { reason: String },
    Skipped,
    Interrupted,
}

/// What a job's tree held when its task began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartPoint {
    pub commit: String,
    /// A git tree, which also has what was not committed, such as an edited task file.
    pub files: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChoreResult {
    Passed,
    /// A check or a hook said no.
    Refused {
        reason: String,
        output: String,
    },
    Begun {
        folder: PathBuf,
        start: StartPoint,
    },
    /// `moved` is false if the work was on top of the branch already.
    Rebased {
        moved: bool,
    },
    /// The job's tree is on top of the branch, with conflict markers in these files.
    Conflict {
        files: Vec<String>,
    },
    /// The short hash and subject of each of the task's commits.
    Committed {
        commits: Vec<String>,
    },
    /// Somebody moved the branch after the rebase.
    Outdated,
    /// There is no branch if there was nothing to save.
    Parked {
        branch: Option<String>,
    },
    /// Any chore can end like this, when git or the disk fails.
    Error {
        message: String,
    },
    /// Any chore can wrap its result in something that a person should know.
    Noted {
        note: String,
        result: Box<ChoreResult>,
    },
}
