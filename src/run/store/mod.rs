//! What is kept on disk: states, journals and locks.

pub mod dir_lock;
pub mod files;
pub mod inbox;
pub mod journal_file;
pub mod lines;
pub mod profiles;
pub mod run_id;
pub mod runs;
pub mod screens;
pub mod state_file;
