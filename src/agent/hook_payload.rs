//! What the JSON that Claude Code passes to a hook or to its status line means.

use serde_json::Value;

use super::failure::claude_kind;
use super::fields::text_at;
use super::signal::{Signal, Usage};
use super::transcript::{PLAN_TOOL, quota_window};

impl Signal {
    /// The event that a hook's payload reports, if it is of interest.
    pub fn from_payload(payload: &Value) -> Option<Self> {
        let field = |key| text_at(payload, key);
        match (field("hook_event_name"), field("notification_type")) {
            // The turn goes on when the subagent reports back.
            ("Stop", _) if has_running_subagent(payload) => None,
            ("Stop", _) => Some(Self::TurnEnded),
            ("StopFailure", _) => {
                let message = field("last_assistant_message");
                Some(Self::failure(claude_kind(field("error"), message), message))
            }
            ("Interrupt", _) => Some(Self::TurnInterrupted),
            ("SessionStart", _) if field("source") == "clear" => Some(Self::Cleared),
            ("UserPromptSubmit", _) => Some(Self::prompt(field("prompt"))),
            ("PermissionRequest", _) if field("tool_name") != PLAN_TOOL => Some(Self::DialogOpened),
            ("Notification", "elicitation_dialog") => Some(Self::DialogOpened),
            ("Notification", "idle_prompt") => Some(Self::IdlePrompt),
            _ => None,
        }
    }

    /// All that a payload says, with its event last.
    pub fn all_from_payload(payload: &Value) -> Vec<Self> {
        let (event, conversation) = (Self::from_payload(payload), text_at(payload, "session_id"));
        let mut signals = Vec::new();
        let usage = usage(payload);
        if usage != Usage::default() {
            signals.push(Self::Usage(Usage {
                meter: format!("cost of {conversation}"),
                ..usage
            }));
        }
        match event {
            // A conversation can be resumed only once it has had a prompt.
            Some(Self::PromptSubmitted(_)) if !conversation.is_empty() => {
                signals.push(Self::Conversation(conversation.into()));
            }
            Some(Self::TurnEnded) => {
                let reply = Self::reply(text_at(payload, "last_assistant_message"));
                signals.extend(reply.map(Self::shortened));
            }
            _ => {}
        }
        signals.extend(event);
        signals
    }
}

fn has_running_subagent(payload: &Value) -> bool {
    let mut tasks = payload["background_tasks"].as_array().into_iter().flatten();
    tasks.any(|task| {
        matches!(text_at(task, "type"), "subagent" | "workflow") && task["status"] == "running"
    })
}

/// A hook knows only the model's window. The status line also has the cost, the quota and the context in use.
fn usage(payload: &Value) -> Usage {
    let context = &payload["context_window"];
    let windows = [("five_hour", "five_hour"), ("seven_day", "weekly")];
    let quota = windows.into_iter().filter_map(|(key, name)| {
        let window = &payload["rate_limits"][key];
        quota_window(name, &window["used_percentage"], &window["resets_at"])
    });
    Usage {
        cost: payload["cost"]["total_cost_usd"].as_f64(),
        context_percent: context["used_percentage"].as_f64().map(|it| it as u64),
        context_window: context["context_window_size"].as_u64(),
        quota: quota.collect(),
        ..Usage::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::verdict::Kind;

    #[test]
    fn the_reply_comes_before_the_end_of_the_turn() {
        let stop = json!({"hook_event_name": "Stop", "last_assistant_message": "Done.\n"});
        assert_eq!(
            Signal::all_from_payload(&stop),
            [Signal::Reply("Done.".into()), Signal::TurnEnded]
        );
    }

    #[test]
    fn a_running_subagent_keeps_the_turn_open_but_a_shell_does_not() {
        for (kind, event) in [
            ("subagent", None),
            ("workflow", None),
            ("shell", Some(Signal::TurnEnded)),
        ] {
            let tasks = json!([{"type": kind, "status": "running"}]);
            let stop = json!({"hook_event_name": "Stop", "background_tasks": tasks});
            assert_eq!(Signal::from_payload(&stop), event);
        }
    }

    #[test]
    fn a_failure_names_its_kind_and_is_no_reply() {
        let message = "You've hit your 5-hour limit · resets 3:23pm (UTC)";
        let payload = json!({"hook_event_name": "StopFailure", "error": "rate_limit", "last_assistant_message": message});
        assert_eq!(
            Signal::all_from_payload(&payload),
            [Signal::failure(Some(Kind::Quota), message)]
        );
    }

    #[test]
    fn the_status_line_gives_cost_context_and_quota() {
        let payload = json!({
            "session_id": "a",
            "cost": {"total_cost_usd": 0.0632},
            "context_window": {"context_window_size": 1_000_000, "used_percentage": 3},
            "rate_limits": {
                "five_hour": {"used_percentage": 42, "resets_at": 1_798_218_699},
                "seven_day": {"used_percentage": 13.5},
            },
        });
        assert_eq!(
            json!(Signal::all_from_payload(&payload)),
            json!([{"usage": {
                "meter": "cost of a", "tokens": null, "cost": 0.0632,
                "context_percent": 3, "context_window": 1_000_000,
                "quota": [
                    {"name": "five_hour", "used_percent": 42.0, "resets_at": "2026-12-25T17:11:39Z"},
                    {"name": "weekly", "used_percent": 13.5, "resets_at": null},
                ],
            }}])
        );
    }

    #[test]
    fn a_payload_of_another_shape_says_nothing() {
        for payload in [json!(null), json!([1]), json!({"cost": "much"})] {
            assert_eq!(Signal::all_from_payload(&payload), []);
        }
    }
}
