//! `codeman replay`

use std::io::{BufReader, Cursor, Read};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::reader::ReaderArgs;
use super::settings::SettingsArgs;
use super::{output, timeline};
use crate::os::{files, lines};
use crate::report::overview::Run;
use crate::session::journal::SIGNATURE;
use crate::session::replay::{Moment, replay_journal, replay_recording};
use crate::terminal::Log;
use crate::time::{Period, Timestamp};

/// Show what an agent did in a recording, and what codeman would have done
///
/// Takes an asciicast, any other terminal log, or a run's journal, whose decisions it makes again with the run's own
/// settings. Time is virtual, and nothing is typed or run. Here --now is the time at the start of the log.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman replay night.cast
  codeman replay night.cast --set completion_confirm=10s --json
  codeman replay --run 3fa9c1e2")]
pub struct Args {
    #[command(flatten)]
    input: ReaderArgs,
    /// Replay this run's journal: its folder's name, its key, its id or its target
    #[arg(long, value_name = "RUN", conflicts_with_all = ["file", "tmux"])]
    run: Option<String>,
    /// Print each moment as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (settings, input) = (args.settings.load()?, &args.input);
    let mut source = match (&args.run, &input.tmux) {
        (Some(name), _) => BufReader::new(journal_of(&Run::find(Some(name), false)?)?),
        (_, Some(target)) => {
            let capture = input.socket.pane(target)?.capture()?;
            BufReader::new(Box::new(Cursor::new(capture)) as Box<dyn Read + Send>)
        }
        _ => input.source()?,
    };
    let print = |moment: Moment, verb, clock: &dyn Fn(Timestamp) -> String| {
        if args.json {
            output::json(&moment)
        } else {
            timeline::print(&moment, verb, clock)
        }
    };
    let mut first_bytes = Vec::new();
    source
        .by_ref()
        .take(SIGNATURE.len() as u64)
        .read_to_end(&mut first_bytes)
        .context("cannot read the input")?;
    let is_journal = first_bytes == SIGNATURE.as_bytes();
    let source = std::io::Cursor::new(first_bytes).chain(source);
    if is_journal {
        let differing = replay_journal(lines::numbered(source), &mut |moment| {
            print(moment, "", &timeline::clock)
        })?;
        if !differing.is_empty() {
            output::note(format_args!(
                "this version decides differently from the run, on lines {differing:?}"
            ));
        }
        return Ok(ExitCode::SUCCESS);
    }
    let log = Log::open(source, input.size)?;
    let start = input
        .now
        .or(log.started_at())
        .unwrap_or(Timestamp::UNIX_EPOCH);
    let elapsed = |at| {
        let tenths = Period::between(start, at).as_millis() / 100;
        format!(
            "{}:{:02}:{:02}.{}",
            tenths / 36_000,
            tenths / 600 % 60,
            tenths / 10 % 60,
            tenths % 10
        )
    };
    replay_recording(log, input.agent.reader()?, settings, start, &mut |moment| {
        print(moment, "would ", &elapsed)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The parts of a run's journal, as one.
fn journal_of(run: &Run) -> Result<Box<dyn Read + Send>> {
    let parts = run.journal();
    ensure!(!parts.is_empty(), "run {} has no journal", run.key());
    let mut whole: Box<dyn Read + Send> = Box::new(std::io::empty());
    for part in parts {
        whole = Box::new(whole.chain(files::open_input(Some(&part))?));
    }
    Ok(whole)
}
