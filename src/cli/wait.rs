//! `codeman wait`

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use super::output;
use super::reader::{AgentArgs, SocketArgs};
use crate::pane::Watcher;
use crate::time::Period;
use crate::verdict::AgentState;

/// Wait until the agent in a tmux pane is in one of some states, and print it
///
/// Only the states that you name end the wait, so a script should usually name `error` and `exited` too.
/// Exits 1 after the time-out, or when the pane has closed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman wait --tmux agent && codeman send --tmux agent 'Next task'
  codeman wait --tmux agent --until idle,blocked,error --timeout 2h")]
pub struct Args {
    /// The pane
    #[arg(long, value_name = "TARGET")]
    tmux: String,
    /// The states to wait for: separate them by commas, or repeat the flag
    #[arg(
        long,
        value_name = "STATE",
        value_delimiter = ',',
        default_value = "idle"
    )]
    until: Vec<AgentState>,
    /// How long to wait
    #[arg(long, value_name = "DURATION", default_value = "12h")]
    timeout: Period,
    /// Print the whole verdict as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let deadline = Instant::now() + args.timeout.into();
    let mut watcher = Watcher::new(
        args.socket.pane(&args.tmux)?.follow(None)?,
        args.agent.reader()?,
    );
    loop {
        // The second look is there because a half-drawn frame, or text that streams without a spinner, can look idle.
        let holds = watcher.poll()?
            && args.until.contains(&watcher.latest.verdict.state)
            && args
                .until
                .contains(&watcher.look_for_movement()?.verdict.state);
        let verdict = &watcher.latest.verdict;
        if holds || watcher.latest.is_closed() || Instant::now() >= deadline {
            if !holds {
                output::note(format_args!("gave up waiting: the agent is {verdict}"));
            }
            let printed = if args.json {
                output::json(verdict)
            } else {
                output::line(verdict)
            };
            return output::answer(printed, holds);
        }
        watcher.rest();
    }
}
