//! `codeman answer`

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Not available yet
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  codeman answer")]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    bail!("this command is not available yet")
}
