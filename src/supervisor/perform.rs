//! Carrying out what a session has decided.

use anyhow::Result;

use super::{Progress, Supervisor};
use crate::machine::{Action, Attention, Event, Notice, Outcome};
use crate::pane::{Pane, Typist};
use crate::policy::goal::{self, Job};
use crate::session::{Effects, Input};
use crate::supervisor::ai::{Runner, SecondOpinion, print_profile};
use crate::supervisor::examiner::Examiner;

use super::workers::Task;

impl<P: Pane> Supervisor<'_, P> {
    /// Returns the answers that are known at once. The others come from the workers.
    pub(super) fn perform(&mut self, effects: &Effects) -> Result<Vec<Event>> {
        let mut answers = Vec::new();
        for notice in &effects.events {
            match notice {
                Notice::CycleCompleted { .. } => answers.push(Event::WorkTree {
                    fingerprint: self.ledger.work_tree.progress(),
                }),
                Notice::NeedsPerson { reason, message } => {
                    let is_unknown = *reason == Attention::UnknownScreen;
                    let screen = is_unknown
                        .then(|| self.ledger.save_screen(&self.watcher.latest.screen))
                        .transpose()?;
                    screen.iter().for_each(|path| {
                        (self.tell)(Progress::Warning(format!("the screen is saved in {path}")))
                    });
                    self.notifier
                        .call_person(&self.ledger, *reason, message, screen);
                }
                _ => {}
            }
        }
        effects
            .jobs
            .iter()
            .for_each(|job| self.start_job(job.clone()));
        for action in &effects.actions {
            answers.extend(self.act(action)?);
        }
        Ok(answers)
    }

    fn act(&mut self, action: &Action) -> Result<Option<Event>> {
        match *action {
            Action::Type { ticket, .. }
            | Action::Choose { ticket, .. }
            | Action::Press { ticket, .. } => {
                // A pane that closes in mid-word is for the machine to deal with.
                let failed = |error| Event::Sent {
                    ticket: Some(ticket),
                    outcome: Outcome::Failed,
                    reason: format!("{error:#}"),
                    screen: None,
                };
                return Ok(Some(
                    Typist(&mut self.watcher)
                        .perform(action)
                        .unwrap_or_else(failed),
                ));
            }
            Action::RestartAgent { .. } => {
                self.watcher.restart()?;
                self.watcher.look()?;
                return Ok(Some(Event::AgentRestarted {}));
            }
            Action::AiCheck { ticket, check } => {
                let (settings, dir) = (
                    self.ledger.setup.settings.clone(),
                    self.ledger.record.dir.clone(),
                );
                let (screen, profile) = (self.watcher.latest.screen.clone(), self.print_profile());
                self.workers.start(Task::Check(ticket), move |cancel| {
                    let SecondOpinion {
                        verdict, reason, ..
                    } = Runner {
                        settings: &settings,
                        dir: &dir,
                        run_id: None,
                        cancel,
                    }
                    .second_opinion(check, &screen, &profile);
                    Event::AiResult {
                        ticket,
                        verdict,
                        reason,
                    }
                    .into()
                });
            }
            Action::CancelAiCheck { ticket } => self.workers.cancel(Task::Check(ticket)),
            // The session answers this itself.
            Action::TurnEnded { .. } => {}
        }
        Ok(None)
    }

    fn print_profile(&self) -> std::sync::Arc<crate::detect::Profile> {
        print_profile(&self.watcher.reader, &self.watcher.latest.verdict.agent)
    }

    fn start_job(&mut self, job: Job) {
        let Some(goal) = self
            .ledger
            .record
            .session
            .goal
            .as_ref()
            .map(|pursuit| pursuit.goal.clone())
        else {
            return;
        };
        let (settings, profile, work_tree) = (
            self.ledger.setup.settings.clone(),
            self.print_profile(),
            self.ledger.work_tree.clone(),
        );
        let (dir, run_id) = (
            self.ledger.record.dir.clone(),
            Some(self.ledger.record.id.clone()),
        );
        let examiner = move |cancel: &_| Examiner {
            settings,
            profile,
            dir,
            work_tree,
            run_id,
            agent_argv: Vec::new(),
            cancel: Clone::clone(cancel),
        };
        match job {
            Job::Cancel { ticket } => self.workers.cancel(Task::Goal(ticket)),
            Job::Check { ticket } => self.workers.start(Task::Goal(ticket), move |cancel| {
                Input::Goal(goal::Event::Checked {
                    ticket,
                    checked: examiner(cancel).check(&goal),
                })
            }),
            Job::Verify { ticket, result } => {
                self.workers.start(Task::Goal(ticket), move |cancel| {
                    Input::Goal(goal::Event::Verified {
                        ticket,
                        judgement: examiner(cancel).verify(&goal, result.as_deref()).judgement,
                    })
                })
            }
        }
    }
}
