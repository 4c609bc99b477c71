//! What `classify` and `check-plan` share: a one-word answer, perhaps with the AI's second opinion.

use std::process::ExitCode;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::output;
use super::reader::{ReaderArgs, Reading};
use super::settings::SettingsArgs;
use crate::machine::{AiVerdict, Check};
use crate::os::process::cancel_on_signals;
use crate::settings::Settings;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::ai::{Runner, SecondOpinion, print_profile};
use crate::supervisor::witness::Witness;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    input: ReaderArgs,
    /// Ask an AI when the rules are unsure; this spends your quota
    #[arg(long)]
    ai: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
pub struct OneWordAnswer {
    /// The first word of the plain output.
    pub verdict: &'static str,
    pub reason: String,
    /// The plan row to choose; null if `plan_choice` allows none, and for `classify`.
    pub row: Option<PlanRow>,
    pub screen: Verdict,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Row")]
pub struct PlanRow {
    /// From 0, as in `menu.rows`.
    pub index: usize,
    pub label: String,
    pub selected: bool,
}

impl JudgeArgs {
    pub fn read(&self) -> Result<(Settings, Reading)> {
        Ok((self.settings.load_with_ai(self.ai)?, self.input.read()?))
    }

    pub fn print(&self, answer: &OneWordAnswer, yes: &str) -> Result<ExitCode> {
        let line = format!("{} {}", answer.verdict, answer.reason);
        output::answer(
            if self.json {
                output::json(answer)
            } else {
                output::line(line.trim_end())
            },
            answer.verdict == yes,
        )
    }
}

pub fn second_opinion(
    check: Check,
    settings: &Settings,
    reading: &Reading,
) -> Result<(&'static str, String)> {
    let runner = Runner {
        settings,
        dir: &std::env::current_dir()?,
        run_id: None,
        cancel: &cancel_on_signals()?,
    };
    let profile = print_profile(&reading.reader, &reading.verdict.agent);
    let agent = if reading.is_live {
        let mut witness = Witness::new();
        witness.poll(&profile, reading.agent_pid, runner.dir);
        let mut worker = AgentSetup::of_worker(profile, None, reading.agent_pid, runner.dir);
        worker.transcript = witness.transcript().map(Into::into);
        worker
    } else {
        AgentSetup::plain(profile, runner.dir)
    };
    let SecondOpinion {
        verdict, reason, ..
    } = runner.second_opinion(check, &reading.screen, &agent);
    let word = match verdict {
        AiVerdict::Idle => "IDLE",
        AiVerdict::Working => "WORKING",
        AiVerdict::PlanMode => "PLAN_MODE",
        AiVerdict::NotPlanMode => "NOT_PLAN_MODE",
        AiVerdict::Error => "ERROR",
    };
    Ok((word, format!("AI check: {reason}")))
}
