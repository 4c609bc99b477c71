//! `codeman detect`

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::reader::{ReaderArgs, Reading};
use crate::detect::Reader;
use crate::os::files;
use crate::pane::follow;
use crate::terminal::Screen;
use crate::time::Timestamp;
use crate::verdict::Verdict;

/// Say what state an agent is in at the end of a terminal log
///
/// Prints working, idle, blocked KIND, limited quota, error KIND, exited or unknown.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tmux capture-pane -ep -t agent | codeman detect
  codeman detect night.cast --json
  codeman detect --tmux agent --follow
  codeman detect --tmux agent --reply
  codeman detect screen.txt --explain --agent ./my-agent.toml")]
pub struct Args {
    #[command(flatten)]
    input: ReaderArgs,
    /// Print the whole verdict as one JSON object
    #[arg(long)]
    json: bool,
    /// Show the rule and the rows behind the verdict
    #[arg(long)]
    explain: bool,
    /// Print a line at each change, until stdin or the pane ends; a FILE is followed as by `tail -f`
    #[arg(long)]
    follow: bool,
    /// Print all of the agent's newest reply, with its line breaks, and exit 1 if there is none
    #[arg(long, conflicts_with_all = ["json", "explain", "follow"])]
    reply: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.reply {
        return super::reply::print(&args.input);
    }
    let print = |verdict: &Verdict, reader: &Reader, screen: &Screen, now: Timestamp| {
        let explanation = || {
            let mut explanation = reader.explain(screen, now);
            explanation.verdict = verdict.clone();
            explanation
        };
        match (args.explain, args.json) {
            (true, true) => output::json(&explanation()),
            (true, false) => output::line(explanation()),
            (false, true) => output::json(verdict),
            (false, false) => output::line(verdict),
        }
    };
    let (input, mut last) = (&args.input, None);
    let mut print_changes = |verdict: &Verdict, reader: &Reader, screen: &Screen, now| {
        let shown = Some((
            verdict.state,
            verdict.kind,
            verdict.draft.filter(|_| args.json),
        ));
        if std::mem::replace(&mut last, shown) == shown {
            Ok(())
        } else {
            print(verdict, reader, screen, now)
        }
    };
    match (&input.tmux, args.follow) {
        (Some(target), true) => follow::pane(input.watcher(target, true)?, &mut print_changes),
        (None, true) => {
            let bytes = match input.file.as_ref().filter(|path| path.is_file()) {
                Some(path) => files::open_growing(path)?,
                None => Box::new(input.source()?),
            };
            let source = follow::Source {
                bytes,
                size: input.size,
                starts_at: input.now,
            };
            follow::log(source, input.agent.reader()?, &mut print_changes)
        }
        (_, false) => input.read().and_then(
            |Reading {
                 reader,
                 screen,
                 now,
                 verdict,
                 ..
             }| print(&verdict, &reader, &screen, now),
        ),
    }?;
    Ok(ExitCode::SUCCESS)
}
