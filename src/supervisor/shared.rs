//! What the threads of a run's jobs share.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::agent_command::AgentCommand;
use super::ledger::Ledger;
use super::notifier::Notifier;
use crate::os::checkpoint;
use crate::os::process::Cancel;
use crate::session::replay::Moment;
use crate::session::{Effects, Input};
use crate::store::runs::key_of;

const MOST_HELD_NOTES: usize = 20;

/// What the supervisor has to say while it runs.
pub enum Progress<'a> {
    Moment(&'a Moment),
    Note(String),
}

pub type Tell<'a> = &'a mut (dyn FnMut(Progress) + Send);

/// While a person's terminal shows the agent, nothing else may write to it. Notes then wait until the end.
pub struct Teller<'a> {
    tell: Tell<'a>,
    held: Option<Vec<String>>,
}

impl<'a> Teller<'a> {
    pub fn new(tell: Tell<'a>) -> Self {
        Self { tell, held: None }
    }

    pub fn say(&mut self, progress: Progress) {
        match (&mut self.held, progress) {
            (None, progress) => (self.tell)(progress),
            (Some(held), Progress::Note(text)) if held.len() < MOST_HELD_NOTES => held.push(text),
            (Some(_), _) => {}
        }
    }

    pub fn hold(&mut self) {
        self.held.get_or_insert_default();
    }

    pub fn release(&mut self) {
        for text in self.held.take().unwrap_or_default() {
            (self.tell)(Progress::Note(text));
        }
    }
}

pub struct SharedRun<'a> {
    ledger: Mutex<Ledger>,
    teller: Mutex<Teller<'a>>,
    pub notifier: Mutex<Notifier>,
    /// Empty for an agent in tmux.
    pub commands: Vec<AgentCommand>,
    pub signals: Cancel,
    /// Ends the chores that need not be finished when the run is stopped: the first checks, and `setup`.
    pub preparations: Cancel,
    pub live_agents: Arc<AtomicUsize>,
    /// The first job has started or resumed the backlog. Until then no other may step it, or a chore that it
    /// ordered would be ordered again.
    pub has_started: AtomicBool,
    /// One job's thread has ended, for whatever reason, so all do.
    is_over: AtomicBool,
}

/// A thread that panics takes the whole run down, so a poisoned lock needs no care of its own.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> SharedRun<'a> {
    pub fn new(
        ledger: Ledger,
        commands: Vec<AgentCommand>,
        signals: Cancel,
        tell: Tell<'a>,
    ) -> Self {
        Self {
            ledger: Mutex::new(ledger),
            teller: Mutex::new(Teller::new(tell)),
            notifier: Mutex::new(Notifier::new()),
            commands,
            signals,
            preparations: Cancel::default(),
            live_agents: Arc::default(),
            has_started: AtomicBool::new(false),
            is_over: AtomicBool::new(false),
        }
    }

    /// Hold it only briefly, since every job needs it.
    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    pub fn teller(&self) -> MutexGuard<'_, Teller<'a>> {
        lock(&self.teller)
    }

    pub fn note(&self, text: impl Into<String>) {
        self.teller().say(Progress::Note(text.into()));
    }

    /// `None` if the run has stopped. A stopped machine would take a late `resume` for a new start.
    pub fn step(&self, job: usize, input: Input) -> Result<Option<Effects>> {
        let mut ledger = self.ledger();
        if ledger.record.has_finished() {
            return Ok(None);
        }
        let (effects, moment) = ledger.step(job, input)?;
        if let Some(moment) = &moment {
            self.teller().say(Progress::Moment(moment));
        }
        if ledger.record.session.orders.stop_now {
            self.preparations.cancel();
        }
        Ok(Some(effects))
    }

    /// Saves the tree under a git ref, and returns the ref. A run goes on without one.
    pub fn checkpoint(&self, name: &str) -> Option<String> {
        let (dir, key) = {
            let record = &self.ledger().record;
            (record.dir.clone(), key_of(record))
        };
        checkpoint::save(&dir, &key, name).unwrap_or_else(|error| {
            self.note(format!("no checkpoint was saved: {error:#}"));
            None
        })
    }

    pub fn end(&self) {
        self.is_over.store(true, Ordering::Relaxed);
        self.preparations.cancel();
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed) || self.ledger().record.has_finished()
    }
}
