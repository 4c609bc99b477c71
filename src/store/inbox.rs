//! Messages to a run, one file each: they need no socket path, and they outlive a restart.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::agent::signal::Signal;
use crate::os::files;
use crate::policy::goal::Wish;
use crate::time::Timestamp;

const MOST_MESSAGES: usize = 200;

/// No message can carry a check's result or a verdict.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Pause,
    Resume,
    Stop,
    /// `KEY=VALUE`, each.
    Set(Vec<String>),
    Hook(Signal),
    Context {
        used: u64,
        size: Option<u64>,
    },
    Wish(Wish),
    Submit(String),
    AgentPause(String),
}

pub struct Inbox(pub(super) PathBuf);

impl Inbox {
    /// Oldest first.
    pub fn waiting(&self) -> Vec<PathBuf> {
        let paths = self
            .0
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut paths: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|it| it == "json"))
            .take(MOST_MESSAGES)
            .collect();
        paths.sort();
        paths
    }

    pub fn post(&self, message: &Message) -> Result<PathBuf> {
        if self.waiting().len() >= MOST_MESSAGES {
            bail!("the run does not read its messages; is its process stopped?");
        }
        let path = self.0.join(format!(
            "{:020}-{}.json",
            Timestamp::now().as_nanosecond(),
            std::process::id()
        ));
        let draft = path.with_extension("part");
        let written = std::fs::write(&draft, serde_json::to_vec(message)?)
            .and_then(|()| std::fs::rename(&draft, &path));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Posts, and waits until the run has acted on it.
    pub fn deliver(&self, message: &Message) -> Result<()> {
        let (path, deadline) = (
            self.post(message)?,
            Instant::now() + Duration::from_secs(60),
        );
        while path.exists() {
            if Instant::now() > deadline {
                bail!("the run has not taken the message within a minute; it stays queued");
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    pub fn read(path: &std::path::Path) -> Result<Message> {
        serde_json::from_str(&files::read_text(path)?).context("a message to the run is unreadable")
    }
}
