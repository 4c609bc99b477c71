//! The operating system: processes, files, locks and git. Nothing here knows what a run or an agent is doing.

pub mod awake;
pub mod checkpoint;
pub mod dir_lock;
pub mod files;
pub mod folder;
pub mod git;
pub mod lines;
pub mod process;
pub mod run_id;
pub mod withheld;
pub mod work_tree;
