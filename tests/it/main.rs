//! Tests of the command line, as one binary so that it links once.
#![allow(clippy::unwrap_used)]

mod exec;
mod formats;
mod generated;
mod goal;
mod inputs;
mod locks;
mod manual;
mod opinions;
mod profiles;
mod recordings;
mod rig_agents;
mod rig_goal;
mod rig_run;
mod run;
mod screens;
mod setup;
mod step;
mod support;
mod timelines;
mod tmux;
