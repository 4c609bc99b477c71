//! The person's own terminal, while it shows an agent that runs in our PTY.

use std::io::{IsTerminal, Read, Write, stdin, stdout};
use std::sync::mpsc::SyncSender;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use rustix::termios::{self, OptionalActions, Termios};

use crate::terminal::Size;

/// Undoes what an agent that was killed leaves on: keyboard protocols, mouse, focus and paste reports, a hidden
/// cursor, the alternate screen. The cursor is saved first, because leaving that screen restores it.
const RESET: &str = "\x1b[?2026l\x1b[<99u\x1b[>4;0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2031l\
    \x1b[?2004l\x1b7\x1b[r\x1b[?1049l\x1b8\x1b[?1l\x1b[m\x1b[?25h\r\n";

/// What a terminal sends by itself: focus, mouse, and answers to queries.
static REPORTS: LazyLock<Option<regex::bytes::Regex>> = LazyLock::new(|| {
    let pattern = r"(?-u)^(?:\x1b\[(?:[IO]|<[0-9;]+[Mm]|[?>][0-9;$]*[a-zA-Z]|[0-9;]+[Rnt])|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))+$";
    regex::bytes::Regex::new(pattern).ok()
});

fn is_typed(bytes: &[u8]) -> bool {
    REPORTS
        .as_ref()
        .is_none_or(|reports| !reports.is_match(bytes))
}

/// What the person has pressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressed {
    pub any: bool,
    pub escape: bool,
    pub ctrl_c: bool,
    pub ctrl_z: bool,
}

impl Pressed {
    /// Each key is known in its plain form, and as the two extended keyboard protocols spell it.
    fn add(&mut self, bytes: &[u8]) {
        let holds = |spellings: &[&str]| {
            let mut spellings = spellings.iter();
            spellings.any(|it| memchr::memmem::find(bytes, it.as_bytes()).is_some())
        };
        self.any |= is_typed(bytes);
        // An escape byte that is followed by others starts an arrow key or a report.
        self.escape |= bytes.ends_with(b"\x1b") || holds(&["\x1b[27u", "\x1b[27;1u", "\x1b[27;1:"]);
        self.ctrl_c |= holds(&["\x03", "\x1b[99;5", "\x1b[27;5;99~"]);
        self.ctrl_z |= holds(&["\x1a", "\x1b[122;5", "\x1b[27;5;122~"]);
    }
}

/// What the thread that reads the person's keys shares with the console.
#[derive(Default)]
struct ConsoleInput {
    pressed: Pressed,
    agent: Option<SyncSender<Vec<u8>>>,
}

/// A read of stdin cannot be cancelled, so one thread serves all the consoles that a run opens one after another.
fn input() -> MutexGuard<'static, ConsoleInput> {
    static INPUT: LazyLock<Mutex<ConsoleInput>> = LazyLock::new(|| {
        std::thread::spawn(forward_keys);
        Mutex::default()
    });
    INPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn forward_keys() {
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = stdin().read(&mut buffer) {
        input().pressed.add(&buffer[..count]);
        let agent = input().agent.clone();
        if let Some(agent) = agent {
            // Keys for an agent that has ended are dropped.
            let _ = agent.send(buffer[..count].to_vec());
        }
    }
}

/// Holds the terminal in raw mode, and restores it when dropped.
pub struct Console {
    original: Termios,
}

impl Console {
    /// `None` unless codeman runs in the foreground of a terminal.
    pub fn open() -> Result<Option<Self>> {
        let in_foreground =
            termios::tcgetpgrp(stdin()).is_ok_and(|group| group == rustix::process::getpgrp());
        if !in_foreground || !stdout().is_terminal() {
            return Ok(None);
        }
        let original = termios::tcgetattr(stdin()).context("cannot read the terminal's mode")?;
        let mut raw = original.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw)
            .context("cannot put the terminal in raw mode")?;
        Ok(Some(Self { original }))
    }

    pub fn size(&self) -> Option<Size> {
        let size = termios::tcgetwinsize(stdout()).ok()?;
        format!("{}x{}", size.ws_col, size.ws_row).parse().ok()
    }

    /// From now on the person's keys go to this agent, in place of any earlier one.
    pub(super) fn forward_keys_to(&self, agent: SyncSender<Vec<u8>>) {
        *input() = ConsoleInput {
            pressed: Pressed::default(),
            agent: Some(agent),
        };
    }

    /// Whether the person has pressed a key since the last `take_pressed`.
    pub(super) fn has_typed(&self) -> bool {
        input().pressed.any
    }

    pub(super) fn take_pressed(&self) -> Pressed {
        std::mem::take(&mut input().pressed)
    }

    pub(super) fn show(bytes: &[u8]) {
        // A terminal that has gone is no reason to stop reading the agent.
        let _ = stdout().write_all(bytes).and_then(|()| stdout().flush());
    }

    pub(super) fn reset_modes() {
        Self::show(RESET.as_bytes());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        Self::reset_modes();
        let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.original);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_escape_itself_and_ctrl_c_interrupt() {
        let interrupts = |keys: &str| {
            let mut pressed = Pressed::default();
            pressed.add(keys.as_bytes());
            pressed.escape || pressed.ctrl_c
        };
        for keys in [
            "\x1b",
            "ab\x1b",
            "\x1b[27u",
            "\x03",
            "\x1b[99;5u",
            "\x1b[27;5;99~",
        ] {
            assert!(interrupts(keys), "{keys:?}");
        }
        for keys in [
            "c",
            "\x1b[A",
            "\x1bb",
            "\x1b[99u",
            "\x1b[27;2;13~",
            "\x1b[I",
        ] {
            assert!(!interrupts(keys), "{keys:?}");
        }
    }

    #[test]
    fn a_terminals_own_reports_are_not_typing() {
        for report in [
            "\x1b[I",
            "\x1b[<35;1;2M",
            "\x1b[?1;2c\x1b[12;1R",
            "\x1b]11;rgb:0/0/0\x1b\\",
            "\x1bP>|tmux 3.3a\x1b\\",
        ] {
            assert!(!is_typed(report.as_bytes()), "{report:?}");
        }
        for keys in [
            "a",
            "\x1b",
            "\x1b[A",
            "\x1b[97;5u",
            "\x1b[Ix",
            "\x1b[200~x\x1b[201~",
        ] {
            assert!(is_typed(keys.as_bytes()), "{keys:?}");
        }
    }
}
