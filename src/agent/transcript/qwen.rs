//! Qwen Code's transcript. It has no entry for the end of a turn, which is a reply that calls no tool.

use serde_json::Value;

use super::{TranscriptFact, blocks, text_of};
use crate::agent::failure::http_kind;
use crate::agent::fields::{sum_of, text_at};
use crate::agent::print_reply::Spent;
use crate::agent::signal::Signal;

pub(super) fn facts(entry: &Value) -> Vec<TranscriptFact> {
    let event = &entry["systemPayload"]["uiEvent"];
    let signal = match text_at(entry, "type") {
        "assistant" => return reply(entry),
        "user" => Signal::prompt(&text_of(&entry["message"]["parts"])),
        "tool_result" if entry["toolCallResult"]["status"] == "cancelled" => {
            Signal::TurnInterrupted
        }
        "system" if is_failure_of_a_turn(event) => {
            let message = text_at(event, "error_message");
            Signal::failure(http_kind(event["status_code"].as_u64(), message), message)
        }
        _ => return Vec::new(),
    };
    vec![TranscriptFact::Turn(signal)]
}

/// The agent also makes requests of its own, for titles and suggestions. Only a turn's id holds these marks.
fn is_failure_of_a_turn(event: &Value) -> bool {
    event["event.name"] == "qwen-code.api_error" && text_at(event, "prompt_id").contains("########")
}

fn reply(entry: &Value) -> Vec<TranscriptFact> {
    let (parts, usage) = (&entry["message"]["parts"], &entry["usageMetadata"]);
    let total = sum_of(usage, &["totalTokenCount"]);
    let tokens = total.saturating_sub(sum_of(usage, &["cachedContentTokenCount"]));
    let mut facts = vec![
        TranscriptFact::Spent(Spent {
            tokens,
            ..Spent::default()
        }),
        TranscriptFact::ContextTokens(total),
    ];
    let window = entry["contextWindowSize"].as_u64();
    facts.extend(window.map(TranscriptFact::ContextWindow));
    facts.extend(Signal::reply(&text_of(parts)).map(TranscriptFact::Turn));
    let call = blocks(parts).iter().find_map(|it| it.get("functionCall"));
    facts.push(match call {
        Some(call) => TranscriptFact::ToolCall {
            is_plan: call["name"] == "exit_plan_mode",
        },
        None => TranscriptFact::Turn(Signal::TurnEnded),
    });
    facts
}
