//! The machine on a virtual clock. Tests with an ID, such as `sts_001`, are the original controller's 72 scenarios;
//! docs/machine.md gives the reason wherever we depart from one.

mod aic;
mod apc;
mod bm;
mod cc;
mod co;
mod delivery;
mod directed;
mod ee;
mod er;
mod hooks;
mod limits;
mod liveness;
mod night;
mod pane;
mod pd;
mod properties;
mod recorded;
mod resume;
mod screens;
mod sim;
mod sts;
mod tc;
mod wire;

mod prelude {
    pub(super) use super::pane::Pane;
    pub(super) use super::screens::*;
    pub(super) use super::sim::{CYCLE, Sim, assert_none, assert_some};
    pub(super) use crate::agent::signal::Signal;
    pub(super) use crate::machine::Phase::*;
    pub(super) use crate::machine::*;
    pub(super) use crate::time::Period;
    pub(super) use crate::verdict::{AgentState, Kind, Verdict};
}
