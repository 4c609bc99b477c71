//! Working through a list of tasks, with one agent or several.
//!
//! A `TaskList` is frozen when the run starts. A `Backlog` is how far the run has come in it, and decides what
//! happens next. A *job* is one agent with the folder that it works in; jobs are numbered from 0 here, and from 1
//! for people. A *chore* is a piece of git work or checking that codeman does itself, before or after the agent's
//! part. Its *ticket* pairs it with its result. To *land* a task is to bring its commits to the user's branch, and
//! to *park* it is to save its work on a branch of its own and put the tree back.
//!
//! With one job, the agent works in the user's tree, and a task goes `Begin`, agent, `Commit`. With more, each job
//! has a worktree, and a task goes `Begin`, agent, `Rebase`, `Recheck`, `Commit`, `Land`. Only one task at a time
//! is in those last four.

mod chore;
mod event;
mod list;
mod progress;
mod state;
mod steering;
mod summary;
#[cfg(test)]
mod tests;

pub use chore::{Chore, ChoreOrder, ChoreResult, ParkCause, StartPoint};
pub use event::{Assignment, BacklogEffect, BacklogEnd, BacklogEvent, TaskNews};
pub use list::{Task, TaskFormat, TaskList, TaskStatus};
pub use state::{Backlog, TaskRecord};
pub use summary::TaskRow;
