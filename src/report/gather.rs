//! Turns a run's record into a status and a report.

use super::changes::RunRepository;
use super::morning::{JobTimeline, Report, Stage};
use super::overview::Run;
use super::status::{GoalView, Health, JobStatus, RunStatus, Spent};
use super::summary;
use crate::machine::Phase;
use crate::policy::goal::{GoalProgress, GoalRequest, GoalStatus};
use crate::session::history::{Activity, History};
use crate::time::Timestamp;

impl From<&GoalProgress> for GoalView {
    fn from(it: &GoalProgress) -> Self {
        let pending = it.pending.as_ref().map(|wish| match wish {
            GoalRequest::Pause => "pause",
            GoalRequest::Resume => "resume",
            GoalRequest::Cancel => "cancel",
            GoalRequest::Edit(_) => "edit",
        });
        Self {
            spec: it.goal.clone(),
            status: it.status,
            reason: it.reason.clone(),
            pending,
            turns: it.turns(),
            verdicts: it.verdicts.clone(),
        }
    }
}

impl Run {
    fn health(&self) -> Health {
        let (session, machine) = (&self.record.session, &self.record.session.first().machine);
        let is_degraded =
            machine.idle_cycles() > 0 || machine.idle_check.disabled || machine.plan_check.disabled;
        match self.record.has_finished() {
            true if session.has_succeeded() => Health::Finished,
            true => Health::GaveUp,
            false if !self.alive => Health::Dead,
            false if machine.attention.is_some() => Health::NeedsPerson,
            false if is_degraded => Health::Degraded,
            false => Health::Ok,
        }
    }

    fn history(&self) -> History {
        let mut history = self.record.history.clone();
        if self.alive && !self.record.has_finished() {
            history.advance(
                Timestamp::now(),
                Activity::of(&self.record.session.first().machine),
            );
        }
        history
    }

    /// What a job's agent showed last.
    pub fn screen(&self, _job: usize) -> Option<String> {
        None
    }

    pub fn status(&self) -> RunStatus {
        let (record, health, history) = (&self.record, self.health(), self.history());
        let (session, machine) = (&record.session, &record.session.first().machine);
        let is_held = session
            .first()
            .goal
            .as_ref()
            .is_some_and(|it| matches!(it.status, GoalStatus::Paused | GoalStatus::Refining));
        let (waiting_for, waiting_until) = match health {
            Health::Dead => (
                "the same `codeman run` command, which resumes it".into(),
                None,
            ),
            Health::Ok | Health::Degraded if is_held => ("`codeman goal resume`".into(), None),
            _ => machine.waiting_for(),
        };
        let job = JobStatus {
            job: 1,
            agent: machine.screen.agent.clone(),
            state: machine.screen.state,
            kind: machine.screen.kind,
            phase: machine.phase,
            step: step_in_words(machine.phase, machine.cycles > machine.cycles_completed).into(),
            paused: machine.paused,
            needs_person: health == Health::NeedsPerson,
            waiting_for,
            waiting_until,
            cycle: machine.cycles_completed + 1,
            task: record.task.clone(),
            goal: session.first().goal.as_ref().map(GoalView::from),
            context: None,
            dialog: None,
            last_reply: None,
        };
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
            foremost: job.clone(),
            cycles: machine.cycles_completed,
            started_at: history.started_at,
            updated_at: history.until,
            deadline: record.until,
            stop_reason: machine.stop_reason,
            ending: session.ending(),
            spent: Spent::default(),
            quota: Vec::new(),
            tasks: None,
            jobs: vec![job],
            journal: self.journal(),
        }
    }

    /// git is asked about `most_stages` stages, and for their diffs if `with_diffs`.
    pub fn report(&self, _most_stages: usize, with_diffs: bool) -> Report {
        let (record, status, history) = (&self.record, self.status(), self.history());
        let repository = RunRepository::open(&record.dir, with_diffs);
        let (from, to) = (
            record.first_head.as_deref(),
            record.last_head.as_deref().unwrap_or("HEAD"),
        );
        let seconds = |activity| {
            history
                .totals
                .get(&activity)
                .map_or(0.0, |it| it.as_millis() as f64 / 1000.0)
        };
        let cycles = history.cycles.iter().map(|it| Stage {
            title: format!("Cycle {}", it.cycle),
            ended_at: Some(it.ended_at),
            duration: Some(it.duration),
            ..Stage::default()
        });
        let stages: Vec<_> = cycles.collect();
        Report {
            outcome: summary::outcome(&status),
            to_do: summary::to_do(&status, &stages, 0),
            status,
            stages,
            changes: repository.as_ref().and_then(|it| it.changes(from?, to)),
            uncommitted: None,
            seconds: Activity::ALL
                .into_iter()
                .map(|it| (it, seconds(it)))
                .collect(),
            timeline: history.spans.clone(),
            job_timelines: vec![JobTimeline {
                job: 1,
                spans: history.spans,
            }],
            cycle_log: history.cycles,
            commits: repository.and_then(|it| it.commits(from, to)),
            needed_person: history.calls,
            declined: Vec::new(),
            agents: Vec::new(),
            quota_log: Vec::new(),
        }
    }
}

/// A task's own prompt goes through the two kickstart phases too, outside any cycle.
fn step_in_words(phase: Phase, is_in_cycle: bool) -> &'static str {
    match phase {
        Phase::Stopped => "stopped",
        Phase::Watching | Phase::ConfirmingIdle => "between cycles",
        Phase::AiChecking => "asking an AI about the screen",
        Phase::SendingUpdate => "about to ask for the hand-off",
        Phase::WaitingUpdate => "writing the hand-off",
        Phase::SendingClear | Phase::WaitingClear => "clearing the context",
        Phase::SendingInit | Phase::WaitingInit | Phase::MonitoringInit => "running init",
        Phase::SendingKickstart if is_in_cycle => "about to get the kickstart",
        Phase::WaitingKickstart if is_in_cycle => "on the kickstart",
        Phase::SendingKickstart => "about to get its prompt",
        Phase::WaitingKickstart => "on its prompt",
    }
}
