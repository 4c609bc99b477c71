//! Finding runs in the state folder, and what `status` and `report` say of one.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::machine::{Phase, StopReason};
use crate::os::run_id;
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{Goal, PastVerdict, Pursuit, Status as GoalStatus, Wish};
use crate::session::history::{Activity, Call, PastCycle, Span};
use crate::store::journal_file::older_part;
use crate::store::runs::{Record, RunDir};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

#[derive(Clone)]
pub struct Run {
    pub dir: RunDir,
    pub record: Record,
    pub alive: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// A cycle made no progress, or an AI checker has given up.
    Degraded,
    NeedsPerson,
    /// Unfinished, and its supervisor is gone.
    Dead,
    Finished,
    GaveUp,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    pub id: String,
    pub target: String,
    pub dir: PathBuf,
    pub pid: u32,
    /// Whether the supervisor is running.
    pub alive: bool,
    pub health: Health,
    pub agent: String,
    pub state: AgentState,
    pub kind: Option<Kind>,
    pub phase: Phase,
    pub paused: bool,
    pub waiting_for: String,
    #[schemars(with = "Option<String>")]
    pub waiting_until: Option<Timestamp>,
    /// Completed.
    pub cycles: u32,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub stop_reason: Option<StopReason>,
    /// Why it stopped, in words.
    pub ending: Option<String>,
    pub goal: Option<GoalView>,
    /// Oldest part first.
    pub journal: Vec<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct GoalView {
    /// The frozen copy.
    pub spec: Goal,
    pub status: GoalStatus,
    /// Why it is paused.
    pub reason: Option<String>,
    /// `pause`, `resume`, `cancel` or `edit`, to apply when the turn has settled.
    pub pending: Option<&'static str>,
    pub turns: u32,
    pub verdicts: Vec<PastVerdict>,
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    #[serde(flatten)]
    pub status: Status,
    /// For each activity.
    pub seconds: std::collections::BTreeMap<Activity, f64>,
    pub timeline: Vec<Span>,
    pub cycle_log: Vec<PastCycle>,
    /// Short hash and subject; null outside git.
    pub commits: Option<Vec<String>>,
    pub needed_person: Vec<Call>,
}

impl From<&Pursuit> for GoalView {
    fn from(it: &Pursuit) -> Self {
        let pending = it.pending.as_ref().map(|wish| match wish {
            Wish::Pause => "pause",
            Wish::Resume => "resume",
            Wish::Cancel => "cancel",
            Wish::Edit(_) => "edit",
        });
        let (spec, reason, verdicts) = (it.goal.clone(), it.reason.clone(), it.verdicts.clone());
        Self {
            spec,
            status: it.status,
            reason,
            pending,
            turns: it.turns,
            verdicts,
        }
    }
}

impl Run {
    /// Oldest first, and an error for each record that cannot be read.
    pub fn all() -> Result<(Vec<Self>, Vec<anyhow::Error>)> {
        let (mut runs, mut errors) = (Vec::new(), Vec::new());
        for dir in RunDir::all()? {
            // Asked first: a run saves its end before it lets go of its lock.
            let alive = dir.is_alive();
            match dir.load() {
                Ok(record) => runs.extend(record.map(|record| Self { dir, record, alive })),
                Err(error) => errors.push(error),
            }
        }
        for Self { record, .. } in runs
            .iter_mut()
            .filter(|run| run.alive && !run.record.has_finished())
        {
            record
                .history
                .advance(Timestamp::now(), Activity::of(&record.session.machine));
        }
        runs.sort_by_key(|run| run.record.history.started_at);
        Ok((runs, errors))
    }

