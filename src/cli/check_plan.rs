//! `codeman check-plan`

use std::process::ExitCode;

use anyhow::Result;

use super::judge::{JudgeArgs, OneWordAnswer, PlanRow, second_opinion};
use crate::machine::Check;
use crate::settings::AiMode;
use crate::verdict::{GENERIC, Kind};

const YES: &str = "PLAN_MODE";

/// Say whether a plan waits for approval: PLAN_MODE (exit 0) or NOT_PLAN_MODE (exit 1)
///
/// The row to choose follows, by the setting plan_choice. ERROR means that the AI check failed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman check-plan --tmux agent
  codeman check-plan screen.txt --json --set plan_choice=manual")]
pub struct Args {
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (settings, reading) = args.judge.read()?;
    let screen = &reading.verdict;
    let row = screen.menu.as_ref().and_then(|menu| {
        let index = settings.machine.plan_choice.pick(menu)?;
        Some(PlanRow {
            index,
            label: menu.rows.get(index)?.label.clone(),
            selected: menu.selected == Some(index),
        })
    });
    let (verdict, reason) = match (screen.kind, settings.machine.ai_plan_check) {
        (Some(Kind::Plan), mode)
            if mode == AiMode::Off || mode == AiMode::WhenUnsure && screen.agent != GENERIC =>
        {
            (
                YES,
                row.as_ref()
                    .map(|row| row.label.clone())
                    .unwrap_or_default(),
            )
        }
        (Some(Kind::Plan), _) => second_opinion(Check::Plan, &settings, &reading)?,
        // A permission dialog or a question is never put to the AI.
        (Some(Kind::Menu), AiMode::WhenUnsure | AiMode::Always) if row.is_some() => {
            second_opinion(Check::Plan, &settings, &reading)?
        }
        _ => ("NOT_PLAN_MODE", String::new()),
    };
    args.judge.print(
        &OneWordAnswer {
            verdict,
            reason,
            row: row.filter(|_| verdict == YES),
            screen: reading.verdict,
        },
        YES,
    )
}
