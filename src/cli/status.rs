//! `codeman status`

use std::process::ExitCode;

use anyhow::Result;

use super::which::WhichArgs;
use super::{output, timeline};
use crate::report::overview::{Health, Run, Status};
use crate::text::one_line;
use crate::verdict::name_of;

/// List every run: its state, what it waits for, and whether it is alive
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman status
  codeman status --json | jq '.[] | select(.health == \"needs_person\")'
  tmux set -g status-right '#(codeman status --short)'")]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Print the unfinished runs on one line, for a status bar
    #[arg(long, conflicts_with = "json")]
    short: bool,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (runs, unreadable) = if args.which.is_given() {
        (vec![args.which.any()?], Vec::new())
    } else {
        Run::all()?
    };
    unreadable
        .iter()
        .for_each(|error| output::note(format_args!("{error:#}")));
    let statuses: Vec<_> = runs.iter().map(Run::status).collect();
    if args.json {
        output::json(&statuses)?;
    } else if args.short {
        let unfinished = statuses.iter().filter(|it| it.stop_reason.is_none());
        output::line(unfinished.map(short).collect::<Vec<_>>().join(" | "))?;
    } else if statuses.is_empty() {
        output::note("no runs; `codeman run --tmux TARGET` starts one");
    } else {
        output::line(statuses.iter().map(long).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn agent_state(status: &Status) -> String {
    status.state.with_kind(status.kind)
}

fn short(status: &Status) -> String {
    let state = match status.health {
        Health::Dead => "DEAD".into(),
        Health::NeedsPerson => format!("{}!", agent_state(status)),
        _ if status.paused => "paused".into(),
        _ => agent_state(status),
    };
    // To tmux a single # starts a format.
    format!(
        "{}: {state} ↻{}",
        one_line(&status.target, 16),
        status.cycles
    )
    .replace('#', "##")
}

fn long(status: &Status) -> String {
    let supervisor = if status.alive {
        format!("pid {}", status.pid)
    } else {
        "not running".into()
    };
    let mut lines = vec![
        format!(
            "{}  {}  in {}",
            status.id,
            one_line(&status.target, 40),
            status.dir.display()
        ),
        format!(
            "  health   {}, {supervisor}",
            name_of(&status.health).replace('_', " ")
        ),
        format!(
            "  state    {}; {}; {} cycles done",
            agent_state(status),
            name_of(&status.phase),
            status.cycles
        ),
    ];
    lines.push(match (&status.ending, status.waiting_until) {
        (Some(ending), _) => format!("  stopped  {ending}"),
        (None, Some(until)) => format!(
            "  waits    for {}, until {}",
            status.waiting_for,
            timeline::clock(until)
        ),
        (None, None) => format!("  waits    for {}", status.waiting_for),
    });
    lines.extend(
        status
            .goal
            .iter()
            .flat_map(super::goal::summary)
            .map(|line| format!("  {line}")),
    );
    lines.join("\n")
}
