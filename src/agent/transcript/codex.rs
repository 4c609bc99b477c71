//! Codex's transcript, which it calls a rollout file.

use serde_json::Value;

use super::{TokenCounter, TranscriptFact, quota_window, text_of};
use crate::agent::failure::http_kind;
use crate::agent::fields::{sum_of, text_at};
use crate::agent::signal::Signal;
use crate::verdict::{Kind, QuotaWindow};

const ACCOUNT_BUCKET: &str = "codex";

pub(super) fn facts(
    entry: &Value,
    counter: &mut TokenCounter,
    model: &mut Option<String>,
) -> Vec<TranscriptFact> {
    if entry["type"] == "turn_context" {
        *model = entry["payload"]["model"].as_str().map(String::from);
    }
    if entry["type"] != "event_msg" {
        return Vec::new();
    }
    let event = &entry["payload"];
    let signals = match text_at(event, "type") {
        "token_count" => return usage(event, counter, model.as_deref()),
        "task_started" => vec![Signal::TurnBegan],
        "user_message" => vec![Signal::prompt(text_at(event, "message"))],
        "item_completed" if event["item"]["type"] == "UserMessage" => {
            vec![Signal::prompt(&text_of(&event["item"]["content"]))]
        }
        "turn_aborted" => vec![Signal::TurnInterrupted],
        "task_complete" if event["error"].is_object() => vec![failure(&event["error"])],
        "task_complete" => {
            let reply = Signal::reply(text_at(event, "last_agent_message"));
            reply.into_iter().chain([Signal::TurnEnded]).collect()
        }
        _ => Vec::new(),
    };
    signals.into_iter().map(TranscriptFact::Turn).collect()
}

fn failure(error: &Value) -> Signal {
    let (message, reason) = (text_at(error, "message"), &error["codex_error_info"]);
    let kind = match reason.as_str() {
        // An API key without credit has the same reason as a plan at its limit.
        Some("usage_limit_exceeded") if message.contains("billing") => Some(Kind::Billing),
        Some("usage_limit_exceeded") => Some(Kind::Quota),
        Some("context_window_exceeded") => Some(Kind::Context),
        Some("unauthorized") => Some(Kind::Auth),
        Some("server_overloaded" | "internal_server_error") => Some(Kind::Api),
        _ => {
            let details = reason.as_object().and_then(|it| it.values().next());
            let status = details.and_then(|it| it["http_status_code"].as_u64());
            http_kind(status, message)
        }
    };
    Signal::failure(kind, message)
}

fn usage(event: &Value, counter: &mut TokenCounter, model: Option<&str>) -> Vec<TranscriptFact> {
    let (info, limits) = (&event["info"], &event["rate_limits"]);
    let uncached = |usage: &Value| {
        sum_of(usage, &["input_tokens", "output_tokens"])
            .saturating_sub(sum_of(usage, &["cached_input_tokens"]))
    };
    let mut facts = Vec::new();
    if info.is_object() {
        let (total, last) = (&info["total_token_usage"], &info["last_token_usage"]);
        facts.push(counter.count("total", uncached(total), uncached(last)));
        facts.extend(
            last["total_tokens"]
                .as_u64()
                .map(TranscriptFact::ContextTokens),
        );
        let window = info["model_context_window"].as_u64();
        facts.extend(window.map(TranscriptFact::ContextWindow));
    }
    let quota = bucket(limits, model);
    if !quota.is_empty() {
        facts.push(TranscriptFact::Quota(quota));
    }
    facts
}

/// The windows of one *bucket*. Besides the account's own, there are buckets for single models.
fn bucket(limits: &Value, model: Option<&str>) -> Vec<QuotaWindow> {
    let keys = ["primary", "secondary"].into_iter();
    let mut windows: Vec<_> = keys.filter_map(|key| window(key, &limits[key])).collect();
    // Codex turns to an account's credits without a word, on its screen or here.
    let has_credits = limits["credits"]["has_credits"] == true;
    for window in &mut windows {
        window.paid = has_credits && window.is_full();
    }
    let id = text_at(limits, "limit_id");
    if id.is_empty() || id == ACCOUNT_BUCKET {
        return windows;
    }
    // A bucket that the work does not draw on must not pass for the quota, nor hold the work back.
    let is_in_use = match (limits["limit_name"].as_str(), model) {
        (Some(name), Some(model)) => name.eq_ignore_ascii_case(model),
        _ => windows.iter().any(|window| window.used_percent > 0.0),
    };
    if !is_in_use {
        return Vec::new();
    }
    for window in &mut windows {
        window.name = format!("{id} {}", window.name);
    }
    windows
}

fn window(key: &str, fields: &Value) -> Option<QuotaWindow> {
    let name = match fields["window_minutes"].as_u64() {
        Some(300) => "five_hour".into(),
        Some(10_080) => "weekly".into(),
        Some(minutes) => format!("{minutes}m"),
        None => key.to_owned(),
    };
    quota_window(&name, &fields["used_percent"], &fields["resets_at"])
}
