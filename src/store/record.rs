//! A run's `state.json`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::session::history::History;
use crate::time::Timestamp;

const VERSION: u32 = 1;

/// All that a run needs to carry on after a crash, and that `status` and `report` show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub id: String,
    pub pid: u32,
    /// The tmux target or the command, as the user gave it.
    pub target: String,
    pub dir: PathBuf,
    /// What `--prompt` gave.
    pub task: Option<String>,
    pub until: Option<Timestamp>,
    /// What `ctl set` has changed, as `KEY=VALUE`.
    pub overrides: Vec<String>,
    /// HEAD when the run began, and when it ended.
    pub first_head: Option<String>,
    pub last_head: Option<String>,
    pub session: Session,
    pub history: History,
}

impl Record {
    pub fn new(id: &str, target: &str, dir: &Path, task: Option<String>, session: Session) -> Self {
        Self {
            version: VERSION,
            id: id.into(),
            pid: std::process::id(),
            target: target.into(),
            dir: dir.to_string_lossy().into_owned().into(),
            task,
            until: None,
            overrides: Vec::new(),
            first_head: None,
            last_head: None,
            session,
            history: History::new(Timestamp::now()),
        }
    }

    pub fn has_finished(&self) -> bool {
        self.session.machine.stop_reason.is_some()
    }

    pub fn parse(text: &str) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        if json["version"] != VERSION {
            bail!(
                "it has format version {}, and this codeman reads version {VERSION}; upgrade it",
                json["version"]
            );
        }
        Ok(serde_json::from_value(json)?)
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(self)?)
    }
}
