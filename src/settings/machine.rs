//! The settings that the machine reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlanChoice;
use crate::time::Period;

/// How the default kickstart begins.
pub const READ_HAND_OFF: &str =
    "Read {handoff_file} and carry on with the work from where it leaves off.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AiMode {
    Off,
    WhenUnsure,
    Always,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    /// Whether the machine starts at all.
    pub enabled: bool,
    /// Asks for the hand-off.
    pub update_prompt: String,
    /// Sets the agent to work again; empty for none. `{task}` restates `--prompt`, and `{ending}` says how to signal
    /// that the work is done or blocked.
    pub kickstart_prompt: String,
    /// Resumes a turn that a limit, an error or an interrupt cut short.
    pub continue_prompt: String,
    /// Tells the agent why its dialog was declined.
    pub decline_prompt: String,
    /// The file that `{handoff_file}` in a prompt stands for. Changing it is not progress.
    pub handoff_file: String,
    pub send_clear: bool,
    pub send_init: bool,
    /// Skips clear and init while less than this percentage of the context is known to be used; 0 never skips.
    pub skip_clear_below: u8,
    /// The context's size in tokens, for an agent that does not report it; 0 for unknown.
    pub context_size: u64,
    /// How long an idle screen must stay still before the turn counts as over.
    pub completion_confirm: Period,
    /// The same, once the agent has signalled that the turn is over.
    pub hook_confirm: Period,
    /// How long the screen must stay idle to overrule a signal that a turn is running.
    pub signal_timeout: Period,
    pub inter_step_delay: Period,
    /// How long new work may take to show after init, and make the kickstart needless.
    pub init_grace: Period,
    /// How long an unknown screen must stay still before anything is done about it.
    pub no_output_timeout: Period,
    /// How long to wait for a sign that the clear worked.
    pub clear_fallback: Period,
    /// How long an unchanged screen takes to prove that a prompt did not arrive.
    pub delivery_timeout: Period,
    /// How long a person's last key holds the loop.
    pub typing_hold: Period,
    /// How long a person's interrupt holds the loop, unless they send a prompt.
    pub interrupt_hold: Period,
    /// How long a permission dialog or a question waits for a person before it is declined; 0 waits for ever.
    pub decline_after: Period,
    /// How long a cycle waits for background shells.
    pub background_wait: Period,
    pub auto_accept: bool,
    pub auto_accept_delay: Period,
    pub plan_choice: PlanChoice,
    pub ai_idle_check: AiMode,
    pub ai_plan_check: AiMode,
    pub ai_idle_timeout: Period,
    pub ai_plan_timeout: Period,
    /// The rest after a WORKING answer.
    pub ai_idle_cooldown: Period,
    /// The rest after a NOT_PLAN_MODE answer.
    pub ai_plan_cooldown: Period,
    /// 0 for no cap.
    pub max_cycles: u32,
    /// 0 for no cap.
    pub max_duration: Period,
    /// Cycles in a row that may leave the work tree unchanged; 0 for no breaker.
    pub max_idle_cycles: u32,
    /// Whether the agent's own word that it is done or blocked ends the run.
    pub done_signal: bool,
    pub limit_grace: Period,
    /// Added to `limit_grace` if the agent says that it will continue by itself at the reset.
    pub limit_armed_grace: Period,
    /// The first wait at a limit that shows no reset time. It doubles, up to an hour.
    pub limit_probe: Period,
    /// The first wait after an API error. It doubles, up to 15 minutes.
    pub error_backoff: Period,
    pub max_error_retries: u32,
    /// Warns after this long without progress in a turn; 0 never warns.
    pub hung_warning: Period,
    /// Interrupts after this long without progress in a turn; 0 never interrupts.
    pub hung_interrupt: Period,
    pub max_hung_recoveries: u32,
    /// How often an agent that codeman started is started again.
    pub max_restarts: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            enabled: true,
            update_prompt: "Your context is about to be cleared. Write a hand-off to {handoff_file}, keeping what \
                still holds in it: the task, what is done, what is left, and the next step. Then stop."
                .into(),
            kickstart_prompt: format!("{READ_HAND_OFF}{{task}}{{ending}}"),
            continue_prompt: "Continue with the work that was interrupted.".into(),
            decline_prompt: "Nobody is here to answer, so that request was declined. Do not reach for the same \
                effect in another way. Do what you can without it, and note in your reply what is left for a person."
                .into(),
            handoff_file: "HANDOFF.md".into(),
            send_clear: true,
            send_init: true,
            skip_clear_below: 0,
            context_size: 0,
            completion_confirm: Period::seconds(3),
            hook_confirm: Period::millis(300),
            signal_timeout: Period::minutes(2),
            inter_step_delay: Period::millis(500),
            init_grace: Period::millis(500),
            no_output_timeout: Period::seconds(30),
            clear_fallback: Period::seconds(10),
            delivery_timeout: Period::seconds(15),
            typing_hold: Period::seconds(10),
            interrupt_hold: Period::minutes(5),
            decline_after: Period::ZERO,
            background_wait: Period::minutes(10),
            auto_accept: true,
            auto_accept_delay: Period::seconds(3),
            plan_choice: PlanChoice::default(),
            ai_idle_check: AiMode::Off,
            ai_plan_check: AiMode::Off,
            ai_idle_timeout: Period::seconds(90),
            ai_plan_timeout: Period::seconds(60),
            ai_idle_cooldown: Period::minutes(3),
            ai_plan_cooldown: Period::seconds(30),
            max_cycles: 100,
            max_duration: Period::minutes(12 * 60),
            max_idle_cycles: 3,
            done_signal: true,
            limit_grace: Period::minutes(1),
            limit_armed_grace: Period::minutes(4),
            limit_probe: Period::minutes(5),
            error_backoff: Period::seconds(15),
            max_error_retries: 8,
            hung_warning: Period::minutes(15),
            hung_interrupt: Period::ZERO,
            max_hung_recoveries: 3,
            max_restarts: 3,
        }
    }
}

impl Config {
    /// Whether this prompt tells the agent to read or write the hand-off file.
    pub fn mentions_hand_off_file(&self, prompt: &str) -> bool {
        self.filled(prompt)
            .contains(self.handoff_file.trim_start_matches("./"))
    }

    pub fn names_hand_off_file(&self) -> bool {
        self.mentions_hand_off_file(&self.update_prompt)
    }

    /// One of the prompts, as it is typed.
    pub fn filled(&self, prompt: &str) -> String {
        prompt.replace("{handoff_file}", &self.handoff_file)
    }
}
