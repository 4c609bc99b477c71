//! `codeman attach`

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::which::WhichArgs;
use super::{output, timeline};
use crate::report::overview::Run;
use crate::supervisor::detach::DetachedSession;
use crate::text::one_line;

/// Show a detached run on this terminal; leaving does not end it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman attach
  codeman attach --run shop")]
pub struct Args {
    /// Only print the line that the session shows at its bottom
    #[arg(long, hide = true)]
    line: bool,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let run = args.which.live()?;
    if args.line {
        output::line(status_line(&run))?;
        return Ok(ExitCode::SUCCESS);
    }
    run.refuse_own_agent()?;
    let session = DetachedSession::of(run.record.pid).context("this run was not detached")?;
    add_status_line(&session, &run)?;
    if session.shares_server_with_caller() {
        session.switch_to()?;
    } else {
        ensure!(std::io::stdin().is_terminal(), "attach needs a terminal");
        session.attach()?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn add_status_line(session: &DetachedSession, run: &Run) -> Result<()> {
    session.show_in_status_line(&["attach", "--line", "--run", &run.record.id])
}

fn status_line(run: &Run) -> String {
    let mut parts = vec![format!("cycle {}", run.status().cycles + 1)];
    parts.extend(
        run.record
            .until
            .map(|at| format!("until {}", timeline::clock(at))),
    );
    parts.extend(run.record.task.as_deref().map(|task| one_line(task, 100)));
    // To tmux a single # starts a format.
    parts.join(" | ").replace('#', "##")
}
