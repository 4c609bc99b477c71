//! One thin file per subcommand: parse, call, print.

mod answer;
mod attach;
mod check_plan;
mod classify;
mod ctl;
mod detach;
mod detect;
mod doctor;
mod editor;
mod exec;
mod generate;
mod goal;
mod hook;
mod judge;
mod locks;
mod output;
mod profile;
mod reader;
mod replay;
mod report;
mod run;
mod send;
mod settings;
mod status;
mod step;
mod tasks;
mod timeline;
mod verify;
mod wait;
mod watch;
mod which;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// Read a terminal coding agent's screen and keep it working through the night
#[derive(Parser)]
#[command(name = "codeman", version, max_term_width = 100)]
#[command(after_help = "Examples:
  codeman run --tmux agent --until 07:00
  codeman report
  tmux capture-pane -ep -t agent | codeman detect")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is called gets built, since scripts start this every second.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Run(run::Args),
    Status(status::Args),
    Report(report::Args),
    Ctl(ctl::Args),
    Attach(attach::Args),
    Answer(answer::Args),
    Tasks(tasks::Args),
    Goal(goal::Args),
    Verify(verify::Args),
    Detect(detect::Args),
    Classify(classify::Args),
    CheckPlan(check_plan::Args),
    Step(step::Args),
    Send(send::Args),
    Wait(wait::Args),
    Replay(replay::Args),
    Doctor(doctor::Args),
    Profile(profile::Args),
    Hook(hook::Args),
    Exec(exec::Args),
    Locks(locks::Args),
    Settings(settings::Args),
    Generate(generate::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Status(args) => status::run(args),
            Self::Report(args) => report::run(args),
            Self::Tasks(args) => tasks::run(args),
            Self::Answer(args) => answer::run(args),
            Self::Attach(args) => attach::run(args),
            Self::Ctl(args) => ctl::run(args),
            Self::Goal(args) => goal::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Detect(args) => detect::run(args),
            Self::Classify(args) => classify::run(args),
            Self::CheckPlan(args) => check_plan::run(args),
            Self::Step(args) => step::run(args),
            Self::Send(args) => send::run(args),
            Self::Wait(args) => wait::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Hook(args) => hook::run(args),
            Self::Exec(args) => exec::run(args),
            Self::Locks(args) => locks::run(args),
            Self::Settings(args) => settings::run(args),
            Self::Generate(args) => generate::run(args),
        }
    }
}

fn whole_command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command
}

fn run() -> Result<ExitCode> {
    if let [_, flag, file] = &std::env::args_os().collect::<Vec<_>>()[..]
        && flag == crate::supervisor::detach::FLAG
    {
        match crate::supervisor::detach::become_run(file.as_ref())? {}
    }
    // Help needs every command's summary, so the whole parser is built for it.
    let explain = |error: clap::Error| {
        whole_command()
            .try_get_matches()
            .err()
            .unwrap_or(error)
            .exit()
    };
    Cli::try_parse().unwrap_or_else(explain).command.run()
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    match run() {
        Ok(code) => code,
        Err(error) if error.is::<output::Closed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests;
