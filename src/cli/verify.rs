//! `codeman verify`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::output;
use super::reader::AgentArgs;
use super::settings::SettingsArgs;
use crate::os::git::undo_swap;
use crate::os::process::cancel_on_signals;
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{CheckResult, Evidence, Flag, Judgement, Round, Ruling};
use crate::store::goal_file;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::ai::print_profile;
use crate::supervisor::examiner::Examiner;
use crate::supervisor::gates::{Case, change_since};
use crate::verdict::name_of;

/// Judge the work by a goal's gates once: PASS (exit 0), FAIL (1) or ERROR (2)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman verify goal.toml
  codeman verify goal.toml --base origin/main --set verifier=off --json")]
pub struct Args {
    /// The goal file
    goal: PathBuf,
    /// Judge the change from this commit to the work tree: its contents, and what it does to the tests
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The worker's own account, which the verifier gets as data
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    result: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    examiner: ExaminerArgs,
}

#[derive(clap::Args)]
pub struct ExaminerArgs {
    /// The folder with the work
    #[arg(long, value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl ExaminerArgs {
    pub fn examiner(&self) -> Result<Examiner> {
        let dir = crate::os::folder::canonical_dir(&self.dir)?;
        let reader = self.agent.reader()?;
        let (settings, work_tree) = (self.settings.load()?, WorkTree::at(&dir));
        // With no worker named, the chosen verifier has the rights of its own settings.
        let worker = reader.named().unwrap_or(settings.verifier_agent.trim());
        let agent = AgentSetup::plain(print_profile(&reader, worker), &dir)
            .verifier(&settings, reader.profiles())?;
        Ok(Examiner {
            settings,
            agent,
            dir,
            work_tree,
            run_id: None,
            cancel: cancel_on_signals()?,
            not_work: Vec::new(),
            test_records: None,
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Verification {
    #[serde(flatten)]
    judgement: Judgement,
    checks: Vec<CheckResult>,
    /// What a person should look at in the change. There are none without `--base`, but for a flake.
    flags: Vec<Flag>,
}

fn verify(args: &Args) -> Result<Verification> {
    let mut examiner = args.examiner.examiner()?;
    examiner.not_work.push(args.goal.clone());
    for note in undo_swap(&examiner.dir)? {
        output::note(note);
    }
    let goal = goal_file::read(&args.goal, Some(&examiner.settings), &[])?;
    let change = |base| change_since(&examiner.work_tree.root, base, None).context("--base");
    let evidence = Evidence {
        change: args.base.as_deref().map(change).transpose()?,
        ..Evidence::default()
    };
    let mut case = Case::new(&goal, args.result.as_deref(), evidence);
    let mut judged = case.judge(&examiner, Round::Checks);
    // Asking for a verification is the claim that the work is done.
    if judged.judgement.verdict == Ruling::Pass && examiner.settings.uses_verifier() {
        judged = case.judge(&examiner, Round::Verifier);
    } else if judged.judgement.verdict == Ruling::Pass && goal.checks.is_empty() {
        judged.judgement = Judgement::nothing_to_go_by();
    }
    if let (Ruling::Pass, Some(flags)) =
        (judged.judgement.verdict, judged.evidence.reason_to_hold())
    {
        judged.judgement =
            Judgement::fail(format!("no verifier has accepted these flags: {flags}"));
    }
    Ok(Verification {
        flags: judged.evidence.flags,
        judgement: judged.judgement,
        checks: judged.evidence.checks,
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let broken = |error| Verification {
        judgement: Judgement::error(format!("{error:#}")),
        checks: Vec::new(),
        flags: Vec::new(),
    };
    let verification = verify(&args).unwrap_or_else(broken);
    let Judgement { verdict, details } = &verification.judgement;
    let printed = match verdict {
        _ if args.json => output::json(&verification),
        Ruling::Error => output::line("ERROR"),
        _ => {
            let flags = verification
                .flags
                .iter()
                .map(|flag| format!("\nflag {flag}"));
            let text = format!("{}\n{details}", name_of(verdict));
            output::line(text.trim_end().to_owned() + &flags.collect::<String>())
        }
    };
    anyhow::ensure!(*verdict != Ruling::Error, "{details}");
    output::answer(printed, *verdict == Ruling::Pass)
}
