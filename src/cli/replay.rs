//! `codeman replay`

use std::io::{BufRead, Read};
use std::process::ExitCode;

use anyhow::Result;

use super::reader::ReaderArgs;
use super::settings::SettingsArgs;
use super::{output, timeline};
use crate::os::lines;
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
  codeman replay ~/.local/state/codeman/runs/pane-0-1a2b3c4d/journal.jsonl")]
pub struct Args {
    #[command(flatten)]
    input: ReaderArgs,
    /// Print each moment as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (settings, input) = (args.settings.load()?, &args.input);
    let mut source = match &input.tmux {
        Some(target) => std::io::BufReader::new(Box::new(std::io::Cursor::new(
            input.socket.pane(target)?.capture()?,
        )) as Box<dyn Read + Send>),
        None => input.source()?,
    };
    let print = |moment: Moment, verb, clock: &dyn Fn(Timestamp) -> String| {
        if args.json {
            output::json(&moment)
        } else {
            timeline::print(&moment, verb, clock)
        }
    };
    // An unreadable source is reported by the log's reader.
    if source
        .fill_buf()
        .is_ok_and(|start| start.starts_with(SIGNATURE.as_bytes()))
    {
        let differing = replay_journal(lines::numbered(source), &mut |moment| {
            print(moment, "", &timeline::clock)
        })?;
        if !differing.is_empty() {
            output::note(format_args!(
                "this version decides otherwise than the run did, on lines {differing:?}"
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
