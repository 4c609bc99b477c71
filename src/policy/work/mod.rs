//! The life of one item of work: a night, a goal or a task.
//!
//! An [`Attempt`] is one job's work on one item, and its [`Stage`] is how far that has come. A *chore* is the slow
//! part of a stage, which codeman does itself: git work, or a round of gates. `life` has every transition.

mod attempt;
mod briefing;
mod chore;
mod effort;
mod landing;
mod life;
mod message;
mod stage;
mod terms;
#[cfg(test)]
mod tests;

pub use attempt::{AgentWord, Attempt, GoalRequest, PastVerdict, TaskWork};
pub use chore::{
    Approval, Candidate, Chore, ChoreOrder, ChoreResult, Merged, Origin, Rebased, StartPoint,
    TaskAt,
};
pub use life::{AgentAt, Life, Said};
pub use message::commit_message;
pub use stage::{Ending, Landing, Stage};
pub use terms::Terms;
