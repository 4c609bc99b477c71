//! The machine drives one agent. It is a pure function, which `step`, `replay` and `run` share: a state, the time
//! and an event go in, and actions and notices come out. The program that calls it is its *host*.
//!
//! It knows how to get a prompt to the agent, how to make a *cycle* (hand-off, clear, init, kickstart), and how to
//! wait out a limit or an error. It does not decide what the agent works on or when the work is over. It reports
//! that a turn has ended, and is told what follows.
//!
//! Each concern has a type that owns its part of the [`State`]. `driver` passes events to them and turns what they
//! say into timers and actions. Only `cycle` changes the phase.

mod action;
mod agenda;
mod background;
mod breaker;
mod checker;
mod cycle;
mod delivery;
mod driver;
mod echo;
mod event;
mod hand_off;
mod host;
mod notice;
pub mod opinion;
mod person;
mod phase;
mod policy;
mod presence;
mod reasons;
mod recovery;
mod state;
mod stillness;
mod testimony;
mod timer;

pub use action::{Action, Check, Key, Step};
pub use driver::{Surroundings, step};
#[cfg(test)]
pub use echo::is_typed_form_of;
pub use echo::{is_echo_of, outline};
pub use event::{AiVerdict, Direction, Event, Files, SendOutcome};
pub use host::{Hold, Host, Supply};
pub use notice::{Notice, Output};
pub use phase::Phase;
pub use policy::{Memory, Point, Policy, Tally};
pub use reasons::{Attention, StopReason};
pub use recovery::Outage;
pub use state::State;
pub use timer::Timer;
