//! What the JSON payload of a hook means.

use serde_json::Value;

use super::signal::Signal;
use crate::text::head;

impl Signal {
    /// What a hook's JSON payload means to the machine, if anything.
    pub fn from_payload(payload: &Value) -> Option<Self> {
        let field = |key| payload[key].as_str().unwrap_or_default();
        match (field("hook_event_name"), field("notification_type")) {
            ("Stop", _) => Some(Self::TurnEnded),
            ("SessionStart", _) if field("source") == "clear" => Some(Self::Cleared),
            ("UserPromptSubmit", _) => Some(Self::PromptSubmitted(
                head(unwrapped(field("prompt")), 200).into(),
            )),
            ("PermissionRequest", _) if field("tool_name") != "ExitPlanMode" => {
                Some(Self::DialogOpened)
            }
            ("Notification", "elicitation_dialog") => Some(Self::DialogOpened),
            ("Notification", "idle_prompt") => Some(Self::IdlePrompt),
            _ => None,
        }
    }
}

/// A paste reaches the hook inside a tag.
fn unwrapped(prompt: &str) -> &str {
    let inside = prompt
        .trim_start()
        .strip_prefix("<pasted_content")
        .and_then(|rest| rest.split_once('>'));
    inside.map_or(prompt, |(_, text)| text).trim_start()
}
