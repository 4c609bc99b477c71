//! What the machine reports. In JSON these are the `events`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Action, Check, Step};
use super::event::AiVerdict;
use super::phase::Phase;
use super::reasons::{Attention, StopReason};
use super::timer::Timer;
use crate::status::{GoalStatus, TaskStatus};
use crate::text::one_line;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, name_of};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    /// When the machine next needs an event, if only a tick.
    #[schemars(with = "Option<String>")]
    pub wake_at: Option<Timestamp>,
}

/// An entry of `events`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    StateChanged {
        from: Phase,
        to: Phase,
    },
    /// The agent's state, as `detect` prints it, has changed.
    AgentChanged {
        state: AgentState,
        kind: Option<Kind>,
    },
    CycleStarted {
        cycle: u32,
    },
    CycleCompleted {
        cycle: u32,
        duration: Period,
    },
    CycleAbandoned {
        cycle: u32,
    },
    StepSent {
        step: Step,
    },
    StepDelivered {
        step: Step,
    },
    StepCompleted {
        step: Step,
    },
    StepSkipped {
        step: Step,
        reason: String,
    },
    SendFailed {
        step: Step,
        reason: String,
    },
    AiCheckStarted {
        check: Check,
    },
    AiCheckCompleted {
        check: Check,
        verdict: AiVerdict,
        reason: String,
    },
    AiCheckFailed {
        check: Check,
        reason: String,
    },
    AiCheckCancelled {
        check: Check,
    },
    /// `until` is null when the rest is over.
    AiCheckCooldown {
        check: Check,
        #[schemars(with = "Option<String>")]
        until: Option<Timestamp>,
    },
    AiCheckDisabled {
        check: Check,
    },
    StaleReply {
        ticket: u64,
    },
    TimerStarted {
        timer: Timer,
        #[schemars(with = "String")]
        ends_at: Timestamp,
    },
    TimerCancelled {
        timer: Timer,
        reason: String,
    },
    TimerCompleted {
        timer: Timer,
    },
    /// A limit or an API error is being waited out.
    BackingOff {
        kind: Kind,
        #[schemars(with = "String")]
        until: Timestamp,
    },
    NeedsPerson {
        reason: Attention,
        message: String,
    },
    /// Something happened to the goal.
    Goal {
        status: GoalStatus,
        message: String,
    },
    /// Something happened to a task of the backlog.
    Task {
        id: String,
        /// The job that has or had it, from 1.
        job: Option<usize>,
        status: TaskStatus,
        message: String,
    },
    /// Something else that a person should know.
    Note {
        message: String,
    },
    /// Nobody answered this dialog in time.
    DialogDeclined {
        kind: Option<Kind>,
        asks: Option<String>,
    },
    /// The reserve is reached, and no new work begins before this time.
    Holding {
        #[schemars(with = "String")]
        until: Timestamp,
    },
    /// Another of the run's agents takes the work over.
    AgentSwitched {
        to: String,
        reason: String,
    },
    /// The screen and the agent's signals tell different stories.
    WitnessesDisagree {
        message: String,
    },
    /// The machine changed its mind more often within one event than it ever should. It goes on with the next.
    Unsettled,
    Paused,
    Resumed,
    Stopped {
        reason: StopReason,
    },
}

impl Notice {
    /// A line for a person who follows the run; `None` for the machine's own bookkeeping.
    pub fn headline(&self, clock: impl Fn(Timestamp) -> String) -> Option<String> {
        Some(match self {
            Self::CycleStarted { cycle } => format!("cycle {cycle} starts"),
            Self::CycleCompleted { cycle, duration } => {
                format!("cycle {cycle} done in {}", duration.rounded())
            }
            Self::CycleAbandoned { cycle } => format!("cycle {cycle} abandoned"),
            Self::StepSkipped { step, reason } => format!("{} skipped: {reason}", name_of(step)),
            Self::SendFailed { step, reason } => {
                format!("{} not delivered: {reason}", name_of(step))
            }
            Self::AiCheckCompleted { check, verdict, .. } => {
                format!("the AI {} check says {}", name_of(check), name_of(verdict))
            }
            Self::AiCheckFailed { check, reason } => {
                format!("the AI {} check failed: {reason}", name_of(check))
            }
            Self::AiCheckDisabled { check } => {
                format!("the AI {} check is off after three errors", name_of(check))
            }
            Self::BackingOff {
                kind: Kind::Quota,
                until,
            } => format!("usage limit: waiting until {}", clock(*until)),
            Self::BackingOff { until, .. } => format!("API error: waiting until {}", clock(*until)),
            Self::NeedsPerson { message, .. } => format!("needs a person: {message}"),
            Self::Goal { status, message } => {
                format!("goal {}: {}", name_of(status), one_line(message, 200))
            }
            Self::Task { message, .. } | Self::Note { message } => one_line(message, 400),
            Self::DialogDeclined { asks, .. } => {
                format!(
                    "declined, as nobody answered: {}",
                    one_line(asks.as_deref().unwrap_or("a dialog"), 200)
                )
            }
            Self::Holding { until } => format!(
                "the reserve is reached: no new work until {}",
                clock(*until)
            ),
            Self::AgentSwitched { to, reason } => format!("{to} takes over: {reason}"),
            Self::WitnessesDisagree { message } => message.clone(),
            Self::Unsettled => "the machine did not settle, which is a bug in codeman".into(),
            Self::Paused => "paused".into(),
            Self::Resumed => "resumed".into(),
            Self::Stopped { reason } => format!("stopped: {reason}"),
            _ => return None,
        })
    }
}
