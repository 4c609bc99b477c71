//! Setting a worker to a chore: a round of gates, or git work.

use std::sync::Arc;

use anyhow::Context;

use super::JobLoop;
use crate::os::process::Cancel;
use crate::os::work_tree::WorkTree;
use crate::pane::Pane;
use crate::policy::work::{Chore, ChoreOrder, ChoreResult, TaskAt};
use crate::session::Input;
use crate::supervisor::chores::{ChoreRunner, Done};
use crate::supervisor::examiner::Examiner;
use crate::supervisor::gates::{Case, change_since};
use crate::supervisor::workers::Ticket;

fn done(ticket: u64, (result, notes): Done) -> Input {
    Input::ChoreDone {
        ticket,
        result,
        notes,
    }
}

impl<P: Pane> JobLoop<'_, P> {
    pub(super) fn start_chore(&mut self, order: ChoreOrder) {
        let ticket = order.ticket;
        let mut runner = self.run.chore_runner.clone();
        if let Some(runner) = &mut runner {
            runner.setup = Arc::clone(&self.link.view.setup);
            runner.cancel = self.run.preparations.clone();
        }
        let failure = move |message| done(ticket, (ChoreResult::Error { message }, Vec::new()));
        // The order may have waited in the mail while the agent went back to work, or was ended.
        let is_wanted = self.is_wanted(&order);
        let Chore::Judge {
            round,
            goal,
            claim,
            mut evidence,
            passed,
            task,
        } = order.chore.clone()
        else {
            if matches!(order.chore, Chore::Capture { .. }) && !is_wanted {
                return;
            }
            let work = move |cancel: &Cancel| {
                let mut runner = runner.context("the run has no tasks")?;
                if !matches!(order.chore, Chore::Rehearse { .. } | Chore::Prepare { .. }) {
                    runner.cancel = cancel.clone();
                }
                Ok(vec![done(ticket, runner.carry_out(&order)?)])
            };
            return self.workers.start(Ticket::Chore(ticket), work, failure);
        };
        let (true, Some(mut examiner)) = (is_wanted, self.examiner(task.as_ref())) else {
            return;
        };
        let start = self.run.start_of_goal.clone();
        let judge = move |cancel: &Cancel| {
            examiner.cancel = cancel.clone();
            if let (None, Some((base, began))) = (&evidence.change, start) {
                match change_since(&examiner.work_tree.root, &base, Some(began)) {
                    Ok(change) => evidence.change = Some(change),
                    Err(error) => return Ok(vec![failure(format!("{error:#}"))]),
                }
            }
            let mut case = Case::new(&goal, claim.as_deref(), evidence);
            if let Some(judged) = passed.and_then(|earlier| case.passed_before(&earlier)) {
                return Ok(vec![done(
                    ticket,
                    (ChoreResult::Judged(judged), Vec::new()),
                )]);
            }
            let judged = ChoreResult::Judged(case.judge(&examiner, round));
            let result = match (task, runner) {
                // The gates are cancelled when the agent works again, and what it writes then must stay.
                (Some(task), Some(mut runner)) if !cancel.is_cancelled() => {
                    runner.cancel = cancel.clone();
                    runner.after_gates(&order, &task, judged)?
                }
                _ => (judged, Vec::new()),
            };
            Ok(vec![Input::Spent(case.spent), done(ticket, result)])
        };
        self.workers.start(Ticket::Chore(ticket), judge, failure);
    }

    pub(super) fn cancel_chore(&self, ticket: u64) {
        self.workers
            .cancel(|running| running == Ticket::Chore(ticket));
    }

    fn examiner(&self, task: Option<&TaskAt>) -> Option<Examiner> {
        let agent = self.agent.as_ref()?;
        let mut not_work = self.run.own_files.clone();
        not_work.push(agent.folder.hand_off_file(self.settings()));
        // In a worktree the task file is that tree's own copy.
        let list = self.link.view.setup.tasks.as_ref();
        if let Some(source) = list.and_then(|list| list.source.as_ref()) {
            let name = WorkTree::at(&self.run.dir).relative(source);
            not_work.extend(name.map(|name| agent.folder.work_tree.root.join(name)));
        }
        let records = self
            .run
            .chore_runner
            .as_ref()
            .map(ChoreRunner::test_records);
        Some(Examiner {
            settings: self.settings().clone(),
            agent: self.verifier_setup(agent),
            dir: agent.folder.path.clone(),
            work_tree: agent.folder.work_tree.clone(),
            run_id: Some(self.run.id.clone()),
            cancel: Cancel::default(),
            not_work,
            test_records: records.zip(task.map(|task| task.start.branch.clone())),
        })
    }
}
