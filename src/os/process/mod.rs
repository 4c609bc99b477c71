//! Processes: running a command within bounds of time and output, reading about other processes, and ending them.
//!
//! A `Job` is a command that runs away from the user's terminal, and an `Outcome` says how it went.

mod cancel;
mod capture;
mod foreground;
mod group;
mod info;
mod job;
#[cfg(target_os = "linux")]
mod linux;
mod outcome;
mod pipes;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
mod saved;
pub mod table;

pub use cancel::{Cancel, cancel_on_signals};
pub use foreground::foreground_group;
pub use info::ProcessInfo;
pub use job::Job;
pub use outcome::{End, Outcome};
