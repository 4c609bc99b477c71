//! `codeman detect`

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::reader::{ReaderArgs, Reading};

/// Say what state an agent is in at the end of a terminal log
///
/// Prints working, idle, blocked KIND, limited quota, error KIND, exited or unknown.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tmux capture-pane -ep -t agent | codeman detect
  codeman detect night.cast --json
  codeman detect screen.txt --explain --agent ./my-agent.toml")]
pub struct Args {
    #[command(flatten)]
    input: ReaderArgs,
    /// Print the whole verdict as one JSON object
    #[arg(long)]
    json: bool,
    /// Show the rule and the rows behind the verdict
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Reading { reader, screen, now, verdict } = args.input.read()?;
    match (args.explain, args.json) {
        (true, true) => output::json(&reader.explain(&screen, now)),
        (true, false) => output::line(reader.explain(&screen, now)),
        (false, true) => output::json(&verdict),
        (false, false) => output::line(verdict),
    }?;
    Ok(ExitCode::SUCCESS)
}
