//! The tasks of a run, as they were when it started.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::goal::Goal;
use crate::status::TaskStatus;
use crate::text::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskFormat {
    Checklist,
    SpecKit,
    Ralphex,
    Prd,
    TaskMaster,
    GoalFolder,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub id: String,
    /// One line, which becomes the subject of its commit.
    pub title: String,
    /// Its `checks` are the task's own, without the shared ones.
    pub goal: Goal,
    /// The places in the list of the tasks that it depends on. Those that are not done come before it.
    pub after: Vec<usize>,
    /// `open`, `done`, or `skipped` for a task that is no part of the run.
    pub status: TaskStatus,
    /// What finds it again in the file, even after tasks were added above it.
    pub key: String,
    /// The number of the issue that it was read from. Its text is then a stranger's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue: Option<u64>,
}

impl Task {
    const MAX_TITLE_CHARS: usize = 200;

    /// An open task whose goal is this text.
    pub fn new(id: impl Into<String>, text: &str) -> Self {
        let (id, text) = (id.into(), text.trim());
        Self {
            title: Self::title_from(text.lines().next().unwrap_or_default()),
            goal: Goal {
                version: 1,
                main_goal: text.to_owned(),
                subtasks: Vec::new(),
                details: Vec::new(),
                suggestions: Vec::new(),
                checks: Vec::new(),
            },
            after: Vec::new(),
            status: TaskStatus::Open,
            key: id.clone(),
            issue: None,
            id,
        }
    }

    pub fn title_from(text: &str) -> String {
        one_line(text, Self::MAX_TITLE_CHARS)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskList {
    /// The file or folder, as an absolute path. A list from stdin has none, and nothing is marked done in it.
    pub source: Option<PathBuf>,
    pub format: TaskFormat,
    /// The shared checks, which hold for every task.
    pub checks: Vec<String>,
    /// In the order in which they are taken.
    pub tasks: Vec<Task>,
    /// About lines that may have been meant as tasks or checks, and are none.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl TaskList {
    pub fn open_count(&self) -> usize {
        let is_open = |task: &&Task| task.status == TaskStatus::Open;
        self.tasks.iter().filter(is_open).count()
    }

    pub fn add_checks(&mut self, checks: &[String]) {
        for check in checks {
            if !self.checks.contains(check) {
                self.checks.push(check.clone());
            }
        }
    }

    /// The task's own checks, and then the shared ones.
    pub fn checks_of(&self, task: &Task) -> Vec<String> {
        let own = &task.goal.checks;
        let shared = self.checks.iter().filter(|check| !own.contains(check));
        own.iter().chain(shared).cloned().collect()
    }

    /// What the file says around this task. It is empty where there is nothing to say.
    pub fn background(&self, _task: &Task) -> String {
        let name = self.source.as_deref().and_then(|path| path.file_name());
        name.map(|name| format!("File: {}", name.display()))
            .unwrap_or_default()
    }

    /// Leaves every other open task out of the run.
    pub fn keep_only(&mut self, ids: &[String]) -> Result<()> {
        let known: HashSet<_> = self.tasks.iter().map(|task| &task.id).collect();
        if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
            bail!("no task has the id {id:?}; `codeman tasks FILE` lists the ids");
        }
        let wanted: HashSet<_> = ids.iter().collect();
        for task in self.tasks.iter().filter(|task| wanted.contains(&task.id)) {
            if task.status != TaskStatus::Open {
                continue;
            }
            for needed in task.after.iter().filter_map(|place| self.tasks.get(*place)) {
                if needed.status == TaskStatus::Open && !wanted.contains(&needed.id) {
                    bail!(
                        "task {} depends on task {}, which is not done; take both, or mark that one done",
                        task.id,
                        needed.id
                    );
                }
            }
        }
        for task in &mut self.tasks {
            if task.status == TaskStatus::Open && !wanted.contains(&task.id) {
                task.status = TaskStatus::Skipped;
            }
        }
        Ok(())
    }
}
