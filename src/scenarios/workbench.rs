//! A backlog's session without screens or time. The test says when a turn ends, and answers the chores.

use std::collections::VecDeque;

use crate::machine::{Notice, StopReason};
use crate::policy::backlog::{Backlog, TaskList, TaskRow};
use crate::policy::goal::{Evidence, Judged, Judgement};
use crate::policy::work::{
    AgentWord, Approval, Chore, ChoreOrder, ChoreResult, Merged, Rebased, Stage, StartPoint,
};
use crate::session::{Input, Session, Setup};
use crate::time::Timestamp;

pub struct Workbench {
    pub session: Session,
    pub setup: Setup,
    /// Those that have been ordered and not answered.
    pub chores: VecDeque<ChoreOrder>,
    pub events: Vec<Notice>,
}

/// How a chore of git's ends if all goes well.
pub fn success_of(chore: &Chore) -> ChoreResult {
    let commits = vec!["abc Do it".into()];
    match chore {
        Chore::FirstChecks { .. } | Chore::Recheck { .. } => {
            ChoreResult::Checked(Approval::Given(()))
        }
        Chore::Prepare => ChoreResult::Prepared {
            folder: "/tree".into(),
            start: StartPoint::default(),
        },
        Chore::Rebase { .. } => ChoreResult::Rebased(Rebased::Moved),
        Chore::Commit { .. } => ChoreResult::Committed(Approval::Given(commits)),
        Chore::Merge { .. } => ChoreResult::Merged(Merged::Landed { commits }),
        Chore::Park { id, .. } => ChoreResult::Parked {
            branch: Some(format!("parked-{id}")),
        },
        Chore::CleanUp => ChoreResult::CleanedUp,
        Chore::Judge { .. } => panic!("the gates are no git work"),
    }
}

impl Workbench {
    pub fn new(list: TaskList, jobs: usize, despite_failing_checks: bool) -> Self {
        let backlog = Backlog::new(&list, jobs, "main".into(), despite_failing_checks);
        let mut setup = Setup {
            tasks: Some(list),
            ..Setup::default()
        };
        setup.settings.verifier = "off".into();
        setup.host.owns_agent = true;
        let mut bench = Self {
            session: Session::of_backlog(backlog, jobs),
            setup,
            chores: VecDeque::new(),
            events: Vec::new(),
        };
        bench.feed(0, Input::Launched);
        bench
    }

    pub fn feed(&mut self, job: usize, input: impl Into<Input>) -> Option<Result<String, String>> {
        let effects = self
            .session
            .step(&self.setup, Timestamp::UNIX_EPOCH, job, &input.into());
        assert!(!effects.events.contains(&Notice::Unsettled));
        self.events.extend(effects.news());
        self.chores.extend(effects.chores);
        if let Some(job) =
            (0..self.session.jobs.len()).find(|job| self.session.awaits_agents_end(*job))
        {
            self.feed(job, Input::AgentEnded);
        }
        effects.reply
    }

    pub fn answer(&mut self, order: &ChoreOrder, result: ChoreResult, notes: Vec<String>) {
        let done = Input::ChoreDone {
            ticket: order.ticket,
            result,
            notes,
        };
        self.feed(order.job.unwrap_or(0), done);
    }

    pub fn backlog(&self) -> &Backlog {
        self.session.backlog.as_ref().unwrap()
    }

    pub fn rows(&self) -> Vec<TaskRow<'_>> {
        self.backlog().rows(self.setup.tasks.as_ref().unwrap())
    }

    pub fn stage(&self, job: usize) -> Option<&Stage> {
        Some(&self.session.jobs[job].work.as_ref()?.stage)
    }

    pub fn is_with_agent(&self, job: usize) -> bool {
        self.stage(job).is_some_and(Stage::needs_agent) && !self.session.has_stopped()
    }

    /// Ends the agent's turns until the gates are asked, and lets them answer with this.
    pub fn end_turn(&mut self, job: usize, judgement: Judgement) {
        while self.is_with_agent(job) && self.stage(job) != Some(&Stage::Check) {
            self.session.jobs[job].machine.awaiting_direction = Some(1);
            self.feed(job, Input::AgentWord(AgentWord::Done("It is done.".into())));
        }
        if self.stage(job) == Some(&Stage::Check) {
            let judged = Judged {
                by: "checks".into(),
                judgement,
                retry: None,
                evidence: Evidence::default(),
            };
            let order = self.chores.pop_back().unwrap();
            self.answer(&order, ChoreResult::Judged(judged), Vec::new());
        }
    }

    /// Stops the job's machine in the middle of its task, as a deadline does.
    pub fn interrupt(&mut self, job: usize) {
        if self.is_with_agent(job) {
            self.session.jobs[job].machine.shut_down(StopReason::Until);
            self.feed(job, Input::AgentEnded);
        }
    }
}
