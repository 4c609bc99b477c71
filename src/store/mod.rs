//! What codeman keeps on disk, and the user's files that it loads.

pub mod goal_file;
pub mod inbox;
pub mod journal_file;
pub mod profiles;
pub mod record;
pub mod runs;
pub mod screen_copy;
pub mod screens;
pub mod state_file;
pub mod task_list;
pub mod task_memory;
