//! What a person should do now, and the commands that do it.

use super::morning::{Decision, NextStep, Stage, StageResult};
use super::status::{Health, JobStatus, RunStatus};
use super::words::{self, count};
use crate::machine::Attention;
use crate::policy::goal::telling_lines;
use crate::session::history::Call;
use crate::text::one_line;

/// Beyond these, tasks of one kind are only counted. Failures are often alike, and the list should fit the first screen.
const MAX_TASKS_NAMED: usize = 20;
const MAX_FAILURES_NAMED: usize = 3;

/// Only the decisions that `ctl` takes for a task with this result.
pub fn decisions(status: &RunStatus, id: &str, result: StageResult) -> Vec<Decision> {
    let decision = |name, order: &str, rest: &str| Decision {
        name,
        command: format!(
            "codeman ctl {order} {} --run {}{rest}",
            shlex::try_quote(id).unwrap_or_default(),
            status.key
        ),
    };
    let plain = |order: &'static str| decision(order, order, "");
    match result {
        StageResult::Done => vec![plain("reject")],
        // A newer run has taken the other tasks over.
        _ if status.past => Vec::new(),
        StageResult::Held => ["accept", "retry", "reject"].map(plain).into(),
        StageResult::Asked => vec![decision("answer", "retry", " --note 'YOUR ANSWER'")],
        StageResult::Failed => vec![plain("retry")],
        _ => Vec::new(),
    }
}

/// `still_uncommitted` is the number of files that the run left uncommitted, unless somebody has committed since.
pub fn steps(
    status: &RunStatus,
    stages: &[Stage],
    calls: &[Call],
    still_uncommitted: usize,
    typed_git: &str,
) -> Vec<NextStep> {
    let mut steps = Vec::new();
    if status.goes_on() {
        steps.extend(
            status
                .jobs
                .iter()
                .filter_map(|job| for_live_job(status, job)),
        );
    }
    let step = |what, command| NextStep {
        what,
        command,
        ..NextStep::default()
    };
    if status.health == Health::Dead && !status.past {
        steps.push(step(
            "Resume the run, with the same `codeman run` command".into(),
            None,
        ));
    }

    for (result, limit, what) in [
        (StageResult::Asked, MAX_TASKS_NAMED, "asked"),
        (StageResult::Held, MAX_TASKS_NAMED, "held"),
        (StageResult::Failed, MAX_FAILURES_NAMED, "failed"),
        (StageResult::Done, MAX_TASKS_NAMED, "done with a flag"),
    ] {
        let mut found = stages.iter().filter(|stage| {
            // A goal that is not met has a step of its own, below.
            let is_named = stage.task.is_some() || result == StageResult::Done;
            stage.result == result && stage.needs_person() && is_named
        });
        steps.extend(found.by_ref().take(limit).map(for_stage));
        if let more @ 1.. = found.count() {
            let what = format!(
                "{} {what}; `codeman tasks` lists them",
                count(more, "more task")
            );
            steps.push(step(what, None));
        }
    }

    let left = status.tasks.map_or(0, |tasks| tasks.open + tasks.running);
    if status.ending.is_some() && left > 0 {
        let what = format!(
            "{} still to do; the same `codeman run` command carries on",
            count(left, "task")
        );
        steps.push(step(what, None));
    }
    if status.health == Health::GaveUp && steps.is_empty() {
        let what = "Find out why it gave up; this prints each thing that it saw and did".into();
        steps.push(step(
            what,
            Some(format!("codeman replay --run {}", status.key)),
        ));
    }
    if calls.last().and_then(|call| call.reason) == Some(Attention::NoLastHandOff) {
        let what =
            "The last turn has no hand-off; resume the agent's conversation to see how far it came";
        steps.push(step(what.into(), None));
    }
    if !status.goes_on() && still_uncommitted > 0 {
        let what = format!(
            "Review the uncommitted work in {}",
            count(still_uncommitted, "file")
        );
        steps.push(step(what, Some(format!("{typed_git} status --short"))));
    }
    steps
}

fn for_live_job(status: &RunStatus, job: &JobStatus) -> Option<NextStep> {
    let who = match status.jobs.len() {
        1 => "The agent".into(),
        _ => format!("Job {}", job.job),
    };
    let mut what = format!("{who} waits for {}", job.waiting_for);
    let command = match &job.dialog {
        Some(dialog) if job.needs_person => {
            let asks = dialog.asks.as_deref().map(|asks| one_line(asks, 160));
            if let Some(asks) = asks.filter(|asks| !what.contains(asks)) {
                what += &format!(": {asks}");
            }
            format!("codeman answer {}", status.flags_for(job))
        }
        _ if job.needs_person => format!("codeman attach --run {}", status.key),
        _ if job.paused && job.job == 1 => {
            what = "The run is paused".into();
            format!("codeman ctl resume --run {}", status.key)
        }
        _ => return None,
    };
    Some(NextStep {
        what,
        command: Some(command),
        ..NextStep::default()
    })
}

fn for_stage(stage: &Stage) -> NextStep {
    let (what, output) = match stage.result {
        StageResult::Asked => {
            let question = stage.question.as_deref().unwrap_or_default();
            ("asks:".into(), question.lines().map(String::from).collect())
        }
        StageResult::Failed => {
            let reason = one_line(stage.reason.as_deref().unwrap_or("see below"), 160);
            let lines = telling_lines(stage.failure.as_deref().unwrap_or_default());
            let lines = lines.iter().map(|line| one_line(line, 200));
            (format!("failed: {reason}"), lines.collect())
        }
        result => {
            let mut lines: Vec<_> = stage.flags.iter().map(words::flag).collect();
            if lines.is_empty() {
                lines.extend(stage.reason.clone());
            }
            let what = match result {
                StageResult::Held => "is held until you decide",
                _ => "is done, but has a flag to review",
            };
            (String::from(what), lines)
        }
    };
    let changes = stage.changes.as_ref().filter(|changes| changes.files > 0);
    NextStep {
        what: format!("{} {what}", one_line(&stage.heading(), 80)),
        task: stage.task.clone(),
        output,
        command: changes.map(|changes| changes.show.clone()),
        decisions: stage.decisions.clone(),
    }
}
