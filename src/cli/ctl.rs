//! `codeman ctl`

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::which::WhichArgs;
use crate::settings::Settings;
use crate::store::inbox::Message;

/// Pause, resume or stop a live run, or change its settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman ctl pause
  codeman ctl set max_cycles=5 send_init=false --run agent
  codeman ctl stop --tmux agent")]
pub struct Args {
    order: Order,
    /// For set: the settings to change
    #[arg(value_name = "KEY=VALUE", required_if_eq("order", "set"))]
    assignments: Vec<String>,
    #[command(flatten)]
    which: WhichArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Order {
    /// Type nothing until resumed; the agent's turn goes on
    Pause,
    /// Carry on from where the run was paused
    Resume,
    /// End the run now
    Stop,
    /// Change settings for the rest of the run
    Set,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        args.order == Order::Set || args.assignments.is_empty(),
        "only `ctl set` takes KEY=VALUE; --run picks a run"
    );
    args.assignments
        .iter()
        .try_for_each(|assignment| Settings::default().assign(assignment).map(drop))?;
    let run = args.which.live()?;
    let message = match args.order {
        Order::Pause => Message::Pause,
        Order::Resume => Message::Resume,
        Order::Stop => Message::Stop,
        Order::Set => Message::Set(args.assignments),
    };
    if matches!(args.order, Order::Resume | Order::Set) {
        run.refuse_own_agent()?;
    }
    run.dir.inbox().deliver(&message)?;
    Ok(ExitCode::SUCCESS)
}
