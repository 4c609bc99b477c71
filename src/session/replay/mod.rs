//! What the machine would do, on a virtual clock: for a recording, for a journal, and for a dry run.

mod journal;
mod recording;
mod rehearsal;

pub use journal::replay_journal;
pub use recording::replay_recording;
pub use rehearsal::Rehearsal;

use schemars::JsonSchema;
use serde::Serialize;

use crate::machine::{Action, Notice, Phase};
use crate::policy::goal::Job;
use crate::session::{Effects, Session};
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind, Verdict};

/// An instant at which the agent changed, or the machine did something.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub at: Timestamp,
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
}

impl Moment {
    /// `None` if there is nothing to tell. `before` is what `agent_summary` gave before the step.
    pub fn of(at: Timestamp, before: &str, session: &Session, effects: &Effects) -> Option<Self> {
        let Verdict {
            state, kind, draft, ..
        } = session.machine.screen;
        let moment = Self {
            at,
            state,
            kind,
            draft,
            phase: session.machine.phase,
            actions: effects.actions.clone(),
            events: effects.news(),
            agent_changed: before != agent_summary(session),
            starts_checks: effects
                .jobs
                .iter()
                .any(|job| matches!(job, Job::Check { .. })),
        };
        (moment.agent_changed
            || moment.starts_checks
            || !moment.actions.is_empty()
            || !moment.events.is_empty())
        .then_some(moment)
    }

    /// The agent's new state, if it has one.
    pub fn agent_line(&self) -> Option<String> {
        self.agent_changed
            .then(|| summary(self.state, self.kind, self.draft))
    }

    /// What the machine said and did. `verb` goes before each action.
    pub fn machine_lines(&self, verb: &str, clock: impl Fn(Timestamp) -> String) -> Vec<String> {
        let headlines = self
            .events
            .iter()
            .filter_map(|notice| notice.headline(&clock));
        let actions = self.actions.iter().map(|action| format!("{verb}{action}"));
        headlines
            .chain(actions)
            .chain(
                self.starts_checks
                    .then(|| "the turn is over: checking the goal".into()),
            )
            .collect()
    }
}

pub fn agent_summary(session: &Session) -> String {
    let Verdict {
        state, kind, draft, ..
    } = session.machine.screen;
    summary(state, kind, draft)
}

fn summary(state: AgentState, kind: Option<Kind>, draft: Option<bool>) -> String {
    let draft = if state == AgentState::Idle && draft == Some(true) {
        ", draft"
    } else {
        ""
    };
    format!("{}{draft}", state.with_kind(kind))
}
