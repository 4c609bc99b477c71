//! An agent as a program: how it is started and recognised, and what it says besides its screen.

mod hook_payload;
pub mod identity;
pub mod program;
pub mod signal;
