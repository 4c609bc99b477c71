//! The names of timers. A timer is only a time in the state, and each name has at most one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Timer {
    /// `max_duration` or `--until`. First, so that it wins a tie.
    Deadline,
    /// Ends at once, but only with the next event: the host gets to measure the work tree between two cycles.
    CycleGap,
    CompletionConfirm,
    StepDelay,
    StepConfirm,
    ClearFallback,
    InitMonitor,
    Delivery,
    AutoAccept,
    NoOutputFallback,
    IdleCheckTimeout,
    PlanCheckTimeout,
    IdleCheckCooldown,
    PlanCheckCooldown,
    Attention,
    Recovery,
    Background,
    HungWarning,
    HungInterrupt,
    ExitConfirm,
    Decline,
    /// The end of a wait for the reserve, or for a window that is used up.
    Hold,
    /// A turn has run far past the deadline.
    Overrun,
    /// A turn runs on paid credits.
    CreditsInterrupt,
}
