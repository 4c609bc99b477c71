//! What an agent does next.

pub mod backlog;
pub mod goal;
pub mod task_file;
