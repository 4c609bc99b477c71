//! What the machine must know of the work while it makes a cycle. What follows a turn is not asked here: the
//! machine reports `turn_ended`, and its host answers with `direct`.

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

/// The places in a cycle at which a run can stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    BeforeCycle,
    /// The turn of one of the cycle's steps has ended.
    AfterStep,
    AfterCycle,
}

/// Where an agent that is set to work finds out what has been done so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    HandOff,
    /// The context was kept, and the hand-off file may be older than it.
    Conversation,
}

pub trait Policy {
    fn reason_to_stop(&self, point: Point, tally: &Tally) -> Option<StopReason>;

    /// The prompt that sets the agent to work. `None` if there is nothing to type.
    fn kickstart(&self, memory: Memory) -> Option<String>;

    /// Whether the kickstart carries something that the agent cannot work without, such as a goal.
    fn needs_kickstart(&self) -> bool;

    /// Whether work that init has set going makes the kickstart needless.
    fn lets_init_stand_in(&self) -> bool;

    /// Whether a hand-off is worth a turn when the run is about to stop.
    fn wants_last_hand_off(&self) -> bool;

    /// Whether the agent is told to go on after a dialog was declined. If not, its turn is over.
    fn continues_after_decline(&self) -> bool;
}
