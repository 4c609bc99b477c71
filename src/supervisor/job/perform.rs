//! Carrying out what the session has decided.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::JobLoop;
use crate::machine::{Action, Attention, Check, Event, Notice, SendOutcome};
use crate::os::files;
use crate::os::process::Cancel;
use crate::pane::{Pane, Typist};
use crate::policy::backlog::{BacklogEvent, Chore, ChoreOrder, ChoreResult};
use crate::policy::goal::{Examination, GoalEvent, Retry};
use crate::session::{Effects, Input};
use crate::supervisor::ai::Runner;
use crate::supervisor::chores::ChoreRunner;
use crate::supervisor::examiner::Examiner;
use crate::supervisor::notifier::Notification;
use crate::supervisor::shared::lock;
use crate::supervisor::workers::Ticket;

const SCREENS_KEPT: usize = 20;
/// Ending an agent takes at most a few seconds.
const AGENTS_END_WITHIN: Duration = Duration::from_secs(20);

impl<P: Pane> JobLoop<'_, '_, P> {
    /// Returns the answers that are known at once. The others come from the workers.
    pub(super) fn perform(&mut self, effects: &Effects) -> Result<Vec<Input>> {
        let mut answers = Vec::new();
        for notice in &effects.events {
            match notice {
                Notice::CycleCompleted { cycle, .. } => {
                    answers.extend(self.on_cycle_completed(*cycle))
                }
                Notice::NeedsPerson { reason, message } => self.call_person(*reason, message)?,
                _ => {}
            }
        }
        for examination in &effects.examinations {
            self.examine(examination.clone());
        }
        for order in &effects.chores {
            self.start_chore(order.clone());
        }
        for action in &effects.actions {
            answers.extend(self.act(action)?);
        }
        Ok(answers)
    }

    /// A task's cycles need no checkpoint, since the task ends in a commit or on a branch.
    fn on_cycle_completed(&mut self, cycle: u32) -> Option<Input> {
        let work_tree = &self
            .agent
            .as_ref()
            .filter(|_| self.job(|job| job.task.is_none()))?
            .folder
            .work_tree;
        let (checkpoint, head) = (
            self.run.checkpoint(&format!("cycle-{cycle}")),
            work_tree.head(),
        );
        if let Some(past) = self.run.ledger().record.history.cycles.last_mut() {
            past.checkpoint = checkpoint;
            past.head = head;
        }
        Some(
            Event::WorkTree {
                fingerprint: work_tree.progress(),
            }
            .into(),
        )
    }

    fn call_person(&self, reason: Attention, message: &str) -> Result<()> {
        let ledger = self.run.ledger();
        let (mut saved, mut message) = (None, message.to_owned());
        if let Some(agent) = self
            .agent
            .as_ref()
            .filter(|_| matches!(reason, Attention::UnknownScreen | Attention::UnknownError))
        {
            let number = ledger
                .record
                .histories()
                .map(|it| it.calls.len())
                .sum::<usize>()
                % SCREENS_KEPT;
            let path = ledger
                .dir
                .path
                .join(format!("unknown-screen-{number}.ansi"));
            files::replace(&path, agent.watcher.latest.screen.to_ansi().as_bytes())?;
            self.run
                .note(format!("the screen is saved in {}", path.display()));
            if let Some(warning) = agent.watcher.latest.size_warning() {
                message += &format!("; {warning}");
                self.run.note(warning);
            }
            saved = Some(path.display().to_string());
        }
        lock(&self.run.notifier).send(
            &ledger,
            &Notification::needs_person(&ledger, self.index, reason, &message, saved),
        );
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<Vec<Input>> {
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
            Action::CancelAiCheck { ticket } => {
                self.workers.cancel(|it| it == Ticket::AiCheck(ticket))
            }
            // The session answers this itself.
            Action::TurnEnded { .. } => {}
        }
        Ok(Vec::new())
    }

