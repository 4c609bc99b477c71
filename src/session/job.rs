//! One job: an agent with its folder, its machine and its goal. Runs and journals store these types as they are.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::setup::Setup;
use crate::agent::print_reply::Spent;
use crate::machine::{Policy, State};
use crate::policy::goal::{GoalPolicy, GoalProgress, NoTask};
use crate::policy::kickstart::{Briefing, Kickstart};
use crate::policy::night::Night;
use crate::time::Timestamp;
use crate::verdict::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentJob {
    pub machine: State,
    /// With a backlog, the goal of its newest task.
    pub goal: Option<GoalProgress>,
    /// Its newest task, which stays until the next is assigned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: Option<JobTask>,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobTask {
    pub id: String,
    pub title: String,
    pub folder: PathBuf,
    pub stage: TaskStage,
    pub is_first: bool,
    /// How many of its dialogs were declined.
    pub declines: u32,
    /// A person has skipped it.
    pub is_withdrawn: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStage {
    /// It waits for a free prompt.
    Assigned,
    Running,
    /// The backlog has been told how it went.
    Reported,
    /// It could not land for this reason, and waits for a free prompt.
    SentBack(String),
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
    /// The goal, unless it is that of a task which is not in the agent's hands.
    pub fn active_goal(&self) -> Option<&GoalProgress> {
        self.goal.as_ref().filter(|_| {
            self.task
                .as_ref()
                .is_none_or(|task| task.stage == TaskStage::Running)
        })
    }

    pub fn keeps_asking(&self, setup: &Setup) -> bool {
        let cap = setup.settings.max_declines;
        self.task
            .as_ref()
            .is_some_and(|task| cap > 0 && task.declines >= cap)
    }

    /// The machine, and the policy that decides for it now.
    pub fn machine_and_policy<'a>(
        &'a mut self,
        setup: &'a Setup,
    ) -> (&'a mut State, Box<dyn Policy + 'a>) {
        let (keeps_asking, is_active) = (self.keeps_asking(setup), self.active_goal().is_some());
        let is_the_goal = |task: &&str| {
            self.goal
                .as_ref()
                .is_some_and(|it| it.goal.main_goal == task.trim())
        };
        let kickstart = Kickstart {
            config: &setup.settings.machine,
            task: setup.task.as_deref().filter(|task| !is_the_goal(task)),
            briefing: match &self.takeover {
                Some(Takeover::Briefed(briefing)) => Some(briefing),
                _ => None,
            },
            lacks_hand_off: !self.has_hand_off
                && (self.task.is_some() || self.machine.cycles_completed == 0),
        };
        let policy: Box<dyn Policy> = match &self.goal {
            Some(progress) if is_active => Box::new(GoalPolicy {
                progress,
                kickstart,
                keeps_asking,
            }),
            Some(_) => Box::new(NoTask),
            None => Box::new(Night(kickstart)),
        };
        (&mut self.machine, policy)
    }
}
