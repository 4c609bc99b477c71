//! What goes into a session, and what comes out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::print_reply::Spent;
use crate::machine::{Action, Event, Notice};
use crate::policy::backlog::Steering;
use crate::policy::kickstart::Briefing;
use crate::policy::work::{AgentWord, ChoreOrder, ChoreResult, GoalRequest};

/// Journals hold this, so its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Machine(Event),
    /// codeman has started, or started again. Every chore that was under way is ordered again.
    Launched,
    ChoreDone {
        ticket: u64,
        result: ChoreResult,
        /// What else a person should know.
        notes: Vec<String>,
    },
    GoalRequest(GoalRequest),
    AgentWord(AgentWord),
    Steering(Steering),
    /// What a verifier or an AI check has cost.
    Spent(Spent),
    /// For the agent that is about to take over.
    Briefing(Briefing),
    /// The job needs its agent no longer, and that has been ended or is at rest.
    AgentEnded,
    /// No new work is to begin, and the run is to stop after the hand-off.
    StopAfterTurn,
}

impl From<Event> for Input {
    fn from(event: Event) -> Self {
        Self::Machine(event)
    }
}

impl From<Steering> for Input {
    fn from(steering: Steering) -> Self {
        Self::Steering(steering)
    }
}

#[derive(Debug, Default)]
pub struct Effects {
    /// For the job that was stepped.
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    /// For any job.
    pub chores: Vec<ChoreOrder>,
    /// The ticket of a chore of the stepped job whose result no longer matters.
    pub cancelled: Option<u64>,
    /// For the person whose command this step carried out: what it did, or why it did nothing.
    pub reply: Option<Result<String, String>>,
}

impl Effects {
    /// The events without those about timers.
    pub fn news(&self) -> Vec<Notice> {
        use Notice::{TimerCancelled, TimerCompleted, TimerStarted};
        let is_news = |notice: &&Notice| {
            !matches!(
                notice,
                TimerStarted { .. } | TimerCancelled { .. } | TimerCompleted { .. }
            )
        };
        self.events.iter().filter(is_news).cloned().collect()
    }
}
