//! Reading what version 1 of a run's state and journal stored. No other code knows those formats.
//!
//! Version 1 kept a task's life in three places: the job's goal, the job's task, and the backlog's slot for the job
//! with its open chore. Version 2 has one `Attempt`. The machine, the budget and the records of tasks are unchanged.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::input::Effects;
use super::job::AgentJob;
use super::replay::Moment;
use super::state::{Orders, Session};
use crate::machine::{Action, Event, Notice};
use crate::policy::work::{AgentWord, Attempt, Ending, Stage, TaskWork};
use crate::status::GoalStatus;
use crate::time::Timestamp;

/// Brings the JSON of a stored session from its version to the present one.
pub fn upgrade(version: u32, session: &mut Value) -> Result<()> {
    if version == 1 {
        let upgraded = from_version_1(session).context("its session is damaged")?;
        *session = serde_json::to_value(upgraded)?;
    }
    Ok(())
}

fn read<T: DeserializeOwned>(json: &Value) -> Result<T> {
    Ok(T::deserialize(json)?)
}

fn read_or_default<T: DeserializeOwned + Default>(json: &Value) -> Result<T> {
    Ok(read::<Option<T>>(json)?.unwrap_or_default())
}

fn items(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn from_version_1(old: &Value) -> Result<Session> {
    let (backlog, orders) = (&old["backlog"], &old["orders"]);
    let mut jobs = Vec::new();
    // The first job's keys stood among the session's own.
    for (index, old_job) in [old]
        .into_iter()
        .chain(items(&old["more_jobs"]))
        .enumerate()
    {
        let mut job: AgentJob = read(old_job)?;
        job.folder = read(&old_job["task"]["folder"])?;
        job.work = if backlog.is_null() {
            Some(attempt_at_goal(&old_job["goal"])?)
        } else {
            attempt_at_task(old_job, backlog, index)?
        };
        jobs.push(job);
    }
    let first = &jobs[0].machine;
    let stops_now = orders["stop_now"] == true;
    Ok(Session {
        backlog: read(&upgraded_backlog(backlog, jobs.len()))?,
        budget: read_or_default(&old["budget"])?,
        outages: read_or_default(&old["outages"])?,
        orders: Orders {
            paused: orders["paused"] == true || backlog.is_null() && first.paused,
            stop_after_turn: orders["stop_after_turn"] == true,
            stop_now: if stops_now {
                read(&orders["stopping"])?
            } else {
                None
            },
        },
        ended: if backlog.is_null() {
            first.stop_reason
        } else {
            read(&orders["ended"])?
        },
        last_ticket: read_or_default(&backlog["last_ticket"])?,
        jobs,
    })
}

fn upgraded_backlog(old: &Value, jobs: usize) -> Value {
    let mut new = old.clone();
    if old.is_object() {
        // The records were stored as pairs of a place and a record.
        let records = items(&old["records"]).map(|pair| (pair[0].to_string(), pair[1].clone()));
        new["records"] = Value::Object(records.collect());
        new["uses_worktrees"] = json!(jobs > 1);
        new["ticket"] = open_chore(old, &Value::Null)["ticket"].clone();
        if old["phase"] == "new" {
            new["phase"] = json!("first_checks");
        }
    }
    new
}

fn open_chore<'a>(backlog: &'a Value, job: &Value) -> &'a Value {
    let mut orders = items(&backlog["open_chores"]);
    orders
        .find(|order| order["job"] == *job)
        .unwrap_or(&Value::Null)
}

