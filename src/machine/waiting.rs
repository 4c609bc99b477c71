//! What the machine is waiting for, in words.

use super::{Phase, State, Timer};
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind};

impl State {
    /// What comes next, and when if that is known.
    pub fn waiting_for(&self) -> (String, Option<Timestamp>) {
        let ends = |timer| self.timers.get(&timer).copied();
        let recovery = self
            .trouble
            .as_ref()
            .and_then(|it| Some((it.kind, ends(Timer::Recovery).or(it.due)?)));
        let (what, until) = match (self.attention, recovery) {
            _ if self.phase == Phase::Stopped => ("nothing", None),
            _ if self.paused => ("`codeman ctl resume`", None),
            (Some(reason), _) => return (format!("a person: {reason}"), None),
            (_, Some((Some(Kind::Quota), due))) => ("the usage limit to reset", Some(due)),
            (_, Some((_, due))) => ("the next try", Some(due)),
            _ if self.delivery.is_some() => ("the agent to take the keys", ends(Timer::Delivery)),
            _ if self.awaiting_direction.is_some() => ("the goal's verdict", None),
            _ if self.idle_check.ticket.or(self.plan_check.ticket).is_some() => {
                ("the AI check", None)
            }
            _ if self.screen.state == AgentState::Working => ("the turn to end", None),
            _ if self.background_since.is_some() => ("background shells", ends(Timer::Background)),
            _ if self.screen.is_free() => ("the prompt to stay free", self.wake_at()),
            _ => ("a free prompt", None),
        };
        (what.into(), until)
    }
}
