//! What an agent does next.
//!
//! A run is a queue of `work`. A task of a `backlog` has gates and lands in git, a `goal` is one item that does not
//! land, and a plain `night` is one item without gates. The `budget` says when the quota or the money forbids new
//! work, and `fallback` says which of the run's agents should do it.

pub mod backlog;
pub mod budget;
mod caps;
mod coverage;
mod credits;
pub mod fallback;
pub mod goal;
pub mod kickstart;
pub mod night;
pub mod old_checks;
pub mod secrets;
pub mod task_file;
pub mod work;
