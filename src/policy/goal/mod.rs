//! Goals: the file, its lifecycle, and the words that go to the agent and the verifier.

mod file;
mod judgement;
mod lifecycle;
pub mod prompts;

pub use file::Goal;
pub use judgement::{CheckResult, Checked, Judgement, Ruling};
pub use lifecycle::{Effect, Event, Job, PastVerdict, Pursuit, Status, Wish};
