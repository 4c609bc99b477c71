//! What the machine asks for, and what it reports.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AiVerdict, Phase, Timer};
use crate::text::one_line;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, is_default, name_of};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    /// When the machine next needs an event, if only a tick.
    #[schemars(with = "Option<String>")]
    pub wake_at: Option<Timestamp>,
}

/// Why keys are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Update,
    Clear,
    Init,
    Kickstart,
    Prompt,
    Continue,
    AutoAccept,
    LeaveLimitMenu,
    Dismiss,
    Interrupt,
}

/// A purpose, for which the agent's profile knows the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Dismiss,
    Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Idle,
    Plan,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    /// Type `text` and submit it.
    Type {
        ticket: u64,
        step: Step,
        text: String,
        /// The state and fingerprint of the still screen that this was decided on.
        on: AgentState,
        fingerprint: String,
        /// The text is in the box already, and only needs its Enter.
        #[serde(default, skip_serializing_if = "is_default")]
        typed: bool,
    },
    /// Choose the row with this label, in a dialog of this kind.
    Choose {
        ticket: u64,
        step: Step,
        label: String,
        kind: Option<Kind>,
    },
    Press {
        ticket: u64,
        key: Key,
    },
    /// Ask the AI, and answer with `ai_result`.
    AiCheck {
        ticket: u64,
        check: Check,
    },
    CancelAiCheck {
        ticket: u64,
    },
    /// Answer with `direct`.
    TurnEnded {
        ticket: u64,
    },
    /// Answer with `agent_restarted`.
    RestartAgent {
        ticket: u64,
    },
}

impl Action {
    pub fn ticket(&self) -> u64 {
        match *self {
            Self::Type { ticket, .. }
            | Self::Choose { ticket, .. }
            | Self::Press { ticket, .. }
            | Self::AiCheck { ticket, .. }
            | Self::CancelAiCheck { ticket }
            | Self::TurnEnded { ticket }
            | Self::RestartAgent { ticket } => ticket,
        }
    }

    pub fn sends_keys(&self) -> bool {
        matches!(
            self,
            Self::Type { .. } | Self::Choose { .. } | Self::Press { .. }
        )
    }
}

impl Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type {
                step, typed: true, ..
            } => write!(out, "press Enter on the typed {}", name_of(step)),
            Self::Type { step, text, .. } => {
                write!(out, "type {}: {}", name_of(step), one_line(text, 60))
            }
            Self::Choose { label, .. } => write!(out, "choose \"{}\"", one_line(label, 60)),
            Self::Press {
                key: Key::Dismiss, ..
            } => out.write_str("dismiss the survey"),
            Self::Press {
                key: Key::Interrupt,
                ..
            } => out.write_str("interrupt the turn"),
            Self::AiCheck { check, .. } => write!(out, "start the AI {} check", name_of(check)),
            Self::CancelAiCheck { .. } => out.write_str("cancel the AI check"),
            Self::TurnEnded { .. } => out.write_str("weigh the turn against the goal"),
            Self::RestartAgent { .. } => out.write_str("restart the agent"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    #[default]
    Requested,
    MaxCycles,
    MaxDuration,
    Until,
    DoneSignal,
    BlockedSignal,
    NoProgress,
    ApiErrors,
    Hung,
    AgentExited,
    GoalMet,
    GoalNotMet,
}

impl StopReason {
    /// As opposed to giving up.
    pub fn is_finish(self) -> bool {
        use StopReason::*;
        matches!(
            self,
            Requested | MaxCycles | MaxDuration | Until | DoneSignal | GoalMet
        )
    }
}

impl Display for StopReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Requested => "a person asked",
            Self::MaxCycles => "max_cycles is reached",
            Self::MaxDuration => "max_duration is over",
            Self::Until => "the --until time has come",
            Self::DoneSignal => "the agent says that it is done",
            Self::BlockedSignal => "the agent says that it is blocked",
            Self::NoProgress => {
                "no progress: cycle after cycle changed neither HEAD nor the work tree"
            }
            Self::ApiErrors => "the API errors do not end",
            Self::Hung => "turns keep hanging",
            Self::AgentExited => "the agent has exited",
            Self::GoalMet => "the goal is verified",
            Self::GoalNotMet => "the goal is not met",
        })
    }
}

/// Why a person is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    Plan,
    Permission,
    Question,
    Trust,
    Menu,
    Draft,
    Auth,
    Billing,
    ContextFull,
    UnknownScreen,
    Hung,
    Undelivered,
    Exited,
}

impl Display for Attention {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Plan => "a plan waits for approval",
            Self::Permission => "a permission dialog is open",
            Self::Question => "the agent asks a question",
            Self::Trust => "a trust dialog is open",
            Self::Menu => "a dialog is open",
            Self::Draft => "a draft is in the input box",
            Self::Auth => "the agent must log in",
            Self::Billing => "the account has a billing problem",
            Self::ContextFull => "the context is full, and send_clear is off",
            Self::UnknownScreen => "the screen is unknown",
            Self::Hung => "the turn makes no progress",
            Self::Undelivered => "keys do not get through",
            Self::Exited => "the agent has exited",
        })
    }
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
        status: String,
        message: String,
    },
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
            Self::Goal { status, message } => format!("goal {status}: {}", one_line(message, 200)),
            Self::Paused => "paused".into(),
            Self::Resumed => "resumed".into(),
            Self::Stopped { reason } => format!("stopped: {reason}"),
            _ => return None,
        })
    }
}
