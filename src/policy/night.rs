//! A plain night: a cycle follows every turn, until the agent says that it is done or a cap is reached.

use super::caps::reached_cap;
use super::kickstart::Kickstart;
use crate::machine::{Decision, Memory, Policy, StopReason, Tally};
use crate::verdict::Claim;

pub struct Night<'a>(pub Kickstart<'a>);

impl Policy for Night<'_> {
    fn after_turn(&self, tally: &Tally) -> Decision {
        self.after_step(tally)
            .map_or(Decision::Cycle, Decision::Stop)
    }

    fn after_step(&self, tally: &Tally) -> Option<StopReason> {
        match tally.claim.filter(|_| self.0.config.done_signal)? {
            Claim::Done => Some(StopReason::DoneSignal),
            Claim::Blocked => Some(StopReason::BlockedSignal),
        }
    }

    fn before_cycle(&self, tally: &Tally) -> Option<StopReason> {
        reached_cap(self.0.config, tally)
    }

    fn after_cycle(&self, tally: &Tally) -> Option<StopReason> {
        reached_cap(self.0.config, tally)
    }

    fn kickstart(&self, memory: Memory) -> Option<String> {
        Some(self.0.text(memory, true)).filter(|text| !text.trim().is_empty())
    }

    /// Only the kickstart tells a cleared agent its task.
    fn lets_init_stand_in(&self) -> bool {
        self.0.task.is_none()
    }

    fn needs_kickstart(&self) -> bool {
        self.0.briefing.is_some()
    }
}
