//! Processes: running a command within bounds of time and output, reading about other processes, and ending them.
//!
//! A `Job` is a command that runs away from the user's terminal, and an `Outcome` says how it went.

mod cancel;
mod capture;
mod child;
mod info;
mod job;
#[cfg(target_os = "linux")]
mod linux;
mod outcome;
mod own_program;
mod pipes;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
mod saved;
pub mod table;
mod terminate;
mod tty;
pub mod watchdog;

pub use cancel::{Cancel, cancel_on_signals};
pub use info::ProcessInfo;
pub use job::{Job, LineFate};
pub use outcome::{End, Outcome};
pub use own_program::own_program;
pub use terminate::ProcessFamily;
pub use tty::{foreground_group, has_unread_input};
