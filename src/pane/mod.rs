//! The terminal that holds the agent: a tmux pane or a PTY of our own.

mod console;
mod control;
pub mod follow;
mod foreground;
mod paste;
mod pty;
mod recorder;
mod server;
mod tmux;
mod typist;
mod watcher;

pub use console::Console;
pub use pty::{Launch, Pty};
pub use recorder::Recorder;
pub use server::{Listed, Server};
pub use tmux::TmuxPane;
pub use typist::Typist;
pub use watcher::{Look, Watcher};

use std::fs::File;

use anyhow::Result;

use crate::terminal::Screen;
use crate::time::{Period, Timestamp};

/// What the pane itself knows of the agent's process, which outranks the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    Running,
    Gone,
    #[default]
    Unsure,
}

#[derive(Debug, Default)]
pub struct View {
    pub screen: Screen,
    pub presence: Presence,
    /// Why keys would go astray, whatever the screen shows.
    pub barrier: Option<&'static str>,
}

/// What the person at the terminal has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    Typed,
    /// They have left the agent by its own exit command.
    Quit,
}

pub trait Pane {
    fn view(&mut self) -> Result<View>;

    /// Whether there may be something new since the last view.
    fn has_changed(&self) -> bool;

    /// Pastes each piece in turn, all in one go.
    fn paste(&mut self, pieces: &[String]) -> Result<()>;

    /// `Enter`, `Escape`, an arrow by its direction, or one character.
    fn press(&mut self, key: &str) -> Result<()>;

    /// The right to type, held until it is dropped. `Err` is a refusal.
    fn claim_keyboard(&self) -> Result<Result<Option<File>, String>> {
        Ok(Ok(None))
    }

    /// To be called at each poll.
    fn attend(&mut self) -> Option<Happening> {
        None
    }

    fn restart(&mut self) -> Result<()> {
        anyhow::bail!("codeman did not start this agent, so it cannot restart it")
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn pause(&mut self, period: Period) {
        std::thread::sleep(period.into());
    }
}
