//! Everything that touches the world: panes, commands, files, and the supervisor that ties them to the machine.

pub mod ai;
pub mod doctor;
mod dry_run;
pub mod editor;
pub mod examiner;
pub mod follow;
pub mod hook;
pub mod launch;
mod linux;
pub mod overview;
pub mod pane;
pub mod process;
pub mod store;
pub mod supervisor;
pub mod work_tree;
