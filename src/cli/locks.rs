//! `codeman locks`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::os::dir_lock::{self, Holder};
use crate::time::{Period, Timestamp};

const EXAMPLES: &str = "\
Examples:
  codeman locks
  codeman locks --json | jq 'select(.waiting).pid'
  codeman locks --force ~/project

Exit status: 0; with --force, 1 if there was no lock to take away.";

/// List who holds or awaits a folder, or take a lock away
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Take away the locks on, above and below this folder, and print them; their processes run on
    #[arg(long, value_name = "DIR")]
    force: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (holders, none) = match &args.force {
        Some(dir) => (
            dir_lock::force(dir)?,
            format!("no lock overlaps {}", dir.display()),
        ),
        None => (dir_lock::list()?, "no folder is locked".into()),
    };
    if holders.is_empty() {
        output::note(none);
    }
    let print = |holder: &Holder| {
        if args.json {
            output::json(holder)
        } else if args.force.is_some() {
            output::line(format_args!(
                "{} is no longer locked by pid {} ({})",
                holder.dir, holder.pid, holder.label
            ))
        } else {
            output::line(format_args!(
                "{holder}, asked {} ago",
                Period::between(holder.since, Timestamp::now()).rounded()
            ))
        }
    };
    output::answer(
        holders.iter().try_for_each(print),
        args.force.is_none() || !holders.is_empty(),
    )
}
