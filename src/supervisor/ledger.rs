//! A run's session with its files and locks. Whatever it decides is on disk before it is done.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use crate::machine::Event;
use crate::os::dir_lock::{self, Claim, DirLock};
use crate::os::files;
use crate::os::process::Cancel;
use crate::os::work_tree::WorkTree;
use crate::pane::Recorder;
use crate::policy::goal::Goal;
use crate::session::history::Activity;
use crate::session::journal::{Entry, Snapshot};
use crate::session::replay::{Moment, agent_summary};
use crate::session::{Effects, Input, Session, Setup};
use crate::store::journal_file::JournalFile;
use crate::store::runs::{Record, RunDir};
use crate::terminal::Screen;
use crate::time::{Period, Timestamp};

/// The record is saved at least this often, so that a crash is dated well enough for the report.
const HEARTBEAT: Period = Period::minutes(1);
const SCREENS_KEPT: usize = 20;

/// What a run is started with.
pub struct Start {
    pub id: String,
    pub target: String,
    pub dir: PathBuf,
    pub setup: Setup,
    pub goal: Option<Goal>,
    pub task: Option<String>,
    /// Do not resume an unfinished run.
    pub fresh: bool,
    pub record_to: Option<PathBuf>,
}

pub struct Ledger {
    pub dir: RunDir,
    pub record: Record,
    pub setup: Setup,
    pub work_tree: WorkTree,
    pub resumed: bool,
    pub recorder: Option<Recorder>,
    journal: JournalFile,
    saved_at: Timestamp,
    _locks: (File, Option<DirLock>),
}

impl Ledger {
    pub fn open(start: Start) -> Result<Self> {
        let Start {
            id,
            target,
            mut setup,
            goal,
            task,
            fresh,
            record_to,
            ..
        } = start;
        let dir = RunDir::named(&id)?;
        let claim = dir.claim()?;
        let earlier = if fresh {
            None
        } else {
            dir.load()
                .context("the last run cannot be resumed, but --fresh starts anew")?
        };
        let unfinished =
            earlier.filter(|it| !it.has_finished() && it.session.machine.started_at.is_some());
        // A first goal or another task makes it another run. A changed goal does not: the agent can write that file.
        let earlier = unfinished.filter(|it| {
            (it.session.goal.is_some() || goal.is_none()) && (task.is_none() || it.task == task)
        });
        let resumed = earlier.is_some();
        let mut record = earlier
            .unwrap_or_else(|| Record::new(&id, &target, &start.dir, task, Session::new(goal)));
        record.pid = std::process::id();
        for assignment in &record.overrides {
            setup.settings.assign(assignment)?;
        }
        // The same `--until 07:00` must not come to mean tomorrow.
        let clock = |at: Timestamp| jiff::tz::TimeZone::system().to_datetime(at).time();
        record.until = record
            .until
            .filter(|old| setup.host.until.is_none_or(|new| clock(new) == clock(*old)))
            .or(setup.host.until);
        setup.host.until = record.until;

        let own_files = [
            record.dir.join(&setup.settings.machine.handoff_file),
            dir.path.join("../.."),
        ];
        let work_tree =
            WorkTree::at(&record.dir).ignoring(own_files.into_iter().chain(record_to.clone()));
        let tree_lock = setup
            .settings
            .lock_work_tree
            .then(|| lock_work_tree(&work_tree, &record))
            .transpose()?;
        if resumed {
            record.history.advance(record.history.until, Activity::Off);
        } else {
            dir.make_room()?;
            record.first_head = work_tree.head();
        }
        let (journal, recorder) = (
            JournalFile::open(&dir.journal())?,
            record_to.as_deref().map(Recorder::create).transpose()?,
        );
        let saved_at = Timestamp::now();
        let mut ledger = Self {
            dir,
            record,
            setup,
            work_tree,
            resumed,
            recorder,
            journal,
            saved_at,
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

    pub(super) fn reconfigure(&mut self, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let before = self.setup.clone();
        change(&mut self.setup);
        if self.setup == before {
            Ok(())
        } else {
            self.snapshot()
        }
    }

    /// Applies all of these `KEY=VALUE` or none, and returns the keys.
    pub(super) fn set(&mut self, assignments: Vec<String>) -> Result<Vec<String>> {
        let mut settings = self.setup.settings.clone();
        let keys = assignments
            .iter()
            .map(|it| settings.assign(it))
            .collect::<Result<Vec<_>>>()?;
        self.reconfigure(|setup| setup.settings = settings)?;
        for assignment in assignments {
            self.record
                .overrides
                .retain(|old| old.split('=').next() != assignment.split('=').next());
            self.record.overrides.push(assignment);
        }
        Ok(keys.concat())
    }

    pub(super) fn step(&mut self, input: Input) -> Result<(Effects, Option<Moment>)> {
        if self.journal.rotate_if_full()? {
            self.snapshot()?;
        }
        let (now, record) = (Timestamp::now(), &mut self.record);
        let before = agent_summary(&record.session);
        let effects = record.session.step(&self.setup, now, &input);
        let moment = Moment::of(now, &before, &record.session, &effects);
        record
            .history
            .advance(now, Activity::of(&record.session.machine));
        effects
            .events
            .iter()
            .for_each(|notice| record.history.note(now, notice));
        let is_routine = matches!(
            input,
            Input::Machine(Event::Screen(_) | Event::Tick {} | Event::Typing {})
        );
        self.journal.append(&Entry::new(now, input, &effects))?;
        if moment.is_some() || !is_routine {
            self.save(now)?;
        }
        Ok((effects, moment))
    }

    fn save(&mut self, now: Timestamp) -> Result<()> {
        self.saved_at = now;
        self.record
            .history
            .advance(now, Activity::of(&self.record.session.machine));
        self.recorder.iter().try_for_each(Recorder::check)?;
        self.dir.save(&self.record)
    }

    pub(super) fn keep_fresh(&mut self, now: Timestamp) -> Result<()> {
        if now >= self.saved_at + HEARTBEAT {
            self.save(now)
        } else {
            Ok(())
        }
    }

    pub(super) fn close(&mut self) -> Result<()> {
        self.record.last_head = self.work_tree.head().filter(|_| self.record.has_finished());
        self.save(Timestamp::now())
    }

    pub(super) fn save_screen(&self, screen: &Screen) -> Result<String> {
        let path = self.dir.path.join(format!(
            "unknown-screen-{}.txt",
            self.record.history.calls.len() % SCREENS_KEPT
        ));
        files::replace(&path, screen.text().as_bytes())?;
        Ok(path.display().to_string())
    }
}

fn lock_work_tree(work_tree: &WorkTree, record: &Record) -> Result<DirLock> {
    let claim = Claim {
        owner: record.id.clone(),
        label: format!("run {} on {}", record.id, record.target),
    };
    // A run inside `exec --lock` has the lock already. A run inside another run's agent does not.
    let mut entered = dir_lock::entered_owners();
    entered.retain(|owner| RunDir::named(owner).is_ok_and(|run| !run.is_alive()));
    dir_lock::acquire(&work_tree.root, claim, &entered, Period::ZERO, &Cancel::default())?.map_err(|holder| {
        anyhow!(
            "the work tree is locked: {holder}; give each run its own `git worktree`, or --set lock_work_tree=false"
        )
    })
}
