//! A backlog's session without screens or time. The test says when a turn ends, and answers the chores.

use std::collections::VecDeque;

use crate::machine::{Notice, StopReason};
use crate::policy::backlog::{Backlog, TaskList, TaskRow};
use crate::policy::goal::{Judged, Judgement};
use crate::policy::work::{
    AgentWord, Approval, Candidate, Chore, ChoreOrder, ChoreResult, Merged, Rebased, Stage,
    StartPoint,
};
use crate::session::{Input, Session, Setup};
use crate::time::Timestamp;

pub struct Workbench {
    pub session: Session,
    pub setup: Setup,
    /// Those that have been ordered and not answered.
    pub chores: VecDeque<ChoreOrder>,
    pub events: Vec<Notice>,
    now: Timestamp,
}

/// How a chore of git's ends if all goes well.
pub fn success_of(chore: &Chore) -> ChoreResult {
    match chore {
        Chore::Rehearse { .. } | Chore::Recheck { .. } => ChoreResult::Checked(Approval::Given(())),
        Chore::Prepare { .. } => ChoreResult::Prepared {
            folder: "/tree".into(),
            start: StartPoint::default(),
            notes: String::new(),
        },
        Chore::Capture { .. } => ChoreResult::Captured(Candidate::default()),
        Chore::Rebase { .. } => ChoreResult::Rebased(Rebased::Moved {
            base: "newer".into(),
            tree: "moved".into(),
            conflicts: Vec::new(),
        }),
        Chore::Commit { .. } => ChoreResult::Committed(Approval::Given("abc".into())),
        Chore::Merge { .. } => ChoreResult::Merged(Merged::Landed {
            commits: vec!["abc Do it".into()],
        }),
        Chore::Park { task, .. } => ChoreResult::Parked {
            branch: Some(format!("parked-{}", task.id)),
        },
        Chore::CleanUp => ChoreResult::CleanedUp,
        Chore::Judge { .. } => panic!("the gates are no git work"),
    }
}

/// The answer of gates that all say this.
pub fn judged(chore: &Chore, judgement: Judgement) -> ChoreResult {
    let Chore::Judge { evidence, .. } = chore else {
        panic!("no gates are asked: {chore:?}");
    };
    ChoreResult::Judged(Judged {
        by: "checks".into(),
        judgement,
        retry: None,
        evidence: evidence.clone(),
    })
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
            now: Timestamp::UNIX_EPOCH,
        };
        bench.feed(0, Input::Launched);
        bench
    }

    pub fn feed(&mut self, job: usize, input: impl Into<Input>) -> Option<Result<String, String>> {
        let effects = self.session.step(&self.setup, self.now, job, &input.into());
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

    /// Ends the agent's turns until its candidate is to be taken.
    pub fn end_turn(&mut self, job: usize) {
        while self.is_with_agent(job)
            && !matches!(self.stage(job), Some(Stage::Capture | Stage::Wait { .. }))
        {
            self.session.jobs[job].machine.awaiting_direction = Some(1);
            self.feed(job, Input::AgentWord(AgentWord::Done("It is done.".into())));
        }
    }

    /// Lets the time pass for which the job's task waits.
    pub fn wait(&mut self, job: usize) {
        if let Some(Stage::Wait { at, .. }) = self.stage(job) {
            self.now = *at;
            self.feed(job, Input::Spent(Default::default()));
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
