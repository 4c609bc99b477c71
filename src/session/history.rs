//! What a job has been through, in bounded space, for the morning report. A run's state stores these types as they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::job::AgentJob;
use super::state::Session;
use crate::agent::print_reply::Spent;
use crate::machine::{Attention, Notice, Timer};
use crate::policy::backlog::BacklogPhase;
use crate::policy::work::{Landing, Stage};
use crate::text::tail;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, QuotaWindow, is_default};

const KEPT: usize = 500;
const LAST_WORDS_BYTES: usize = 400;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Working,
    /// The checks, the verifier or the git hooks are running.
    Checking,
    Waiting,
    /// A usage limit, the reserve or an API error.
    Limited,
    /// Only a person could help.
    Blocked,
    /// Paused, or codeman was not running.
    Off,
}

impl Activity {
    pub const ALL: [Self; 6] = [
        Self::Working,
        Self::Checking,
        Self::Waiting,
        Self::Limited,
        Self::Blocked,
        Self::Off,
    ];
}

impl Session {
    /// What the job at this index is doing now.
    pub fn activity(&self, index: usize) -> Activity {
        let (job, backlog) = (&self.jobs[index], self.backlog.as_ref());
        let state = &job.machine;
        let is_checking = match job.work.as_ref().map(|work| &work.stage) {
            Some(Stage::Land(Landing::Queued { .. })) => false,
            Some(Stage::Capture | Stage::Check | Stage::Verify | Stage::Land(_)) => true,
            _ => backlog.is_some_and(|backlog| backlog.phase == BacklogPhase::FirstChecks),
        };
        match (state.screen.state, state.screen.kind) {
            _ if state.paused => Activity::Off,
            _ if state.attention.is_some() => Activity::Blocked,
            _ if state.timers.contains_key(&Timer::Hold) => Activity::Limited,
            (AgentState::Working, _) => Activity::Working,
            _ if is_checking => Activity::Checking,
            (AgentState::Limited, _) | (_, Some(Kind::Api)) => Activity::Limited,
            (AgentState::Blocked | AgentState::Error | AgentState::Exited, _) => Activity::Blocked,
            (AgentState::Idle | AgentState::Unknown, _) => Activity::Waiting,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Span {
    #[schemars(with = "String")]
    pub from: Timestamp,
    pub activity: Activity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct PastCycle {
    pub cycle: u32,
    #[schemars(with = "String")]
    pub ended_at: Timestamp,
    pub duration: Period,
    #[serde(flatten)]
    pub work: PastWork,
    /// HEAD when it ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub head: Option<String>,
    /// The git ref that holds the tree as it was then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checkpoint: Option<String>,
}

/// Who did a cycle or a task, and what it took.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct PastWork {
    #[serde(skip_serializing_if = "is_default")]
    pub spent: Spent,
    /// The agent's profile.
    #[serde(skip_serializing_if = "is_default")]
    pub agent: String,
    #[serde(skip_serializing_if = "is_default")]
    pub last_words: Option<String>,
}

/// One attempt at a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastTask {
    pub id: String,
    #[serde(flatten)]
    pub work: PastWork,
}

/// The job began to use another agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastSwitch {
    pub at: Timestamp,
    /// Its command.
    pub to: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastQuota {
    pub at: Timestamp,
    /// Its place in the run's list of agents.
    pub agent: usize,
    pub window: QuotaWindow,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Call {
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub message: String,
    /// Why a person was needed. A declined dialog has none, and neither has a call that an earlier release stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Attention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub started_at: Timestamp,
    pub until: Timestamp,
    /// Each lasts until the next. The shortest are dropped when there are too many; `totals` stays exact.
    pub spans: Vec<Span>,
    pub totals: BTreeMap<Activity, Period>,
    pub cycles: Vec<PastCycle>,
    /// The times that a person was needed.
    pub calls: Vec<Call>,
    /// The dialogs that were declined, each by what it asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declined: Vec<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Vec<PastTask>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub switches: Vec<PastSwitch>,
    /// Each change of a whole percent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quota: Vec<PastQuota>,
    /// What the job had spent when its last cycle or task ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub booked: Spent,
}

fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    items.drain(..items.len().saturating_sub(KEPT - 1));
    items.push(item);
}

impl History {
    pub fn new(now: Timestamp) -> Self {
        let spans = vec![Span {
            from: now,
            activity: Activity::Waiting,
        }];
        Self {
            started_at: now,
            until: now,
            spans,
            totals: BTreeMap::new(),
            cycles: Vec::new(),
            calls: Vec::new(),
            declined: Vec::new(),
            tasks: Vec::new(),
            switches: Vec::new(),
            quota: Vec::new(),
            booked: Spent::default(),
        }
    }

    /// Books the time since the last call to the activity so far, and goes on with `activity`.
    pub fn advance(&mut self, now: Timestamp, activity: Activity) {
        let current = self.spans.last().map_or(activity, |span| span.activity);
        let total = self.totals.entry(current).or_default();
        *total = *total
            + Period::between(self.started_at, now)
                .saturating_sub(Period::between(self.started_at, self.until));
        self.until = self.until.max(now);
        if current != activity {
            self.spans.push(Span {
                from: self.until,
                activity,
            });
        }
        if self.spans.len() > KEPT {
            let length =
                |at: &usize| Period::between(self.spans[*at].from, self.spans[at + 1].from);
            if let Some(shortest) = (1..self.spans.len() - 1).min_by_key(length) {
                self.spans.remove(shortest);
            }
        }
    }

    /// What the job has done since the last cycle or task that was booked.
    pub fn unbooked_work(&self, job: &AgentJob) -> PastWork {
        let spent = Spent {
            tokens: job.spent.tokens.saturating_sub(self.booked.tokens),
            cost: (job.spent.cost - self.booked.cost).max(0.0),
            ..Spent::default()
        };
        let last_words = job
            .last_reply
            .as_deref()
            .map(|reply| tail(reply, LAST_WORDS_BYTES).into());
        PastWork {
            spent,
            agent: job.machine.screen.agent.clone(),
            last_words,
        }
    }

    fn book(&mut self, job: &AgentJob) -> PastWork {
        let work = self.unbooked_work(job);
        self.booked = job.spent;
        work
    }

    pub fn note(&mut self, at: Timestamp, notice: &Notice, job: &AgentJob) {
        match notice {
            Notice::CycleCompleted { cycle, duration } => {
                // What a task's cycles cost is booked to the task.
                let work = if job.has_tasks() {
                    PastWork::default()
                } else {
                    self.book(job)
                };
                let cycle = PastCycle {
                    cycle: *cycle,
                    ended_at: at,
                    duration: *duration,
                    work,
                    head: None,
                    checkpoint: None,
                };
                push_bounded(&mut self.cycles, cycle);
            }
            Notice::NeedsPerson { reason, message } => push_bounded(
                &mut self.calls,
                Call {
                    at,
                    message: message.clone(),
                    reason: Some(*reason),
                },
            ),
            Notice::DialogDeclined { kind, asks } => {
                let message = asks
                    .clone()
                    .unwrap_or_else(|| AgentState::Blocked.with_kind(*kind));
                push_bounded(
                    &mut self.declined,
                    Call {
                        at,
                        message,
                        reason: None,
                    },
                );
            }
            Notice::AgentSwitched { to, reason } => {
                push_bounded(
                    &mut self.switches,
                    PastSwitch {
                        at,
                        to: to.clone(),
                        reason: reason.clone(),
                    },
                );
            }
            _ => {}
        }
    }

    pub fn note_task_ended(&mut self, id: &str, job: &AgentJob) {
        let work = self.book(job);
        push_bounded(
            &mut self.tasks,
            PastTask {
                id: id.into(),
                work,
            },
        );
    }

    pub fn note_quota(&mut self, at: Timestamp, agent: usize, window: &QuotaWindow) {
        let last = self
            .quota
            .iter()
            .rfind(|past| past.agent == agent && past.window.name == window.name);
        if last.is_none_or(|past| past.window.used_percent.round() != window.used_percent.round()) {
            push_bounded(
                &mut self.quota,
                PastQuota {
                    at,
                    agent,
                    window: window.clone(),
                },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Activity::*;

    fn at(seconds: u64) -> Timestamp {
        Timestamp::UNIX_EPOCH + Period::seconds(seconds)
    }

    #[test]
    fn totals_stay_exact_while_spans_stay_bounded() {
        let mut history = History::new(at(0));
        (1..=4000).for_each(|second| {
            history.advance(at(second), if second % 2 == 1 { Working } else { Waiting })
        });
        assert_eq!(
            (history.spans.len(), history.totals[&Working]),
            (KEPT, Period::seconds(2000))
        );
    }
}
