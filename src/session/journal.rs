//! The journal's format: every input of a session, so that its decisions can be made again.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::machine::{Action, Notice};
use crate::policy::goal::Job;
use crate::session::{Effects, Input, Session, Setup};
use crate::time::Timestamp;

const VERSION: u32 = 1;

/// How a journal's first line starts.
pub const SIGNATURE: &str = "{\"journal\":";

/// Starts each file, and follows each restart and each change of settings.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// The format's version. First, for `SIGNATURE`.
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
    pub input: Input,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<Job>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Notice>,
}

pub enum Line {
    Snapshot(Box<Snapshot>),
    Entry(Box<Entry>),
    /// Cut short by a crash or a full disk.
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
    pub fn new(at: Timestamp, input: Input, effects: &Effects) -> Self {
        let events = effects.news();
        Self {
            at,
            input,
            actions: effects.actions.clone(),
            jobs: effects.jobs.clone(),
            events,
        }
    }
}

impl Line {
    pub fn parse(text: &str) -> Result<Self> {
        let Ok(json) = serde_json::from_str::<serde_json::Value>(text) else {
            return Ok(Self::Torn);
        };
        match json.get("journal") {
            None => serde_json::from_value(json).map(Self::Entry),
            Some(version) if *version == VERSION => serde_json::from_value(json).map(Self::Snapshot),
            Some(version) => {
                bail!("the journal has format version {version}, and this codeman reads version {VERSION}; upgrade it")
            }
        }
        .context("the journal is damaged")
    }
}
