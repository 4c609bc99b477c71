//! Messages to a run, one file each: they need no socket path, and they outlive a restart.
//!
//! Each job has an inbox. That of the first also takes what is meant for the whole run.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::agent::signal::Signal;
use crate::os::files;
use crate::pane::DialogAnswer;
use crate::policy::backlog::Steering;
use crate::policy::work::GoalRequest;
use crate::time::Timestamp;

/// Holds the job's number, from 1, in the environment of its agent.
pub const JOB_VARIABLE: &str = "CODEMAN_JOB";

const MAX_MESSAGES: usize = 200;

/// No message can carry a check's result or a verdict.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Pause,
    Resume,
    Stop,
    StopAfterTurn,
    /// `KEY=VALUE`, each.
    Set(Vec<String>),
    Say(String),
    Steer(Steering),
    Answer(DialogAnswer),
    Hook(Signal),
    #[serde(rename = "wish")]
    GoalRequest(GoalRequest),
    Submit(String),
    AgentPause(String),
}

impl Message {
    fn is_from_agent(&self) -> bool {
        matches!(self, Self::Hook(_) | Self::Submit(_) | Self::AgentPause(_))
    }

    pub fn wants_reply(&self) -> bool {
        !self.is_from_agent() && !matches!(self, Self::GoalRequest(_))
    }
}

/// What the run did about a message, or why it did nothing.
pub type Reply = Result<String, String>;

pub struct Inbox(pub(super) PathBuf);

impl Inbox {
    /// Jobs count from 0 here.
    pub fn of_job(self, job: usize) -> Self {
        if job == 0 {
            self
        } else {
            Self(self.0.join(format!("job-{}", job + 1)))
        }
    }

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
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "json")
            })
            .take(MAX_MESSAGES)
            .collect();
        paths.sort();
        paths
    }

    /// A message from an agent goes to that agent's own job.
    pub fn post(&self, message: &Message) -> Result<PathBuf> {
        let job = match std::env::var(JOB_VARIABLE) {
            Ok(number) if message.is_from_agent() => number.parse().unwrap_or(1_usize),
            _ => 1,
        };
        let inbox = Self(self.0.clone()).of_job(job.saturating_sub(1));
        if inbox.waiting().len() >= MAX_MESSAGES {
            bail!("the run does not read its messages; is its process stopped?");
        }
        let name = format!(
            "{:020}-{}.json",
            Timestamp::now().as_nanosecond(),
            std::process::id()
        );
        let path = files::state_dir(&inbox.0)?.join(name);
        let draft = path.with_extension("part");
        let written = std::fs::write(&draft, serde_json::to_vec(message)?)
            .and_then(|()| std::fs::rename(&draft, &path));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Posts, and waits until the run has acted on it. The text is empty for a message that wants no reply.
    pub fn ask(&self, message: &Message) -> Result<Reply> {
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
        let reply_file = path.with_extension("reply");
        let Some(reply) = files::read_text_if_present(&reply_file)? else {
            return Ok(Ok(String::new()));
        };
        let _ = std::fs::remove_file(reply_file);
        serde_json::from_str(&reply).context("the run's reply is unreadable")
    }

    /// Like `ask`, where a refusal is an error.
    pub fn deliver(&self, message: &Message) -> Result<()> {
        self.ask(message)?.map(drop).map_err(anyhow::Error::msg)
    }

    pub fn read(path: &Path) -> Result<Message> {
        serde_json::from_str(&files::read_text(path)?).context("a message to the run is unreadable")
    }

    /// The message is removed last, because its sender takes that for the sign that it has had its effect.
    pub fn finish(path: &Path, reply: Option<&Reply>) -> Result<()> {
        if let Some(reply) = reply {
            files::replace(&path.with_extension("reply"), &serde_json::to_vec(reply)?)?;
        }
        std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
    }
}
