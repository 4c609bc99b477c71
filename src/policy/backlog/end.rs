//! How a backlog ends.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BacklogEnd {
    AllDone,
    NotAllDone {
        done: usize,
        #[serde(default)]
        held: usize,
        #[serde(default)]
        asked: usize,
        failed: usize,
        skipped: usize,
        open: usize,
    },
    ThreeFailures,
    ChecksAlreadyFail {
        /// What has said no, if not the shared checks.
        #[serde(default)]
        reason: Option<String>,
        output: String,
    },
    /// git or `setup` failed, in a way that another task would not mend.
    CannotGoOn {
        message: String,
    },
}

impl fmt::Display for BacklogEnd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AllDone => out.write_str("every task is done"),
            Self::NotAllDone { done, held, asked, failed, skipped, open } => {
                write!(out, "{done} of {} tasks done", done + held + asked + failed + skipped + open)?;
                for (count, word) in [(held, "held"), (asked, "asked"), (failed, "failed"), (skipped, "skipped"), (open, "still open")] {
                    if *count > 0 {
                        write!(out, ", {count} {word}")?;
                    }
                }
                Ok(())
            }
            Self::ThreeFailures => out.write_str(
                "three tasks failed in a row, so the cause is probably common; `codeman report` shows why",
            ),
            Self::ChecksAlreadyFail { reason, output } => write!(
                out,
                "{} before the first task; mend that, or add --despite-failing-checks\n{output}",
                reason.as_deref().unwrap_or("the shared checks already fail")
            ),
            Self::CannotGoOn { message } => out.write_str(message),
        }
    }
}
