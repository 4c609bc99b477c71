//! The machine on a virtual clock. Tests with an ID, such as `sts_001`, are the original controller's 72 scenarios;
//! README.md in this folder gives the reason wherever we depart from one.

mod ai_idle_check;
mod backlog;
mod changed_settings;
mod concurrent_events;
mod damaged_input;
mod deadline;
mod decline;
mod delivery;
mod directed;
mod error_recovery;
mod event_delivery;
mod hand_off;
mod limits;
mod liveness;
mod long_output;
mod night;
mod pane;
mod pattern_detection;
mod phase_transitions;
mod plan_approval;
mod properties;
mod queue;
mod recorded;
mod resume;
mod run_sim;
mod screens;
mod signals;
mod sim;
mod spending;
mod supply;
mod timers;
pub mod workbench;

mod prelude {
    pub(super) use super::pane::Pane;
    pub(super) use super::screens::*;
    pub(super) use super::sim::{CYCLE, Sim, assert_none, assert_some};
    pub(super) use crate::agent::signal::Signal;
    pub(super) use crate::machine::Phase::*;
    pub(super) use crate::machine::*;
    pub(super) use crate::session::step_input::{StepLine, StepRequest};
    pub(super) use crate::time::Period;
    pub(super) use crate::verdict::{AgentState, Kind, Verdict};
}
