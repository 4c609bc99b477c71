//! Tests of the command line, as one binary so that it links once.
#![allow(clippy::unwrap_used)]

mod exec;
mod generated;
mod inputs;
mod locks;
mod profiles;
mod recordings;
mod rig_run;
mod screens;
mod step;
mod support;
