//! Goals. A goal says what must be true in the end, and only evidence finishes it.
//!
//! After each turn its *checks* run, which are shell commands. If they pass, a *verifier* judges the work, which is
//! a fresh agent that has not seen the conversation. Running either is an *examination*.

mod file;
mod judgement;
mod lifecycle;
mod messages;
mod policy;
pub mod prompts;

pub use file::Goal;
pub use judgement::{CheckFinding, CheckResult, Checked, Judgement, Ruling, Standard, TaskRules};
pub use lifecycle::GoalProgress;
pub use messages::{
    Examination, GoalEffect, GoalEvent, GoalRequest, GoalStatus, PastVerdict, Retry,
};
pub use policy::{GoalPolicy, NoTask};