/// Without a goal this is a night.
fn attempt_at_goal(old: &Value) -> Result<Attempt> {
    if old.is_null() {
        return Ok(Attempt::default());
    }
    let stage = match read(&old["status"])? {
        GoalStatus::Active => Stage::Work,
        GoalStatus::Verifying => match read(&old["verify_at"])? {
            Some(at) => Stage::AwaitVerifier { at },
            None => Stage::Verify,
        },
        GoalStatus::Refining => Stage::Pause { is_edited: true },
        GoalStatus::Paused if old["reason"] == "a person paused it" => {
            Stage::Pause { is_edited: false }
        }
        GoalStatus::Paused => Stage::End(Ending::Failed {
            reason: read_or_default(&old["reason"])?,
        }),
        GoalStatus::Complete => Stage::End(Ending::Done),
        GoalStatus::Cancelled => Stage::End(Ending::Cancelled),
    };
    let blocked = read::<Option<_>>(&old["agent_pause"])?.map(AgentWord::Blocked);
    let done = read::<Option<_>>(&old["submission"])?.map(AgentWord::Done);
    Ok(Attempt {
        stage,
        goal: read(&old["goal"])?,
        request: read(&old["pending"])?,
        is_edit_approved: old["edit_approved"] == true,
        word: blocked.or(done),
        feedback: read(&old["feedback"])?,
        verdicts: read(&old["verdicts"])?,
        effort: read(old)?,
        ..Attempt::default()
    })
}

fn attempt_at_task(old_job: &Value, backlog: &Value, index: usize) -> Result<Option<Attempt>> {
    let (slot, old_task) = (&backlog["jobs"][index]["busy"], &old_job["task"]);
    let mut attempt = attempt_at_goal(&old_job["goal"])?;
    if slot.is_null() {
        if attempt.stage.needs_agent() {
            attempt.stage = Stage::End(Ending::Interrupted);
        }
        return Ok(attempt.goal.is_some().then_some(attempt));
    }
    let mut work: TaskWork = read(slot)?;
    let order = open_chore(backlog, &json!(index));
    let chore = &order["chore"];
    if chore == "begin" {
        attempt = Attempt::at_task(work.place);
    } else {
        work.declines = read_or_default(&old_task["declines"])?;
        work.has_own_check = old_job["goal"]["task"]["has_own_check"] == true;
        attempt.stage = stage_of_task(attempt.stage, slot, old_task, chore)?;
    }
    attempt.task = Some(work);
    Ok(Some(attempt))
}

fn stage_of_task(of_goal: Stage, slot: &Value, task: &Value, chore: &Value) -> Result<Stage> {
    let kind = chore.as_object().and_then(|fields| fields.keys().next());
    Ok(match kind.map(String::as_str) {
        Some("park") => Stage::Park(read(&chore["park"]["cause"])?),
        // A task that was landing has no candidate, so it goes through the gates again.
        Some(_) => Stage::Work,
        None if slot["is_with_agent"] == false => Stage::Work,
        None if task["stage"] == "assigned" => Stage::Start {
            is_first: task["is_first"] == true,
        },
        None => match read(&task["stage"]["sent_back"])? {
            Some(feedback) => Stage::SentBack { feedback },
            None => of_goal,
        },
    })
}

/// A line of a version 1 journal with a goal or a backlog. Its inputs answer chores that are no longer ordered, so
/// its decisions are shown as it recorded them.
#[derive(Deserialize)]
pub struct RecordedEntry {
    at: Timestamp,
    #[serde(default)]
    job: usize,
    input: Value,
    #[serde(default)]
    actions: Vec<Action>,
    #[serde(default)]
    events: Vec<Notice>,
    #[serde(default, rename = "jobs")]
    examinations: Vec<Value>,
}

impl RecordedEntry {
    pub fn tell(self, session: &mut Session) -> Option<Moment> {
        let (_, moment) = session.tell(self.at, self.job, |session| {
            let machine = &mut session.jobs[self.job].machine;
            match read(&self.input["machine"]) {
                Ok(
                    Event::Screen(screen)
                    | Event::Sent {
                        screen: Some(screen),
                        ..
                    },
                ) => machine.screen = *screen,
                Ok(Event::Reattached {} | Event::AgentRestarted { .. }) => {
                    machine.screen = Default::default()
                }
                _ => {}
            }
            for notice in &self.events {
                match notice {
                    Notice::StateChanged { to, .. } => machine.restore_phase(*to),
                    Notice::Stopped { reason } => machine.shut_down(*reason),
                    _ => {}
                }
            }
            let starts_checks = self
                .examinations
                .iter()
                .any(|order| order.get("check").is_some());
            let effects = Effects {
                actions: self.actions,
                events: self.events,
                ..Effects::default()
            };
            (effects, starts_checks)
        });
        moment
    }
}
