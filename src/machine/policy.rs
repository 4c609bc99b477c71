//! The seam between driving an agent and deciding its work.

use super::reasons::StopReason;
use crate::verdict::Claim;

/// What the machine has seen, for a policy to decide on.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// What the agent says of its work at the end of its newest reply, unless that is from before the run.
    pub claim: Option<Claim>,
    pub cycles_completed: u32,
    /// Cycles in a row that left the work tree as it was.
    pub idle_cycles: u32,
}

/// What follows a finished turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Cycle,
    Stop(StopReason),
    /// The answer takes time. The machine asks for it with `turn_ended`, and waits for a `direct` event.
    Later,
}

/// Where an agent that is set to work finds out what has been done so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    HandOff,
    /// The context was kept, and the hand-off file may be older than it.
    Conversation,
}

pub trait Policy {
    /// A turn has ended outside a cycle, and no prompt is waiting.
    fn after_turn(&self, tally: &Tally) -> Decision;

    /// A reason to stop when the turn of a step has ended.
    fn after_step(&self, tally: &Tally) -> Option<StopReason>;

    /// A reason to stop in place of another cycle.
    fn before_cycle(&self, tally: &Tally) -> Option<StopReason>;

    /// A reason to stop as soon as a cycle is complete.
    fn after_cycle(&self, tally: &Tally) -> Option<StopReason>;

    /// The prompt that sets the agent to work. `None` if there is nothing to type.
    fn kickstart(&self, memory: Memory) -> Option<String>;

    /// Whether the kickstart carries something that the agent cannot work without, such as a goal.
    fn needs_kickstart(&self) -> bool;

    /// Whether work that init has set going makes the kickstart needless.
    fn lets_init_stand_in(&self) -> bool {
        !self.needs_kickstart()
    }

    /// Whether a hand-off is worth a turn when the run is about to stop.
    fn wants_last_hand_off(&self) -> bool {
        true
    }

    /// Whether the agent is told to go on after a dialog was declined. If not, its turn is over.
    fn continues_after_decline(&self) -> bool {
        true
    }
}
