//! Statuses and reports for the tests of the layouts.

use jiff::tz::TimeZone;

use super::changes::Changes;
use super::morning::{AgentSpell, JobTimeline, QuotaPoint, Report, Stage, StageResult};
use super::status::*;
use super::words::WallClock;
use super::{summary, to_do};
use crate::machine::Phase;
use crate::policy::goal::Goal;
use crate::session::history::{Activity, Call, Span};
use crate::status::GoalStatus;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

/// Minutes after 23:00 on Christmas Day.
pub fn at(minutes: u64) -> Timestamp {
    "2026-12-25T23:00:00Z".parse::<Timestamp>().unwrap() + Period::minutes(minutes)
}

pub fn clock() -> WallClock {
    WallClock {
        zone: TimeZone::UTC,
        now: at(120),
    }
}

fn quota(used_percent: f64) -> QuotaShare {
    QuotaShare {
        agent: None,
        window: "five_hour".into(),
        used_percent,
        resets_at: Some(at(300)),
    }
}

/// A live run whose key is its name.
pub fn working(name: &str) -> RunStatus {
    let job = JobStatus {
        job: 1,
        agent: "claude".into(),
        state: AgentState::Working,
        kind: None,
        phase: Phase::WaitingKickstart,
        step: "on its prompt".into(),
        paused: false,
        needs_person: false,
        waiting_for: "the turn to end".into(),
        waiting_until: None,
        cycle: 2,
        task: Some("Add a login page".into()),
        goal: None,
        context_percent: Some(24),
        dialog: None,
        last_reply: None,
    };
    RunStatus {
        id: "pty-1".into(),
        key: name.into(),
        name: name.into(),
        target: "claude".into(),
        dir: "/src".into(),
        pid: 1,
        alive: true,
        past: false,
        health: Health::Ok,
        foremost: job.clone(),
        cycles: 1,
        started_at: at(0),
        updated_at: at(120),
        deadline: Some(at(480)),
        stop_reason: None,
        ending: None,
        ending_without_counts: None,
        spent: Spending {
            tokens: Some(1_200_000),
            cost: Some(14.2),
        },
        paid_credits: false,
        quota: vec![quota(82.0)],
        tasks: None,
        jobs: vec![job],
        journal: Vec::new(),
    }
}

/// A live run whose second job is at a permission dialog.
pub fn asking(name: &str, command: &str) -> RunStatus {
    let mut run = working(name);
    run.health = Health::NeedsPerson;
    run.foremost = JobStatus {
        job: 2,
        state: AgentState::Blocked,
        kind: Some(Kind::Permission),
        needs_person: true,
        waiting_for: "a person: a permission dialog is open".into(),
        dialog: Some(OpenDialog {
            asks: Some(command.into()),
            choices: vec!["Yes".into(), "No".into()],
            fingerprint: format!("print of {command}"),
        }),
        ..run.foremost
    };
    run.jobs.push(run.foremost.clone());
    run
}

/// A finished backlog whose third task failed. `text` is in every field that an agent or a task file can fill.
pub fn backlog(total: usize, text: &str) -> Report {
    let mut status = working("shop");
    (status.alive, status.health) = (false, Health::GaveUp);
    status.ending = Some("no task is left".into());
    status.ending_without_counts.clone_from(&status.ending);
    status.tasks = Some(TaskCounts {
        total,
        done: total - 1,
        held: 0,
        asked: 0,
        failed: 1,
        ..TaskCounts::default()
    });
    let changes = Changes {
        commits: vec![format!("1a2b3c4 {text}")],
        files: 1,
        paths: vec![text.into()],
        added: 40,
        removed: 2,
        show: "git diff a b".into(),
        diff: format!("diff --git a/x b/x\n@@ -1 +1 @@\n-old\n+{text}\n"),
        ..Changes::default()
    };
    let task = |number: usize| Stage {
        task: Some(number.to_string()),
        title: format!("Task {number} {text}"),
        ended_at: Some(at(number as u64)),
        duration: Some(Period::minutes(12)),
        last_words: Some(text.into()),
        changes: Some(changes.clone()),
        checks: vec!["cargo test".into()],
        verdict: Some(text.into()),
        decisions: to_do::decisions(&status, &number.to_string(), StageResult::Done),
        ..Stage::default()
    };
    let mut stages: Vec<_> = (1..=total).map(task).collect();
    stages[2] = Stage {
        result: StageResult::Failed,
        reason: Some("`cargo test` exited with 101".into()),
        failure: Some(format!("running 3 tests\n{text}\ntest result: FAILED")),
        branch: Some("codeman/parked-3".into()),
        checks: Vec::new(),
        verdict: None,
        decisions: to_do::decisions(&status, "3", StageResult::Failed),
        ..task(3)
    };
    let spans = vec![Span {
        from: at(0),
        activity: Activity::Working,
    }];
    let point = |minutes| QuotaPoint {
        at: at(minutes),
        share: quota(minutes as f64),
    };
    Report {
        outcome: summary::outcome(&status),
        to_do: to_do::steps(&status, &stages, &[], 0, "git"),
        status,
        stages,
        commits: Some(changes.commits.clone()),
        changes: Some(changes.clone()),
        uncommitted: Some(changes),
        seconds: [(Activity::Working, 7200.0)].into(),
        timeline: spans.clone(),
        job_timelines: vec![JobTimeline { job: 1, spans }],
        cycle_log: Vec::new(),
        needed_person: Vec::new(),
        declined: Vec::new(),
        agents: Vec::new(),
        quota_log: vec![point(0), point(60)],
    }
}

/// A live goal with every list that a backlog's report lacks.
pub fn eventful_goal() -> Report {
    let mut status = asking("shop", "rm -rf build");
    status.foremost.goal = Some(GoalView {
        spec: Goal::parse("main_goal = 'Add a login page'").unwrap(),
        status: GoalStatus::Paused,
        reason: Some("it needs a key".into()),
        pending: None,
        turns: 2,
        verdicts: Vec::new(),
    });
    let mut report = backlog(3, "Add a form");
    report.stages.truncate(2);
    for stage in &mut report.stages {
        stage.title = format!("Cycle {}", stage.task.take().unwrap());
        (stage.checks, stage.verdict, stage.decisions) = Default::default();
        stage.agent = Some("claude".into());
    }
    report.stages[1].result = StageResult::Running;
    let call = |minutes| Call {
        at: at(minutes),
        message: format!("Question {minutes}"),
        reason: None,
    };
    let spans = [(0, Activity::Waiting), (30, Activity::Blocked)];
    report.job_timelines.push(JobTimeline {
        job: 2,
        spans: Vec::from(spans.map(|(minutes, activity)| Span {
            from: at(minutes),
            activity,
        })),
    });
    Report {
        outcome: summary::outcome(&status),
        to_do: to_do::steps(&status, &report.stages, &[], 0, "git"),
        status,
        commits: Some(vec!["5d6e7f8 Made by a person".into()]),
        needed_person: (1..=22).map(call).collect(),
        declined: vec![call(70)],
        agents: vec![AgentSpell {
            from: at(60),
            job: 1,
            agent: "codex".into(),
            reason: Some("claude is at a usage limit".into()),
        }],
        ..report
    }
}
