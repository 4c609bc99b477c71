//! Goals. A goal says what must be true in the end, and only evidence finishes it.

mod file;
mod flag;
mod judgement;
mod junit;
pub mod prompts;

pub use file::Goal;
pub use flag::{Flag, FlagKind};
pub use judgement::{Change, CheckResult, Evidence, Judged, Judgement, Retry, Round, Ruling};
pub use junit::TestResults;
