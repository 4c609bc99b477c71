//! A job's side of the channels between it and the desk.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use super::agent_command::AgentCommand;
use super::chores::ChoreRunner;
use super::printer::Printer;
use crate::detect::Profile;
use crate::machine::{Attention, Event};
use crate::os::checkpoint;
use crate::os::process::Cancel;
use crate::policy::work::ChoreOrder;
use crate::session::{AgentJob, Effects, Input, Setup};
use crate::store::runs::RunDir;
use crate::time::{Period, Timestamp};

/// What stays the same for as long as codeman runs, and so needs no owner.
pub struct RunFacts {
    pub id: String,
    pub key: String,
    /// Where the run was started.
    pub dir: PathBuf,
    pub run_dir: RunDir,
    /// What codeman itself writes, which may lie in the work tree and is no part of the work.
    pub own_files: Vec<PathBuf>,
    pub first_head: Option<String>,
    /// `None` without a backlog. Its settings are those of the start.
    pub chore_runner: Option<ChoreRunner>,
    /// For a goal in git: a commit of the tree as the run found it, and when that was.
    pub start_of_goal: Option<(String, Timestamp)>,
    pub jobs: usize,
    /// The event that sets a new machine going.
    pub opening: Event,
    /// The last message that took effect before this start, and must not take it twice.
    pub last_message: Option<String>,
    /// Empty for an agent in tmux.
    pub commands: Vec<AgentCommand>,
    pub signals: Cancel,
    /// Ends the chores that need not be finished when the run is stopped: the first checks, and `setup`.
    pub preparations: Cancel,
    pub printer: Printer,
}

impl RunFacts {
    /// Saves the tree under a git ref, and returns the ref. A run goes on without one.
    pub fn checkpoint(&self, name: &str) -> Option<String> {
        checkpoint::save(&self.dir, &self.key, name, self.first_head.as_deref()).unwrap_or_else(
            |error| {
                let note = format!("no checkpoint was saved: {error:#}");
                self.printer.note(note);
                None
            },
        )
    }
}

/// A job's copy of what it needs from the session.
pub struct View {
    pub setup: Arc<Setup>,
    pub job: AgentJob,
    pub needs_agent: bool,
    pub awaits_agents_end: bool,
    pub wake_at: Option<Timestamp>,
    pub is_over: bool,
}

/// What a job asks of the desk.
#[expect(clippy::large_enum_variant, reason = "nearly every request is a step")]
pub enum Request {
    Step {
        input: Input,
        /// The file of the message that it came in, if it must not take effect twice.
        message: Option<String>,
    },
    /// `KEY=VALUE`, each.
    Set(Vec<String>),
    Adopt(Arc<Profile>),
    CycleSaved {
        checkpoint: Option<String>,
        head: Option<String>,
    },
    CallPerson {
        reason: Attention,
        message: String,
        /// A screen that no rule has read, with its colours.
        screen: Option<String>,
    },
    /// The job's thread has ended, for whatever reason, so all do.
    Leave,
}

pub enum Answer {
    Stepped(Effects),
    /// The keys that were set, or why none was.
    Set(Result<Vec<String>, String>),
    Done,
}

/// What reaches a job, from the desk or from its own workers.
pub enum Mail {
    View(Box<View>),
    Answer(Answer),
    Work(Work),
    /// The desk has gone, and answers no more.
    Closed,
}

pub enum Work {
    Chore(Box<ChoreOrder>),
    /// What a worker has ended in. An error ends the run for now.
    Results(anyhow::Result<Vec<Input>>),
}

pub struct Link {
    pub index: usize,
    pub view: View,
    desk: Sender<(usize, Request)>,
    mail: Receiver<Mail>,
    /// For the job's workers.
    pub postbox: Sender<Mail>,
    work: VecDeque<Work>,
    is_closed: bool,
}

impl Link {
    pub fn new(
        index: usize,
        view: View,
        desk: Sender<(usize, Request)>,
        (postbox, mail): (Sender<Mail>, Receiver<Mail>),
    ) -> Self {
        Self {
            index,
            view,
            desk,
            mail,
            postbox,
            work: VecDeque::new(),
            is_closed: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_closed || self.view.is_over
    }

    /// Waits for the answer, after which the view is up to date. `None` if the desk has gone.
    pub fn ask(&mut self, request: Request) -> Option<Answer> {
        self.desk.send((self.index, request)).ok()?;
        // The desk sends `Closed` however it ends, so this wait ends too.
        while !self.is_closed {
            let mail = self.mail.recv().ok()?;
            if let Some(answer) = self.open(mail) {
                return Some(answer);
            }
        }
        None
    }

    /// The loop's one sleep. Any mail ends it.
    pub fn wait_for_work(&mut self, at_most: Period) -> Option<Work> {
        if self.work.is_empty()
            && let Ok(mail) = self.mail.recv_timeout(at_most.into())
        {
            self.open(mail);
        }
        self.work.pop_front()
    }

    fn open(&mut self, mail: Mail) -> Option<Answer> {
        match mail {
            Mail::Answer(answer) => return Some(answer),
            Mail::View(view) => self.view = *view,
            Mail::Work(work) => self.work.push_back(work),
            Mail::Closed => self.is_closed = true,
        }
        None
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // The desk may have gone first.
        let _ = self.desk.send((self.index, Request::Leave));
    }
}
