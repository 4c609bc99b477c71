//! The journal's format: every input of a session, so that its decisions can be made again.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::input::{Effects, Input};
use super::migration;
use super::setup::Setup;
use super::state::Session;
use crate::format::{RUN_VERSION, check_run_version};
use crate::machine::{Action, Notice};
use crate::policy::work::ChoreOrder;
use crate::time::Timestamp;
use crate::verdict::is_default;

/// How a journal's first line starts.
pub const SIGNATURE: &str = "{\"journal\":";

/// Starts each file, and follows each restart and each change of settings.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// The format's version. It comes first, for the sake of `SIGNATURE`.
    journal: u32,
    pub at: Timestamp,
    pub setup: Setup,
    pub session: Session,
}

/// One input, and what was decided on it.
#[derive(Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Entry {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The job that it was for, from 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub job: usize,
    pub input: Input,
    #[serde(default, skip_serializing_if = "is_default")]
    pub actions: Vec<Action>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub chores: Vec<ChoreOrder>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<Notice>,
}

impl Snapshot {
    pub fn new(at: Timestamp, setup: &Setup, session: &Session) -> Self {
        Self {
            journal: RUN_VERSION,
            at,
            setup: setup.clone(),
            session: session.clone(),
        }
    }

    /// Reads one of any version, and says which that was.
    pub fn from_json(mut json: serde_json::Value) -> Result<(Self, u32)> {
        let version = check_run_version("the journal", json["journal"].as_u64())?;
        migration::upgrade(version, &mut json["session"])?;
        Ok((serde_json::from_value(json)?, version))
    }
}

impl Entry {
    pub fn new(at: Timestamp, job: usize, input: Input, effects: &Effects) -> Self {
        Self {
            at,
            job,
            input,
            actions: effects.actions.clone(),
            chores: effects.chores.clone(),
            events: effects.news(),
        }
    }

    /// Whether these effects are the decisions that this entry records.
    pub fn agrees_with(&self, effects: &Effects) -> bool {
        let recorded = self.actions.iter().map(Action::without_wording);
        recorded.eq(effects.actions.iter().map(Action::without_wording))
            && self.chores == effects.chores
    }
}
