//! The stored form of a goal's progress, in a run's state and in its journal.

use serde::{Deserialize, Serialize};

use super::{AgentWord, Effort, Examinations, GoalProgress};
use crate::policy::goal::file::Goal;
use crate::policy::goal::judgement::TaskRules;
use crate::policy::goal::messages::{GoalRequest, GoalStatus, PastVerdict};
use crate::time::Timestamp;
use crate::verdict::is_default;

#[derive(Serialize, Deserialize)]
pub struct StoredGoal {
    goal: Goal,
    status: GoalStatus,
    reason: Option<String>,
    pending: Option<GoalRequest>,
    verdicts: Vec<PastVerdict>,
    turns: u32,
    failed_verifications: u32,
    settled: bool,
    edit_approved: bool,
    submission: Option<String>,
    agent_pause: Option<String>,
    feedback: Option<String>,
    last_ticket: u64,
    job: Option<u64>,
    context_percent: Option<u64>,
    turns_since_cycle: u32,
    fingerprint: Option<String>,
    stalled_turns: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    task: Option<TaskRules>,
    #[serde(default, skip_serializing_if = "is_default")]
    verify_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    verifier_errors: u32,
}

impl From<StoredGoal> for GoalProgress {
    fn from(stored: StoredGoal) -> Self {
        Self {
            goal: stored.goal,
            status: stored.status,
            reason: stored.reason,
            pending: stored.pending,
            verdicts: stored.verdicts,
            task: stored.task,
            settled: stored.settled,
            edit_approved: stored.edit_approved,
            word: stored
                .agent_pause
                .map(AgentWord::Blocked)
                .or(stored.submission.map(AgentWord::Done)),
            feedback: stored.feedback,
            effort: Effort {
                turns: stored.turns,
                stalled_turns: stored.stalled_turns,
                failed_verifications: stored.failed_verifications,
                fingerprint: stored.fingerprint,
            },
            examinations: Examinations {
                last_ticket: stored.last_ticket,
                running: stored.job,
                verify_at: stored.verify_at,
                verifier_errors: stored.verifier_errors,
            },
            context_percent: stored.context_percent,
            turns_since_cycle: stored.turns_since_cycle,
        }
    }
}

impl From<GoalProgress> for StoredGoal {
    fn from(progress: GoalProgress) -> Self {
        let (submission, agent_pause) = match progress.word {
            Some(AgentWord::Done(result)) => (Some(result), None),
            Some(AgentWord::Blocked(reason)) => (None, Some(reason)),
            None => (None, None),
        };
        Self {
            goal: progress.goal,
            status: progress.status,
            reason: progress.reason,
            pending: progress.pending,
            verdicts: progress.verdicts,
            turns: progress.effort.turns,
            failed_verifications: progress.effort.failed_verifications,
            settled: progress.settled,
            edit_approved: progress.edit_approved,
            submission,
            agent_pause,
            feedback: progress.feedback,
            last_ticket: progress.examinations.last_ticket,
            job: progress.examinations.running,
            context_percent: progress.context_percent,
            turns_since_cycle: progress.turns_since_cycle,
            fingerprint: progress.effort.fingerprint,
            stalled_turns: progress.effort.stalled_turns,
            task: progress.task,
            verify_at: progress.examinations.verify_at,
            verifier_errors: progress.examinations.verifier_errors,
        }
    }
}
