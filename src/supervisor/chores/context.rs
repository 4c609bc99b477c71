//! What every chore needs: its folders and branches, its memo, the task file, and a way to run the user's commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

use super::memo::Memo;
use crate::os::git::Git;
use crate::os::process::{Cancel, End, Job, table};
use crate::os::work_tree::WorkTree;
use crate::os::{files, run_id};
use crate::policy::backlog::{TaskList, TaskStatus};
use crate::policy::work::{Approval, ChoreOrder};
use crate::session::Setup;
use crate::store::task_list;
use crate::supervisor::ai::Runner;
use crate::time::Period;

/// In the environment of all that a chore starts, so that what outlives codeman can be found.
const MARKER: &str = "CODEMAN_CHORE";
/// How long such a process may take to end by itself.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(30);
/// A checkout of a large repository is slow.
const MIN_GIT_TIMEOUT: Period = Period::minutes(10);

#[derive(Clone)]
pub struct ChoreRunner {
    /// Where the run was started, which may be below the top of the project.
    pub dir: PathBuf,
    pub run_dir: PathBuf,
    pub run_id: String,
    /// The user's branch.
    pub branch: String,
    pub jobs: usize,
    pub setup: Arc<Setup>,
    pub cancel: Cancel,
}

pub(super) struct ChoreContext<'a> {
    pub runner: &'a ChoreRunner,
    pub list: &'a TaskList,
    pub memo: Memo,
    pub project: Git,
    /// At the top of the job's tree.
    pub git: Git,
    /// The branch that is checked out in the job's tree.
    pub home: String,
    /// `None` if the chore works in the project itself.
    pub worktree_job: Option<usize>,
    /// Where the agent works and the checks run.
    pub folder: PathBuf,
    pub notes: Vec<String>,
    project_tree: WorkTree,
    /// The start of the names of this job's files in the run's folder.
    stem: PathBuf,
    marker: String,
}

impl ChoreRunner {
    pub(super) fn job_branch(&self, job: usize) -> String {
        format!("codeman/{}/job-{}", self.run_id, job + 1)
    }

    /// Outside the project, so that its builds, tests and searches do not find a second copy of everything.
    /// Claude Code and Codex trust a worktree wherever it lies, if they trust its repository.
    pub(super) fn job_tree(&self, job: usize) -> Result<PathBuf> {
        // The run's own folder is put away when the next run begins, so the worktrees lie beside the runs.
        let state = self.run_dir.join("../..").canonicalize()?;
        Ok(state.join(format!("worktrees/{}-job-{}", self.run_id, job + 1)))
    }
}

impl<'a> ChoreContext<'a> {
    pub fn open(runner: &'a ChoreRunner, order: &ChoreOrder) -> Result<Self> {
        let name = order
            .job
            .map_or("run".into(), |job| format!("job-{}", job + 1));
        let stem = runner.run_dir.join("chores").join(&name);
        std::fs::create_dir_all(runner.run_dir.join("chores"))?;
        let memo = Memo::open(files::with_suffix(&stem, ".json"), order.ticket)?;
        let marker = format!("{}/{name}/{}", runner.run_id, order.ticket);
        if memo.is_repeat {
            end_orphans(&marker, &runner.cancel);
        }

        let project_tree = WorkTree::at(&runner.dir);
        let project = Git::at(&project_tree.root)
            .env(MARKER, &marker)
            .env(run_id::VARIABLE, &runner.run_id)
            .timeout(runner.setup.settings.check_timeout.max(MIN_GIT_TIMEOUT))
            .cancel(runner.cancel.clone());
        let worktree_job = if runner.jobs > 1 { order.job } else { None };
        let (git, home, folder) = match worktree_job {
            None => (project.clone(), runner.branch.clone(), runner.dir.clone()),
            Some(job) => {
                let tree = runner.job_tree(job)?;
                let below = Git::at(&runner.dir).path(&["rev-parse", "--show-prefix"])?;
                let folder = tree.join(below).components().collect();
                (project.in_folder(tree), runner.job_branch(job), folder)
            }
        };
        let notes = Vec::new();
        Ok(Self {
            runner,
            list: runner
                .setup
                .tasks
                .as_ref()
                .context("the run has no tasks")?,
            memo,
            project,
            git,
            home,
            worktree_job,
            folder,
            notes,
            project_tree,
            stem,
            marker,
        })
    }

    /// A file of this job's that outlasts the chore.
    pub fn job_file(&self, suffix: &str) -> PathBuf {
        files::with_suffix(&self.stem, suffix)
    }

    /// The full name of the user's branch.
    pub fn target(&self) -> String {
        format!("refs/heads/{}", self.runner.branch)
    }

