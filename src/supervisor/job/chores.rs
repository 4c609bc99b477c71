//! Setting a worker to a chore: a round of gates, or git work.

use std::sync::Arc;

use super::JobLoop;
use crate::os::process::Cancel;
use crate::pane::Pane;
use crate::policy::work::{Chore, ChoreOrder, ChoreResult};
use crate::session::Input;
use crate::supervisor::chores::ChoreRunner;
use crate::supervisor::examiner::Examiner;
use crate::supervisor::gates::Case;
use crate::supervisor::workers::Ticket;

fn done(ticket: u64, result: ChoreResult, notes: Vec<String>) -> Input {
    Input::ChoreDone {
        ticket,
        result,
        notes,
    }
}

impl<P: Pane> JobLoop<'_, P> {
    pub(super) fn start_chore(&mut self, order: ChoreOrder) {
        let ticket = order.ticket;
        let failure = move |message| done(ticket, ChoreResult::Error { message }, Vec::new());
        let Chore::Judge {
            round,
            goal,
            claim,
            evidence,
        } = order.chore
        else {
            let mut runner = self.chore_runner();
            let work = move |cancel: &Cancel| {
                if !matches!(order.chore, Chore::FirstChecks { .. } | Chore::Prepare) {
                    runner.cancel = cancel.clone();
                }
                let (result, notes) = runner.carry_out(&order);
                vec![done(ticket, result, notes)]
            };
            return self.workers.start(Ticket::Chore(ticket), work, failure);
        };
        // The order may have waited in the mail while the agent went back to work, or was ended.
        let is_wanted = self.job().work.as_ref().and_then(|work| work.ticket) == Some(ticket);
        let (true, Some(mut examiner)) = (is_wanted, self.examiner()) else {
            return;
        };
        let judge = move |cancel: &Cancel| {
            examiner.cancel = cancel.clone();
            let mut case = Case::new(&goal, claim.as_deref(), evidence);
            let result = ChoreResult::Judged(case.judge(&examiner, round));
            vec![Input::Spent(case.spent), done(ticket, result, Vec::new())]
        };
        self.workers.start(Ticket::Chore(ticket), judge, failure);
    }

    pub(super) fn cancel_chore(&self, ticket: u64) {
        self.workers
            .cancel(|running| running == Ticket::Chore(ticket));
    }

    fn examiner(&self) -> Option<Examiner> {
        let agent = self.agent.as_ref()?;
        Some(Examiner {
            settings: self.settings().clone(),
            agent: self.verifier_setup(agent),
            dir: agent.folder.path.clone(),
            work_tree: agent.folder.work_tree.clone(),
            run_id: Some(self.run.id.clone()),
            cancel: Cancel::default(),
        })
    }

    fn chore_runner(&self) -> ChoreRunner {
        ChoreRunner {
            dir: self.run.dir.clone(),
            run_dir: self.run.run_dir.path.clone(),
            run_id: self.run.id.clone(),
            branch: self.run.branch.clone().unwrap_or_default(),
            jobs: self.run.jobs,
            setup: Arc::clone(&self.link.view.setup),
            cancel: self.run.preparations.clone(),
        }
    }
}
