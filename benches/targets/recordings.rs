//! Long logs, made by playing one agent's recordings over and over.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::support::repository;

/// The agent for rows that need only one.
pub const USUAL: &str = "claude-2.1.358-100x30";

pub struct Agent {
    /// Ends in the size, like `pi-0.73.1-100x30`.
    pub name: String,
    outputs: Vec<(f64, String)>,
}

impl Agent {
    pub fn all() -> Result<Vec<Self>> {
        let dirs = entries(&repository("tests/recordings"))?;
        dirs.iter()
            .filter(|dir| dir.join("turns.cast").exists())
            .map(|dir| Self::load(dir))
            .collect()
    }

    pub fn usual() -> Result<Self> {
        Self::load(&repository("tests/recordings").join(USUAL))
    }

    fn load(dir: &Path) -> Result<Self> {
        let mut outputs = Vec::new();
        for path in entries(dir)?
            .iter()
            .filter(|path| path.extension().is_some_and(|found| found == "cast"))
        {
            outputs.extend(outputs_of(path)?);
        }
        Ok(Self {
            name: dir
                .file_name()
                .context("no name")?
                .to_string_lossy()
                .into_owned(),
            outputs,
        })
    }

    pub fn size(&self) -> &str {
        self.name.rsplit('-').next().unwrap_or_default()
    }

    /// Each output with its time, without end.
    pub fn endless(&self) -> impl Iterator<Item = (f64, &str)> {
        self.outputs
            .iter()
            .cycle()
            .scan(0.0, |time, (delay, data)| {
                *time += delay;
                Some((*time, data.as_str()))
            })
    }

    pub fn first_megabytes(&self, megabytes: usize) -> impl Iterator<Item = (f64, &str)> {
        self.endless().scan(0, move |bytes, (time, data)| {
            *bytes += data.len();
            (*bytes <= megabytes * 1_000_000).then_some((time, data))
        })
    }

    pub fn write_cast<'a>(
        &self,
        path: &Path,
        outputs: impl Iterator<Item = (f64, &'a str)>,
    ) -> Result<()> {
        let (cols, rows) = self
            .size()
            .split_once('x')
            .context("no size in the folder's name")?;
        let mut file = BufWriter::new(File::create(path)?);
        writeln!(
            file,
            r#"{{"version": 2, "width": {cols}, "height": {rows}, "timestamp": 1800000000}}"#
        )?;
        for (time, data) in outputs {
            writeln!(
                file,
                r#"[{time:.6}, "o", {}]"#,
                serde_json::to_string(data)?
            )?;
        }
        Ok(file.flush()?)
    }
}

/// Each output of an asciicast, with the seconds since the one before.
pub fn outputs_of(cast: &Path) -> Result<Vec<(f64, String)>> {
    let (mut outputs, mut before) = (Vec::new(), 0.0);
    for line in std::fs::read_to_string(cast)?.lines().skip(1) {
        let (time, code, data): (f64, String, String) = serde_json::from_str(line)?;
        if code == "o" {
            outputs.push((time - std::mem::replace(&mut before, time), data));
        }
    }
    Ok(outputs)
}

pub fn write_raw<'a>(path: &Path, mut outputs: impl Iterator<Item = (f64, &'a str)>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    outputs.try_for_each(|(_, data)| file.write_all(data.as_bytes()))?;
    Ok(file.flush()?)
}

fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = dir
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