    /// One of the user's commands, to be run in the job's folder.
    pub fn command(&self, script: &str) -> Job {
        let ChoreRunner { run_id, cancel, .. } = self.runner;
        let settings = &self.runner.setup.settings;
        let runner = Runner {
            settings,
            dir: &self.folder,
            run_id: Some(run_id),
            cancel,
        };
        let job = runner.prepare(Job::shell(script));
        job.env(MARKER, &self.marker)
            .timeout(settings.check_timeout)
    }

    pub fn check(&self, checks: &[String], reason: &str) -> Result<Approval<()>> {
        for check in checks {
            let outcome = self.command(check).run();
            let could_run = matches!(outcome.end, End::Exit(_) | End::Signal(_) | End::Timeout);
            ensure!(
                could_run,
                "the check `{check}` could not run: {}",
                outcome.end
            );
            if !outcome.succeeded() {
                let output = format!("{}\n[`{check}` {}]", outcome.output.trim_end(), outcome.end);
                return Ok(Approval::Refused {
                    reason: reason.into(),
                    output: output.trim_start().into(),
                });
            }
        }
        Ok(Approval::Given(()))
    }

    /// The task file's path from the top of the project, if it is part of the commits.
    pub fn versioned_source(&self) -> Result<Option<String>> {
        versioned_name(&self.project_tree, self.list.source.as_deref())
    }

    /// Marks exactly the tasks at these places done, among those that were not done before the run. This also takes
    /// back what an agent has ticked. A file that cannot be marked is no reason to throw away verified work.
    pub fn set_marks(&mut self, source: &Path, done: &[(usize, usize)]) {
        let is_done = |place| {
            done.iter()
                .any(|(first, last)| (*first..=*last).contains(&place))
        };
        let tasks = self.list.tasks.iter().enumerate();
        let marks: Vec<_> = tasks
            .filter(|(_, task)| task.status != TaskStatus::Done)
            .map(|(place, task)| (task, is_done(place)))
            .collect();
        let newest = done.last().and_then(|(_, last)| self.list.tasks.get(*last));
        match (task_list::set_marks(source, &marks), newest) {
            (Ok(missing), Some(task)) if missing.contains(&task.id.as_str()) => {
                let note = format!(
                    "task {} is not marked done, since it is no longer in {}",
                    task.id,
                    source.display()
                );
                self.notes.push(note);
            }
            (Ok(_), _) => {}
            (Err(error), _) => self
                .notes
                .push(format!("the task file is not marked: {error:#}")),
        }
    }

    /// The short hash and subject of each commit after `from` in the job's tree, oldest first.
    pub fn committed_since(&self, from: &str) -> Result<Vec<String>> {
        let range = format!("{from}..HEAD");
        let log = self.git.text(&[
            "log",
            "--no-show-signature",
            "--reverse",
            "-n200",
            "--format=%h %s",
            &range,
            "--",
        ])?;
        Ok(log.lines().map(String::from).collect())
    }
}

/// The path of a file or folder from the top of the tree, unless it lies outside or is ignored.
pub(super) fn versioned_name(tree: &WorkTree, path: Option<&Path>) -> Result<Option<String>> {
    let Some(name) = path.and_then(|path| tree.relative(path)) else {
        return Ok(None);
    };
    let name = name.to_string_lossy().into_owned();
    let is_ignored = Git::at(&tree.root).says_yes(&["check-ignore", "-q", &format!("./{name}")])?;
    Ok((!is_ignored).then_some(name))
}

/// A pathspec for exactly this name.
pub(super) fn literal(name: &str) -> String {
    format!(":(literal){name}")
}

/// Waits for the commands that a killed codeman had started for this chore, and ends those that take too long.
/// Each leads a session of its own.
fn end_orphans(marker: &str, cancel: &Cancel) {
    let assignment = format!("{MARKER}={marker}");
    let mut orphans = table::all();
    orphans.retain(|it| it.pid == it.session && table::has_variable(it.pid, &assignment));
    let grace = Duration::from_secs(2);
    for (patience, signal) in [(ORPHAN_PATIENCE, Signal::TERM), (grace, Signal::KILL)] {
        let deadline = Instant::now() + patience;
        while !orphans.is_empty() && Instant::now() < deadline && !cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(50));
            orphans.retain(|it| table::get(it.pid).is_some_and(|now| now.is_same_as(it)));
        }
        for group in orphans
            .iter()
            .filter_map(|it| Pid::from_raw(it.group as i32))
        {
            // It fails only if the group has just ended.
            let _ = kill_process_group(group, signal);
        }
    }
}
