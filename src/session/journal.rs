//! The journal's format: every input of a session, so that its decisions can be made again.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::input::{Effects, Input};
use super::setup::Setup;
use super::state::Session;
use crate::format::{VERSION, check_version};
use crate::machine::{Action, Notice};
use crate::policy::backlog::ChoreOrder;
use crate::policy::goal::Examination;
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
    #[serde(default, skip_serializing_if = "is_default", rename = "jobs")]
    pub examinations: Vec<Examination>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub chores: Vec<ChoreOrder>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<Notice>,
}

pub enum JournalLine {
    Snapshot(Box<Snapshot>),
    Entry(Box<Entry>),
    /// It was cut short by a crash or a full disk.
    Torn,
}

impl Snapshot {
    pub fn new(at: Timestamp, setup: &Setup, session: &Session) -> Self {
        Self {
            journal: VERSION,
            at,
            setup: setup.clone(),
            session: session.clone(),
        }
    }
}

impl Entry {
    pub fn new(at: Timestamp, job: usize, input: Input, effects: &Effects) -> Self {
        Self {
            at,
            job,
            input,
            actions: effects.actions.clone(),
            examinations: effects.examinations.clone(),
            chores: effects.chores.clone(),
            events: effects.news(),
        }
    }

    /// Whether these effects are the decisions that this entry records.
    pub fn agrees_with(&self, effects: &Effects) -> bool {
        let recorded = self.actions.iter().map(Action::without_wording);
        recorded.eq(effects.actions.iter().map(Action::without_wording))
            && self.examinations == effects.examinations
            && self.chores == effects.chores
    }
}

impl JournalLine {
    pub fn parse(text: &str) -> Result<Self> {
        let Ok(json) = serde_json::from_str::<serde_json::Value>(text) else {
            return Ok(Self::Torn);
        };
        match json.get("journal") {
            None => serde_json::from_value(json).map(Self::Entry),
            Some(version) => {
                check_version("the journal", version.as_u64())?;
                serde_json::from_value(json).map(Self::Snapshot)
            }
        }
        .context("the journal is damaged")
    }
}
