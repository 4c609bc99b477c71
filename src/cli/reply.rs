//! `codeman detect --reply`

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::reader::{ReaderArgs, Reading, read_log};
use crate::supervisor::ai::print_profile;
use crate::supervisor::witness::Witness;
use crate::terminal::Log;

pub fn print(input: &ReaderArgs) -> Result<ExitCode> {
    let reply = match &input.tmux {
        Some(target) => in_pane(input, target)?,
        None => in_log(input, input.source()?)?,
    };
    let mut lines = reply.iter().flat_map(|reply| reply.lines());
    output::answer(lines.try_for_each(output::line), reply.is_some())
}

/// The agent's own transcript comes first, because an agent that fills the screen leaves no scrollback.
fn in_pane(input: &ReaderArgs, target: &str) -> Result<Option<String>> {
    let reading = input.read()?;
    if !reading.verdict.is_at_prompt() {
        return Ok(None);
    }
    let profile = print_profile(&reading.reader, &reading.verdict.agent);
    let mut witness = Witness::new();
    witness.poll(&profile, reading.agent_pid, &std::env::current_dir()?);
    if let Some(reply) = witness.whole_reply() {
        return Ok(Some(reply.into()));
    }
    let capture = input.socket.pane(target)?.capture_with_scrollback()?;
    in_log(input, capture.as_slice())
}

fn in_log(input: &ReaderArgs, source: impl std::io::Read) -> Result<Option<String>> {
    let log = Log::open(source, input.size)?.with_scrollback();
    let Reading {
        reader,
        screen,
        now,
        ..
    } = read_log(input.agent.reader()?, log, input.now)?;
    let Some(reply) = reader.drawn_reply(&screen, now) else {
        return Ok(None);
    };
    if reply.may_lack_start {
        output::note("the reply may start above the first row that could be read");
    }
    Ok(Some(reply.text))
}
