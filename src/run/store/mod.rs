//! What is kept on disk: states, journals and locks.

pub mod dir_lock;
pub mod files;
pub mod run_id;
pub mod lines;
pub mod state_file;
