//! All that a session remembers, and what can be read from it.

use serde::{Deserialize, Serialize};

use super::job::AgentJob;
use super::setup::Setup;
use crate::machine::{Event, StopReason};
use crate::policy::backlog::Backlog;
use crate::policy::budget::Budget;
use crate::policy::fallback::Outages;
use crate::policy::goal::{Goal, GoalProgress, GoalStatus};
use crate::text::one_line;
use crate::time::Timestamp;
use crate::verdict::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredSession", into = "StoredSession")]
pub struct Session {
    /// There is always at least one.
    pub jobs: Vec<AgentJob>,
    pub budget: Budget,
    pub outages: Outages,
    pub backlog: Option<Backlog>,
    pub orders: Orders,
}

/// What holds for all jobs. A job follows it at its own next step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Orders {
    pub stop_after_turn: bool,
    /// This and the next are used only with a backlog. Otherwise the one machine knows them.
    pub paused: bool,
    /// Why no more tasks begin. With `stop_now`, the running ones are cut short too.
    pub stopping: Option<StopReason>,
    pub stop_now: bool,
    /// The worktrees are about to be removed, so the agents in them must end.
    pub is_cleaning_up: bool,
    /// Why a run with a backlog has ended.
    pub ended: Option<StopReason>,
}

#[derive(Serialize, Deserialize)]
struct StoredSession {
    #[serde(flatten)]
    first_job: AgentJob,
    #[serde(default, skip_serializing_if = "is_default")]
    more_jobs: Vec<AgentJob>,
    #[serde(default, skip_serializing_if = "is_default")]
    budget: Budget,
    #[serde(default, skip_serializing_if = "is_default")]
    outages: Outages,
    #[serde(default, skip_serializing_if = "is_default")]
    backlog: Option<Backlog>,
    #[serde(default, skip_serializing_if = "is_default")]
    orders: Orders,
}

impl From<StoredSession> for Session {
    fn from(stored: StoredSession) -> Self {
        Self {
            jobs: [stored.first_job]
                .into_iter()
                .chain(stored.more_jobs)
                .collect(),
            budget: stored.budget,
            outages: stored.outages,
            backlog: stored.backlog,
            orders: stored.orders,
        }
    }
}

impl From<Session> for StoredSession {
    fn from(session: Session) -> Self {
        let mut jobs = session.jobs.into_iter();
        Self {
            first_job: jobs.next().unwrap_or_default(),
            more_jobs: jobs.collect(),
            budget: session.budget,
            outages: session.outages,
            backlog: session.backlog,
            orders: session.orders,
        }
    }
}

impl Session {
    /// A plain night, or with a goal a run toward it.
    pub fn new(goal: Option<Goal>) -> Self {
        let job = AgentJob {
            goal: goal.map(GoalProgress::approved),
            ..AgentJob::default()
        };
        Self {
            jobs: vec![job],
            budget: Budget::default(),
            outages: Outages::default(),
            backlog: None,
            orders: Orders::default(),
        }
    }

    pub fn of_backlog(backlog: Backlog) -> Self {
        Self {
            jobs: vec![AgentJob::default(); backlog.job_count()],
            backlog: Some(backlog),
            ..Self::new(None)
        }
    }

    /// The only job, unless the run has `--jobs`.
    pub fn first(&self) -> &AgentJob {
        &self.jobs[0]
    }

    /// The event that sets a new session without a backlog going.
    pub fn opening(&self, task: Option<&str>) -> Event {
        let text = match &self.first().goal {
            Some(progress) => Some(
                progress.brief(
                    task.filter(|it| it.trim() != progress.goal.main_goal)
                        .unwrap_or_default(),
                ),
            ),
            None => task.map(String::from),
        };
        text.map_or(Event::Start {}, |text| Event::Prompt { text })
    }

    /// With a backlog, a job needs no agent before it has a task.
    pub fn needs_agent(&self, job: usize) -> bool {
        let job = &self.jobs[job];
        let has_work = self.backlog.is_none() || job.task.is_some() && !self.orders.is_cleaning_up;
        has_work && job.machine.stop_reason.is_none()
    }

    pub fn has_begun(&self) -> bool {
        self.backlog.is_some() || self.first().machine.started_at.is_some()
    }

    pub fn deadline(&self, setup: &Setup) -> Option<(Timestamp, StopReason)> {
        setup
            .host
            .deadline(&setup.settings.machine, self.first().machine.started_at)
    }

    pub fn wake_at(&self, job: usize) -> Option<Timestamp> {
        let job = &self.jobs[job];
        let timers = job
            .machine
            .wake_at()
            .filter(|_| !self.orders.is_cleaning_up);
        timers.into_iter().chain(job.wake_at).min()
    }

    pub fn cycles_completed(&self) -> u32 {
        self.jobs.iter().fold(0, |sum, job| {
            sum.saturating_add(job.machine.cycles_completed)
        })
    }

    /// `None` until the whole run has stopped.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if self.backlog.is_some() {
            self.orders.ended
        } else {
            self.first().machine.stop_reason
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.stop_reason().is_some()
    }

    /// Whether the run did what it was started for.
    pub fn has_succeeded(&self) -> bool {
        match (&self.backlog, &self.first().goal) {
            (Some(_), _) => self.stop_reason() == Some(StopReason::TasksDone),
            (None, Some(progress)) => progress.status == GoalStatus::Complete,
            (None, None) => self.stop_reason().is_some_and(StopReason::is_finish),
        }
    }

    /// Why it has stopped, in words.
    pub fn ending(&self) -> Option<String> {
        let reason = self.stop_reason()?;
        if let Some(backlog) = &self.backlog {
            return Some(match (&backlog.end, reason) {
                (Some(end), StopReason::TasksDone | StopReason::TasksNotDone) => end.to_string(),
                (Some(end), _) => format!("{reason}; {end}"),
                (None, _) => format!(
                    "{reason}; the agent was still working, so its task is left in the tree"
                ),
            });
        }
        Some(match &self.first().goal {
            Some(progress) if reason == StopReason::GoalNotMet => {
                format!(
                    "{reason}: {}",
                    one_line(
                        progress
                            .reason
                            .as_deref()
                            .unwrap_or("a person cancelled it"),
                        400
                    )
                )
            }
            Some(progress) if progress.status != GoalStatus::Complete => {
                format!("{reason}, and the goal is not met")
            }
            _ => reason.to_string(),
        })
    }
}
