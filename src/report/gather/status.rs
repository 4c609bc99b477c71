//! The status of a run. It is made from the record alone, since the live view asks for it every second.

use std::collections::BTreeSet;

use crate::machine::{Phase, State, Step, StopReason};
use crate::policy::backlog::{BacklogEnd, Task, TaskRow, TaskStatus};
use crate::policy::work::{Attempt, GoalRequest, Stage};
use crate::report::overview::Run;
use crate::report::status::{
    GoalView, Health, JobStatus, OpenDialog, QuotaShare, RunStatus, Spending, TaskCounts,
};
use crate::session::AgentJob;
use crate::time::Timestamp;
use crate::verdict::{AgentState, QuotaWindow, Verdict};

impl Run {
    pub fn status(&self) -> RunStatus {
        let (record, session, health) = (&self.record, &self.record.session, self.health());
        let jobs: Vec<_> = (0..session.jobs.len())
            .map(|index| self.job_status(index, health))
            .collect();
        let updated_at = self.updated_at();
        let mut quota = Vec::new();
        for agent in session
            .jobs
            .iter()
            .map(|job| job.agent)
            .collect::<BTreeSet<_>>()
        {
            let holds = |window: &&QuotaWindow| window.resets_at.is_none_or(|at| at > updated_at);
            let windows = session.budget.quota(agent).iter().filter(holds);
            quota.extend(windows.map(|window| self.quota_share(agent, window)));
        }
        quota.sort_by(|a, b| (&a.agent, &a.window).cmp(&(&b.agent, &b.window)));
        RunStatus {
            id: record.id.clone(),
            key: self.key(),
            name: self.name(),
            target: record.target.clone(),
            dir: record.dir.clone(),
            pid: record.pid,
            alive: self.alive,
            past: self.dir.is_past(),
            health,
            foremost: jobs
                .iter()
                .find(|job| job.needs_person)
                .unwrap_or(&jobs[0])
                .clone(),
            cycles: session.cycles_completed(),
            started_at: record.history.started_at,
            updated_at,
            deadline: record.deadline.or(record.until),
            stop_reason: session.stop_reason(),
            ending: session.ending(),
            ending_without_counts: self.ending_without_counts(),
            spent: Spending {
                tokens: session.budget.whole_tokens(),
                cost: session.budget.whole_cost(),
            },
            paid_credits: session.budget.credits.were_used(),
            quota,
            tasks: session.backlog.as_ref().map(|_| count(&self.task_rows())),
            jobs,
            journal: self.journal(),
        }
    }

    pub(super) fn is_going(&self) -> bool {
        self.alive && !self.record.has_finished()
    }

    fn updated_at(&self) -> Timestamp {
        let saved_at = self.record.history.until;
        if self.is_going() {
            Timestamp::now().max(saved_at)
        } else {
            saved_at
        }
    }

    fn health(&self) -> Health {
        let session = &self.record.session;
        let any = |holds: fn(&State) -> bool| session.jobs.iter().any(|job| holds(&job.machine));
        if session.has_succeeded() && session.has_stopped() {
            Health::Finished
        } else if session.has_stopped() {
            Health::GaveUp
        } else if !self.alive {
            Health::Dead
        } else if any(|machine| machine.attention.is_some())
            || session.jobs.iter().any(|job| obstacle_of(job).is_some())
        {
            Health::NeedsPerson
        } else if any(|machine| {
            machine.idle_cycles() > 0 || machine.idle_check.disabled || machine.plan_check.disabled
        }) {
            Health::Degraded
        } else {
            Health::Ok
        }
    }

    fn ending_without_counts(&self) -> Option<String> {
        let session = &self.record.session;
        match (
            session.stop_reason()?,
            session
                .backlog
                .as_ref()
                .and_then(|backlog| backlog.end.as_ref()),
        ) {
            (StopReason::TasksNotDone, Some(BacklogEnd::NotAllDone { .. })) => {
                Some("no task is left to try".into())
            }
            (reason, Some(BacklogEnd::NotAllDone { .. })) => Some(reason.to_string()),
            _ => session.ending(),
        }
    }

