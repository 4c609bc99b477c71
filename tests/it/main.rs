//! Tests of the command line, as one binary so that it links once.
#![allow(clippy::unwrap_used)]

mod answer;
mod architecture;
mod backlog;
mod contents;
mod exec;
mod formats;
mod generated;
mod goal;
mod inputs;
mod locks;
mod manual;
mod morning;
mod opinions;
mod profiles;
mod pty;
mod recordings;
mod rig_agents;
mod rig_backlog;
mod rig_goal;
mod rig_morning;
mod rig_night;
mod rig_pane;
mod rig_rights;
mod rig_run;
mod rig_signals;
mod run;
mod screens;
mod setup;
mod signals;
mod step;
mod support;
mod tasks;
mod timelines;
mod tmux;
mod unseen;
