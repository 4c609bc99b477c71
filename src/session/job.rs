//! One job: an agent with its folder, its machine and its work. Runs and journals store these types as they are.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::setup::Setup;
use crate::agent::print_reply::Spent;
use crate::machine::State;
use crate::policy::goal::Goal;
use crate::policy::kickstart::{Briefing, Kickstart};
use crate::policy::work::{Attempt, Terms};
use crate::time::Timestamp;
use crate::verdict::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentJob {
    pub machine: State,
    /// Its newest work, which stays after it has ended. A job of a backlog has none before its first task.
    pub work: Option<Attempt>,
    /// Where it works on its tasks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: Option<PathBuf>,
    /// Which of the run's agents it uses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent: usize,
    /// The id by which the agent can resume its conversation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<String>,
    /// The end of the agent's newest reply about its work, as opposed to one about a hand-off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_reply: Option<String>,
    /// A hand-off has been written for the present work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_hand_off: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub takeover: Option<Takeover>,
    /// With its verifiers and AI checks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spent: Spent,
    #[serde(default, skip_serializing_if = "is_default")]
    pub figures: FiguresCheck,
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_has_ended: bool,
    /// When the session needs an event for this job, besides the machine's own timers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wake_at: Option<Timestamp>,
}

/// The work is changing hands without a hand-off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Takeover {
    NeedsBriefing,
    Briefed(Briefing),
}

/// Finding out whether the agent reports what a reserve or a budget needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FiguresCheck {
    #[default]
    AwaitsFirstTurn,
    DueAt(Timestamp),
    Done,
}

impl AgentJob {
    pub fn goal(&self) -> Option<&Goal> {
        self.work.as_ref()?.goal.as_ref()
    }

    /// Whether its work is a backlog's tasks.
    pub fn has_tasks(&self) -> bool {
        self.folder.is_some()
    }

    pub fn is_busy(&self) -> bool {
        let work = self.work.as_ref();
        work.is_some_and(|work| !work.stage.has_ended())
    }

    /// The place of the task that it has under way.
    pub fn running_place(&self) -> Option<usize> {
        self.work.as_ref()?.running_place()
    }

    /// The machine, and the terms on which it works now.
    pub fn machine_and_terms<'a>(&'a mut self, setup: &'a Setup) -> (&'a mut State, Terms<'a>) {
        let main_goal = self.goal().map(|goal| goal.main_goal.as_str());
        let task = setup.task.as_deref();
        let kickstart = Kickstart {
            config: &setup.settings.machine,
            task: task.filter(|task| Some(task.trim()) != main_goal),
            briefing: match &self.takeover {
                Some(Takeover::Briefed(briefing)) => Some(briefing),
                _ => None,
            },
            lacks_hand_off: !self.has_hand_off
                && (self.has_tasks() || self.machine.cycles_completed() == 0),
        };
        let work = self.work.as_ref().filter(|work| work.stage.is_with_agent());
        let terms = Terms {
            work,
            kickstart,
            keeps_asking: work.is_some_and(|work| work.keeps_asking(&setup.settings)),
        };
        (&mut self.machine, terms)
    }
}
