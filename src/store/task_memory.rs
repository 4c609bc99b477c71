//! The file in which a repository keeps what its nights know. It lies in git's own folder, so it outlasts any run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::format::{VERSION, check_version};
use crate::os::files;
use crate::os::git::Git;
use crate::policy::backlog::{Backlog, TaskList, TaskMemory};

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    memory: TaskMemory,
}

pub struct MemoryFile(PathBuf);

impl MemoryFile {
    pub fn of_project(dir: &Path) -> Result<Self> {
        Git::at(dir).own_file("codeman/tasks.json").map(Self)
    }

    pub fn load(&self) -> Result<TaskMemory> {
        let load = || -> Result<_> {
            let Some(text) = files::read_text_if_present(&self.0)? else {
                return Ok(TaskMemory::default());
            };
            let json: serde_json::Value = serde_json::from_str(&text)?;
            check_version("it", json["version"].as_u64())?;
            Ok(serde_json::from_value::<Stored>(json)?.memory)
        };
        load().with_context(|| {
            format!(
                "cannot use {}; removing it forgets earlier nights",
                self.0.display()
            )
        })
    }

    pub fn update(&self, backlog: &Backlog, list: &TaskList) -> Result<()> {
        let before = self.load()?;
        let mut memory = before.clone();
        memory.update(backlog, list);
        if memory == before {
            return Ok(());
        }
        std::fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
        let version = VERSION;
        files::replace(&self.0, &serde_json::to_vec(&Stored { version, memory })?)
    }
}
