//! The text of `status` in its three lengths, and the line that `attach` shows.

use super::status::{GoalView, Health, JobStatus, RunStatus};
use super::summary;
use super::words::{self, WallClock, count};
use crate::os::run_id;
use crate::text::one_line;
use crate::verdict::name_of;

/// Like `shop: working ↻7`, for a status bar.
pub fn short(run: &RunStatus) -> String {
    let state = run.state_of(&run.foremost);
    let state = match run.health {
        Health::Dead => state.to_uppercase(),
        Health::NeedsPerson => format!("{state}!"),
        _ => state,
    };
    let progress = match run.tasks {
        Some(tasks) => format!("{}/{}", tasks.done, tasks.total),
        None => format!("↻{}", run.cycles),
    };
    // A tmux target is a name that the user chose, but the start of a command says little.
    let name = if run_id::is_of_a_pane(&run.id) {
        &run.target
    } else {
        &run.name
    };
    format!("{}: {state} {progress}", one_line(name, 16))
}

/// The state, the cycle, the deadline and the task. The task is last, since a narrow terminal cuts the end off.
pub fn one_line_of(run: &RunStatus, job: &JobStatus, clock: &WallClock) -> String {
    let mut parts = vec![run.state_of(job), format!("cycle {}", job.cycle)];
    parts.extend(run.deadline.map(|at| format!("until {}", clock.time(at))));
    parts.extend(
        run.tasks
            .map(|tasks| format!("{}/{} done", tasks.done, tasks.total)),
    );
    parts.extend(job.task.as_deref().map(|task| one_line(task, 120)));
    parts.join(" | ")
}

/// One line for a list of past runs.
pub fn listed(run: &RunStatus, clock: &WallClock) -> String {
    let mut facts = vec![summary::outcome(run)];
    facts.extend(words::spent(run.spent));
    let (began, health) = (clock.dated(run.started_at), health(run));
    format!(
        "{}  {began}  {health:12}  {}: {}",
        run.key,
        one_line(&run.name, 40),
        facts.join(", ")
    )
}

fn health(run: &RunStatus) -> String {
    name_of(&run.health).replace('_', " ")
}

fn field(name: &str, value: impl AsRef<str>) -> String {
    format!("  {name:9}{}", value.as_ref())
}

pub fn long(run: &RunStatus, clock: &WallClock) -> String {
    let process = if run.alive {
        format!("pid {}", run.pid)
    } else {
        "not running".into()
    };
    let mut lines = vec![
        format!(
            "{}  {}  in {}",
            one_line(&run.name, 60),
            run.key,
            run.dir.display()
        ),
        field("run", format!("{}: {}", run.id, one_line(&run.target, 60))),
        field(
            "health",
            format!(
                "{}, {process}; {} done",
                health(run),
                count(run.cycles, "cycle")
            ),
        ),
    ];
    lines.extend(run.tasks.map(|tasks| field("tasks", words::tasks(tasks))));
    lines.extend(
        run.ending
            .as_ref()
            .map(|ending| field("stopped", one_line(ending, 400))),
    );
    if let Some(at) = run.deadline
        && run.ending.is_none()
    {
        lines.push(field(
            "deadline",
            format!("{}, {}", clock.time(at), clock.left(at)),
        ));
    }
    let spent = words::spent(run.spent);
    if !spent.is_empty() {
        lines.push(field("spent", spent.join(", ")));
    }
    for share in &run.quota {
        let reset = share
            .resets_at
            .map(|at| format!(", resets {}", clock.time(at)));
        lines.push(field(
            "quota",
            format!("{} used{}", words::quota(share), reset.unwrap_or_default()),
        ));
    }
    for job in &run.jobs {
        let indent = if run.jobs.len() > 1 { "  " } else { "" };
        let of_job = job_lines(run, job, clock);
        if run.jobs.len() > 1 && !of_job.is_empty() {
            lines.push(format!("  job {}", job.job));
        }
        lines.extend(of_job.iter().map(|line| format!("{indent}{line}")));
    }
    lines.join("\n")
}

fn job_lines(run: &RunStatus, job: &JobStatus, clock: &WallClock) -> Vec<String> {
    let mut lines = Vec::new();
    // A goal's own lines say what it is.
    if job.goal.is_none() || run.tasks.is_some() {
        lines.extend(
            job.task
                .as_deref()
                .map(|task| field("task", one_line(task, 100))),
        );
    }
    if run.ending.is_none() {
        lines.push(field(
            "state",
            format!("{}; {}", job.state.with_kind(job.kind), job.step),
        ));
        lines.push(field("waits", format!("for {}", clock.wait(job))));
        lines.extend(
            job.context_percent
                .map(|percent| field("context", format!("{percent}% full"))),
        );
    }
    if let Some(dialog) = &job.dialog {
        lines.extend(
            dialog
                .asks
                .as_deref()
                .map(|asks| field("asks", one_line(asks, 400))),
        );
        for (number, choice) in (1..).zip(&dialog.choices) {
            lines.push(field("", format!("{number}. {}", one_line(choice, 100))));
        }
        lines.push(field(
            "answer",
            format!("codeman answer {}", run.flags_for(job)),
        ));
    }
    lines.extend(
        job.last_reply
            .as_deref()
            .map(|reply| field("said", words::ending(reply, 200))),
    );
    if let Some(goal) = &job.goal
        && run.tasks.is_none()
    {
        lines.extend(
            goal_lines(goal, clock)
                .iter()
                .map(|line| format!("  {line}")),
        );
    }
    lines
}

/// The goal's status and text, and then a line for each verdict.
pub fn goal_lines(goal: &GoalView, clock: &WallClock) -> Vec<String> {
    let mut status = name_of(&goal.status);
    if let Some(reason) = &goal.reason {
        status += &format!(" ({})", one_line(reason, 200));
    }
    if let Some(change) = goal.pending {
        status += &format!(", {change} pending");
    }
    let mut lines = vec![format!(
        "goal     {status}: {}",
        one_line(&goal.spec.main_goal, 100)
    )];
    for past in &goal.verdicts {
        let (at, verdict) = (clock.time(past.at), name_of(&past.judgement.verdict));
        let details = one_line(&past.judgement.details, 120);
        lines.push(format!("  {at}  {verdict} by the {}: {details}", past.by));
    }
    lines
}
