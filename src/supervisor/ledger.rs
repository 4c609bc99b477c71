//! A run's session with its files and locks. Whatever it decides is on disk before it is done.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::chores::{self, ChoreRunner};
use super::resume::{self, Work};
use crate::agent::signal::Signal;
use crate::detect::Profile;
use crate::machine::{Event, Notice};
use crate::os::dir_lock::{self, DirLock, LockRequest};
use crate::os::process::Cancel;
use crate::os::work_tree::WorkTree;
use crate::pane::Recorder;
use crate::session::history::Activity;
use crate::session::journal::{Entry, Snapshot};
use crate::session::replay::Moment;
use crate::session::{Effects, Input, Setup};
use crate::status::TaskStatus;
use crate::store::journal_file::JournalFile;
use crate::store::record::Record;
use crate::store::runs::{RunDir, key_of};
use crate::store::task_list;
use crate::store::task_memory::MemoryFile;
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

/// The record is saved at least this often, so that a crash is dated well enough for the report.
const HEARTBEAT: Period = Period::minutes(1);

/// What a run is started with.
pub struct Start<'a> {
    pub id: String,
    pub target: String,
    pub dir: PathBuf,
    pub setup: Setup,
    pub work: &'a Work,
    /// Do not resume an unfinished run.
    pub fresh: bool,
    pub record_to: Option<PathBuf>,
}

pub struct Ledger {
    pub dir: RunDir,
    pub record: Record,
    pub setup: Arc<Setup>,
    pub resumed: bool,
    pub recorder: Option<Recorder>,
    /// The tree in which the run was started.
    pub work_tree: WorkTree,
    /// What codeman itself writes, which may lie in the work tree and is no part of the work.
    pub own_files: Vec<PathBuf>,
    journal: JournalFile,
    /// `None` without a backlog.
    memory: Option<MemoryFile>,
    saved_at: Timestamp,
    _locks: (File, Option<DirLock>),
}

impl Ledger {
    pub fn open(start: Start) -> Result<Self> {
        let Start {
            id,
            target,
            mut setup,
            work,
            fresh,
            record_to,
            ..
        } = start;
        let (dir, now) = (RunDir::named(&id)?, Timestamp::now());
        let claim = dir.claim()?;
        let earlier = if fresh {
            None
        } else {
            resume::resumable(&dir, work, &mut setup, now)?
        };
        let resumed = earlier.is_some();
        let folder = earlier
            .as_ref()
            .map_or(start.dir, |record| record.dir.clone());
        let work_tree = WorkTree::at(&folder);
        let tree_lock = setup
            .settings
            .lock_work_tree
            .then(|| lock_work_tree(&work_tree, &id, &target))
            .transpose()?;

        let mut own_files = vec![folder.join(&setup.settings.machine.handoff_file)];
        if let Some(path) = record_to.as_deref().map(std::path::absolute).transpose()? {
            own_files.extend([Recorder::earlier_file(&path), path]);
        }
        // With the state folder inside the work tree, the run's own saves would count as progress.
        own_files.extend(
            dir.path
                .ancestors()
                .nth(2)
                .filter(|state| state.starts_with(&work_tree.root))
                .map(PathBuf::from),
        );
        let mut record = match earlier {
            Some(mut record) => {
                if let Some(runner) = chore_runner(&dir, &record, &setup) {
                    chores::look_afresh(&runner, &mut record.session)?;
                }
                for history in record.histories_mut() {
                    history.advance(history.until, Activity::Off);
                }
                record
            }
            None => {
                give_back_project(&folder, &dir, &setup)?;
                let session = work.begin(&mut setup, &folder, &own_files)?;
                dir.make_room()?;
                let mut record = Record::new(&id, &target, &folder, setup.task.clone(), session);
                record.first_head = work_tree.head();
                if let Some(list) = &setup.tasks {
                    task_list::save(&dir.path, list)?;
                    record.backlog_name = work.backlog_name();
                    record.night_began_at = Some(now);
                    setup.host.started_at = Some(now);
                }
                record
            }
        };
        record.pid = std::process::id();
        record.until = setup.host.until;
        record.agents.clone_from(&setup.agents);
        let journal = JournalFile::open(&dir.journal())?;
        let recorder = record_to.as_deref().map(Recorder::create).transpose()?;
        let memory = setup
            .tasks
            .is_some()
            .then(|| MemoryFile::of_project(&folder));
        let mut ledger = Self {
            memory: memory.transpose()?,
            dir,
            record,
            setup: Arc::new(setup),
            resumed,
            recorder,
            work_tree,
            own_files,
            journal,
            saved_at: now,
            _locks: (claim, tree_lock),
        };
        ledger.snapshot()?;
        Ok(ledger)
    }

    fn snapshot(&mut self) -> Result<()> {
        self.journal.append(&Snapshot::new(
            Timestamp::now(),
            &self.setup,
            &self.record.session,
        ))
    }

    pub fn adopt(&mut self, profile: &Profile) -> Result<()> {
        if Arc::make_mut(&mut self.setup).adopt(profile) {
            self.snapshot()
        } else {
            Ok(())
        }
    }

