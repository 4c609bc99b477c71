//! Where the machine is, and the public phase that names each place.

use serde::{Deserialize, Serialize};

use crate::machine::phase::Phase;

/// The steps of a cycle, in their order. A prompt between two cycles goes the way of a kickstart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CycleStep {
    HandOff,
    Clear,
    Init,
    Kickstart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Phase", into = "Phase")]
pub enum Position {
    #[default]
    Stopped,
    Watching,
    ConfirmingIdle,
    AiChecking,
    Sending(CycleStep),
    Waiting(CycleStep),
    /// Init is over, and may yet set the agent to work without a kickstart.
    MonitoringInit,
}

impl Position {
    pub fn step(self) -> Option<CycleStep> {
        match self {
            Self::Sending(step) | Self::Waiting(step) => Some(step),
            Self::MonitoringInit => Some(CycleStep::Init),
            Self::Stopped | Self::Watching | Self::ConfirmingIdle | Self::AiChecking => None,
        }
    }
}

impl From<Position> for Phase {
    fn from(position: Position) -> Self {
        match position {
            Position::Stopped => Self::Stopped,
            Position::Watching => Self::Watching,
            Position::ConfirmingIdle => Self::ConfirmingIdle,
            Position::AiChecking => Self::AiChecking,
            Position::Sending(CycleStep::HandOff) => Self::SendingUpdate,
            Position::Waiting(CycleStep::HandOff) => Self::WaitingUpdate,
            Position::Sending(CycleStep::Clear) => Self::SendingClear,
            Position::Waiting(CycleStep::Clear) => Self::WaitingClear,
            Position::Sending(CycleStep::Init) => Self::SendingInit,
            Position::Waiting(CycleStep::Init) => Self::WaitingInit,
            Position::Sending(CycleStep::Kickstart) => Self::SendingKickstart,
            Position::Waiting(CycleStep::Kickstart) => Self::WaitingKickstart,
            Position::MonitoringInit => Self::MonitoringInit,
        }
    }
}

impl From<Phase> for Position {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Stopped => Self::Stopped,
            Phase::Watching => Self::Watching,
            Phase::ConfirmingIdle => Self::ConfirmingIdle,
            Phase::AiChecking => Self::AiChecking,
            Phase::SendingUpdate => Self::Sending(CycleStep::HandOff),
            Phase::WaitingUpdate => Self::Waiting(CycleStep::HandOff),
            Phase::SendingClear => Self::Sending(CycleStep::Clear),
            Phase::WaitingClear => Self::Waiting(CycleStep::Clear),
            Phase::SendingInit => Self::Sending(CycleStep::Init),
            Phase::WaitingInit => Self::Waiting(CycleStep::Init),
            Phase::SendingKickstart => Self::Sending(CycleStep::Kickstart),
            Phase::WaitingKickstart => Self::Waiting(CycleStep::Kickstart),
            Phase::MonitoringInit => Self::MonitoringInit,
        }
    }
}
