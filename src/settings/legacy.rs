//! The camelCase keys of the original Codeman's respawn configuration.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Settings;

/// Keys that tune what codeman does differently, or that had no effect in the original either.
const WITHOUT_EFFECT: &[&str] = &[
    "idleTimeoutMs",
    "aiPlanCheckModel",
    "aiPlanCheckMaxContext",
    "stuckStateRecoveryMs",
    "adaptiveTimingEnabled",
    "adaptiveMinConfirmMs",
    "adaptiveMaxConfirmMs",
    "trackCycleMetrics",
    "minIdleConfidence",
    "confidenceWeightCompletion",
    "confidenceWeightSilence",
    "confidenceWeightTokens",
    "confidenceWeightNoWorking",
];

/// Our keys and values for one of the original's; `None` if it has no such key.
pub fn translate(
    key: &str,
    value: &Value,
    current: &Settings,
) -> Option<Result<Vec<(String, Value)>>> {
    let same = || Ok(value.clone());
    let counted = |unit| {
        value
            .as_u64()
            .map(|count| json!(format!("{count}{unit}")))
            .context("expected a whole number")
    };
    let switch = |on: Value, off: Value| {
        value
            .as_bool()
            .map(|it| if it { on } else { off })
            .context("expected true or false")
    };
    let (ours, value) = match key {
        _ if WITHOUT_EFFECT.contains(&key) => return Some(Ok(Vec::new())),
        "updatePrompt" => ("update_prompt", same()),
        "kickstartPrompt" => (
            "kickstart_prompt",
            if value.is_null() {
                Ok(json!(""))
            } else {
                same()
            },
        ),
        "sendClear" => ("send_clear", same()),
        "sendInit" => ("send_init", same()),
        "interStepDelayMs" => ("inter_step_delay", counted("ms")),
        "completionConfirmMs" => ("completion_confirm", counted("ms")),
        "noOutputTimeoutMs" => ("no_output_timeout", counted("ms")),
        "autoAcceptPrompts" => ("auto_accept", same()),
        "autoAcceptDelayMs" => ("auto_accept_delay", counted("ms")),
        "aiIdleCheckEnabled" => ("ai_idle_check", switch(json!("always"), json!("off"))),
        "aiPlanCheckEnabled" => ("ai_plan_check", switch(json!("always"), json!("off"))),
        "aiIdleCheckModel" => ("ai_model", same()),
        "aiIdleCheckMaxContext" => ("ai_context", same()),
        "aiIdleCheckTimeoutMs" => ("ai_idle_timeout", counted("ms")),
        "aiPlanCheckTimeoutMs" => ("ai_plan_timeout", counted("ms")),
        "aiIdleCheckCooldownMs" => ("ai_idle_cooldown", counted("ms")),
        "aiPlanCheckCooldownMs" => ("ai_plan_cooldown", counted("ms")),
        "stuckStateDetectionEnabled" => (
            "hung_warning",
            switch(json!(current.machine.hung_warning), json!(0)),
        ),
        "stuckStateWarningMs" => ("hung_warning", counted("ms")),
        "maxStuckRecoveries" => ("max_hung_recoveries", same()),
        "skipClearWhenLowContext" => {
            let threshold = Some(current.machine.skip_clear_below)
                .filter(|percent| *percent > 0)
                .unwrap_or(30);
            ("skip_clear_below", switch(json!(threshold), json!(0)))
        }
        "skipClearThresholdPercent" => ("skip_clear_below", same()),
        "durationMinutes" => ("max_duration", counted("m")),
        _ => return None,
    };
    Some(value.map(|value| vec![(ours.to_owned(), value)]))
}

/// The original has switches where we have a zero, so a switch has to be applied after the number that it governs.
pub fn is_switch(key: &str) -> bool {
    matches!(
        key,
        "stuckStateDetectionEnabled" | "skipClearWhenLowContext"
    )
}
