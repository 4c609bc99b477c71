//! `codeman classify`

use std::process::ExitCode;

use anyhow::Result;

use super::judge::{JudgeArgs, OneWordAnswer, second_opinion};
use crate::machine::Check;
use crate::settings::AiMode;
use crate::verdict::AgentState;

/// Say whether an agent is free: IDLE (exit 0), or WORKING, BLOCKED or UNKNOWN (exit 1)
///
/// BLOCKED stands for a draft, a dialog, a limit, an error or an exit. ERROR means that the AI check failed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman classify --tmux agent && echo free
  codeman classify session.log --ai")]
pub struct Args {
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (settings, reading) = args.judge.read()?;
    let screen = &reading.verdict;
    let (verdict, reason) = match (screen.state, settings.machine.ai_idle_check) {
        (AgentState::Idle, _) if screen.draft == Some(true) => ("BLOCKED", "draft".into()),
        (AgentState::Idle, AiMode::Always)
        | (AgentState::Unknown, AiMode::WhenUnsure | AiMode::Always) => {
            second_opinion(Check::Idle, &settings, &reading)?
        }
        (AgentState::Idle, _) => ("IDLE", String::new()),
        (AgentState::Unknown, _) => ("UNKNOWN", String::new()),
        (AgentState::Working, _) => ("WORKING", String::new()),
        _ => ("BLOCKED", screen.to_string()),
    };
    args.judge.print(
        &OneWordAnswer {
            verdict,
            reason,
            row: None,
            screen: reading.verdict,
        },
        "IDLE",
    )
}
