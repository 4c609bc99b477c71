//! `codeman attach`

use std::process::ExitCode;

use anyhow::Result;

use super::which::WhichArgs;
use super::{output, watch};
use crate::report::overview::Run;
use crate::report::words::WallClock;
use crate::report::{describe, summary};
use crate::supervisor::detach;

/// Show a live run's agent on this terminal; leaving does not end the run
///
/// A detached run is shown in its tmux session, and a run with --tmux in its agent's pane. Any other run, and one with
/// several jobs, is shown in the live view.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman attach
  codeman attach --run shop")]
pub struct Args {
    /// Only print the line that a detached run shows at the bottom of its session
    #[arg(long, hide = true)]
    line: bool,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let run = args.which.live()?;
    let (status, server) = (run.status(), args.which.socket.server());
    if args.line {
        let line = describe::one_line_of(&status, &status.foremost, &WallClock::here());
        output::line(output::for_tmux(&line))?;
        return Ok(ExitCode::SUCCESS);
    }
    run.refuse_own_agent()?;
    match detach::viewer_of(&status, &server) {
        Some(viewer) => viewer.show()?,
        None => return watch::run(&server, Some(&status.key), status.jobs.len() == 1),
    }
    let status = Run::find(Some(&status.key), false)?.status();
    if status.alive && status.ending.is_none() {
        output::note("the run goes on");
    } else {
        let standing = summary::standing(&status, &WallClock::here());
        output::note(format_args!("{standing}; `codeman report` has the details"));
    }
    Ok(ExitCode::SUCCESS)
}
