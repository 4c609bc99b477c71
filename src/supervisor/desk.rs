//! The one thread that owns a run's session. It takes the jobs' requests one at a time.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::Result;

use super::ledger::Ledger;
use super::link::{Answer, Link, Mail, Request, RunFacts, View, Work};
use super::notifier::{Notification, Notifier};
use super::on_task::OnTask;
use crate::machine::{Attention, Notice};
use crate::os::files;
use crate::session::{Effects, Input};
use crate::status::TaskStatus;
use crate::time::Timestamp;

const SCREENS_KEPT: usize = 20;
/// How often an idle desk looks after the record and the notify command.
const ROUND: Duration = Duration::from_secs(1);

pub struct Desk<'a> {
    ledger: &'a mut Ledger,
    notifier: &'a mut Notifier,
    on_task: OnTask,
    facts: &'a RunFacts,
    requests: Receiver<(usize, Request)>,
    postboxes: Vec<Sender<Mail>>,
    /// One job has left, so the others must.
    is_closing: bool,
}

impl<'a> Desk<'a> {
    /// Also returns a link for each job.
    pub fn open(
        ledger: &'a mut Ledger,
        notifier: &'a mut Notifier,
        facts: &'a RunFacts,
    ) -> (Self, Vec<Link>) {
        let (sender, requests) = channel();
        let mut desk = Self {
            ledger,
            notifier,
            on_task: OnTask::new(facts.printer.clone()),
            facts,
            requests,
            postboxes: Vec::new(),
            is_closing: false,
        };
        let mut links = Vec::new();
        for job in 0..facts.jobs {
            let link = Link::new(job, desk.view_of(job), sender.clone(), channel());
            desk.postboxes.push(link.postbox.clone());
            links.push(link);
        }
        (desk, links)
    }

    /// Returns when every job has left, or when the run cannot be saved.
    pub fn serve(mut self) -> Result<()> {
        self.step(0, Input::Launched)?;
        loop {
            match self.requests.recv_timeout(ROUND) {
                Ok((job, request)) => {
                    let answer = self.answer(job, request)?;
                    self.post(job, Mail::Answer(answer));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.ledger.keep_fresh(Timestamp::now())?;
            for failure in self.notifier.failures() {
                self.facts.printer.note(failure);
            }
        }
    }

    fn answer(&mut self, job: usize, request: Request) -> Result<Answer> {
        match request {
            Request::Step { input, message } => {
                if message.is_some() {
                    self.ledger.record.last_message = message;
                }
                return self.step(job, input).map(Answer::Stepped);
            }
            Request::Set(_) if self.ledger.record.session.is_ending() => {
                return Ok(Answer::Set(Err("the run is ending".into())));
            }
            Request::Set(assignments) => {
                let keys = self.ledger.set(&assignments);
                self.post_views(|_| true);
                return Ok(Answer::Set(keys.map_err(|error| format!("{error:#}"))));
            }
            Request::Adopt(profile) => self.ledger.adopt(&profile)?,
            Request::CycleSaved { checkpoint, head } => {
                if let Some(past) = self.ledger.record.history.cycles.last_mut() {
                    (past.checkpoint, past.head) = (checkpoint, head);
                }
            }
            Request::CallPerson {
                reason,
                message,
                screen,
            } => self.call_person(job, reason, &message, screen)?,
            Request::Leave => {
                self.is_closing = true;
                self.facts.preparations.cancel();
                self.post_views(|_| true);
            }
        }
        Ok(Answer::Done)
    }

    fn step(&mut self, job: usize, input: Input) -> Result<Effects> {
        if self.ledger.record.has_finished() {
            return Ok(Effects::default());
        }
        let before: Vec<_> = (0..self.facts.jobs).map(|job| self.calls_on(job)).collect();
        let (mut effects, moment) = self.ledger.step(job, input)?;
        if let Some(moment) = moment {
            self.facts.printer.moment(moment);
        }
        for notice in &effects.events {
            if let Notice::Task { id, status, .. } = notice
                && *status != TaskStatus::Running
            {
                self.on_task.tell(self.ledger, id);
            }
        }
        if self.ledger.record.session.orders.stop_now.is_some() {
            self.facts.preparations.cancel();
        }
        self.post_views(|other| other == job || before[other] != self.calls_on(other));
        for order in std::mem::take(&mut effects.chores) {
            self.post(
                order.job.unwrap_or(0),
                Mail::Work(Work::Chore(order.into())),
            );
        }
        Ok(effects)
    }

    /// All that another job's step can change and that this job must act on.
    fn calls_on(&self, job: usize) -> (Option<Timestamp>, [bool; 3]) {
        let session = &self.ledger.record.session;
        let (needs_agent, must_end) = (session.needs_agent(job), session.awaits_agents_end(job));
        (
            session.wake_at(job),
            [needs_agent, must_end, session.has_stopped()],
        )
    }

    fn view_of(&self, job: usize) -> View {
        let session = &self.ledger.record.session;
        View {
            setup: Arc::clone(&self.ledger.setup),
            job: session.jobs[job].clone(),
            needs_agent: session.needs_agent(job),
            awaits_agents_end: session.awaits_agents_end(job),
            wake_at: session.wake_at(job),
            is_over: self.is_closing || session.has_stopped(),
        }
    }

    fn post_views(&self, is_meant: impl Fn(usize) -> bool) {
        for job in (0..self.facts.jobs).filter(|job| is_meant(*job)) {
            self.post(job, Mail::View(self.view_of(job).into()));
        }
    }

    fn post(&self, job: usize, mail: Mail) {
        // A job that has left needs no mail.
        let _ = self.postboxes[job].send(mail);
    }

    fn call_person(
        &self,
        job: usize,
        reason: Attention,
        message: &str,
        screen: Option<String>,
    ) -> Result<()> {
        let mut saved = None;
        if let Some(screen) = screen {
            let histories = self.ledger.record.histories();
            let calls: usize = histories.map(|history| history.calls.len()).sum();
            let name = format!("unknown-screen-{}.ansi", calls % SCREENS_KEPT);
            let path = self.ledger.dir.path.join(name);
            files::replace(&path, screen.as_bytes())?;
            let note = format!("the screen is saved in {}", path.display());
            self.facts.printer.note(note);
            saved = Some(path.display().to_string());
        }
        let notification = Notification::needs_person(self.ledger, job, reason, message, saved);
        self.notifier.send(self.ledger, &notification);
        Ok(())
    }
}

impl Drop for Desk<'_> {
    fn drop(&mut self) {
        self.facts.preparations.cancel();
        for job in 0..self.postboxes.len() {
            self.post(job, Mail::Closed);
        }
    }
}
