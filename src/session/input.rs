//! What goes into a session, and what comes out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::print_reply::Spent;
use crate::machine::{Action, Event, Notice};
use crate::policy::backlog::{BacklogEvent, ChoreOrder};
use crate::policy::goal::{Examination, GoalEvent};
use crate::policy::kickstart::Briefing;

/// Journals hold this, so its JSON is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Machine(Event),
    Goal(GoalEvent),
    Backlog(BacklogEvent),
    /// What a verifier or an AI check has cost.
    Spent(Spent),
    /// For the agent that is about to take over.
    Briefing(Briefing),
    /// The job has stopped, and its agent has been ended or is at rest.
    AgentEnded,
    /// No new work is to begin, and the run is to stop after the hand-off.
    StopAfterTurn,
}

impl From<Event> for Input {
    fn from(event: Event) -> Self {
        Self::Machine(event)
    }
}

impl From<GoalEvent> for Input {
    fn from(event: GoalEvent) -> Self {
        Self::Goal(event)
    }
}

impl From<BacklogEvent> for Input {
    fn from(event: BacklogEvent) -> Self {
        Self::Backlog(event)
    }
}

/// Actions and examinations are always for the job that was stepped.
#[derive(Debug, Default)]
pub struct Effects {
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    pub examinations: Vec<Examination>,
    pub chores: Vec<ChoreOrder>,
    /// For the person whose command this step carried out: what it did, or why it did nothing.
    pub reply: Option<Result<String, String>>,
}

impl Effects {
    /// The events without those about timers.
    pub fn news(&self) -> Vec<Notice> {
        use Notice::{TimerCancelled, TimerCompleted, TimerStarted};
        let is_news = |it: &&Notice| {
            !matches!(
                it,
                TimerStarted { .. } | TimerCancelled { .. } | TimerCompleted { .. }
            )
        };
        self.events.iter().filter(is_news).cloned().collect()
    }
}
