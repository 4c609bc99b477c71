//! `codeman send`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::output;
use super::reader::{AgentArgs, SocketArgs};
use crate::machine::{Action, Event, SendOutcome};
use crate::os::files;
use crate::os::lines;
use crate::pane::{TmuxPane, Typist, Watcher};

/// The exit code of --until-stopped.
const STOPPED: u8 = 3;

/// Type into an agent's tmux pane, and verify that it arrived
///
/// Without TEXT, carries out the actions in `step`'s output on stdin. Prints each outcome as an event for `step`.
/// Exits 1 if it refuses: at a dialog, a draft, a running turn, copy mode or a shell, or while an earlier text may still
/// arrive. With --until-stopped or --loop, exits 3 once the machine has stopped.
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
    /// Exit 3, and say why, when `step`'s output shows that the machine has stopped
    #[arg(long, conflicts_with_all = ["text", "file"])]
    until_stopped: bool,
    /// The same, and exit 0 after a refusal too, so that a `while` loop goes on
    #[arg(long = "loop", conflicts_with_all = ["text", "file"])]
    is_in_loop: bool,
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
    let text = match args.file.as_deref() {
        Some(path) => {
            let file = files::open_input(Some(path))?;
            Some(files::read_text_from(file).context("cannot read the text")?)
        }
        None => args.text.clone(),
    };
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
    match text {
        Some(text) => report(&typist.send(&text)?),
        None => perform_steps(&mut typist, &args),
    }
}

/// The parts of a line from `step` that matter here. The rest may be of another release.
#[derive(Deserialize)]
struct StepOutputLine {
    actions: Vec<Action>,
    #[serde(default)]
    state: Value,
}

fn perform_steps(typist: &mut Typist<TmuxPane>, args: &Args) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for line in lines::numbered(files::open_input(None)?) {
        let (number, line) = line?;
        let StepOutputLine { actions, state } = serde_json::from_str(&line).with_context(|| {
            format!(
                "line {number} is not the output of `codeman step`; for plain text on stdin add --file -"
            )
        })?;
        for action in actions.iter().filter(|action| action.sends_keys()) {
            if report(&typist.perform(action)?)? != ExitCode::SUCCESS && !args.is_in_loop {
                code = ExitCode::FAILURE;
            }
        }
        if (args.until_stopped || args.is_in_loop) && state["phase"] == "stopped" {
            let reason = state["stop_reason"].as_str().unwrap_or("no reason given");
            output::note(format_args!("the machine has stopped: {reason}"));
            return Ok(STOPPED.into());
        }
    }
    Ok(code)
}

fn report(event: &Event) -> Result<ExitCode> {
    let mut is_delivered = true;
    if let Event::Sent {
        outcome: SendOutcome::Refused | SendOutcome::Failed,
        reason,
        ..
    } = event
    {
        output::note(format_args!("not sent: {reason}"));
        is_delivered = false;
    }
    output::answer(output::json(event), is_delivered)
}
