//! The slow work that a session asks codeman itself to do, and how each kind can end. Journals hold these types.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage::Ending;
use crate::policy::goal::{Evidence, Flag, Goal, Judged, Round};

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
#[expect(clippy::large_enum_variant, reason = "a run has a few chores a minute")]
pub enum Chore {
    /// Makes the first job's tree ready, and tries the shared checks and the hooks there. With `None` they
    /// may fail, and the checks run only to learn which tests do.
    Rehearse { checks: Option<Vec<String>> },
    /// Puts the job's tree on a new branch for a task.
    Prepare {
        id: String,
        title: String,
        origin: Origin,
    },
    /// Takes the candidate, before any gate can write to the tree.
    Capture { task: TaskAt },
    /// Runs one round of the gates.
    Judge {
        round: Round,
        goal: Goal,
        /// The worker's own account of what it has done.
        claim: Option<String>,
        evidence: Evidence,
        /// That of the last round of checks, if it has passed. The same change is not checked again.
        passed: Option<Evidence>,
        task: Option<TaskAt>,
    },
    /// Makes the task's change again on the user's branch, if that has moved.
    Rebase {
        task: TaskAt,
        /// The files in which the agent was to resolve a conflict.
        conflicted: Vec<String>,
    },
    /// Runs the task's checks again after a rebase.
    Recheck { task: TaskAt, checks: Vec<String> },
    /// Commits the candidate with its mark, on the task's branch.
    Commit { task: TaskAt, message: String },
    /// Moves the user's branch on to that commit.
    Merge { task: TaskAt, commit: String },
    /// Leaves the work on the task's branch, and takes the tree off that.
    Park { task: TaskAt, ending: Ending },
    /// Removes the worktrees.
    CleanUp,
}

/// What a task begins with, if not just the tip of the user's branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// With `--branches`, those of the tasks that it depends on.
    pub after: Vec<String>,
    /// The branch of an earlier attempt, whose work it goes on with, and the base of that.
    pub earlier: Option<(String, Option<String>)>,
}

/// A task, and where it stands in git.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskAt {
    pub id: String,
    pub title: String,
    /// Its place in the list. Without one, no task is marked done with it.
    pub place: Option<usize>,
    pub start: StartPoint,
    /// The git tree of its newest candidate. Empty before the first.
    pub candidate: String,
    /// The first and last place of each stretch of tasks that this run has done.
    pub done: Vec<(usize, usize)>,
}

impl TaskAt {
    pub fn done_with_it(&self) -> Vec<(usize, usize)> {
        let own = self.place.map(|place| (place, place));
        self.done.iter().copied().chain(own).collect()
    }
}

/// What a task's work starts from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StartPoint {
    /// Its base.
    pub commit: String,
    /// The task's own branch.
    pub branch: String,
    /// A git tree of the files as it found them.
    pub files: String,
    /// Those have edits to the task file that the person had not committed.
    pub has_edited_list: bool,
}

impl StartPoint {
    pub fn move_to(&mut self, base: &str) {
        self.commit = base.into();
        if !self.has_edited_list {
            self.files = base.into();
        }
    }
}

/// The base's files with the task's own change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    /// It is newer than the task's first one if the agent has gone on from a newer commit of the user's branch.
    pub base: String,
    pub tree: String,
    /// Of the agent's own commits, oldest first.
    pub subjects: Vec<String>,
    /// The files in which that change does not fit the base. They have conflict markers.
    pub conflicts: Vec<String>,
    pub flags: Vec<Flag>,
}

/// Each chore has one kind of result. The last three can come in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChoreResult {
    /// Of `Rehearse` and `Recheck`.
    Checked(Approval<()>),
    Prepared {
        folder: PathBuf,
        start: StartPoint,
        /// The end of what earlier agents have left for later ones.
        notes: String,
    },
    Captured(Candidate),
    /// Of `Capture`: the agent has left something that no commit can hold.
    Unfit {
        output: String,
    },
    Judged(Judged),
    Rebased(Rebased),
    /// With the commit's hash.
    Committed(Approval<String>),
    /// Of `Commit`: a hook has refused the message, and not the work.
    MessageRefused {
        output: String,
    },
    Merged(Merged),
    /// There is no branch if there was nothing to save.
    Parked {
        branch: Option<String>,
    },
    CleanedUp,
    /// Something of the person's keeps the chore from being done for now. The reason names the cure.
    InTheWay {
        reason: String,
    },
    /// The tree has left the task's branch, so the candidate must be taken again.
    Displaced,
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
    /// The job's tree is on the new base, with conflict markers in the files named.
    Moved {
        base: String,
        tree: String,
        conflicts: Vec<String>,
    },
    /// These files still have the markers of an earlier conflict.
    Unresolved { files: Vec<String> },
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
