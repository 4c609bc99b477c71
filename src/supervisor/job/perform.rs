//! Carrying out what the session has decided.

use anyhow::Result;

use super::JobLoop;
use crate::machine::{Action, AiVerdict, Attention, Check, Event, Notice, SendOutcome};
use crate::os::process::Cancel;
use crate::pane::{Pane, Typist};
use crate::session::{Effects, Input};
use crate::supervisor::ai::Runner;
use crate::supervisor::link::Request;
use crate::supervisor::workers::Ticket;

impl<P: Pane> JobLoop<'_, P> {
    /// Returns the answers that are known at once. The others come from the workers.
    pub(super) fn perform(&mut self, effects: &Effects) -> Result<Vec<Input>> {
        let mut answers = Vec::new();
        for notice in &effects.events {
            match notice {
                // A task's cycles need no checkpoint, since the task ends in a commit or on a branch.
                Notice::CycleCompleted { cycle, .. } if !self.job().has_tasks() => {
                    answers.extend(self.save_cycle(*cycle))
                }
                Notice::NeedsPerson { reason, message } => self.call_person(*reason, message),
                _ => {}
            }
        }
        if let Some(cancelled) = effects.cancelled {
            self.cancel_chore(cancelled);
        }
        for action in &effects.actions {
            answers.extend(self.act(action)?);
        }
        Ok(answers)
    }

    fn save_cycle(&mut self, cycle: u32) -> Option<Input> {
        let work_tree = &self.agent.as_ref()?.folder.work_tree;
        self.link.ask(Request::CycleSaved {
            checkpoint: self.run.checkpoint(&format!("cycle-{cycle}")),
            head: work_tree.head(),
        });
        let fingerprint = work_tree.progress();
        Some(Event::WorkTree { fingerprint }.into())
    }

    fn call_person(&mut self, reason: Attention, message: &str) {
        let (mut screen, mut message) = (None, message.to_owned());
        if let Some(agent) = &self.agent
            && matches!(reason, Attention::UnknownScreen | Attention::UnknownError)
        {
            screen = Some(agent.watcher.latest.screen.to_ansi());
            if let Some(warning) = agent.watcher.latest.size_warning() {
                message += &format!("; {warning}");
                self.run.printer.note(warning);
            }
        }
        self.link.ask(Request::CallPerson {
            reason,
            message,
            screen,
        });
    }

    fn act(&mut self, action: &Action) -> Result<Vec<Input>> {
        if matches!(action, Action::Type { .. } | Action::AiCheck { .. }) {
            self.ensure_model_is_known()?;
        }
        self.note_prompt(action);
        match *action {
            Action::Type { ticket, .. }
            | Action::Choose { ticket, .. }
            | Action::Press { ticket, .. }
            | Action::Decline { ticket, .. } => {
                let Some(agent) = &mut self.agent else {
                    return Ok(Vec::new());
                };
                // A pane that closes in mid-word is for the machine to deal with.
                let failed = |error| Event::Sent {
                    ticket: Some(ticket),
                    outcome: SendOutcome::Failed,
                    reason: format!("{error:#}"),
                    screen: None,
                };
                return Ok(vec![
                    Typist(&mut agent.watcher)
                        .perform(action)
                        .unwrap_or_else(failed)
                        .into(),
                ]);
            }
            Action::RestartAgent { .. } => return self.restart_agent(),
            Action::AiCheck { ticket, check } => self.start_ai_check(ticket, check),
            Action::CancelAiCheck { ticket } => self
                .workers
                .cancel(|running| running == Ticket::AiCheck(ticket)),
            // The session answers this itself.
            Action::TurnEnded { .. } => {}
        }
        Ok(Vec::new())
    }

    fn start_ai_check(&mut self, ticket: u64, check: Check) {
        let Some(agent) = &self.agent else { return };
        let (settings, dir) = (self.settings().clone(), agent.folder.path.clone());
        let look = agent.watcher.latest.clone();
        let worker = self.worker_setup(agent);
        let ask = move |cancel: &Cancel| {
            let opinion = Runner {
                settings: &settings,
                dir: &dir,
                run_id: None,
                cancel,
            }
            .second_opinion(check, &look.screen, &worker);
            let result = Event::AiResult {
                ticket,
                verdict: opinion.verdict,
                reason: opinion.reason,
            };
            Ok(vec![Input::Spent(opinion.spent), result.into()])
        };
        let failure = move |reason| {
            let verdict = AiVerdict::Error;
            Input::from(Event::AiResult {
                ticket,
                verdict,
                reason,
            })
        };
        self.workers.start(Ticket::AiCheck(ticket), ask, failure);
    }
}
