//! Goals. A goal says what must be true in the end, and only evidence finishes it.

mod failed_tests;
mod file;
mod flag;
mod judgement;
mod junit;
pub mod prompts;

pub use failed_tests::telling_lines;
pub use file::Goal;
pub use flag::{Flag, FlagKind};
pub use judgement::{Change, CheckResult, Evidence, Judged, Judgement, Retry, Round, Ruling};
pub use junit::TestResults;
