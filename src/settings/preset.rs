//! Starting points for common ways of working.

use super::Settings;
use crate::time::Period;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Preset {
    /// One agent on one task, for an hour
    SoloWork,
    /// An agent that runs subagents: patient, for four hours
    SubagentWorkflow,
    /// The lead of an agent team: very patient, for eight hours
    TeamLead,
    /// Works through @fix_plan.md and says when it is done, for eight hours
    RalphTodo,
    /// Unattended for eight hours
    OvernightAutonomous,
}

impl Preset {
    pub fn apply(self, settings: &mut Settings) {
        let config = &mut settings.machine;
        let (confirm, delay, hours, also_hand_off, also_kickstart) = match self {
            Self::SoloWork => (3, 2, 1, "", ""),
            Self::SubagentWorkflow => (
                45,
                3,
                4,
                " First collect the results of your subagents, and include them.",
                " Keep coordinating subagents for what is left.",
            ),
            Self::TeamLead => (
                90,
                5,
                8,
                " Include the task list and what each teammate is doing.",
                " Look at your inbox, and give open tasks to idle teammates.",
            ),
            Self::RalphTodo => (
                8,
                3,
                8,
                " Also tick off the finished tasks in the file named @fix_plan.md.",
                " Take the next open task in the file named @fix_plan.md.",
            ),
            Self::OvernightAutonomous => (
                10,
                3,
                8,
                "",
                " Nobody is watching: decide for yourself, and commit as you go.",
            ),
        };
        config.completion_confirm = Period::seconds(confirm);
        config.hook_confirm = config.completion_confirm;
        config.inter_step_delay = Period::seconds(delay);
        config.max_duration = Period::minutes(hours * 60);
        config.update_prompt.push_str(also_hand_off);
        config.kickstart_prompt.push_str(also_kickstart);
    }
}
