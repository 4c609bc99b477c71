//! A run's `state.json`. Every key here is a stored format, so a new one needs a default.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::{RUN_VERSION, check_run_version};
use crate::session::history::History;
use crate::session::{AgentJob, Session, migration};
use crate::time::Timestamp;
use crate::verdict::is_default;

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
    /// That of the first job.
    pub history: History,
    #[serde(default, skip_serializing_if = "is_default")]
    more_histories: Vec<History>,
    /// The earlier of `until` and the end of `max_duration`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline: Option<Timestamp>,
    /// The command of each agent, in the user's order of preference.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: Vec<String>,
    /// The git refs that hold the tree as the run found it, and as it left it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_checkpoint: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_checkpoint: Option<String>,
    /// The task file and the chosen ids, by which a later command is known to mean the same backlog.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backlog_name: Option<String>,
    /// Where a backlog's `max_duration` counts from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub night_began_at: Option<Timestamp>,
    /// The file of the last message that must not take effect twice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_message: Option<String>,
}

impl Record {
    pub fn new(id: &str, target: &str, dir: &Path, task: Option<String>, session: Session) -> Self {
        let history = History::new(Timestamp::now());
        Self {
            version: RUN_VERSION,
            id: id.into(),
            pid: std::process::id(),
            target: target.into(),
            dir: dir.to_string_lossy().into_owned().into(),
            task,
            until: None,
            overrides: Vec::new(),
            first_head: None,
            last_head: None,
            more_histories: vec![history.clone(); session.jobs.len() - 1],
            session,
            history,
            deadline: None,
            agents: Vec::new(),
            first_checkpoint: None,
            last_checkpoint: None,
            backlog_name: None,
            night_began_at: None,
            last_message: None,
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut json: serde_json::Value = serde_json::from_str(text)?;
        let version = check_run_version("it", json["version"].as_u64())?;
        migration::upgrade(version, &mut json["session"])?;
        let mut record: Self = serde_json::from_value(json)?;
        record.version = RUN_VERSION;
        // Each job has a history, even in a file that was damaged.
        record.more_histories.resize(
            record.session.jobs.len() - 1,
            History::new(record.history.started_at),
        );
        Ok(record)
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(self)?)
    }

    pub fn has_finished(&self) -> bool {
        self.session.has_stopped()
    }

    /// In the order of `session.jobs`.
    pub fn histories(&self) -> impl Iterator<Item = &History> {
        [&self.history].into_iter().chain(&self.more_histories)
    }

    pub fn histories_mut(&mut self) -> impl Iterator<Item = &mut History> {
        [&mut self.history]
            .into_iter()
            .chain(&mut self.more_histories)
    }

    pub fn job_with_history(&mut self, job: usize) -> (&AgentJob, &mut History) {
        let history = if job == 0 {
            &mut self.history
        } else {
            &mut self.more_histories[job - 1]
        };
        (&self.session.jobs[job], history)
    }
}
