//! `codeman ctl`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use super::which::WhichArgs;
use crate::policy::backlog::Steering;
use crate::session::Setup;
use crate::settings::FIXED_AT_START;
use crate::store::inbox::Message;
use crate::supervisor::assign;
use crate::supervisor::decide::{Decision, decide};
use crate::time::Timestamp;

/// Steer a live run, or accept, reject or retry a task during a run or after it
///
/// Prints what it did. Exits 1 if the run could not do it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman ctl pause
  codeman ctl set max_cycles=5 until=09:00 --run agent
  codeman ctl add 'Mention the new flag in the README'
  codeman ctl say 'Leave the migrations alone'
  codeman ctl stop --after-turn
  codeman ctl accept 3
  codeman ctl reject 2 --note 'Use the existing parser'")]
pub struct Args {
    order: Order,
    /// KEY=VALUE for set, a task's id for skip, accept, reject and retry, or the text for add and say
    #[arg(value_name = "ARGUMENT", required_if_eq_any([("order", "set"), ("order", "add"), ("order", "skip"), ("order", "accept"), ("order", "reject"), ("order", "retry"), ("order", "say")]))]
    arguments: Vec<String>,
    /// For stop: let the turn end and the hand-off be written first
    #[arg(long)]
    after_turn: bool,
    /// For reject and retry: what the task's next attempt is told, such as the answer to its question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// For say: tell only this job's agent [default: every job's]
    #[arg(long, value_name = "N")]
    job: Option<NonZeroUsize>,
    #[command(flatten)]
    which: WhichArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Order {
    /// Type nothing until resumed; the agent's turn goes on
    Pause,
    /// Carry on from where the run was paused
    Resume,
    /// End the run
    Stop,
    /// Change settings, or `until`, for the rest of the run
    Set,
    /// Add a task at the end of the run's list
    Add,
    /// Leave a task out; a running one is saved on a branch
    Skip,
    /// Land a held task
    Accept,
    /// Take a task's work out by a new commit, and open the task again
    Reject,
    /// Open a task that failed, asked, is held or was skipped; it goes on from its branch
    Retry,
    /// Type a prompt at the agent's next free prompt
    Say,
}

impl Args {
    fn validate(&self) -> Result<()> {
        let text = self.arguments.join(" ");
        let takes_none = matches!(self.order, Order::Pause | Order::Resume | Order::Stop);
        ensure!(
            !takes_none || self.arguments.is_empty(),
            "only `ctl set` takes KEY=VALUE; --run picks a run"
        );
        ensure!(takes_none || !text.trim().is_empty(), "the text is empty");
        ensure!(
            !self.after_turn || self.order == Order::Stop,
            "--after-turn goes with `ctl stop`"
        );
        ensure!(
            self.job.is_none() || self.order == Order::Say,
            "--job goes with `ctl say`"
        );
        ensure!(
            self.note.is_none() || matches!(self.order, Order::Reject | Order::Retry),
            "--note goes with `ctl reject` and `ctl retry`"
        );
        Ok(())
    }

    fn request(&self) -> Result<Request> {
        let text = self.arguments.join(" ");
        Ok(Request::Tell(match self.order {
            Order::Accept => return Ok(Request::Decide(Decision::Accept, text)),
            Order::Reject => return Ok(Request::Decide(Decision::Reject, text)),
            Order::Retry => return Ok(Request::Decide(Decision::Retry, text)),
            Order::Pause => Message::Pause,
            Order::Resume => Message::Resume,
            Order::Stop if self.after_turn => Message::StopAfterTurn,
            Order::Stop => Message::Stop,
            Order::Set => {
                for assignment in &self.arguments {
                    for key in assign(&mut Setup::default(), assignment, Timestamp::now())? {
                        ensure!(
                            !FIXED_AT_START.contains(&key.as_str()),
                            "`{key}` is read when a run starts, and cannot change during it"
                        );
                    }
                }
                Message::Set(self.arguments.clone())
            }
            Order::Add => Message::Steer(Steering::Add { text }),
            Order::Skip => Message::Steer(Steering::Skip { id: text }),
            Order::Say => Message::Say(text),
        }))
    }
}

enum Request {
    Tell(Message),
    /// With the task's id.
    Decide(Decision, String),
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.validate()?;
    match args.request()? {
        Request::Tell(message) => tell(&args, &message),
        Request::Decide(decision, id) => {
            let run = args.which.with_tasks()?;
            run.refuse_own_agent()?;
            match decide(&run, decision, id.trim(), args.note)? {
                Ok(done) => output::answer(output::line(done), true),
                Err(reason) => {
                    output::note(reason);
                    output::answer(Ok(()), false)
                }
            }
        }
    }
}

fn tell(args: &Args, message: &Message) -> Result<ExitCode> {
    let run = args.which.live()?;
    if !matches!(args.order, Order::Pause | Order::Stop) {
        run.refuse_own_agent()?;
    }
    let count = run.record.session.jobs.len();
    let jobs = match args.job.map(NonZeroUsize::get) {
        Some(job) => job - 1..job,
        None if args.order == Order::Say => 0..count,
        None => 0..1,
    };
    ensure!(
        jobs.end <= count,
        "the run has no job {}; it has {count}",
        jobs.end
    );
    let mut has_acted = false;
    for job in jobs {
        let whose = if args.order == Order::Say && count > 1 {
            format!("job {}: ", job + 1)
        } else {
            String::new()
        };
        match run.dir.inbox().of_job(job).ask(message)? {
            Ok(done) => {
                has_acted = true;
                output::line(format_args!("{whose}{done}"))?;
            }
            Err(reason) => output::note(format_args!("{whose}{reason}")),
        }
    }
    output::answer(Ok(()), has_acted)
}
