//! `codeman report`

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::which::WhichArgs;
use crate::report::text::TextStyle;
use crate::report::words::WallClock;
use crate::report::{html, text};

/// Show how a run went: what was done, what was not and why, the cost, and what to do now
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman report
  codeman report --html > night.html
  codeman report --run 3fa9c1e2 --json")]
pub struct Args {
    /// Print one JSON object, with every task and cycle
    #[arg(long)]
    json: bool,
    /// Print a web page with charts and diffs, as one file that loads nothing
    #[arg(long, conflicts_with = "json")]
    html: bool,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (run, clock) = (args.which.any()?, WallClock::here());
    if args.json {
        output::json(&run.report(html::ROOM.stages, false))?;
    } else if args.html {
        output::trusted(html::render(&run.report(html::ROOM.stages, true), &clock))?;
    } else {
        let style = TextStyle {
            clock,
            colour: output::wants_colour(),
            width: output::width(),
        };
        output::trusted(text::render(&run.report(text::ROOM.stages, false), &style))?;
    }
    Ok(ExitCode::SUCCESS)
}
