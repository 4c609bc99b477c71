//! What every chore needs: its folders, its memo, and a way to run the user's commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

use super::memo::Memo;
use crate::os::git::{Git, await_locks};
use crate::os::process::{Cancel, Job, table};
use crate::os::work_tree::WorkTree;
use crate::os::{files, run_id};
use crate::policy::backlog::TaskList;
use crate::policy::goal::Ruling;
use crate::policy::work::{Approval, Chore, ChoreOrder};
use crate::session::Setup;
use crate::supervisor::ai::Runner;
use crate::supervisor::checking::{Checked, Checker, Suites, TestRecords};
use crate::supervisor::redirect::Redirect;
use crate::text::one_line;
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
    /// What tells this run from the earlier ones with its id.
    pub key: String,
    /// The user's branch.
    pub branch: String,
    /// Each task stays on its own branch, and the user's does not move.
    pub keeps_branches: bool,
    pub jobs: usize,
    pub setup: Arc<Setup>,
    pub cancel: Cancel,
}

pub(super) struct ChoreContext<'a> {
    pub runner: &'a ChoreRunner,
    pub list: &'a TaskList,
    pub memo: Memo,
    /// At the top of the project. It runs the user's hooks.
    pub project: Git,
    /// At the top of the job's tree. It runs none.
    pub git: Git,
    /// `None` if the chore works in the project itself.
    pub worktree_job: Option<usize>,
    /// Where the agent works and the checks run.
    pub folder: PathBuf,
    pub notes: Vec<String>,
    pub project_tree: WorkTree,
    /// The start of the names of this job's files in the run's folder.
    stem: PathBuf,
    pub marker: String,
}

impl ChoreRunner {
    pub fn test_records(&self) -> TestRecords {
        TestRecords::of_run(&self.run_dir, &self.key)
    }

    /// The run's own folder is put away when the next run begins, so what outlasts that lies beside the runs.
    pub(super) fn state_dir(&self) -> Result<PathBuf> {
        Ok(self.run_dir.join("../..").canonicalize()?)
    }

    /// Outside the project, so that its builds, tests and searches do not find a second copy of everything.
    /// Claude Code and Codex trust a worktree wherever it lies, if they trust its repository.
    pub(super) fn job_tree(&self, job: usize) -> Result<PathBuf> {
        let name = format!("worktrees/{}-job-{}", self.run_id, job + 1);
        Ok(self.state_dir()?.join(name))
    }
}

impl<'a> ChoreContext<'a> {
    pub fn open(runner: &'a ChoreRunner, order: &ChoreOrder) -> Result<Self> {
        let name = order
            .job
            .map_or("run".into(), |job| format!("job-{}", job + 1));
        std::fs::create_dir_all(runner.run_dir.join("chores"))?;
        let memo = Memo::open(
            runner.run_dir.join(format!("chores/{name}.json")),
            order.ticket,
        )?;
        let marker = format!("{}/{name}/{}", runner.run_id, order.ticket);
        if memo.is_repeat {
            end_orphans(&marker, &runner.cancel);
        }
        // The rehearsal borrows the first job's tree.
        let job = order
            .job
            .or(matches!(order.chore, Chore::Rehearse { .. }).then_some(0));
        Self::of_job(runner, job, memo, marker)
    }

    pub fn of_job(
        runner: &'a ChoreRunner,
        job: Option<usize>,
        memo: Memo,
        marker: String,
    ) -> Result<Self> {
        let project_tree = WorkTree::at(&runner.dir);
        let project = Git::at(&project_tree.root)
            .env(MARKER, &marker)
            .env(run_id::VARIABLE, &runner.run_id)
            .timeout(runner.setup.settings.check_timeout.max(MIN_GIT_TIMEOUT))
            .cancel(runner.cancel.clone());
        let worktree_job = if runner.jobs > 1 { job } else { None };
        let (git, folder) = match worktree_job {
            None => (project.clone(), runner.dir.clone()),
            Some(job) => {
                let tree = runner.job_tree(job)?;
                let below = Git::at(&runner.dir).path(&["rev-parse", "--show-prefix"])?;
                let folder = tree.join(below).components().collect();
                (project.in_folder(tree), folder)
            }
        };
        Ok(Self {
            runner,
            list: runner
                .setup
                .tasks
                .as_ref()
                .context("the run has no tasks")?,
            memo,
            project,
            git: git.without_hooks(),
            worktree_job,
            folder,
            notes: Vec::new(),
            project_tree,
            stem: runner
                .run_dir
                .join(format!("chores/job-{}", job.unwrap_or(0) + 1)),
            marker,
        })
    }

