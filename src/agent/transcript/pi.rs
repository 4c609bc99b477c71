//! pi's transcript. It is first written when the first reply is complete.

use serde_json::Value;

use super::{TranscriptFact, text_of};
use crate::agent::failure::http_kind;
use crate::agent::fields::{sum_of, text_at};
use crate::agent::print_reply::Spent;
use crate::agent::signal::Signal;

pub(super) fn facts(entry: &Value) -> Vec<TranscriptFact> {
    let message = &entry["message"];
    let text = text_of(&message["content"]);
    match text_at(message, "role") {
        "user" => vec![TranscriptFact::Turn(Signal::prompt(&text))],
        "assistant" => reply(message, &text),
        _ => Vec::new(),
    }
}

fn reply(message: &Value, text: &str) -> Vec<TranscriptFact> {
    let usage = &message["usage"];
    let mut facts = vec![
        TranscriptFact::Spent(Spent {
            tokens: sum_of(usage, &["input", "output", "cacheWrite"]),
            cost: usage["cost"]["total"].as_f64().unwrap_or(0.0),
            ..Spent::default()
        }),
        TranscriptFact::ContextTokens(sum_of(usage, &["totalTokens"])),
    ];
    facts.extend(Signal::reply(text).map(TranscriptFact::Turn));
    facts.push(match text_at(message, "stopReason") {
        "toolUse" => TranscriptFact::ToolCall { is_plan: false },
        "aborted" => TranscriptFact::Turn(Signal::TurnInterrupted),
        "stop" | "length" => TranscriptFact::Turn(Signal::TurnEnded),
        "error" => {
            let error = text_at(message, "errorMessage");
            let status = error.split(' ').next().and_then(|it| it.parse().ok());
            TranscriptFact::Turn(Signal::failure(http_kind(status, error), error))
        }
        _ => return facts,
    });
    facts
}
