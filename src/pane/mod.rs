//! The terminal that holds the agent: a tmux pane or a PTY of our own.
//!
//! Both kinds are a `Pane`. A `Watcher` reads one: each `Look` is its screen, and the verdict that the screen and the
//! agent's process give together. A `Typist` sends keys through a watcher, and checks the screen before and after
//! each of them.

mod agent_process;
mod answer;
mod console;
mod control;
pub mod follow;
mod interface;
mod key;
mod paste;
mod pending;
mod pty;
mod pty_agent;
mod recorder;
mod server;
mod tmux;
mod tmux_facts;
mod typist;
mod watcher;

pub use answer::{DialogAnswer, DialogReply, can_be_declined, row_labels, shows_dialog};
pub use console::Console;
pub use interface::{Launch, Pane, PersonAction};
pub use pty::Pty;
pub use recorder::Recorder;
pub use server::{Listed, Server};
pub use tmux::TmuxPane;
pub use typist::Typist;
pub use watcher::{Look, Watcher};

#[cfg(test)]
mod tests {
    use super::*;

    /// Each job of a backlog runs in a thread of its own.
    const _: fn() = || {
        fn is_send<T: Send>() {}
        is_send::<Watcher<Pty>>();
        is_send::<Watcher<TmuxPane>>();
    };
}
