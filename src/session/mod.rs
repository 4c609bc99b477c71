//! A session is everything that a run decides, as one pure step: each job's machine with its work, and the
//! budget, the fallback agents and the backlog that the jobs share. `run` feeds it from live panes and writes every
//! input to a journal, and `replay` feeds it again from that.

pub mod history;
mod input;
mod job;
pub mod journal;
pub mod migration;
pub mod replay;
mod setup;
mod state;
mod step;
pub mod step_input;

pub use input::{Effects, Input};
pub use job::{AgentJob, Takeover};
pub use setup::Setup;
pub use state::Session;
