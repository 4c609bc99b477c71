//! From a screen to a verdict: find the agent's frame, cut the screen into regions around it, and try the
//! profile's rules on them. All that is particular to an agent is in `profiles/`.

mod claim;
mod explain;
mod frame;
mod hue;
mod judge;
mod label;
mod line;
mod matcher;
mod menu;
mod needles;
mod pattern;
mod profile;
mod reader;
mod regions;
mod registry;
mod reset;
mod shell;
mod utf8;

pub use label::Label;
pub use profile::{Profile, Typing};
pub use reader::Reader;
pub use registry::Profiles;

#[cfg(test)]
mod tests;