    fn job_status(&self, index: usize, health: Health) -> JobStatus {
        let (session, job) = (&self.record.session, &self.record.session.jobs[index]);
        let machine = &job.machine;
        let task = match (&session.backlog, job.goal()) {
            (Some(_), _) => self.task_of(job).map(|task| task.title.clone()),
            (None, Some(goal)) => Some(goal.main_goal.clone()),
            (None, None) => self.record.task.clone(),
        };
        let paused = session.orders.paused;
        let needs_person =
            self.is_going() && (machine.attention.is_some() || obstacle_of(job).is_some());
        let stage = job.work.as_ref().map(|work| &work.stage);
        let (waiting_for, waiting_until) = match health {
            Health::Dead => (
                "the same `codeman run` command, which resumes it".into(),
                None,
            ),
            Health::Finished | Health::GaveUp => ("nothing".into(), None),
            _ if needs_person => match obstacle_of(job) {
                Some(reason) => (format!("a person: {reason}"), None),
                None => machine.waiting_for(),
            },
            _ if paused => ("`codeman ctl resume`".into(), None),
            _ if session.backlog.is_some() && task.is_none() => ("a task".into(), None),
            _ if !stage.is_some_and(Stage::is_with_agent) => {
                ("git, or a free prompt for its task".into(), None)
            }
            _ if matches!(stage, Some(Stage::Pause { .. })) => {
                ("`codeman goal resume`".into(), None)
            }
            _ => machine.waiting_for(),
        };
        JobStatus {
            job: index + 1,
            agent: machine.screen.agent.clone(),
            state: machine.screen.state,
            kind: machine.screen.kind,
            phase: machine.phase(),
            step: step_in_words(job).into(),
            paused,
            needs_person,
            waiting_for,
            waiting_until,
            cycle: machine.cycles_completed().saturating_add(1),
            task,
            goal: job.work.as_ref().and_then(goal_view),
            context_percent: machine.context_percent(),
            dialog: if self.is_going() {
                open_dialog(&machine.screen)
            } else {
                None
            },
            last_reply: job.last_reply.clone(),
        }
    }

    /// The task that the job has under way.
    pub(super) fn task_of(&self, job: &AgentJob) -> Option<&Task> {
        let backlog = self.record.session.backlog.as_ref()?;
        backlog.task(self.task_list()?, job.running_place()?)
    }

    pub(super) fn quota_share(&self, agent: usize, window: &QuotaWindow) -> QuotaShare {
        let agents = &self.record.agents;
        QuotaShare {
            agent: if agents.len() > 1 {
                agents.get(agent).cloned()
            } else {
                None
            },
            window: window.name.clone(),
            used_percent: window.used_percent,
            resets_at: window.resets_at,
        }
    }

    /// The tasks that this run was to do, in their order.
    pub(super) fn task_rows(&self) -> Vec<TaskRow<'_>> {
        let backlog = self.record.session.backlog.as_ref().zip(self.task_list());
        let mut rows = backlog
            .map(|(backlog, list)| backlog.rows(list))
            .unwrap_or_default();
        rows.retain(|row| row.is_in_run);
        rows
    }
}

fn obstacle_of(job: &AgentJob) -> Option<&str> {
    job.work.as_ref()?.obstacle()
}

fn count(rows: &[TaskRow]) -> TaskCounts {
    let with = |status| {
        rows.iter()
            .filter(|row| row.record.status == status)
            .count()
    };
    TaskCounts {
        total: rows.len(),
        done: with(TaskStatus::Done),
        held: with(TaskStatus::Held),
        asked: with(TaskStatus::Asked),
        failed: with(TaskStatus::Failed),
        skipped: with(TaskStatus::Skipped),
        running: with(TaskStatus::Running),
        open: with(TaskStatus::Open),
    }
}

fn goal_view(work: &Attempt) -> Option<GoalView> {
    let pending = work.request.as_ref().map(|request| match request {
        GoalRequest::Pause => "pause",
        GoalRequest::Resume => "resume",
        GoalRequest::Cancel => "cancel",
        GoalRequest::Edit(_) => "edit",
    });
    Some(GoalView {
        spec: work.goal.clone()?,
        status: work.stage.goal_status(),
        reason: work.reason().map(String::from),
        pending,
        turns: work.effort.turns,
        verdicts: work.verdicts.clone(),
    })
}

fn open_dialog(screen: &Verdict) -> Option<OpenDialog> {
    let rows = screen.menu.iter().flat_map(|menu| &menu.rows);
    (screen.state == AgentState::Blocked || screen.menu.is_some()).then(|| OpenDialog {
        asks: screen.asks.clone(),
        choices: rows.map(|row| row.label.clone()).collect(),
        fingerprint: screen.fingerprint.clone(),
    })
}

/// The names of the phases would mislead: a task's own prompt also goes through the two that say "kickstart".
fn step_in_words(AgentJob { machine, .. }: &AgentJob) -> &'static str {
    match (machine.current_step(), machine.phase()) {
        (Some(Step::Update), _) => "at the hand-off",
        (Some(Step::Clear), _) => "clearing the context",
        (Some(Step::Init), _) => "running init",
        (Some(Step::Kickstart), _) => "on the kickstart",
        (Some(_), _) => "on its prompt",
        (None, Phase::Stopped) => "no work",
        (None, Phase::AiChecking) => "an AI is checking the screen",
        (None, _) => "outside a cycle",
    }
}
