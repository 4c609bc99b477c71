//! The settings that hold what the flags of `run` do.

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::time::{Timestamp, next_occurrence};

pub const MAX_JOBS: u8 = 32;

/// A run reads these once, as it starts.
pub const FIXED_AT_START: &[&str] = &["tasks", "checks", "command", "fallback", "jobs", "branches"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Night {
    /// The task file, or folder of goal files, from the folder in which `run` starts. Empty for none.
    pub tasks: String,
    /// Shell commands that must exit 0, for the goal or for every task.
    #[serde(deserialize_with = "one_or_more")]
    pub checks: Vec<String>,
    /// The agent's program and its arguments, word by word. No shell reads them.
    #[serde(deserialize_with = "words")]
    pub command: Vec<String>,
    /// The commands of the agents to carry on with while the one before is limited.
    #[serde(deserialize_with = "one_or_more")]
    pub fallback: Vec<String>,
    /// How many tasks are worked on at once.
    pub jobs: u8,
    /// No new work begins after this time of day, like "07:00", or this RFC 3339 time. Empty for none.
    pub until: String,
}

impl Default for Night {
    fn default() -> Self {
        Self {
            tasks: String::new(),
            checks: Vec::new(),
            command: Vec::new(),
            fallback: Vec::new(),
            jobs: 1,
            until: String::new(),
        }
    }
}

impl Night {
    pub fn deadline(&self, now: Timestamp, zone: &TimeZone) -> Result<Option<Timestamp>> {
        match self.until.trim() {
            "" => Ok(None),
            time => next_occurrence(time, now, zone)
                .map(Some)
                .map_err(anyhow::Error::msg),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(
            (1..=MAX_JOBS).contains(&self.jobs),
            "it must be from 1 to {MAX_JOBS}"
        );
        let mut commands = self.checks.iter().chain(&self.fallback);
        ensure!(
            commands.all(|command| !command.trim().is_empty()),
            "a command in it is empty"
        );
        // Only the spelling is judged here, since a time that has passed matters to `run` alone.
        self.deadline(Timestamp::UNIX_EPOCH, &TimeZone::UTC)?;
        Ok(())
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) if text.is_empty() => Ok(Vec::new()),
        Value::String(text) => Ok(vec![text]),
        other => serde_json::from_value(other)
            .map_err(|_| de::Error::custom("write a command, or a list of them, in quotes")),
    }
}

fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Vec::deserialize(deserializer).map_err(|_| {
        de::Error::custom(r#"write a list of words, like ["claude", "--model", "opus"]"#)
    })
}
