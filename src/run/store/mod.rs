//! What is kept on disk: states, journals and locks.

pub mod files;
