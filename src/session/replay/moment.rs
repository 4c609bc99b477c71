//! The timeline of a run or a replay, as people and scripts see it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::machine::{Action, Notice, Phase};
use crate::policy::goal::Round;
use crate::policy::work::Chore;
use crate::session::input::{Effects, Input};
use crate::session::setup::Setup;
use crate::session::state::Session;
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind, Verdict};

/// An instant at which the agent changed, or the machine did something.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The job's number, from 1. It is there only in a run with several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<usize>,
    pub state: AgentState,
    pub kind: Option<Kind>,
    pub draft: Option<bool>,
    pub phase: Phase,
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    #[serde(skip)]
    agent_changed: bool,
    #[serde(skip)]
    starts_checks: bool,
    #[serde(skip)]
    is_of_backlog: bool,
}

impl Session {
    /// Like `step`, and also returns the moment if there is anything to tell.
    pub fn step_and_tell(
        &mut self,
        setup: &Setup,
        at: Timestamp,
        job: usize,
        input: &Input,
    ) -> (Effects, Option<Moment>) {
        self.tell(at, job, |session| {
            let effects = session.step(setup, at, job, input);
            let starts_checks = effects.chores.iter().any(|order| {
                matches!(
                    order.chore,
                    Chore::Judge {
                        round: Round::Checks,
                        ..
                    }
                )
            });
            (effects, starts_checks)
        })
    }

    /// The moment of a change to one job. The change returns its effects, and whether it starts a goal's checks.
    pub fn tell(
        &mut self,
        at: Timestamp,
        job: usize,
        change: impl FnOnce(&mut Self) -> (Effects, bool),
    ) -> (Effects, Option<Moment>) {
        let Some(before) = self.jobs.get(job).map(|job| shown(&job.machine.screen)) else {
            return (Effects::default(), None);
        };
        let (effects, starts_checks) = change(self);
        let machine = &self.jobs[job].machine;
        let moment = Moment {
            at,
            job: (self.jobs.len() > 1).then_some(job + 1),
            state: machine.screen.state,
            kind: machine.screen.kind,
            draft: machine.screen.draft,
            phase: machine.phase(),
            actions: effects.actions.clone(),
            events: effects.news(),
            agent_changed: before != shown(&machine.screen),
            starts_checks,
            is_of_backlog: self.backlog.is_some(),
        };
        let is_news = moment.agent_changed
            || moment.starts_checks
            || !moment.actions.is_empty()
            || !moment.events.is_empty();
        (effects, is_news.then_some(moment))
    }
}

/// As much of a screen as the timeline shows: its state, its kind, and whether a draft is at an idle prompt.
fn shown(screen: &Verdict) -> (AgentState, Option<Kind>, bool) {
    (
        screen.state,
        screen.kind,
        screen.state == AgentState::Idle && screen.draft == Some(true),
    )
}

impl Moment {
    /// The agent's new state, if it has one.
    pub fn agent_line(&self) -> Option<String> {
        let draft = if self.state == AgentState::Idle && self.draft == Some(true) {
            ", draft"
        } else {
            ""
        };
        self.agent_changed
            .then(|| format!("{}{draft}", self.state.with_kind(self.kind)))
    }

    /// What the machine said and did, each with the job that it is about. `verb` goes before each action.
    pub fn machine_lines(
        &self,
        verb: &str,
        clock: impl Fn(Timestamp) -> String,
    ) -> Vec<(Option<usize>, String)> {
        let mut lines = Vec::new();
        for notice in &self.events {
            let job = match notice {
                Notice::Task { job, .. } => self.job.and(*job),
                Notice::Note { .. } | Notice::Stopped { .. } => None,
                _ => self.job,
            };
            let headline = notice.headline(&clock);
            lines.extend(headline.map(|line| (job, self.reworded(line))));
        }
        lines.extend(self.actions.iter().map(|action| {
            (
                self.job,
                format!("{verb}{}", self.reworded(action.to_string())),
            )
        }));
        if self.starts_checks {
            lines.push((self.job, "the turn is over: checking the goal".into()));
        }
        lines
    }

    /// The machine knows no tasks, so it names their steps as those of a night or a goal.
    fn reworded(&self, line: String) -> String {
        let words = [
            ("type kickstart", "type the task"),
            ("goal verifying", "verifying"),
            ("goal complete", "verified"),
            ("goal paused", "set aside"),
        ];
        for (of_machine, of_task) in words {
            if let (true, Some(rest)) = (self.is_of_backlog, line.strip_prefix(of_machine)) {
                return format!("{of_task}{rest}");
            }
        }
        line
    }
}
