//! The file in which `step` keeps the machine between two calls.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::machine::State;
use crate::os::files;

pub struct StateFile {
    path: PathBuf,
    saved: Option<State>,
    // The state itself is replaced at each save, so the lock needs a file of its own.
    _lock: File,
}

impl StateFile {
    pub fn open(path: &Path) -> Result<Self> {
        let lock = files::lock(&files::with_suffix(path, ".lock"), Duration::from_secs(10))?
            .with_context(|| {
                format!(
                    "{} is locked by another `codeman step`; give each loop its own file",
                    path.display()
                )
            })?;
        let parse =
            |text: String| State::from_json(serde_json::from_str(&text).context("broken JSON")?);
        let saved = files::read_text_if_present(path)?
            .filter(|text| !text.trim().is_empty())
            .map(parse)
            .transpose();
        let saved = saved.with_context(|| {
            format!("cannot use {} (remove it to start afresh)", path.display())
        })?;
        Ok(Self {
            path: path.to_owned(),
            saved,
            _lock: lock,
        })
    }

    pub fn state(&self) -> State {
        self.saved
            .as_ref()
            .map_or_else(State::default, State::clone)
    }

    pub fn save(&mut self, state: &State) -> Result<()> {
        if self.saved.as_ref() != Some(state) {
            files::replace(
                &self.path,
                format!("{}\n", serde_json::to_string(state)?).as_bytes(),
            )?;
            self.saved = Some(state.clone());
        }
        Ok(())
    }
}
