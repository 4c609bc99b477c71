//! `codeman run`: feeds a session from live panes, and carries out what it decides.
//!
//! `launch` sets a run up. One thread, the `desk`, then owns the session, and has every decision on disk in the
//! `ledger` before it is acted on. Each job has a thread that runs the loop in `job`, with `workers` for slow
//! commands, and sends the desk its inputs over a `link`. A `printer` thread writes the progress.

pub mod agent_command;
pub mod agent_setup;
pub mod ai;
mod checking;
mod chores;
mod clock;
pub mod decide;
mod desk;
pub mod detach;
pub mod doctor;
mod dry_run;
pub mod examiner;
mod folder;
pub mod gates;
pub mod hook;
mod job;
pub mod launch;
mod ledger;
mod link;
mod notifier;
mod on_task;
mod opening;
mod printer;
mod redirect;
mod resume;
mod shells;
pub mod witness;
mod workers;

pub use folder::stamp;
pub use notifier::Notification;
pub use on_task::EndedTask;
pub use printer::Progress;
pub use resume::{TaskRequest, Work, assign};