    fn start_ai_check(&mut self, ticket: u64, check: Check) {
        let Some(agent) = &self.agent else { return };
        let (settings, dir) = (
            self.run.ledger().setup.settings.clone(),
            agent.folder.path.clone(),
        );
        let look = agent.watcher.latest.clone();
        let worker = self.worker_setup(agent);
        self.workers.start(Ticket::AiCheck(ticket), move |cancel| {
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
            vec![Input::Spent(opinion.spent), result.into()]
        });
    }

    fn examine(&mut self, examination: Examination) {
        let (Some(agent), Some(goal)) = (
            &self.agent,
            self.job(|job| job.goal.as_ref().map(|it| it.goal.clone())),
        ) else {
            return;
        };
        let verifier = self.verifier_setup(agent);
        let ledger = self.run.ledger();
        let mut examiner = Examiner {
            settings: ledger.setup.settings.clone(),
            agent: verifier,
            dir: agent.folder.path.clone(),
            work_tree: agent.folder.work_tree.clone(),
            run_id: Some(ledger.record.id.clone()),
            cancel: Cancel::default(),
        };
        drop(ledger);
        match examination {
            Examination::Cancel { ticket } => {
                self.workers.cancel(|it| it == Ticket::Examination(ticket))
            }
            Examination::Check { ticket } => {
                self.workers
                    .start(Ticket::Examination(ticket), move |cancel| {
                        examiner.cancel = cancel.clone();
                        vec![
                            GoalEvent::Checked {
                                ticket,
                                checked: examiner.check(&goal),
                            }
                            .into(),
                        ]
                    })
            }
            Examination::Verify { ticket, result } => {
                self.workers
                    .start(Ticket::Examination(ticket), move |cancel| {
                        examiner.cancel = cancel.clone();
                        let report = examiner.verify(&goal, result.as_deref());
                        let retry = match report.limit {
                            // A second try would judge the tree that the first one has changed.
                            _ if report.changed_tree => None,
                            Some(limit) => Some(Retry::AfterLimit {
                                resets_at: limit.resets_at,
                            }),
                            None => Some(Retry::AfterError),
                        };
                        vec![
                            Input::Spent(report.spent),
                            GoalEvent::Verified {
                                ticket,
                                judgement: report.judgement,
                                retry,
                            }
                            .into(),
                        ]
                    })
            }
        }
    }

    fn start_chore(&mut self, order: ChoreOrder) {
        let ledger = self.run.ledger();
        let (Some(backlog), Some(list)) = (&ledger.record.session.backlog, &ledger.tasks) else {
            return;
        };
        let mut runner = ChoreRunner {
            dir: ledger.record.dir.clone(),
            run_dir: ledger.dir.path.clone(),
            run_id: ledger.record.id.clone(),
            branch: backlog.branch.clone(),
            jobs: backlog.job_count(),
            list: Arc::clone(list),
            settings: ledger.setup.settings.clone(),
            cancel: self.run.preparations.clone(),
        };
        drop(ledger);
        let live_agents = self.run.live_agents.clone();
        let is_preparation = matches!(order.chore, Chore::FirstChecks { .. } | Chore::Begin);
        self.workers
            .start(Ticket::Chore(order.ticket), move |cancel| {
                if !is_preparation {
                    runner.cancel = cancel.clone();
                }
                // The agents leave their worktrees before those are removed.
                let deadline = Instant::now() + AGENTS_END_WITHIN;
                while order.chore == Chore::CleanUp
                    && live_agents.load(Ordering::Relaxed) > 0
                    && Instant::now() < deadline
                    && !cancel.is_cancelled()
                {
                    std::thread::sleep(Duration::from_millis(50));
                }
                let stopped = || ChoreResult::Error {
                    message: "the run was stopped before its next task began".into(),
                };
                let result = runner.carry_out(&order).unwrap_or_else(stopped);
                vec![
                    BacklogEvent::ChoreDone {
                        ticket: order.ticket,
                        result,
                    }
                    .into(),
                ]
            });
    }
}
