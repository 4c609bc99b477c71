//! A flag is something about a change that a person should look at, though no check has failed for it.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_PATHS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    NoChange,
    OldChecksFail,
    TestsRemoved,
    Secret,
    LargeFile,
    IgnoredFile,
    Flaky,
}

impl FlagKind {
    /// Whether it must never be committed, so that no verifier can accept it.
    pub fn is_forbidden(self) -> bool {
        matches!(self, Self::Secret | Self::LargeFile)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    pub kind: FlagKind,
    /// From the top of the repository.
    pub paths: Vec<String>,
    pub message: String,
}

impl Flag {
    pub fn new(kind: FlagKind, paths: &[impl AsRef<Path>], message: impl Into<String>) -> Self {
        let paths = paths.iter().take(MAX_PATHS);
        Self {
            kind,
            paths: paths
                .map(|path| path.as_ref().to_string_lossy().into_owned())
                .collect(),
            message: message.into(),
        }
    }
}

impl std::fmt::Display for Flag {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{}: {}",
            crate::verdict::name_of(&self.kind),
            self.message
        )
    }
}
