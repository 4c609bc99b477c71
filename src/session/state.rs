//! All that a session remembers, and what can be read from it. Runs and journals store these types as they are.

use serde::{Deserialize, Serialize};

use super::job::AgentJob;
use super::setup::Setup;
use crate::machine::{Event, StopReason};
use crate::policy::backlog::Backlog;
use crate::policy::budget::Budget;
use crate::policy::fallback::Outages;
use crate::policy::goal::Goal;
use crate::policy::work::{Attempt, Ending, Stage};
use crate::text::one_line;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    #[serde(deserialize_with = "at_least_one")]
    pub jobs: Vec<AgentJob>,
    /// The work that waits for a free job. A night or a goal has none besides its one item.
    pub backlog: Option<Backlog>,
    pub budget: Budget,
    pub outages: Outages,
    pub orders: Orders,
    /// Why the whole run has ended.
    pub(super) ended: Option<StopReason>,
    /// That of the newest chore.
    pub(super) last_ticket: u64,
}

/// What a person has ordered for all jobs. Each job's machine follows at its own next step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Orders {
    pub paused: bool,
    pub stop_after_turn: bool,
    /// The turns in progress are cut short.
    pub stop_now: Option<StopReason>,
}

fn at_least_one<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<AgentJob>, D::Error> {
    let jobs = Vec::deserialize(input)?;
    if jobs.is_empty() {
        return Err(serde::de::Error::invalid_length(0, &"at least one job"));
    }
    Ok(jobs)
}

impl Default for Session {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Session {
    /// A plain night, or with a goal a run toward it.
    pub fn new(goal: Option<Goal>) -> Self {
        let job = AgentJob {
            work: Some(Attempt::toward(goal)),
            ..AgentJob::default()
        };
        Self {
            jobs: vec![job],
            backlog: None,
            budget: Budget::default(),
            outages: Outages::default(),
            orders: Orders::default(),
            ended: None,
            last_ticket: 0,
        }
    }

    pub fn of_backlog(backlog: Backlog, jobs: usize) -> Self {
        Self {
            jobs: vec![AgentJob::default(); jobs.max(1)],
            backlog: Some(backlog),
            ..Self::default()
        }
    }

    /// The only job, unless the run has `--jobs`.
    pub fn first(&self) -> &AgentJob {
        &self.jobs[0]
    }

    /// The event that sets a job's new machine going. `prompt` is what `--prompt` gave.
    pub fn opening(&self, prompt: Option<&str>) -> Event {
        let text = match (&self.first().work, self.first().goal()) {
            _ if self.backlog.is_some() => None,
            (Some(work), Some(goal)) => {
                let lead = prompt.filter(|prompt| prompt.trim() != goal.main_goal);
                work.brief(lead.unwrap_or_default())
            }
            _ => prompt.map(String::from),
        };
        text.map_or(Event::Start {}, |text| Event::Prompt { text })
    }

    /// Whether the agents must end, because their worktrees are about to be removed.
    pub fn is_ending(&self) -> bool {
        self.backlog.as_ref().is_some_and(Backlog::is_ending)
    }

    /// With a backlog, a job needs no agent before it has a task.
    pub fn needs_agent(&self, job: usize) -> bool {
        let job = &self.jobs[job];
        let has_work = self.backlog.is_none() || job.has_tasks() && !self.is_ending();
        has_work && job.machine.stop_reason.is_none()
    }

    /// Whether the session waits for `AgentEnded` from this job.
    pub fn awaits_agents_end(&self, job: usize) -> bool {
        let job = &self.jobs[job];
        let is_over = job.machine.stop_reason.is_some() || job.has_tasks() && self.is_ending();
        is_over && !job.agent_has_ended && !self.has_stopped()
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
        if self.is_ending() {
            return job.wake_at;
        }
        job.machine.wake_at().into_iter().chain(job.wake_at).min()
    }

    pub fn cycles_completed(&self) -> u32 {
        self.jobs.iter().fold(0, |sum, job| {
            sum.saturating_add(job.machine.cycles_completed())
        })
    }

    /// `None` until the whole run has stopped.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.ended
    }

    pub fn has_stopped(&self) -> bool {
        self.ended.is_some()
    }

    /// Whether the run did what it was started for. Only a night does that by reaching its deadline or a cap.
    pub fn has_succeeded(&self) -> bool {
        let is_night = self.backlog.is_none() && self.first().goal().is_none();
        self.ended.is_some_and(|reason| {
            matches!(reason, StopReason::TasksDone | StopReason::GoalMet)
                || is_night && reason.is_finish()
        })
    }

    /// Why it has stopped, in words.
    pub fn ending(&self) -> Option<String> {
        let reason = self.ended?;
        if let Some(backlog) = &self.backlog {
            return Some(match (&backlog.end, reason) {
                (Some(end), StopReason::TasksDone | StopReason::TasksNotDone) => end.to_string(),
                (Some(end), _) => format!("{reason}; {end}"),
                (None, _) => format!(
                    "{reason}; the agent was still working, so its task is left in the tree"
                ),
            });
        }
        let work = self.first().work.as_ref()?;
        Some(match work.reason() {
            Some(cause) if reason == StopReason::GoalNotMet => {
                format!("{reason}: {}", one_line(cause, 400))
            }
            _ if work.goal.is_some() && work.stage != Stage::End(Ending::Done) => {
                format!("{reason}, and the goal is not met")
            }
            _ => reason.to_string(),
        })
    }
}
