//! What a run is doing now. This is the JSON of `status`, and what the live view draws.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::machine::{Phase, StopReason};
use crate::policy::goal::Goal;
use crate::policy::work::PastVerdict;
use crate::status::GoalStatus;
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind};

/// In the order in which the live view lists runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    NeedsPerson,
    /// Unfinished, and its supervisor is gone.
    Dead,
    /// A cycle made no progress, or an AI checker has given up.
    Degraded,
    Ok,
    GaveUp,
    Finished,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RunStatus {
    /// Names the pane, or the command and its folder. The next run there has the same id.
    pub id: String,
    /// Tells this run from all others.
    pub key: String,
    /// The name of the run's folder.
    pub name: String,
    /// The tmux target or the command.
    pub target: String,
    pub dir: PathBuf,
    pub pid: u32,
    /// Whether the supervisor is running.
    pub alive: bool,
    /// Whether a newer run has taken this one's place.
    pub past: bool,
    pub health: Health,
    /// The first job that needs a person, or else the first job.
    #[serde(flatten)]
    pub foremost: JobStatus,
    /// The cycles that all jobs have completed.
    pub cycles: u32,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub deadline: Option<Timestamp>,
    pub stop_reason: Option<StopReason>,
    /// Why it stopped, in words.
    pub ending: Option<String>,
    /// The same for a report, whose headline has the counts of a backlog already.
    #[serde(skip)]
    pub ending_without_counts: Option<String>,
    #[serde(flatten)]
    pub spent: Spending,
    /// Whether an agent has turned to paid credits during the run.
    pub paid_credits: bool,
    /// The newest figure for each window of the agents in use.
    pub quota: Vec<QuotaShare>,
    /// Null without a backlog.
    pub tasks: Option<TaskCounts>,
    pub jobs: Vec<JobStatus>,
    /// Oldest part first.
    pub journal: Vec<PathBuf>,
}

/// One of a run's agents.
#[derive(Clone, Serialize, JsonSchema)]
pub struct JobStatus {
    /// From 1.
    pub job: usize,
    pub agent: String,
    pub state: AgentState,
    pub kind: Option<Kind>,
    pub phase: Phase,
    /// The phase, in words.
    pub step: String,
    pub paused: bool,
    pub needs_person: bool,
    pub waiting_for: String,
    #[schemars(with = "Option<String>")]
    pub waiting_until: Option<Timestamp>,
    /// The cycles that this job has completed, plus one.
    pub cycle: u32,
    /// The backlog's task, the goal or the prompt that it works on.
    pub task: Option<String>,
    pub goal: Option<GoalView>,
    /// How full its context is.
    pub context_percent: Option<u64>,
    pub dialog: Option<OpenDialog>,
    pub last_reply: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct GoalView {
    /// The frozen copy.
    pub spec: Goal,
    pub status: GoalStatus,
    /// Why it is paused.
    pub reason: Option<String>,
    /// `pause`, `resume`, `cancel` or `edit`, to apply when the turn has settled.
    pub pending: Option<&'static str>,
    pub turns: u32,
    pub verdicts: Vec<PastVerdict>,
}

/// Each is null unless it is known for all the work.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Spending {
    pub tokens: Option<u64>,
    /// In US dollars, as the agent reckons it.
    pub cost: Option<f64>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct QuotaShare {
    /// The agent's command, in a run with a fallback.
    pub agent: Option<String>,
    /// `five_hour`, `weekly`, or a length such as `90m`.
    pub window: String,
    pub used_percent: f64,
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct OpenDialog {
    /// The command or the question.
    pub asks: Option<String>,
    pub choices: Vec<String>,
    /// For `answer --dialog`.
    pub fingerprint: String,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct TaskCounts {
    pub total: usize,
    pub done: usize,
    pub held: usize,
    pub asked: usize,
    pub failed: usize,
    pub skipped: usize,
    pub running: usize,
    pub open: usize,
}

impl RunStatus {
    /// Like `shop`, or `shop/2` in a run with several jobs.
    pub fn name_of(&self, job: &JobStatus) -> String {
        match self.jobs.len() {
            1 => self.name.clone(),
            _ => format!("{}/{}", self.name, job.job),
        }
    }

    /// The flags that make a command mean this job.
    pub fn flags_for(&self, job: &JobStatus) -> String {
        match self.jobs.len() {
            1 => format!("--run {}", self.key),
            _ => format!("--run {} --job {}", self.key, job.job),
        }
    }

    /// In a run that needs a person, not every job does.
    pub fn health_of(&self, job: &JobStatus) -> Health {
        match self.health {
            Health::NeedsPerson if !job.needs_person => Health::Ok,
            health => health,
        }
    }

    /// A run that has stopped stays alive for a moment, while it ends its agent.
    pub fn goes_on(&self) -> bool {
        self.alive && self.ending.is_none()
    }

    /// A job's state in a word or two.
    pub fn state_of(&self, job: &JobStatus) -> String {
        match self.health {
            Health::Dead => "dead".into(),
            Health::Finished => "finished".into(),
            // The counts beside it say how many tasks are done.
            Health::GaveUp if self.tasks.is_some() => "ended".into(),
            Health::GaveUp => "gave up".into(),
            _ if job.paused && !job.needs_person => "paused".into(),
            _ => job.state.with_kind(job.kind),
        }
    }
}
