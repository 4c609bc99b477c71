//! How a command ended, and what it said.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Period;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "end", content = "detail", rename_all = "snake_case")]
pub enum End {
    /// It exited by itself with this code.
    Exit(i32),
    /// It died of this signal, which codeman did not send.
    Signal(i32),
    /// It was stopped at its time limit.
    Timeout,
    /// It was stopped because codeman was.
    Cancelled,
    /// It could not be started, for this reason.
    NotStarted(String),
    /// The allowlist refused it, and nothing was started.
    Denied(String),
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(out, "exited with {code}"),
            Self::Signal(number) => match signal_hook::low_level::signal_name(*number) {
                Some(name) => write!(out, "killed by {name}"),
                None => write!(out, "killed by signal {number}"),
            },
            Self::Timeout => out.write_str("timed out"),
            Self::Cancelled => out.write_str("cancelled"),
            Self::NotStarted(reason) => write!(out, "could not start: {reason}"),
            Self::Denied(reason) => write!(out, "denied: {reason}"),
        }
    }
}

/// The result of a guarded command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    #[serde(flatten)]
    pub end: End,
    /// What `codeman exec` exits with.
    pub exit_code: u8,
    pub duration: Period,
    /// Stdout and stderr in the order written, without escapes: at most 15 KiB, which include the end.
    pub output: String,
    /// Whether the middle of `output` was left out.
    pub truncated: bool,
    /// The bytes that the command wrote, escapes included.
    pub total_bytes: u64,
    pub total_lines: u64,
    /// A private file with the raw output, if it was truncated and could be saved.
    pub saved: Option<String>,
    /// How much that file holds: less than `total_bytes` beyond 16 MiB.
    pub saved_bytes: u64,
    /// Stdout without escapes, if the job kept it apart. The fields above are then about stderr.
    #[serde(skip)]
    pub stdout: String,
    /// Whether `stdout` lost its end.
    #[serde(skip)]
    pub stdout_truncated: bool,
}

impl Outcome {
    pub(super) fn silent(end: End, exit_code: u8) -> Self {
        Self {
            end,
            exit_code,
            duration: Period::ZERO,
            output: String::new(),
            truncated: false,
            total_bytes: 0,
            total_lines: 0,
            saved: None,
            saved_bytes: 0,
            stdout: String::new(),
            stdout_truncated: false,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.end == End::Exit(0)
    }
}
