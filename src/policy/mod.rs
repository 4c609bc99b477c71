//! What an agent does next. The machine drives the agent and asks a policy after each turn.
//!
//! There are two policies. In a plain `night` every turn is followed by a cycle. With a `goal`, every turn is
//! followed by its checks. A `backlog` hands out one goal after another, the `budget` says when the quota or the
//! money forbids new work, and `fallback` says which of the run's agents should do it.

pub mod backlog;
pub mod budget;
mod caps;
mod coverage;
mod credits;
pub mod fallback;
pub mod goal;
pub mod kickstart;
pub mod night;
pub mod task_file;
