//! The tasks of a run, as they were when it started.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::goal::Goal;
use crate::status::TaskStatus;
use crate::text::{head, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskFormat {
    Checklist,
    SpecKit,
    Ralphex,
    Prd,
    TaskMaster,
    GoalFolder,
    /// A Markdown list without any box.
    Bullets,
    Kiro,
    /// The JSON of `gh issue list`, or the lines of `tasks --json`.
    Listed,
}

impl TaskFormat {
    /// What a program has printed is never marked, and never committed.
    pub fn can_be_marked(self) -> bool {
        self != Self::Listed
    }
}

/// A part of a file that has tasks under one heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    /// From the outermost to its own.
    pub headings: Vec<String>,
    /// What stands between its heading and its first task, unless that is part of the list's own prose.
    pub prose: String,
}

impl Section {
    const MAX_HEADINGS_BYTES: usize = 500;
    const MAX_PROSE_BYTES: usize = 1000;

    pub fn new(headings: Vec<String>, prose: &str) -> Self {
        Self {
            headings,
            prose: shortened(prose, Self::MAX_PROSE_BYTES),
        }
    }
}

/// At most `max_bytes` of the text, which end in an ellipsis if it was cut.
pub fn shortened(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}…", head(text, max_bytes - '…'.len_utf8()))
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
    /// A name that is unique in the list, and stays the same when tasks of other titles are added above it.
    pub key: String,
    /// The number of the issue that it was read from. Its text is then a stranger's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue: Option<u64>,
    /// Its index among the tasks as they stand in the file.
    #[serde(default)]
    pub position: usize,
    /// An index into the list's `sections`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<usize>,
    /// The titles of its steps that were done before the run. They stay so when the task is opened again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub done_steps: Vec<String>,
}

impl Task {
    const MAX_TITLE_CHARS: usize = 200;
    pub const MAX_BYTES: usize = 64 << 10;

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
            position: 0,
            section: None,
            done_steps: Vec::new(),
            id,
        }
    }

    pub fn title_from(text: &str) -> String {
        one_line(text, Self::MAX_TITLE_CHARS)
    }

    /// All that it asks for, as one text.
    pub fn text(&self) -> String {
        let goal = &self.goal;
        let subtasks = goal.subtasks.iter().map(|subtask| format!("- {subtask}"));
        let mut parts = vec![goal.main_goal.clone()];
        parts.extend(goal.details.iter().cloned());
        parts.push(subtasks.collect::<Vec<_>>().join("\n"));
        parts.join("\n\n").trim_end().to_owned()
    }

    pub fn is_too_long(&self) -> bool {
        let others = self.goal.suggestions.iter().chain(&self.goal.checks);
        self.text().len() + others.map(String::len).sum::<usize>() > Self::MAX_BYTES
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
    /// What the file says above its first task.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prose: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Section>,
    /// The tag of Task Master's that the tasks are from. They are marked there, whichever is in use by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// All the tasks, if `tasks` was narrowed to one. It takes its neighbours to find that one in the file.
    #[serde(skip)]
    pub before_narrowing: Option<Vec<Task>>,
    /// About tasks that are left out, and lines that may have been meant as tasks or checks, and are none.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl TaskList {
    pub const MAX_PROSE_BYTES: usize = 4000;

    pub fn new(format: TaskFormat, tasks: Vec<Task>) -> Self {
        Self {
            source: None,
            format,
            checks: Vec::new(),
            tasks,
            prose: String::new(),
            sections: Vec::new(),
            tag: None,
            before_narrowing: None,
            warnings: Vec::new(),
        }
    }

    pub fn narrowed_to(&self, task: &Task) -> Self {
        Self {
            tasks: vec![task.clone()],
            before_narrowing: Some(self.tasks.clone()),
            ..self.clone()
        }
    }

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

    pub fn section_of(&self, task: &Task) -> Option<&Section> {
        self.sections.get(task.section?)
    }

    /// The file's name, its prose above the tasks, and this task's headings with their prose, in at most 6,000 bytes.
    /// It is empty where there is nothing to say.
    pub fn background(&self, task: &Task) -> String {
        let mut parts = Vec::new();
        if let Some(name) = self.source.as_deref().and_then(|path| path.file_name()) {
            parts.push(format!("File: {}", shortened(&name.to_string_lossy(), 255)));
        }
        parts.push(self.prose.clone());
        if let Some(section) = self.section_of(task) {
            let headings = shortened(&section.headings.join(" > "), Section::MAX_HEADINGS_BYTES);
            parts.push(format!("The task stands under: {headings}"));
            parts.push(section.prose.clone());
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    /// Takes these tasks, also those that their file leaves out, and leaves every other open task out of the run.
    pub fn keep_only(&mut self, ids: &[String]) -> Result<()> {
        let known: HashSet<_> = self.tasks.iter().map(|task| &task.id).collect();
        if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
            bail!("no task has the id {id:?}; `codeman tasks FILE` lists the ids");
        }
        let wanted: HashSet<_> = ids.iter().collect();
        for task in self.tasks.iter().filter(|task| wanted.contains(&task.id)) {
            if task.status == TaskStatus::Done {
                continue;
            }
            if task.is_too_long() {
                bail!(
                    "task {} is longer than {} KiB",
                    task.id,
                    Task::MAX_BYTES >> 10
                );
            }
            for needed in task.after.iter().filter_map(|place| self.tasks.get(*place)) {
                if needed.status != TaskStatus::Done && !wanted.contains(&needed.id) {
                    bail!(
                        "task {} depends on task {}, which is not done; take both, or mark that one done",
                        task.id,
                        needed.id
                    );
                }
            }
        }
        for task in &mut self.tasks {
            task.status = match task.status {
                TaskStatus::Done => TaskStatus::Done,
                _ if wanted.contains(&task.id) => TaskStatus::Open,
                _ => TaskStatus::Skipped,
            };
        }
        Ok(())
    }
}
