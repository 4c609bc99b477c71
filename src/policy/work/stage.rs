//! How far an item of work has come.
//!
//! ```text
//! Prepare -> Start -> Work <-> Capture -> Check <-> Verify -> Land -> End(Done)
//!                      ^                                       |
//!                      '-------------- SentBack <--------------'
//!
//! any of these -> Park -> End(Held, Asked, Failed, Skipped or Interrupted)
//! ```
//!
//! A goal begins at `Work`, and has no `Capture`, `Land` or `Park`. A night stays at `Work` until its machine stops.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::status::GoalStatus;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The task's folder is being made ready.
    Prepare,
    /// The task waits for the agent's next free prompt.
    Start {
        /// No task came before it in this job.
        is_first: bool,
    },
    Work,
    /// A person has paused the goal, or has edited it and not approved the edit yet.
    Pause {
        is_edited: bool,
    },
    /// What the agent has left is being taken as the candidate.
    Capture,
    /// The gates that spend no quota are running.
    Check,
    /// Those have passed, and the verifier may run from this time on if there is quota for it.
    AwaitVerifier {
        at: Timestamp,
    },
    Verify,
    Land(Landing),
    /// It could not land for this reason, and waits for a free prompt.
    SentBack {
        feedback: String,
    },
    /// The person is in the way of a stage, which is tried again at this time.
    Wait {
        at: Timestamp,
        stage: Box<Stage>,
    },
    /// Its work is being left on its branch, and the tree taken off that. With `--branches`, finished work is too.
    Park(Ending),
    End(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    /// Tasks land one at a time, the longest waiting first.
    Queued {
        since: Timestamp,
    },
    Rebase,
    Recheck,
    Commit,
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Failed {
        reason: String,
    },
    /// It has passed its gates, but is flagged, and needs a person's eye.
    Held {
        reason: String,
    },
    /// The task's agent has said that only a person can help.
    Asked {
        question: String,
    },
    /// A person has cancelled the goal.
    Cancelled,
    /// A person has skipped the task.
    Skipped,
    /// The run or the job has stopped in the middle of it.
    Interrupted,
    /// No agent has heard of the task, so it is simply open again.
    NotBegun,
}

impl Ending {
    /// Why it has failed, if it has.
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Failed { reason } => Some(reason),
            Self::Cancelled => Some("a person cancelled it"),
            Self::Done | Self::Held { .. } | Self::Asked { .. } => None,
            Self::Skipped | Self::Interrupted | Self::NotBegun => None,
        }
    }
}

impl Stage {
    /// Whether the agent has been told of the work, and what it does still counts.
    pub fn is_with_agent(&self) -> bool {
        match self {
            Self::Wait { stage, .. } => stage.is_with_agent(),
            Self::Work | Self::Pause { .. } | Self::Capture => true,
            Self::Check | Self::AwaitVerifier { .. } | Self::Verify => true,
            Self::Prepare | Self::Start { .. } | Self::SentBack { .. } => false,
            Self::Land(_) | Self::Park(_) | Self::End(_) => false,
        }
    }

    /// Whether the work can get no further without the agent.
    pub fn needs_agent(&self) -> bool {
        self.is_with_agent() || matches!(self, Self::Start { .. } | Self::SentBack { .. })
    }

    pub fn has_ended(&self) -> bool {
        matches!(self, Self::End(_))
    }

    pub fn goal_status(&self) -> GoalStatus {
        match self {
            Self::Prepare | Self::Start { .. } | Self::Work | Self::Check => GoalStatus::Active,
            Self::Capture | Self::SentBack { .. } => GoalStatus::Active,
            Self::Wait { stage, .. } => stage.goal_status(),
            Self::Pause { is_edited: true } => GoalStatus::Refining,
            Self::Pause { is_edited: false } => GoalStatus::Paused,
            Self::AwaitVerifier { .. } | Self::Verify => GoalStatus::Verifying,
            Self::Land(_) => GoalStatus::Complete,
            Self::Park(ending) | Self::End(ending) => match ending {
                Ending::Done => GoalStatus::Complete,
                Ending::Failed { .. } | Ending::Held { .. } | Ending::Asked { .. } => {
                    GoalStatus::Paused
                }
                Ending::Cancelled | Ending::Skipped => GoalStatus::Cancelled,
                Ending::Interrupted | Ending::NotBegun => GoalStatus::Active,
            },
        }
    }
}
