//! Everything that touches the world: panes, commands, files, and the supervisor that ties them to the machine.

pub mod process;
pub mod store;
