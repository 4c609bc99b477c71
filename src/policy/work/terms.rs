//! What the work in an agent's hands means for its machine's cycles.

use super::attempt::Attempt;
use crate::machine::{Memory, Point, Policy, StopReason, Tally};
use crate::policy::caps::reached_cap;
use crate::policy::kickstart::Kickstart;
use crate::policy::night;

const TASK_LEAD: &str = "This is one task of a longer list. Do only this one. You need not commit it or tick it off, \
    since that is done for you once it is verified. Stay on the git branch that you are on.";

pub struct Terms<'a> {
    /// `None` between two tasks, when the machine waits and types nothing.
    pub work: Option<&'a Attempt>,
    pub kickstart: Kickstart<'a>,
    pub keeps_asking: bool,
}

impl Terms<'_> {
    fn has_goal(&self) -> bool {
        self.work.is_some_and(|work| work.goal.is_some())
    }

    /// Whether the run ends with this work, as it does with a night or a goal.
    fn is_whole_run(&self) -> bool {
        self.work.is_some_and(|work| work.task.is_none())
    }
}

impl Policy for Terms<'_> {
    fn reason_to_stop(&self, point: Point, tally: &Tally) -> Option<StopReason> {
        let config = self.kickstart.config;
        match point {
            // A task that gets nowhere fails by its own bounds, and the run goes on.
            _ if !self.is_whole_run() => None,
            Point::BeforeCycle => reached_cap(config, tally),
            // The agent's word only starts the checks, and the last cycle's turn still gets them.
            _ if self.has_goal() => None,
            Point::AfterStep => night::stop_for(tally.claim, config),
            Point::AfterCycle => reached_cap(config, tally),
        }
    }

    fn kickstart(&self, memory: Memory) -> Option<String> {
        let work = self.work?;
        let words = self.kickstart.text(memory, !self.has_goal());
        let has_past = self.kickstart.briefing.is_some() || !self.kickstart.lacks_hand_off;
        match (&work.goal, &work.task) {
            (None, _) => (!words.trim().is_empty()).then_some(words),
            (Some(_), None) => work.brief(&words),
            (Some(_), Some(_)) if has_past => work.brief(&format!("{words} {TASK_LEAD}")),
            (Some(_), Some(_)) => work.brief(TASK_LEAD),
        }
    }

    fn needs_kickstart(&self) -> bool {
        self.has_goal() || self.work.is_some() && self.kickstart.briefing.is_some()
    }

    /// Only the kickstart tells a cleared agent its goal, or what `--prompt` gave.
    fn lets_init_stand_in(&self) -> bool {
        !self.has_goal() && self.kickstart.task.is_none()
    }

    /// A task that is cut short is kept on a branch, and begins anew another night.
    fn wants_last_hand_off(&self) -> bool {
        self.is_whole_run()
    }

    fn continues_after_decline(&self) -> bool {
        !self.keeps_asking
    }
}
