//! Every command that codeman starts runs here: bounded in time and output, and away from the user's terminal.

mod cancel;
mod capture;
mod group;
mod job;
mod outcome;
mod pipes;
mod saved;

pub use cancel::{Cancel, cancel_on_signals};
pub use job::Job;
pub use outcome::{End, Outcome};
