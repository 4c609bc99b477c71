//! `codeman send`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::output;
use super::reader::{AgentArgs, SocketArgs};
use crate::machine::{Action, Event, Outcome};
use crate::os::files;
use crate::os::lines;
use crate::pane::{Typist, Watcher};

/// Type into an agent's tmux pane, and verify that it arrived
///
/// Without TEXT, carries out the actions in `step`'s output on stdin. Prints each outcome as an event for `step`.
/// Exits 1 if it refuses: at a dialog, a draft, a running turn, copy mode or a shell.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman send --tmux agent 'Run the tests again'
  codeman send --tmux agent --file task.md
  tmux capture-pane -ep -t agent | codeman detect --json | codeman step --state loop.json | codeman send --tmux agent")]
pub struct Args {
    /// The pane
    #[arg(long, value_name = "TARGET")]
    tmux: String,
    /// The prompt or command; put -- before one that starts with a dash and has no space
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    text: Option<String>,
    /// Take the text from this file, or with - from stdin
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    file: Option<PathBuf>,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

/// A mistyped flag must not reach the agent as a prompt.
fn not_a_flag(text: &str) -> Result<String, &'static str> {
    let is_escaped = std::env::args_os().any(|argument| argument == "--");
    let looks_like_flag = text.starts_with('-') && !text.contains(char::is_whitespace);
    if looks_like_flag && !is_escaped {
        Err("unknown flag; put -- before it to send it as text")
    } else {
        Ok(text.into())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let from_file = args.file.as_deref().map(|path| {
        files::read_text_from(files::open_input(Some(path))?).context("cannot read the text")
    });
    let text = from_file.transpose()?.or(args.text);
    ensure!(
        text.as_ref().is_none_or(|text| !text.trim().is_empty()),
        "the text is empty, and a bare Enter is never sent"
    );
    ensure!(
        text.is_some() || !std::io::stdin().is_terminal(),
        "nothing to send: give TEXT, or pipe `codeman step` in"
    );
    let mut watcher = Watcher::new(args.socket.pane(&args.tmux)?, args.agent.reader()?);
    let mut typist = Typist(&mut watcher);
    if let Some(text) = text {
        return report(&typist.send(&text)?);
    }
    #[derive(Deserialize)]
    struct StepOutput {
        actions: Vec<Action>,
    }
    let mut code = ExitCode::SUCCESS;
    for line in lines::numbered(files::open_input(None)?) {
        let (number, line) = line?;
        let not_step = || {
            format!(
                "line {number} is not the output of `codeman step`; for plain text on stdin add --file -"
            )
        };
        for action in serde_json::from_str::<StepOutput>(&line)
            .with_context(not_step)?
            .actions
            .iter()
            .filter(|it| it.sends_keys())
        {
            code = Some(report(&typist.perform(action)?)?)
                .filter(|it| *it != ExitCode::SUCCESS)
                .unwrap_or(code);
        }
    }
    Ok(code)
}

fn report(event: &Event) -> Result<ExitCode> {
    let miss = match event {
        Event::Sent {
            outcome: Outcome::Refused | Outcome::Failed,
            reason,
            ..
        } => Some(reason),
        _ => None,
    };
    miss.iter()
        .for_each(|reason| output::note(format_args!("not sent: {reason}")));
    output::answer(output::json(event), miss.is_none())
}
