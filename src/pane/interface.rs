//! What the watcher and the typist need from a terminal, whether it is tmux's or our own.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::key::Keystroke;
use super::pending::PendingPaste;
use super::recorder::Recorder;
use crate::terminal::{Screen, Size};
use crate::time::{Period, Timestamp};

/// What is known of the agent's process. This outranks the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    Running,
    Gone,
    #[default]
    Unsure,
}

/// A pane at one moment.
#[derive(Debug, Default)]
pub struct View {
    pub screen: Screen,
    pub presence: Presence,
    /// The first process on the terminal.
    pub root_pid: Option<u32>,
    pub size: Option<Size>,
    /// Why keys would go astray, whatever the screen shows.
    pub barrier: Option<&'static str>,
}

/// What the person at our own console has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PersonAction {
    Typed,
    /// They pressed Escape or Ctrl-C, perhaps among other keys.
    Interrupted,
    /// They have left the agent by its own exit command, or pressed Ctrl-C while no agent was running.
    Quit,
}

/// How to start an agent in a PTY of our own.
#[derive(Clone, Default)]
pub struct Launch {
    pub argv: Vec<String>,
    pub env: Vec<(&'static str, OsString)>,
    /// The working directory, if it is not codeman's own.
    pub dir: Option<PathBuf>,
    /// For a run with no terminal. A relaunch keeps the size that the PTY has.
    pub size: Option<Size>,
    /// A relaunch keeps the recorder that the PTY has.
    pub recorder: Option<Recorder>,
}

pub trait Pane {
    fn view(&mut self) -> Result<View>;

    /// Whether there may be something new since the last view.
    fn has_changed(&self) -> bool;

    /// Whether a letter with its marks, or a joined emoji, takes the columns that an agent expects.
    fn keeps_clusters(&self) -> bool {
        false
    }

    /// Pastes each piece in turn, all in one go.
    fn paste(&mut self, pieces: &[String]) -> Result<()>;

    fn press(&mut self, key: Keystroke) -> Result<()>;

    /// Whether keys wait in the terminal for its program to read them. `None` if that cannot be seen.
    fn has_unread_keys(&self) -> Option<bool>;

    /// The paste that any codeman has left on its way to this pane. It belongs to whoever has claimed the keyboard.
    fn pending_paste(&self) -> Result<Option<PendingPaste>>;

    fn set_pending_paste(&mut self, paste: Option<PendingPaste>) -> Result<()>;

    /// The right to type, held until it is dropped. `Err` is a refusal.
    fn claim_keyboard(&self) -> Result<Result<Option<File>, String>> {
        Ok(Ok(None))
    }

    /// Passes on a new size of the console, and says what the person did there. To be called at each poll.
    fn attend(&mut self) -> Option<PersonAction> {
        None
    }

    /// Ends the agent and all that it has started, if codeman started it.
    fn end_agent(&mut self) {}

    /// Ends the agent as `end_agent` does, and starts this command in its place.
    fn relaunch(&mut self, _launch: Launch) -> Result<()> {
        bail!("codeman did not start this agent, so it cannot restart it")
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn pause(&mut self, period: Period) {
        std::thread::sleep(period.into());
    }
}
