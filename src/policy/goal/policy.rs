//! The policy of a goal: its checks follow every turn, and every kickstart carries it.

use super::lifecycle::GoalProgress;
use crate::machine::{Decision, Memory, Policy, StopReason, Tally};
use crate::policy::caps::reached_cap;
use crate::policy::kickstart::Kickstart;

const TASK_LEAD: &str = "This is one task of a longer list. Do only this one. You need not commit it or tick it off, \
    since that is done for you once it is verified.";

pub struct GoalPolicy<'a> {
    pub progress: &'a GoalProgress,
    pub kickstart: Kickstart<'a>,
    /// So many of a task's dialogs were declined that it is to be given up.
    pub keeps_asking: bool,
}

impl Policy for GoalPolicy<'_> {
    fn after_turn(&self, _: &Tally) -> Decision {
        Decision::Later
    }

    /// The agent's word only starts the checks.
    fn after_step(&self, _: &Tally) -> Option<StopReason> {
        None
    }

    /// A task that gets nowhere fails by its own bounds, and the run goes on.
    fn before_cycle(&self, tally: &Tally) -> Option<StopReason> {
        reached_cap(self.kickstart.config, tally).filter(|_| !self.progress.is_task())
    }

    /// The last cycle's turn still gets its checks.
    fn after_cycle(&self, _: &Tally) -> Option<StopReason> {
        None
    }

    fn kickstart(&self, memory: Memory) -> Option<String> {
        let has_past = self.kickstart.briefing.is_some() || !self.kickstart.lacks_hand_off;
        let lead = match (self.progress.is_task(), has_past) {
            (true, false) => TASK_LEAD.into(),
            (true, true) => format!("{} {TASK_LEAD}", self.kickstart.text(memory, false)),
            (false, _) => self.kickstart.text(memory, false),
        };
        Some(self.progress.brief(&lead))
    }

    fn needs_kickstart(&self) -> bool {
        true
    }

    /// A task that is cut short is kept on a branch, and begins anew another night.
    fn wants_last_hand_off(&self) -> bool {
        !self.progress.is_task()
    }

    fn continues_after_decline(&self) -> bool {
        !self.keeps_asking
    }
}

/// The policy of a job between two tasks: it waits, and types nothing.
pub struct NoTask;

impl Policy for NoTask {
    fn after_turn(&self, _: &Tally) -> Decision {
        Decision::Later
    }

    fn after_step(&self, _: &Tally) -> Option<StopReason> {
        None
    }

    fn before_cycle(&self, _: &Tally) -> Option<StopReason> {
        None
    }

    fn after_cycle(&self, _: &Tally) -> Option<StopReason> {
        None
    }

    fn kickstart(&self, _: Memory) -> Option<String> {
        None
    }

    fn needs_kickstart(&self) -> bool {
        false
    }

    fn wants_last_hand_off(&self) -> bool {
        false
    }
}
