//! `codeman run`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;

use super::reader::{AgentArgs, SocketArgs};
use super::settings::SettingsArgs;
use super::{output, timeline};
use crate::machine::Host;
use crate::session::Setup;
use crate::session::replay::Moment;
use crate::store::goal_file;
use crate::supervisor::Progress;
use crate::supervisor::launch::{Place, Plan};
use crate::terminal::Size;
use crate::time::{Timestamp, next_occurrence};

/// Keep an agent working: hand-off, clear, init, kickstart, through limits and errors
///
/// Exits 0 when it has finished, and 1 when it gave up or the goal is not met. After a crash, the same command
/// resumes the run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman run --tmux agent --until 07:00
  codeman run --prompt 'Work through TODO.md' --preset overnight-autonomous -- claude
  codeman run --goal goal.toml --set 'notify=curl -sd @- https://ntfy.example/my-topic' -- claude
  codeman run --tmux agent --dry-run")]
#[command(group = clap::ArgGroup::new("place").required(true).args(["tmux", "command"]))]
pub struct Args {
    /// Watch the agent in this tmux pane, and leave it running
    #[arg(long, value_name = "TARGET")]
    tmux: Option<String>,
    /// Start this agent in a terminal of codeman's own, and end it with the run
    #[arg(last = true)]
    command: Vec<String>,
    /// A first task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Work toward this goal until it is verified
    #[arg(long, value_name = "FILE")]
    goal: Option<PathBuf>,
    /// Stop at this time of day, like 07:00, or at this RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| next_occurrence(text, Timestamp::now(), &TimeZone::system()))]
    until: Option<Timestamp>,
    /// Only watch, and say what would be typed
    #[arg(long, conflicts_with = "record")]
    dry_run: bool,
    /// Start anew, even if the last run here did not finish
    #[arg(long)]
    fresh: bool,
    /// Save what the agent shows as an asciicast
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print events as lines of JSON
    #[arg(long)]
    json: bool,
    /// Ask an AI when the rules are unsure; this spends your quota
    #[arg(long)]
    ai: bool,
    /// The size of the agent's terminal when there is no real one [default: 120x40]
    #[arg(long, value_name = "COLSxROWS", conflicts_with = "tmux")]
    size: Option<Size>,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let settings = args.settings.load_with_ai(args.ai)?;
    ensure!(
        settings.machine.enabled,
        "the setting `enabled` is false, so there is nothing to run"
    );
    let goal = args
        .goal
        .as_deref()
        .map(|path| goal_file::read(path, Some(&settings)))
        .transpose()?;
    let host = Host {
        owns_agent: args.tmux.is_none(),
        until: args.until,
        ..Host::default()
    };
    let place = match args.tmux {
        Some(target) => Place::Tmux(args.socket.pane(&target)?, target),
        None => Place::Own {
            argv: args.command,
            size: args.size,
        },
    };
    let (setup, reader) = (Setup { settings, host }, args.agent.reader()?);
    let plan = Plan {
        place,
        setup,
        reader,
        goal,
        task: args.prompt,
        fresh: args.fresh,
        record_to: args.record,
    };
    let verb = if args.dry_run { "would " } else { "" };
    let print = |moment: &Moment| {
        if args.json {
            output::json(moment)
        } else {
            timeline::print(moment, verb, timeline::clock)
        }
    };
    // Whoever read the progress may be gone by midnight, and the run goes on.
    let mut tell = |progress: Progress| match progress {
        Progress::Moment(moment) => drop(print(moment)),
        Progress::Warning(text) => output::note(text),
    };
    if args.dry_run {
        return plan.rehearse(&mut tell).map(|()| ExitCode::SUCCESS);
    }
    let session = plan.supervise(&mut tell)?;
    match session.ending() {
        Some(ending) => output::note(format_args!(
            "stopped: {ending}; `codeman report` has the details"
        )),
        None => output::note("interrupted; the same command resumes the run"),
    }
    output::answer(Ok(()), session.has_succeeded())
}
