//! The sentences that open a report: the outcome, the totals, and what a person should do now.

use super::changes::for_shell;
use super::morning::{AgentSpell, NextStep, Report, Stage, StageResult};
use super::status::{Health, JobStatus, RunStatus};
use super::words::{self, WallClock, count};
use crate::machine::Attention;
use crate::session::history::Call;
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::name_of;

/// Beyond these, failed tasks are only counted, so that the list fits the first screen.
const MAX_FLAGGED_NAMED: usize = 20;
const MAX_FAILURES_NAMED: usize = 3;

/// Like `4 of 5 tasks done, 1 failed`.
pub fn outcome(status: &RunStatus) -> String {
    let cycles = count(status.cycles, "cycle");
    match (status.tasks, &status.foremost.goal, status.health) {
        (Some(tasks), ..) => words::tasks(tasks),
        (_, Some(_), Health::Finished) => "the goal is met".into(),
        (_, Some(_), Health::GaveUp) => "the goal is not met".into(),
        (_, Some(goal), _) => format!("the goal is {}", name_of(&goal.status)),
        (.., Health::Finished) if status.cycles == 0 => "finished".into(),
        (.., Health::GaveUp) if status.cycles == 0 => "gave up".into(),
        (.., Health::Finished) => format!("finished after {cycles}"),
        (.., Health::GaveUp) => format!("gave up after {cycles}"),
        _ => format!("{cycles} done so far"),
    }
}

/// Why the run stopped, or what it is waiting for.
pub fn standing(status: &RunStatus, clock: &WallClock) -> String {
    match (&status.ending_without_counts, status.health) {
        (Some(ending), _) => format!("Stopped: {ending}"),
        (None, Health::Dead) => "Not finished: codeman was interrupted".into(),
        (None, _) => format!(
            "Not finished: it waits for {}",
            clock.wait(&status.foremost)
        ),
    }
}

/// Like `2026-12-25 23:02 to 2026-12-26 03:41 (4h39m)`.
pub fn period(status: &RunStatus, clock: &WallClock) -> String {
    let (from, to) = (status.started_at, status.updated_at);
    let seen_from_start = WallClock {
        zone: clock.zone.clone(),
        now: from,
    };
    let length = words::length(Period::between(from, to));
    format!(
        "{} to {} ({length})",
        clock.dated(from),
        seen_from_start.time(to)
    )
}

/// What the whole run made and spent.
pub fn totals(report: &Report) -> Vec<String> {
    let mut totals = Vec::new();
    totals.extend(
        report
            .commits
            .as_ref()
            .map(|commits| count(commits.len(), "commit")),
    );
    totals.extend(report.changes.as_ref().map(|changes| changes.lines()));
    let spent = words::spent(report.status.spent);
    if spent.is_empty() {
        totals.push("tokens and cost not reported".into());
    }
    totals.extend(spent);
    if report.status.paid_credits {
        totals.push("paid credits were used".into());
    }
    totals
}

/// What one stage took, made and spent.
pub fn figures(stage: &Stage) -> Vec<String> {
    let mut figures = Vec::new();
    figures.extend(stage.duration.map(words::length));
    figures.extend(stage.changes.as_ref().map(|changes| changes.lines()));
    figures.extend(words::spent(stage.spent));
    figures
}

/// `still_uncommitted` is the number of files that the run left uncommitted, unless somebody has committed since.
pub fn to_do(
    status: &RunStatus,
    stages: &[Stage],
    calls: &[Call],
    still_uncommitted: usize,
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
        output: Vec::new(),
    };
    if status.health == Health::Dead && !status.past {
        steps.push(step(
            "Resume the run, with the same `codeman run` command".into(),
            None,
        ));
    }

    let with = |result| {
        stages
            .iter()
            .filter(move |stage| stage.task.is_some() && stage.result == result)
    };
    for stage in with(StageResult::Asked)
        .chain(with(StageResult::Failed))
        .take(MAX_FAILURES_NAMED)
    {
        let reason = stage.reason.as_deref().unwrap_or("see below");
        let what = format!(
            "{} failed: {}",
            one_line(&stage.heading(), 50),
            one_line(reason, 160)
        );
        let look = |branch: &String| format!("git diff HEAD...{}", for_shell(branch));
        let output = words::last_lines(stage.failure.as_deref().unwrap_or_default(), 2);
        steps.push(NextStep {
            what,
            output: output.iter().map(|line| one_line(line, 140)).collect(),
            command: stage.branch.as_ref().map(look),
        });
    }
    if let more @ 1.. = with(StageResult::Failed)
        .count()
        .saturating_sub(MAX_FAILURES_NAMED)
    {
        steps.push(step(
            format!("{} failed; see below", count(more, "more task")),
            None,
        ));
    }

    let flagged = stages
        .iter()
        .filter(|stage| stage.result == StageResult::Done && !stage.flags.is_empty());
    for stage in with(StageResult::Held)
        .chain(flagged)
        .take(MAX_FLAGGED_NAMED)
    {
        let flags = stage
            .flags
            .iter()
            .map(|flag| one_line(&flag.to_string(), 200));
        let verb = match stage.result {
            StageResult::Held => "is held on its branch; look at it, and merge it if it is right",
            _ => "has landed with a flag; look at it",
        };
        steps.push(NextStep {
            what: format!("{} {verb}", one_line(&stage.heading(), 50)),
            output: flags.collect(),
            command: stage.changes.as_ref().map(|changes| changes.show.clone()),
        });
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
        steps.push(step(what, Some("git status --short".into())));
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
        output: Vec::new(),
    })
}

/// Like ` at 03:12, by codex in job 2`. The agent and the job are named only where there was more than one.
pub fn when_and_who(report: &Report, stage: &Stage, clock: &WallClock) -> String {
    let mut text = String::new();
    if let Some(at) = stage.ended_at {
        text += &format!(" at {}", clock.time(at));
    }
    if let Some(agent) = &stage.agent
        && !report.agents.is_empty()
    {
        text += &format!(", by {}", one_line(agent, 40));
    }
    if let Some(job) = stage.job
        && report.status.jobs.len() > 1
    {
        text += &format!(", in job {job}");
    }
    text
}

/// Like `codex, in job 2: claude is at a usage limit`.
pub fn spell(report: &Report, spell: &AgentSpell) -> String {
    let mut text = one_line(&spell.agent, 80);
    if report.status.jobs.len() > 1 {
        text += &format!(", in job {}", spell.job);
    }
    if let Some(reason) = &spell.reason {
        text += &format!(": {}", one_line(reason, 200));
    }
    text
}
