//! git: running it, and the few manoeuvres that take several commands.

mod command;
mod index;
mod locks;
mod merge;
#[cfg(test)]
pub mod scratch;
mod snapshot;
mod swap;

pub use command::{Git, literal};
pub use index::ScratchIndex;
pub use locks::await_locks;
pub use merge::{Merge, replay};
pub use snapshot::Snapshot;
pub use swap::{StandIn, undo_swap, with_swapped};
