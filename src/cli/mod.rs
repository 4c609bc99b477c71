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
mod help;
mod hook;
mod judge;
mod locks;
mod man;
mod output;
mod profile;
mod reader;
mod replay;
mod reply;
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
  tmux capture-pane -ep -t agent | codeman detect
  codeman run --detach --tasks TODO.md --check 'cargo test' --until 07:00 -- claude
  codeman status --watch
  codeman report")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is called gets built, since scripts start this every second. `help` groups them.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Detect(detect::Args),
    Classify(classify::Args),
    CheckPlan(check_plan::Args),
    Step(step::Args),
    Replay(replay::Args),
    Send(send::Args),
    Wait(wait::Args),
    Run(run::Args),
    Tasks(tasks::Args),
    Goal(goal::Args),
    Verify(verify::Args),
    Status(status::Args),
    Attach(attach::Args),
    Answer(answer::Args),
    Ctl(ctl::Args),
    Report(report::Args),
    Doctor(doctor::Args),
    Settings(settings::Args),
    Profile(profile::Args),
    Hook(hook::Args),
    Generate(generate::Args),
    Exec(exec::Args),
    Locks(locks::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Detect(args) => detect::run(args),
            Self::Classify(args) => classify::run(args),
            Self::CheckPlan(args) => check_plan::run(args),
            Self::Step(args) => step::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Send(args) => send::run(args),
            Self::Wait(args) => wait::run(args),
            Self::Run(args) => run::run(args),
            Self::Tasks(args) => tasks::run(args),
            Self::Goal(args) => goal::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Status(args) => status::run(args),
            Self::Attach(args) => attach::run(args),
            Self::Answer(args) => answer::run(args),
            Self::Ctl(args) => ctl::run(args),
            Self::Report(args) => report::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Settings(args) => settings::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Hook(args) => hook::run(args),
            Self::Generate(args) => generate::run(args),
            Self::Exec(args) => exec::run(args),
            Self::Locks(args) => locks::run(args),
        }
    }
}

fn whole_command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    help::with_groups(command, output::width().min(100))
}

fn run() -> Result<ExitCode> {
    if let [_, flag, file] = &std::env::args_os().collect::<Vec<_>>()[..]
        && flag == crate::supervisor::detach::FLAG
    {
        match crate::supervisor::detach::become_run(file.as_ref())? {}
    }
    if let [_, flag, leader, mark] = &std::env::args_os().collect::<Vec<_>>()[..]
        && flag == crate::os::process::watchdog::FLAG
    {
        crate::os::process::watchdog::run(leader, mark)?;
        return Ok(ExitCode::SUCCESS);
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
    env_logger::init_from_env(env_logger::Env::new().filter_or("CODEMAN_LOG", "off"));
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