    /// Applies all of these `KEY=VALUE` or none, and returns the keys.
    pub fn set(&mut self, assignments: &[String]) -> Result<Vec<String>> {
        let (mut setup, mut keys) = (Setup::clone(&self.setup), Vec::new());
        for assignment in assignments {
            keys.extend(resume::assign(&mut setup, assignment, Timestamp::now())?);
        }
        self.setup = Arc::new(setup);
        self.record.until = self.setup.host.until;
        let key_of = |assignment: &str| {
            assignment
                .split('=')
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        for assignment in assignments {
            self.record
                .overrides
                .retain(|old| key_of(old) != key_of(assignment));
            // A time of day would mean another day when the run is resumed.
            self.record.overrides.push(match self.record.until {
                Some(until) if key_of(assignment) == "until" => format!("until={until}"),
                _ => assignment.clone(),
            });
        }
        self.snapshot()?;
        Ok(keys)
    }

    pub fn step(&mut self, job: usize, input: Input) -> Result<(Effects, Option<Moment>)> {
        if self.journal.rotate_if_full()? {
            self.snapshot()?;
        }
        let now = Timestamp::now();
        let (effects, moment) = self
            .record
            .session
            .step_and_tell(&self.setup, now, job, &input);
        log::debug!("job {}: {input:?} leads to {effects:?}", job + 1);
        self.write_history(job, now, &input, &effects);
        let is_routine = match &input {
            // `codeman answer` reads the open dialog from the record.
            Input::Machine(Event::Screen(screen)) => screen.state != AgentState::Blocked,
            Input::Machine(Event::Tick {} | Event::Typing { .. }) => true,
            _ => false,
        };
        let ends_task = |notice: &Notice| matches!(notice, Notice::Task { status, .. } if *status != TaskStatus::Running);
        if let (Some(memory), Some(backlog), Some(list)) = (
            &self.memory,
            &self.record.session.backlog,
            &self.setup.tasks,
        ) && (matches!(input, Input::Steering(_)) || effects.events.iter().any(ends_task))
        {
            memory.update(backlog, list)?;
        }
        self.journal
            .append(&Entry::new(now, job, input, &effects))?;
        if moment.is_some() || !is_routine || !effects.chores.is_empty() {
            self.save()?;
        }
        Ok((effects, moment))
    }

    fn write_history(&mut self, index: usize, now: Timestamp, input: &Input, effects: &Effects) {
        let activity = self.record.session.activity(index);
        let (job, history) = self.record.job_with_history(index);
        history.advance(now, activity);
        for notice in &effects.events {
            history.note(now, notice, job);
        }
        if let Input::Machine(Event::Hook {
            hook: Signal::Usage(usage),
        }) = input
        {
            for window in &usage.quota {
                history.note_quota(now, job.agent, window);
            }
        }
        for notice in &effects.events {
            let Notice::Task {
                id,
                job: Some(number),
                status,
                ..
            } = notice
            else {
                continue;
            };
            if *status != TaskStatus::Running
                && (1..=self.record.session.jobs.len()).contains(number)
            {
                let (job, history) = self.record.job_with_history(number - 1);
                history.note_task_ended(id, job);
            }
        }
    }

    pub fn save(&mut self) -> Result<()> {
        self.saved_at = Timestamp::now();
        for index in 0..self.record.session.jobs.len() {
            let activity = self.record.session.activity(index);
            let (_, history) = self.record.job_with_history(index);
            history.advance(self.saved_at, activity);
        }
        self.record.deadline = self.record.session.deadline(&self.setup).map(|(at, _)| at);
        if let Some(recorder) = &self.recorder {
            recorder.check()?;
        }
        if self.setup.tasks.is_some() {
            self.dir.give_sign_of_life()?;
        }
        self.dir.save(&self.record)
    }

    pub fn keep_fresh(&mut self, now: Timestamp) -> Result<()> {
        if self.setup.tasks.is_some() {
            self.dir.give_sign_of_life()?;
        }
        if now >= self.saved_at + HEARTBEAT {
            self.save()
        } else {
            Ok(())
        }
    }
}

/// `None` for a run without a backlog.
pub fn chore_runner(dir: &RunDir, record: &Record, setup: &Setup) -> Option<ChoreRunner> {
    Some(ChoreRunner {
        dir: record.dir.clone(),
        run_dir: dir.path.clone(),
        run_id: record.id.clone(),
        key: key_of(record),
        branch: record.session.backlog.as_ref()?.branch.clone(),
        keeps_branches: record.session.backlog.as_ref()?.keeps_branches,
        jobs: record.session.jobs.len(),
        setup: Arc::new(setup.clone()),
        cancel: Cancel::default(),
    })
}

/// Any run that was cut off in this folder and is not resumed now may have left it on a task's branch.
fn give_back_project(folder: &Path, own: &RunDir, setup: &Setup) -> Result<()> {
    for dir in RunDir::all()? {
        if let Ok(Some(record)) = dir.load()
            && record.dir == folder
            && (dir.path == own.path || !dir.is_alive())
            && let Ok(Some(list)) = task_list::load(&dir.path)
        {
            let setup = Setup {
                tasks: Some(list),
                ..setup.clone()
            };
            if let Some(runner) = chore_runner(&dir, &record, &setup) {
                chores::give_back_project(&runner, &record.session)?;
            }
        }
    }
    Ok(())
}

fn lock_work_tree(work_tree: &WorkTree, id: &str, target: &str) -> Result<DirLock> {
    let claim = LockRequest {
        owner: id.into(),
        label: format!("run {id} on {target}"),
    };
    // A run inside `exec --lock` has the lock already. A run inside another run's agent does not.
    let mut entered = dir_lock::entered_owners();
    entered.retain(|owner| RunDir::named(owner).is_ok_and(|run| !run.is_alive()));
    dir_lock::acquire(&work_tree.root, claim, &entered, Period::ZERO, &Cancel::default())?.map_err(|holder| {
        anyhow!("the work tree is locked: {holder}; give each run its own `git worktree`, or --set lock_work_tree=false")
    })
}