    /// A file of this job's that outlasts the chore.
    pub fn job_file(&self, suffix: &str) -> PathBuf {
        files::with_suffix(&self.stem, suffix)
    }

    /// The commit at the tip of the user's branch.
    pub fn target_tip(&self) -> Result<String> {
        self.project.hash(&full_name(&self.runner.branch))
    }

    pub fn await_locks(&self, branch: &str) -> Result<()> {
        await_locks(&self.git, &[branch], &self.runner.cancel)
    }

    /// git in the job's tree, with the project's hooks. A worktree lacks those that lie in an ignored folder.
    pub fn git_with_hooks(&self) -> Result<Git> {
        let hooks = self.project.own_file("hooks")?;
        let mut git = self.project.in_folder(self.git.dir());
        for (name, value) in Redirect::variables_in(&self.folder) {
            git = git.env(name, value);
        }
        Ok(git.config(format!("core.hooksPath={}", hooks.display())))
    }

    fn command_runner(&self) -> Runner<'_> {
        Runner {
            settings: &self.runner.setup.settings,
            dir: &self.folder,
            run_id: Some(&self.runner.run_id),
            cancel: &self.runner.cancel,
        }
    }

    /// One of the user's commands, to be run in the job's folder.
    pub fn command(&self, script: &str) -> Job {
        let job = self.command_runner().prepare(Job::shell(script));
        job.env(MARKER, &self.marker)
            .timeout(self.runner.setup.settings.check_timeout)
    }

    /// Runs checks in the job's folder. A flake is worth a note, and one that cannot run is an error.
    pub fn check(&mut self, checks: &[String], base: &Suites) -> Result<Checked> {
        let checker = Checker {
            runner: self.command_runner(),
            marker: Some((MARKER, &self.marker)),
            base,
        };
        let checked = checker.run(checks);
        for check in &checked.results {
            let (command, end) = (&check.command, &check.end);
            ensure!(
                check.verdict != Ruling::Error,
                "the check `{command}` could not run: {end}"
            );
        }
        self.notes
            .extend(checked.flaky_flag().map(|flag| flag.to_string()));
        Ok(checked)
    }
}

/// Refuses for this reason, with the output of the first check that failed, if one did.
pub(super) fn approval_of(checked: &Checked, reason: &str) -> Approval<()> {
    let Some(check) = checked
        .results
        .iter()
        .find(|check| check.verdict != Ruling::Pass)
    else {
        return Approval::Given(());
    };
    let output = format!(
        "{}\n[`{}` {}]",
        check.output.trim_end(),
        check.command,
        check.end
    );
    Approval::Refused {
        reason: reason.into(),
        output: output.trim_start().into(),
    }
}

pub(super) fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// Some paths, for a message.
pub(super) fn listed(paths: &[impl AsRef<Path>]) -> String {
    let names = paths
        .iter()
        .take(100)
        .map(|path| path.as_ref().to_string_lossy());
    one_line(&names.collect::<Vec<_>>().join(", "), 300)
}

/// Waits for the commands that a killed codeman had started for this chore, and ends those that take too long.
/// Each leads a session of its own.
fn end_orphans(marker: &str, cancel: &Cancel) {
    let assignment = format!("{MARKER}={marker}");
    let mut orphans = table::all();
    orphans.retain(|process| {
        process.pid == process.session && table::has_variable(process.pid, &assignment)
    });
    let grace = Duration::from_secs(2);
    for (patience, signal) in [(ORPHAN_PATIENCE, Signal::TERM), (grace, Signal::KILL)] {
        let deadline = Instant::now() + patience;
        while !orphans.is_empty() && Instant::now() < deadline && !cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(50));
            orphans
                .retain(|orphan| table::get(orphan.pid).is_some_and(|now| now.is_same_as(orphan)));
        }
        for group in orphans
            .iter()
            .filter_map(|orphan| Pid::from_raw(orphan.group as i32))
        {
            // It fails only if the group has just ended.
            let _ = kill_process_group(group, signal);
        }
    }
}
