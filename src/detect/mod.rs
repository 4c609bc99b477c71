//! From a screen to a verdict.
//!
//! An agent draws a *frame* at the bottom of its screen: an input *box*, or a *dialog* in its place. Above the frame
//! is the *transcript*, a list of *entries*: prompts, replies, tool calls and the agent's own messages. A *profile*
//! describes all of these for one agent, and lists *rules* that name a state.
//!
//! A screen goes through four steps. `recognise` finds whose frame it shows, `regions` cuts it into named parts,
//! `judge` tries the rules on those parts, and `reader` adds what only a series of screens can tell. Everything that
//! is particular to one agent is in `profiles/`.

mod activity;
mod claim;
mod draft;
mod explain;
mod facts;
mod frame;
mod hue;
mod judge;
mod label;
mod menu;
mod needles;
mod pattern;
mod profile;
mod quota;
mod reader;
mod recognise;
mod regions;
mod registry;
mod reset;
mod row_part;
mod shell;

pub use claim::without_promise;
pub use label::Label;
pub use profile::{Profile, Typing};
pub use reader::Reader;
pub use registry::Profiles;
pub use reset::Reset;

#[cfg(test)]
mod tests;
