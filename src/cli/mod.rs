//! One thin file per subcommand: parse, call, print.

mod detect;
mod exec;
mod generate;
mod locks;
mod output;
mod reader;
mod settings;
mod step;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Reads a terminal coding agent's screen and keeps it working through the night
#[derive(Parser)]
#[command(name = "codeman", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Step(step::Args),
    Settings(settings::Args),
    Detect(detect::Args),
    Exec(exec::Args),
    Locks(locks::Args),
    Generate(generate::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Step(args) => step::run(args),
            Self::Settings(args) => settings::run(args),
            Self::Detect(args) => detect::run(args),
            Self::Exec(args) => exec::run(args),
            Self::Locks(args) => locks::run(args),
            Self::Generate(args) => generate::run(args),
        }
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    match Cli::try_parse().unwrap_or_else(|error| error.exit()).command.run() {
        Ok(code) => code,
        Err(error) if error.is::<output::Closed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
