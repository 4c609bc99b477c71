//! Claude Code's transcript. Each block of a reply is an entry of its own, and repeats the reply's usage.

use serde_json::Value;

use super::{TokenCounter, TranscriptFact, blocks, text_of};
use crate::agent::failure::claude_kind;
use crate::agent::fields::{claude_tokens, sum_of, text_at};
use crate::agent::signal::Signal;

/// The tool whose dialog asks for a plan's approval.
pub const PLAN_TOOL: &str = "ExitPlanMode";

/// How the user's entries start that record a slash command or a shell command, and not a prompt.
const LOCAL_TAGS: [&str; 3] = ["<command-", "<local-command-", "<bash-"];

pub(super) fn facts(entry: &Value, counter: &mut TokenCounter) -> Vec<TranscriptFact> {
    let mut facts = match text_at(entry, "type") {
        "user" => Vec::from_iter(user(entry).map(TranscriptFact::Turn)),
        "assistant" => assistant(entry, counter),
        "system" if entry["subtype"] == "turn_duration" => {
            vec![TranscriptFact::Turn(Signal::TurnEnded)]
        }
        _ => Vec::new(),
    };
    // A subagent's entry says nothing of the turn, but its tokens are paid for.
    if entry["isSidechain"] == true {
        facts.retain(|fact| matches!(fact, TranscriptFact::Spent(_)));
    }
    facts
}

fn user(entry: &Value) -> Option<Signal> {
    let content = &entry["message"]["content"];
    let text = text_of(content);
    if text.starts_with("[Request interrupted") {
        return Some(Signal::TurnInterrupted);
    }
    let is_prompt = !text.is_empty()
        && entry["isMeta"] != true
        && entry["isCompactSummary"] != true
        && !blocks(content).iter().any(|it| it["type"] == "tool_result")
        && !LOCAL_TAGS.iter().any(|tag| text.starts_with(tag));
    is_prompt.then(|| Signal::prompt(&text))
}

fn assistant(entry: &Value, counter: &mut TokenCounter) -> Vec<TranscriptFact> {
    let message = &entry["message"];
    let text = text_of(&message["content"]);
    if entry["isApiErrorMessage"] == true {
        let kind = claude_kind(text_at(entry, "error"), &text);
        return vec![TranscriptFact::Turn(Signal::failure(kind, &text))];
    }
    // The agent itself wrote this, as it does when it resumes a conversation.
    if message["model"] == "<synthetic>" {
        return Vec::new();
    }
    let tokens = claude_tokens(&message["usage"]);
    let cached = sum_of(&message["usage"], &["cache_read_input_tokens"]);
    let mut facts = vec![
        counter.count(text_at(message, "id"), tokens, tokens),
        TranscriptFact::ContextTokens(tokens.saturating_add(cached)),
    ];
    facts.extend(Signal::reply(&text).map(TranscriptFact::Turn));
    for block in blocks(&message["content"]) {
        if block["type"] == "tool_use" {
            let is_plan = block["name"] == PLAN_TOOL;
            facts.push(TranscriptFact::ToolCall { is_plan });
        }
    }
    facts
}
