//! The lines with which a run opens: when it ends, what bounds it, and what is likely to stall it.

use std::path::Path;

use super::witness::{KnownFigures, likely_stalls};
use crate::detect::Profile;
use crate::policy::backlog::{Backlog, TaskList, TaskStatus};
use crate::session::{Session, Setup};
use crate::settings::Settings;
use crate::text::{counted, one_line};
use crate::time::{Period, Timestamp, clock_time};

const MAX_CHECKS_SHOWN: usize = 20;

/// An agent of the run, as far as it is known before the first key.
pub struct KnownAgent<'a> {
    pub argv: &'a [String],
    pub profile: &'a Profile,
    pub figures: KnownFigures,
}

pub fn opening_lines(
    setup: &Setup,
    session: &Session,
    agents: &[KnownAgent],
    dir: &Path,
    now: Timestamp,
) -> Vec<String> {
    let settings = &setup.settings;
    let started_at = session.first().machine.started_at.unwrap_or(now);
    let mut lines = vec![
        match setup.host.deadline(&settings.machine, Some(started_at)) {
            Some((at, _)) => {
                let left = Period::minutes(Period::between(now, at).as_millis().div_ceil(60_000));
                format!(
                    "deadline: {}, in {left}; no new work begins after it",
                    clock_time(at, now, &jiff::tz::TimeZone::system())
                )
            }
            None => "deadline: none".into(),
        },
    ];
    lines.push(format!("caps: {}", caps(settings, session).join(", ")));
    if let Some((list, backlog)) = setup.tasks.as_ref().zip(session.backlog.as_ref()) {
        lines.extend(backlog_lines(list, backlog, settings));
    }
    if setup.agents.len() > 1 {
        lines.push(format!(
            "fallback, if a limit lasts over {}: {}",
            settings.fallback_after,
            setup.agents[1..].join(", then ")
        ));
    }
    lines.push(plan_line(settings));
    lines.push(match settings.machine.decline_after {
        Period::ZERO => "a permission dialog or a question waits for you, however long; --set decline_after=10m declines it".into(),
        wait => format!("a permission dialog or a question is declined after {wait}; any other dialog waits for you"),
    });
    for agent in agents {
        lines.extend(likely_stalls(
            agent.argv,
            agent.profile,
            dir,
            setup.tasks.is_none(),
        ));
        for (is_set, what, known) in [
            (
                !settings.reserve.is_zero(),
                "no reserve can be kept",
                &agent.figures.quota,
            ),
            (
                settings.max_tokens > 0,
                "max_tokens cannot be kept",
                &agent.figures.tokens,
            ),
            (
                settings.max_cost > 0.0,
                "max_cost cannot be kept",
                &agent.figures.cost,
            ),
        ] {
            if let (true, Err(cause)) = (is_set, known) {
                lines.push(format!("{what} with {}: {cause}", agent.profile.name));
            }
        }
    }
    lines
}

fn plan_line(settings: &Settings) -> String {
    let rows = settings.machine.plan_choice.describe();
    if !settings.machine.auto_accept || rows.is_empty() {
        return "a plan waits for you".into();
    }
    format!(
        "a plan is accepted with the first of these that it offers: {}",
        rows.join("; ")
    )
}

fn caps(settings: &Settings, session: &Session) -> Vec<String> {
    let (config, has_tasks) = (&settings.machine, session.backlog.is_some());
    let has_goal = has_tasks || session.first().goal().is_some();
    let caps = [
        (
            !has_tasks && config.max_cycles > 0,
            counted(config.max_cycles, "cycle"),
        ),
        (
            !has_goal && config.max_idle_cycles > 0,
            format!("{} in a row without progress", config.max_idle_cycles),
        ),
        (
            has_goal && settings.max_turns > 0,
            format!(
                "{} for {}",
                counted(settings.max_turns, "turn"),
                if has_tasks { "each task" } else { "the goal" }
            ),
        ),
        (
            settings.max_tokens > 0,
            counted(settings.max_tokens, "token"),
        ),
        (settings.max_cost > 0.0, format!("${}", settings.max_cost)),
        (
            !settings.reserve.is_zero(),
            format!("a reserve of {} of the quota", settings.reserve),
        ),
    ];
    let caps: Vec<_> = caps
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, text)| text)
        .collect();
    if caps.is_empty() {
        vec!["none".into()]
    } else {
        caps
    }
}

/// Checks are commands that run with the user's rights, so they are shown before any runs.
fn backlog_lines(list: &TaskList, backlog: &Backlog, settings: &Settings) -> Vec<String> {
    let mut open = backlog.rows(list);
    let total = open.len();
    open.retain(|row| matches!(row.record.status, TaskStatus::Open | TaskStatus::Running));
    let verifier = if settings.uses_verifier() {
        "a verifier judges each"
    } else {
        "the verifier is off"
    };
    let mut lines = vec![format!(
        "tasks: {} open of {}; {verifier}",
        open.len(),
        total
    )];
    lines.extend(list.warnings.iter().cloned());
    if backlog.skips_first_checks && !list.checks.is_empty() {
        lines.push(match settings.junit.trim() {
            "" => "the shared checks must still pass after each task, so a test that is red already fails every task \
                   until one mends it; --set junit=FILE judges test by test".into(),
            file => format!("the tests are judged one by one from {file}: only those that fail already may fail"),
        });
    }
    let mut checks: Vec<_> = list
        .checks
        .iter()
        .map(|check| ("every task".to_owned(), check))
        .collect();
    for task in open.iter().map(|row| row.task) {
        checks.extend(
            task.goal
                .checks
                .iter()
                .map(|check| (format!("task {}", task.id), check)),
        );
    }
    lines.extend(
        checks
            .iter()
            .take(MAX_CHECKS_SHOWN)
            .map(|(whose, check)| format!("check for {whose}: {}", one_line(check, 2000))),
    );
    if checks.len() > MAX_CHECKS_SHOWN {
        lines.push(format!(
            "{} more checks are listed by `codeman tasks --json`",
            checks.len() - MAX_CHECKS_SHOWN
        ));
    }
    lines
}
