//! From a screen to a verdict: find the agent's frame, cut the screen into regions around it, and try the
//! profile's rules on them. All that is particular to an agent is in `profiles/`.

mod explain;
mod frame;
mod hue;
mod judge;
mod line;
mod menu;
mod pattern;
mod profile;
mod reader;
mod regions;
mod registry;
mod reset;
mod shell;
mod signal;

pub use profile::{Hooks, Profile, Typing};
pub use reader::Reader;
pub use registry::Profiles;
