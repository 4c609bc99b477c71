//! `codeman tasks`

use std::io::{BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::output;
use super::which::WhichArgs;
use crate::policy::backlog::{Backlog, TaskList, TaskRow, TaskStatus};
use crate::policy::goal::Flag;
use crate::store::task_list;
use crate::text::printable;

const EXAMPLES: &str = "\
It reads a Markdown list, the tasks.md of spec-kit or Kiro, a ralphex plan, prd.json, Task Master's tasks.json, a \
folder of goal files, the JSON of `gh issue list`, or its own JSON lines.

Examples:
  codeman tasks TODO.md
  codeman tasks --json prd.json | jq -r 'select(.status == \"open\").id'
  gh issue list --json number,title,body | codeman tasks
  codeman tasks --run project

Exit status: 0, or 2 if `run --tasks` would refuse the file.";

/// List the tasks of a file or a run, in the order they are taken
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A task file, a folder of goal files, or - for stdin [default: stdin if it has text, else a run]
    #[arg(conflicts_with_all = ["run", "tmux"])]
    file: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: WhichArgs,
}

/// A line of `tasks --json`.
#[derive(Serialize, JsonSchema)]
pub struct ListedTask<'a> {
    id: &'a str,
    title: &'a str,
    status: TaskStatus,
    /// The ids of the tasks that must be done first.
    depends_on: Vec<&'a str>,
    /// Its own checks, and then the shared ones.
    checks: Vec<String>,
    /// Those of its checks that hold for every task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shared_checks: Vec<String>,
    /// All that it asks for.
    text: String,
    /// Hints for the agent, which the verifier never sees.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suggestions: Vec<String>,
    /// The headings above it, from the outermost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    headings: Vec<String>,
    /// The number of the issue that it was read from. No check is taken from a line that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    issue: Option<u64>,
    /// Why it failed, was skipped, or is open again.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The branch that holds its unfinished work.
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
    /// What a person should look at in its change.
    flags: Vec<Flag>,
    /// The short hash and subject of each of its commits in this run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commits: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let from_stdin = args.file.is_none() && !args.which.is_given() && stdin_has_text();
    let (list, backlog) = match args
        .file
        .as_deref()
        .or(from_stdin.then_some(Path::new("-")))
    {
        Some(path) => (task_list::read(path)?, Backlog::default()),
        None => tasks_of_run(&args.which).context("no tasks; give a FILE, or pipe one in")?,
    };
    for warning in &list.warnings {
        output::note(warning);
    }
    let rows = backlog.rows(&list);
    let width = rows.iter().map(|row| row.task.id.chars().count()).max();
    let mut text = String::new();
    for row in rows {
        text += &match args.json {
            true => serde_json::to_string(&listed(&list, row))? + "\n",
            false => described(&listed(&list, row), &list, width.unwrap_or(0).min(24)),
        };
    }
    if !args.json {
        for check in &list.checks {
            text += &format!("check for every task: {check}\n");
        }
    }
    output::trusted(printable(&text))?;
    Ok(ExitCode::SUCCESS)
}

fn stdin_has_text() -> bool {
    let mut stdin = std::io::stdin().lock();
    !stdin.is_terminal() && stdin.fill_buf().is_ok_and(|bytes| !bytes.is_empty())
}

fn tasks_of_run(which: &WhichArgs) -> Result<(TaskList, Backlog)> {
    let run = which.any()?;
    let list = task_list::load(&run.dir.path)?;
    list.zip(run.record.session.backlog)
        .with_context(|| format!("run {} was not started with --tasks", run.record.id))
}

fn listed<'a>(list: &'a TaskList, row: TaskRow<'a>) -> ListedTask<'a> {
    let TaskRow { task, record, .. } = row;
    let needed = task.after.iter().filter_map(|place| list.tasks.get(*place));
    ListedTask {
        id: &task.id,
        title: &task.title,
        status: record.status,
        depends_on: needed.map(|task| task.id.as_str()).collect(),
        checks: list.checks_of(task),
        shared_checks: list.checks.clone(),
        text: task.text(),
        suggestions: task.goal.suggestions.clone(),
        headings: list
            .section_of(task)
            .map(|section| section.headings.clone())
            .unwrap_or_default(),
        issue: task.issue,
        reason: record.reason,
        branch: record.branch,
        flags: record.flags,
        commits: record.commits,
    }
}

fn described(task: &ListedTask, list: &TaskList, width: usize) -> String {
    let mut text = format!("{:width$}  {:7}  {}\n", task.id, task.status, task.title);
    let mut add =
        |label: &str, value: &str| text += &format!("{:width$}           {label}: {value}\n", "");
    if !task.depends_on.is_empty() {
        add("after", &task.depends_on.join(", "));
    }
    for check in task
        .checks
        .iter()
        .filter(|check| !list.checks.contains(check))
    {
        add("check", check);
    }
    for flag in &task.flags {
        add("flag", &flag.to_string());
    }
    for (label, value) in [("why", &task.reason), ("branch", &task.branch)] {
        if let Some(value) = value {
            add(label, value);
        }
    }
    text
}
