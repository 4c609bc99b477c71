//! Where the machine is in its cycle. The names are public.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Watching,
    ConfirmingIdle,
    AiChecking,
    SendingUpdate,
    WaitingUpdate,
    SendingClear,
    WaitingClear,
    SendingInit,
    WaitingInit,
    MonitoringInit,
    SendingKickstart,
    WaitingKickstart,
    #[default]
    Stopped,
}

impl Phase {
    /// Looking for the end of a turn that the machine did not start.
    pub fn is_detecting(self) -> bool {
        matches!(
            self,
            Self::Watching | Self::ConfirmingIdle | Self::AiChecking
        )
    }
}