    /// The run with this id, start of an id, or target. With no name: the caller's own, else this folder's, else the
    /// only live one, or if it need not be alive the newest.
    pub fn find(name: Option<&str>, must_be_alive: bool) -> Result<Self> {
        let (mut runs, errors) = Self::all()?;
        runs.retain(|run| run.alive || !must_be_alive);
        runs.retain(|run| {
            name.is_none_or(|name| run.record.id.starts_with(name) || run.record.target == name)
        });
        let (caller, here) = (run_id::of_caller(), std::env::current_dir().ok());
        let preferences: [&dyn Fn(&Self) -> bool; 2] =
            [&|run| Some(&run.record.id) == caller.as_ref(), &|run| {
                here.as_ref()
                    .is_some_and(|it| it.starts_with(&run.record.dir))
            }];
        for is_preferred in preferences {
            if runs.iter().any(is_preferred) {
                runs.retain(is_preferred);
            }
        }
        let ids: Vec<_> = runs.iter().map(|run| run.record.id.clone()).collect();
        let (live, named) = (
            if must_be_alive { "live " } else { "" },
            name.map(|it| format!(" named {it:?}")).unwrap_or_default(),
        );
        match (runs.pop(), errors.into_iter().next()) {
            (Some(_), _) if must_be_alive && ids.len() > 1 => {
                bail!("which run? Add --run with one of {}", ids.join(", "))
            }
            (Some(run), _) => Ok(run),
            (None, Some(error)) => Err(error),
            (None, None) => bail!("there is no {live}run{named}; `codeman status` lists the runs"),
        }
    }

    /// The run of a process that began after `since`. Older runs may have had the same pid.
    pub fn with_pid(pid: u32, since: Timestamp) -> Result<Option<Self>> {
        let is_its = |run: &Self| run.record.pid == pid && run.record.history.until >= since;
        Ok(Self::all()?.0.into_iter().rfind(is_its))
    }

    /// Whether this process is the run's own agent, or one of its checks.
    pub fn owns_caller(&self) -> bool {
        run_id::of_caller().as_ref() == Some(&self.record.id)
    }

    /// Keeps an agent from lifting its own pause or softening its own exam by a plain command.
    pub fn refuse_own_agent(&self) -> Result<()> {
        ensure!(
            !self.owns_caller(),
            "only a person may do this, from outside the agent's own terminal"
        );
        Ok(())
    }

    fn health(&self) -> Health {
        let (session, machine) = (&self.record.session, &self.record.session.machine);
        match self.record.has_finished() {
            true if session.has_succeeded() => Health::Finished,
            true => Health::GaveUp,
            false if !self.alive => Health::Dead,
            false if machine.attention.is_some() => Health::NeedsPerson,
            false
                if machine.idle_cycles() > 0
                    || machine.idle_check.disabled
                    || machine.plan_check.disabled =>
            {
                Health::Degraded
            }
            false => Health::Ok,
        }
    }

    pub fn status(&self) -> Status {
        let Record {
            id,
            pid,
            target,
            dir,
            session,
            history,
            ..
        } = self.record.clone();
        let (health, machine) = (self.health(), &session.machine);
        let is_held = session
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
        Status {
            id,
            target,
            dir,
            pid,
            alive: self.alive,
            health,
            agent: machine.screen.agent.clone(),
            state: machine.screen.state,
            kind: machine.screen.kind,
            phase: machine.phase,
            paused: machine.paused,
            waiting_for,
            waiting_until,
            cycles: machine.cycles_completed,
            started_at: history.started_at,
            updated_at: history.until,
            stop_reason: machine.stop_reason,
            ending: session.ending(),
            goal: session.goal.as_ref().map(GoalView::from),
            journal: [older_part(&self.dir.journal()), self.dir.journal()]
                .into_iter()
                .filter(|it| it.exists())
                .collect(),
        }
    }

    pub fn report(&self) -> Report {
        let Record {
            dir,
            first_head,
            last_head,
            history,
            ..
        } = self.record.clone();
        let seconds = |activity| {
            history
                .totals
                .get(&activity)
                .copied()
                .unwrap_or(Period::ZERO)
                .as_millis() as f64
                / 1000.0
        };
        Report {
            status: self.status(),
            seconds: Activity::ALL
                .into_iter()
                .map(|activity| (activity, seconds(activity)))
                .collect(),
            commits: WorkTree::at(&dir).commits(
                first_head.as_deref(),
                last_head.as_deref().unwrap_or("HEAD"),
            ),
            timeline: history.spans,
            cycle_log: history.cycles,
            needed_person: history.calls,
        }
    }
}
