//! All printing goes through here, so that no text from a screen can act on the user's terminal.

use std::fmt::{self, Display};
use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::text::printable;

/// The reader of stdout has gone, which ends a filter quietly.
#[derive(Debug)]
pub struct Closed;

impl Display for Closed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("stdout is closed")
    }
}

impl std::error::Error for Closed {}

/// Writes to stdout as it is: only for text that holds nothing untrusted, or has been made printable.
pub fn trusted(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(bytes.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Closed.into()),
        other => other.context("cannot write to stdout"),
    }
}

pub fn line(text: impl Display) -> Result<()> {
    trusted(printable(&format!("{text}\n")))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string(value)?)
}

/// A message on stderr.
pub fn note(text: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(
        std::io::stderr(),
        "codeman: {}",
        printable(text.to_string().trim_end())
    );
}

/// Passes on what another codeman wrote to its stderr.
pub fn relay(text: &str) {
    // With stderr gone there is nobody left to tell.
    let _ = std::io::stderr().write_all(printable(text).as_bytes());
}

/// The exit code for a yes or a no. It stands even if the reader of the printed answer has gone.
pub fn answer(printed: Result<()>, yes: bool) -> Result<ExitCode> {
    match printed {
        Err(error) if !error.is::<Closed>() => Err(error),
        _ => Ok(ExitCode::from(u8::from(!yes))),
    }
}

/// Text for a tmux status line, where a single `#` would start a format.
pub fn for_tmux(text: &str) -> String {
    text.replace('#', "##")
}

/// The terminal's width, or 100 if stdout is none.
pub fn width() -> usize {
    let size = rustix::termios::tcgetwinsize(std::io::stdout()).ok();
    size.filter(|it| it.ws_col > 0)
        .map_or(100, |it| it.ws_col.into())
}

pub fn wants_colour() -> bool {
    std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
