//! `codeman run`: feeds a session from live panes, and carries out what it decides.
//!
//! `launch` sets a run up. Each job then has a thread that runs the loop in `job`, with `workers` for slow commands.
//! The threads share one `ledger`, which holds the session and has every decision on disk before it is acted on.

pub mod agent_command;
pub mod agent_setup;
pub mod ai;
mod chores;
mod clock;
pub mod detach;
pub mod doctor;
mod dry_run;
pub mod examiner;
mod folder;
pub mod hook;
mod job;
pub mod launch;
mod ledger;
mod notifier;
mod opening;
mod resume;
mod shared;
pub mod witness;
mod workers;

pub use folder::stamp;
pub use notifier::Notification;
pub use resume::{TaskRequest, Work, assign};
pub use shared::Progress;
