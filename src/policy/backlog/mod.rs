//! A list of tasks, and what has become of each.
//!
//! A `TaskList` is frozen when the run starts. A `Backlog` is how far the run has come in it, and says which task is
//! next. The life of a task that is under way belongs to its job, in `policy::work`.

mod decisions;
mod end;
mod list;
mod memory;
mod state;
mod steering;
mod summary;

pub use crate::status::TaskStatus;
pub use end::BacklogEnd;
pub use list::{Section, Task, TaskFormat, TaskList, shortened};
pub use memory::TaskMemory;
pub use state::{Backlog, BacklogPhase, TaskRecord};
pub use steering::Steering;
pub use summary::TaskRow;
