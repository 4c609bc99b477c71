//! What is kept on disk: states, journals and locks.

pub mod dir_lock;
pub mod files;
pub mod lines;
pub mod profiles;
pub mod run_id;
pub mod state_file;
pub mod inbox;
pub mod journal_file;
pub mod runs;
