//! The person's own terminal, while it shows an agent that runs in our PTY.

use std::io::{IsTerminal, Read, Write, stdin, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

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

/// Plain, and as the two extended keyboard protocols spell it.
fn holds_ctrl_z(bytes: &[u8]) -> bool {
    ["\x1a", "\x1b[122;5", "\x1b[27;5;122~"]
        .iter()
        .any(|key| memchr::memmem::find(bytes, key.as_bytes()).is_some())
}

/// Escape or Ctrl-C: plain, and as the two extended keyboard protocols spell them.
fn holds_interrupt(bytes: &[u8]) -> bool {
    bytes.ends_with(b"\x1b")
        || [
            "\x03",
            "\x1b[27u",
            "\x1b[27;1u",
            "\x1b[99;5",
            "\x1b[27;5;99~",
        ]
        .iter()
        .any(|key| memchr::memmem::find(bytes, key.as_bytes()).is_some())
}

/// Holds the terminal in raw mode, and restores it when dropped.
pub struct Console {
    original: Termios,
    typed: Arc<AtomicBool>,
    suspended: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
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
        Ok(Some(Self {
            original,
            typed: Arc::default(),
            suspended: Arc::default(),
            interrupted: Arc::default(),
        }))
    }

    pub fn size(&self) -> Option<Size> {
        let size = termios::tcgetwinsize(stdout()).ok()?;
        format!("{}x{}", size.ws_col, size.ws_row).parse().ok()
    }

    pub(super) fn forward_keys(&self, mut deliver: impl FnMut(&[u8]) + Send + 'static) {
        let (typed, suspended) = (self.typed.clone(), self.suspended.clone());
        let interrupted = self.interrupted.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = stdin().read(&mut buffer) {
                typed.fetch_or(is_typed(&buffer[..count]), Ordering::Relaxed);
                suspended.fetch_or(holds_ctrl_z(&buffer[..count]), Ordering::Relaxed);
                interrupted.fetch_or(holds_interrupt(&buffer[..count]), Ordering::Relaxed);
                deliver(&buffer[..count]);
            }
        });
    }

    /// Whether the person has pressed a key since this was last reset.
    pub(super) fn has_typed(&self, reset: bool) -> bool {
        self.typed.fetch_and(!reset, Ordering::Relaxed)
    }

    /// Whether the person has pressed Ctrl-Z since the last call.
    pub(super) fn has_suspended(&self) -> bool {
        self.suspended.swap(false, Ordering::Relaxed)
    }

    /// Whether the person has pressed Escape or Ctrl-C since the last call.
    pub(super) fn has_interrupted(&self) -> bool {
        self.interrupted.swap(false, Ordering::Relaxed)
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
