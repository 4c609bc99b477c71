//! `codeman status`

use std::process::ExitCode;

use anyhow::Result;

use super::which::WhichArgs;
use super::{output, watch};
use crate::report::describe;
use crate::report::overview::Run;
use crate::report::words::WallClock;

/// List the runs: their state, what they wait for, and what they have spent
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman status
  codeman status --watch
  codeman status --all
  codeman status --json | jq '.[] | select(.health == \"needs_person\")'
  tmux set -g status-right '#(codeman status --short)'")]
pub struct Args {
    /// Show a live view, with keys to attach, answer, pause and stop
    #[arg(long, conflicts_with_all = ["json", "short", "all"])]
    watch: bool,
    /// List every run of the last 30 days, one to a line, with the key that picks it
    #[arg(long, conflicts_with_all = ["short", "run", "tmux"])]
    all: bool,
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
    let chosen = args
        .which
        .is_given()
        .then(|| args.which.any())
        .transpose()?;
    if args.watch {
        let only = chosen.map(|run| run.key());
        return watch::run(&args.which.socket.server(), only.as_deref(), false);
    }
    let (runs, unreadable) = match chosen {
        Some(run) => (vec![run], Vec::new()),
        None if args.all => Run::all_and_past()?,
        None => Run::all()?,
    };
    for error in unreadable {
        output::note(format_args!("{error:#}"));
    }
    let (statuses, clock): (Vec<_>, _) =
        (runs.iter().map(Run::status).collect(), WallClock::here());
    if args.json {
        output::json(&statuses)?;
    } else if args.short {
        let unfinished = statuses.iter().filter(|it| it.stop_reason.is_none());
        let parts: Vec<_> = unfinished.map(describe::short).collect();
        output::line(output::for_tmux(&parts.join(" | ")))?;
    } else if statuses.is_empty() {
        output::note("no runs; `codeman run` starts one");
    } else if args.all {
        for status in &statuses {
            output::line(describe::listed(status, &clock))?;
        }
    } else {
        let blocks: Vec<_> = statuses
            .iter()
            .map(|it| describe::long(it, &clock))
            .collect();
        output::line(blocks.join("\n\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}
