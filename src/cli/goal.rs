//! `codeman goal`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};

use super::output;
use super::verify::ExaminerArgs;
use super::which::WhichArgs;
use crate::cli::editor;
use crate::os::files;
use crate::policy::goal::Goal;
use crate::policy::work::GoalRequest;
use crate::report::describe::goal_lines;
use crate::report::overview::{GoalView, Run};
use crate::report::words::WallClock;
use crate::store::goal_file;
use crate::store::inbox::Message;
use crate::text::one_line;

/// Write a goal file, or steer the goal of a run
///
/// Changes to a run's goal apply when the agent's turn has settled.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman goal draft 'The CLI has a --dry-run flag' --check 'cargo test' -o goal.toml
  codeman goal refine goal.toml && codeman goal edit goal.toml
  codeman run --goal goal.toml -- claude
  codeman goal show")]
pub struct Args {
    #[command(subcommand)]
    command: GoalCommand,
}

#[derive(clap::Subcommand)]
enum GoalCommand {
    /// Make a goal from a sentence
    #[command(
        after_help = "Examples:\n  codeman goal draft 'All tests pass' --check 'make test' -o goal.toml"
    )]
    Draft {
        /// What must be true in the end
        #[arg(required = true)]
        sentence: Vec<String>,
        /// A shell command that must exit 0; repeat it for more
        #[arg(long, value_name = "COMMAND")]
        check: Vec<String>,
        /// Write this new file instead of stdout
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Have the agent look at the project and fill the draft in; the old text is kept as FILE.orig
    #[command(after_help = "Examples:\n  codeman goal refine goal.toml")]
    Refine {
        /// The goal file
        file: PathBuf,
        #[command(flatten)]
        examiner: ExaminerArgs,
    },
    /// Open a goal in $VISUAL or $EDITOR until it is valid
    #[command(
        after_help = "Examples:\n  codeman goal edit goal.toml\n  codeman goal edit && codeman goal resume"
    )]
    Edit(Subject),
    /// Print a goal, and for a run its status and verdicts
    #[command(after_help = "Examples:\n  codeman goal show\n  codeman goal show goal.toml --json")]
    Show {
        #[command(flatten)]
        subject: Subject,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Hold the goal. From the run's own agent, this ends the run with the reason
    #[command(
        after_help = "Examples:\n  codeman goal pause\n  codeman goal pause 'The API key is missing'"
    )]
    Pause {
        /// Why; the agent must say
        reason: Option<String>,
        #[command(flatten)]
        which: WhichArgs,
    },
    /// Carry on with a paused goal, or approve an edited one
    #[command(after_help = "Examples:\n  codeman goal resume")]
    Resume(WhichArgs),
    /// Give the goal up, which ends the run
    #[command(after_help = "Examples:\n  codeman goal cancel --run agent")]
    Cancel(WhichArgs),
    /// Hand in a result for verification; meant for the agent
    #[command(after_help = "Examples:\n  codeman goal submit 'Added the flag and its test'")]
    Submit {
        /// What was done
        #[arg(allow_hyphen_values = true)]
        result: String,
        #[command(flatten)]
        which: WhichArgs,
    },
}

#[derive(clap::Args)]
struct Subject {
    /// A goal file [default: the goal of a run]
    file: Option<PathBuf>,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        GoalCommand::Draft {
            sentence,
            check,
            output,
        } => {
            let toml = Goal::draft(&sentence.join(" "), check)?.to_toml();
            let Some(path) = output else {
                return output::line(toml.trim_end()).map(|()| ExitCode::SUCCESS);
            };
            ensure!(
                !path.exists(),
                "{} exists; `codeman goal edit` changes it",
                path.display()
            );
            files::replace(&path, toml.as_bytes())
        }
        GoalCommand::Refine { file, examiner } => {
            let refined = examiner
                .examiner()?
                .refine(&goal_file::read(&file, None, &[])?)
                .map_err(|it| anyhow!("not refined: {it}"))?;
            Goal::parse(&refined).with_context(|| {
                format!(
                    "not refined: the answer is no goal: {:?}",
                    one_line(&refined, 300)
                )
            })?;
            files::replace(
                &files::with_suffix(&file, ".orig"),
                files::read_text(&file)?.as_bytes(),
            )?;
            files::replace(&file, refined.as_bytes())?;
            output::note(format_args!(
                "read {} before you run it: its checks are commands",
                file.display()
            ));
            output::line(refined.trim_end())
        }
        GoalCommand::Edit(Subject {
            file: Some(path), ..
        }) => {
            let text = files::read_text_if_present(&path)?.map_or_else(
                || Goal::draft("…", vec![]).map(|it| it.to_toml().replace('…', "")),
                Ok,
            )?;
            editor::edit_goal(&text, |text, _| files::replace(&path, text.as_bytes()))
        }
        GoalCommand::Edit(Subject { which, .. }) => {
            let run = which.live()?;
            run.refuse_own_agent()?;
            editor::edit_goal(&goal_of(&run)?.spec.to_toml(), |_, goal| request(&run, GoalRequest::Edit(goal))).map(|()| {
                output::note("the run holds when its turn has settled; `codeman goal resume` approves the new goal")
            })
        }
        GoalCommand::Show {
            subject: Subject {
                file: Some(path), ..
            },
            json,
        } => {
            let goal = goal_file::read(&path, None, &[])?;
            if json {
                output::json(&goal)
            } else {
                output::line(goal.to_toml().trim_end())
            }
        }
        GoalCommand::Show { subject, json } => {
            let view = goal_of(&subject.which.any()?)?;
            if json {
                output::json(&view)
            } else {
                output::line(format!(
                    "{}\n{}",
                    view.spec.to_toml(),
                    goal_lines(&view, &WallClock::here()).join("\n")
                ))
            }
        }
        GoalCommand::Pause { reason, which } => {
            match (which.live()?, reason.filter(|it| !it.trim().is_empty())) {
                (run, reason) if run.owns_caller() => tell(
                    &run,
                    &Message::AgentPause(reason.context("say why: codeman goal pause \"REASON\"")?),
                ),
                (run, _) => request(&run, GoalRequest::Pause),
            }
        }
        GoalCommand::Resume(which) => request(&which.live()?, GoalRequest::Resume),
        GoalCommand::Cancel(which) => request(&which.live()?, GoalRequest::Cancel),
        GoalCommand::Submit { result, which } => tell(&which.live()?, &Message::Submit(result))
            .and_then(|()| output::line("Submitted. End your turn to have it verified.")),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn goal_of(run: &Run) -> Result<GoalView> {
    run.status().foremost.goal.with_context(|| {
        format!(
            "run {} has no goal; `codeman run --goal FILE` starts one with a goal",
            run.record.id
        )
    })
}

fn tell(run: &Run, message: &Message) -> Result<()> {
    goal_of(run).and_then(|_| run.dir.inbox().deliver(message))
}

fn request(run: &Run, request: GoalRequest) -> Result<()> {
    run.refuse_own_agent()
        .and_then(|()| tell(run, &Message::GoalRequest(request)))
}
