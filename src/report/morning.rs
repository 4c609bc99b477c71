//! How a run went. This is the JSON of `report`, and what its text and its page are made from.
//!
//! A run's time is divided into *stages*: the tasks of its backlog, or else its cycles and the work after the last one.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Changes;
use super::status::{QuotaShare, RunStatus, Spending};
use crate::policy::goal::Flag;
use crate::session::history::{Activity, Call, PastCycle, Span};
use crate::time::{Period, Timestamp};

#[derive(Serialize, JsonSchema)]
pub struct Report {
    #[serde(flatten)]
    pub status: RunStatus,
    /// What the run achieved, in a few words.
    pub outcome: String,
    /// What needs a person now, the most urgent first.
    pub to_do: Vec<NextStep>,
    pub stages: Vec<Stage>,
    /// All that differs between the start and the end of the run; null outside git.
    pub changes: Option<Changes>,
    /// What was not committed when the run ended, or is not now if it goes on; null outside git.
    pub uncommitted: Option<Changes>,
    /// For each activity, summed over the jobs.
    pub seconds: BTreeMap<Activity, f64>,
    /// Of the first job.
    pub timeline: Vec<Span>,
    pub job_timelines: Vec<JobTimeline>,
    pub cycle_log: Vec<PastCycle>,
    /// Short hash and subject; null outside git.
    pub commits: Option<Vec<String>>,
    pub needed_person: Vec<Call>,
    /// The dialogs that nobody answered in time, with what they asked.
    pub declined: Vec<Call>,
    /// Who worked from when, if a fallback agent took over.
    pub agents: Vec<AgentSpell>,
    pub quota_log: Vec<QuotaPoint>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct NextStep {
    pub what: String,
    /// The id of the task that it is about.
    pub task: Option<String>,
    /// The lines of a check that name what failed, a task's flags, or its whole question.
    pub output: Vec<String>,
    /// For a shell in the folder in which the report was made.
    pub command: Option<String>,
    pub decisions: Vec<Decision>,
}

/// What a person can decide about a task.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Decision {
    /// `accept`, `reject`, `retry` or `answer`.
    pub name: &'static str,
    /// For a shell in any folder.
    pub command: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StageResult {
    #[default]
    Done,
    Held,
    Asked,
    Failed,
    Skipped,
    /// It was under way when the run stopped.
    Unfinished,
    Running,
    Open,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Stage {
    /// The id of a backlog's task; null for a cycle.
    pub task: Option<String>,
    pub title: String,
    pub result: StageResult,
    /// Why it is not done, in one line.
    pub reason: Option<String>,
    /// The end of what the failed check or the verifier said.
    pub failure: Option<String>,
    /// All that the agent has asked.
    pub question: Option<String>,
    /// The checks that a done or held task has passed.
    pub checks: Vec<String>,
    /// What the verifier said in passing it.
    pub verdict: Option<String>,
    /// What the person said when they retried or rejected it.
    pub note: Option<String>,
    pub decisions: Vec<Decision>,
    /// What a person should look at in a task's change.
    pub flags: Vec<Flag>,
    /// The branch that holds a task's work, if that has not landed.
    pub branch: Option<String>,
    pub job: Option<usize>,
    pub agent: Option<String>,
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Timestamp>,
    pub duration: Option<Period>,
    #[serde(flatten)]
    pub spent: Spending,
    pub last_words: Option<String>,
    /// The ref of the checkpoint at its end.
    pub checkpoint: Option<String>,
    /// Null if git does not know them, and for all but the newest 200 stages.
    pub changes: Option<Changes>,
}

#[derive(Serialize, JsonSchema)]
pub struct JobTimeline {
    pub job: usize,
    /// Each lasts until the next, and the last until the run's `updated_at`.
    pub spans: Vec<Span>,
}

#[derive(Serialize, JsonSchema)]
pub struct AgentSpell {
    #[schemars(with = "String")]
    pub from: Timestamp,
    pub job: usize,
    /// Its command.
    pub agent: String,
    /// Why it took over; null for the first.
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct QuotaPoint {
    #[schemars(with = "String")]
    pub at: Timestamp,
    #[serde(flatten)]
    pub share: QuotaShare,
}

impl Report {
    /// How long the jobs spent on each activity that is worth a mention.
    pub fn activities(&self) -> Vec<(Activity, Period)> {
        let mut lengths = Vec::new();
        for (activity, seconds) in &self.seconds {
            if *seconds >= 0.5 || *activity == Activity::Working {
                lengths.push((*activity, Period::millis((seconds * 1000.0) as u64)));
            }
        }
        lengths
    }

    /// All commits if the stages leave some out, as those without a checkpoint do, and else none.
    pub fn commits_to_list(&self) -> &[String] {
        let changes = self.stages.iter().flat_map(|stage| &stage.changes);
        let in_stages: BTreeSet<_> = changes.flat_map(|changes| &changes.commits).collect();
        let commits = self.commits.as_deref().unwrap_or_default();
        if commits.iter().all(|commit| in_stages.contains(commit)) {
            &[]
        } else {
            commits
        }
    }
}

impl StageResult {
    pub fn word(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Held => "held",
            Self::Asked => "asked",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Unfinished => "unfinished",
            Self::Running => "running",
            Self::Open => "open",
        }
    }
}

impl Stage {
    pub fn needs_person(&self) -> bool {
        match self.result {
            StageResult::Held | StageResult::Asked | StageResult::Failed => true,
            StageResult::Done => !self.flags.is_empty(),
            _ => false,
        }
    }

    /// Where there is no room for all stages, the lowest are kept.
    fn rank(&self) -> u8 {
        match self.result {
            _ if self.needs_person() => 0,
            StageResult::Unfinished | StageResult::Running => 1,
            StageResult::Skipped => 3,
            StageResult::Open => 4,
            _ => 2,
        }
    }

    /// A task's id and title, or a cycle's title.
    pub fn heading(&self) -> String {
        match &self.task {
            Some(id) => format!("[{id}] {}", self.title),
            None => self.title.clone(),
        }
    }
}

/// The positions of at most `limit` stages, in their order: failures first, then the newest work, then the next tasks.
pub fn worth_showing(stages: &[Stage], limit: usize) -> Vec<usize> {
    let mut chosen: Vec<_> = (0..stages.len()).collect();
    chosen.sort_by_key(|at| (stages[*at].rank(), std::cmp::Reverse(stages[*at].ended_at)));
    chosen.truncate(limit);
    chosen.sort_unstable();
    chosen
}

impl JobTimeline {
    /// The activity that took most of each of `width` equal parts of the time from `start` to `end`.
    pub fn parts(&self, start: Timestamp, end: Timestamp, width: u64) -> Vec<Activity> {
        let whole = Period::between(start, end).as_millis().max(1);
        // Times are scaled by `width`, so that each part is `whole` long and nothing is rounded.
        let offset = |at| Period::between(start, at).as_millis().min(whole) * width;
        let mut shares = vec![BTreeMap::<Activity, u64>::new(); width as usize];
        let ends = self.spans.iter().skip(1).map(|span| span.from).chain([end]);
        for (span, until) in self.spans.iter().zip(ends) {
            let (from, to) = (offset(span.from), offset(until));
            for part in from / whole..to.div_ceil(whole) {
                let overlap = to
                    .min((part + 1) * whole)
                    .saturating_sub(from.max(part * whole));
                *shares[part as usize].entry(span.activity).or_default() += overlap;
            }
        }
        let longest = |share: BTreeMap<Activity, u64>| {
            let most = share.into_iter().max_by_key(|(_, length)| *length);
            most.map_or(Activity::Off, |(activity, _)| activity)
        };
        shares.into_iter().map(longest).collect()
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
    fn each_part_of_a_timeline_shows_what_took_most_of_it() {
        let spans = [(10, Waiting), (11, Working), (29, Blocked), (31, Limited)]
            .map(|(from, activity)| Span {
                from: at(from),
                activity,
            })
            .into();
        let parts = JobTimeline { job: 1, spans }.parts(at(0), at(50), 5);
        assert_eq!(parts, [Off, Working, Working, Limited, Limited]);
    }

    #[test]
    fn an_old_failure_is_shown_before_newer_work() {
        use StageResult::*;
        let stages: Vec<_> = [Failed, Done, Done, Done, Open]
            .into_iter()
            .zip(0..)
            .map(|(result, end)| Stage {
                result,
                ended_at: Some(at(end)),
                ..Stage::default()
            })
            .collect();
        assert_eq!(worth_showing(&stages, 3), [0, 2, 3]);
    }
}
