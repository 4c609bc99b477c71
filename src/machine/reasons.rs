//! Why a run stops, and why it needs a person.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    Reserve,
    MaxTokens,
    MaxCost,
    TasksDone,
    TasksNotDone,
}

impl StopReason {
    /// As opposed to giving up.
    pub fn is_finish(self) -> bool {
        use StopReason::*;
        matches!(
            self,
            Requested
                | MaxCycles
                | MaxDuration
                | Until
                | DoneSignal
                | GoalMet
                | Reserve
                | MaxTokens
                | MaxCost
                | TasksDone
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
            Self::Reserve => "the reserve is reached, and the quota resets only after the deadline",
            Self::MaxTokens => "max_tokens is reached",
            Self::MaxCost => "max_cost is reached",
            Self::TasksDone => "every task is done",
            Self::TasksNotDone => "not every task is done",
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
    NoHandOff,
    NoLastHandOff,
    UnknownError,
    LimitPastDeadline,
    Overrun,
    QuotaUnknown,
    SpendingUnknown,
    InTheWay,
    PaidCredits,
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
            Self::NoHandOff => "the hand-off file was not written, so the context is kept",
            Self::NoLastHandOff => "the run has stopped without a hand-off for its last turn",
            Self::UnknownError => "the turn ended in an error of unknown kind; it will be tried again",
            Self::LimitPastDeadline => "the usage limit resets only after the deadline",
            Self::InTheWay => "something of yours in the repository is in a task's way",
            Self::Overrun => "the turn is still running long after the deadline",
            Self::QuotaUnknown => "this agent or account does not report its quota, so no reserve is kept",
            Self::SpendingUnknown => "this agent does not report what it spends, so max_tokens or max_cost cannot stop it",
            Self::PaidCredits => "the agent has turned to paid credits, which counts as a usage limit; paid_usage = true would go on",
        })
    }
}
