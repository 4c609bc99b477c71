//! git: running it, and the few manoeuvres that take several commands.
//!
//! None of those loses a file or a commit, and each can be done again after it was cut off at any point.

mod command;
mod index;
mod locks;
mod rebase;
mod rewind;
#[cfg(test)]
pub mod scratch;

pub use command::Git;
pub use index::{ScratchIndex, nested_repositories};
pub use locks::await_locks;
pub use rebase::{Rebase, Rebased};
pub use rewind::{Rewind, untouchable_paths};
