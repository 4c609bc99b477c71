//! `codeman doctor`

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::reader::SocketArgs;
use super::settings::SettingsArgs;
use crate::supervisor::doctor::{self, Level};
use crate::verdict::name_of;

/// Check tmux, the settings, the hooks, the state folder and each pane that holds an agent
///
/// Names the cure for each problem, and exits 1 if there is one. It types nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman doctor
  codeman doctor --socket work --json")]
pub struct Args {
    /// Print each finding as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let findings = doctor::examine(
        &args.socket.server(),
        args.settings.load(),
        &args.settings.files(),
    );
    let printed = findings.iter().try_for_each(|it| match &it.cure {
        _ if args.json => output::json(it),
        None => output::line(format_args!(
            "{:8} {}: {}",
            name_of(&it.level),
            it.subject,
            it.message
        )),
        Some(cure) => output::line(format_args!(
            "{:8} {}: {}\n{:8} → {cure}",
            name_of(&it.level),
            it.subject,
            it.message,
            ""
        )),
    });
    output::answer(
        printed,
        findings.iter().all(|it| it.level != Level::Problem),
    )
}
