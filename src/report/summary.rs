//! The sentences that open a report: the outcome and the totals.

use super::morning::{AgentSpell, Report, Stage};
use super::status::{Health, RunStatus};
use super::words::{self, WallClock, count};
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::name_of;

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
