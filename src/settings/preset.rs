//! Starting points for common ways of working.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Config, Settings};
use crate::time::Period;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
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
    /// What the user has set stays as it is.
    pub(super) fn apply(self, settings: &mut Settings) {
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
        let (config, defaults) = (&mut settings.machine, Config::default());
        for (key, period, value) in [
            (
                "completion_confirm",
                &mut config.completion_confirm,
                Period::seconds(confirm),
            ),
            (
                "hook_confirm",
                &mut config.hook_confirm,
                Period::seconds(confirm),
            ),
            (
                "inter_step_delay",
                &mut config.inter_step_delay,
                Period::seconds(delay),
            ),
            (
                "max_duration",
                &mut config.max_duration,
                Period::minutes(hours * 60),
            ),
        ] {
            if !settings.chosen.contains(key) {
                *period = value;
            }
        }
        if !settings.chosen.contains("update_prompt") {
            config.update_prompt = defaults.update_prompt + also_hand_off;
        }
        if !settings.chosen.contains("kickstart_prompt") {
            config.kickstart_prompt = defaults.kickstart_prompt + also_kickstart;
        }
    }
}
