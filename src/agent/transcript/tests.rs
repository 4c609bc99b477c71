//! Transcripts that the real agents wrote in the rig, less their longest entries.

use serde_json::json;

use super::*;
use crate::verdict::name_of;

fn facts(dialect: Dialect, name: &str) -> Vec<TranscriptFact> {
    let path = format!(
        "{}/tests/fixtures/transcripts/{name}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    let mut parser = TranscriptParser::new(dialect);
    let text = std::fs::read_to_string(path).unwrap();
    let entries = text.lines().filter_map(|line| parser.read(line.as_bytes()));
    entries.flat_map(|(_, facts)| facts).collect()
}

/// The start of each prompt, and how its turn ended.
fn turns(facts: &[TranscriptFact]) -> String {
    let word = |fact: &TranscriptFact| match fact {
        TranscriptFact::Turn(Signal::PromptSubmitted(text)) => {
            Some(format!("{}:", text.lines().next()?.replace("x %%", "")))
        }
        TranscriptFact::Turn(Signal::TurnEnded) => Some("ended".into()),
        TranscriptFact::Turn(Signal::TurnInterrupted) => Some("interrupted".into()),
        TranscriptFact::Turn(Signal::TurnFailed { kind, .. }) => Some(name_of(kind)),
        _ => None,
    };
    facts.iter().filter_map(word).collect::<Vec<_>>().join(" ")
}

fn spent(facts: &[TranscriptFact]) -> Spent {
    let mut spent = Spent::default();
    for fact in facts {
        if let TranscriptFact::Spent(more) = fact {
            spent.add(*more);
        }
    }
    spent
}

#[test]
fn claude_code_tells_prompts_from_commands_and_names_its_failures() {
    assert_eq!(
        turns(&facts(Dialect::Claude, "claude-2.1.358")),
        "hello: ended bash:1: ended permission: interrupted stream:9: interrupted error: api \
         subagent:2: ended <task-notification>: ended background:8: ended <task-notification>: ended \
         toolong: context again: ended limit:600: quota"
    );
}

#[test]
fn claude_codes_tokens_count_once_for_each_reply_and_without_the_cache() {
    let mut parser = TranscriptParser::new(Dialect::Claude);
    let mut facts = Vec::new();
    for (id, output) in [("a", 1), ("a", 30), ("b", 5)] {
        let usage =
            json!({"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": output});
        let entry = json!({"type": "assistant", "timestamp": "2026-01-01T00:00:00Z", "message": {"id": id, "usage": usage}});
        facts.extend(parser.read(entry.to_string().as_bytes()).unwrap().1);
    }
    assert_eq!(spent(&facts).tokens, 130 + 105);
    assert_eq!(facts.last(), Some(&TranscriptFact::ContextTokens(1005)));
}

#[test]
fn codex_gives_its_turns_its_tokens_and_its_quota() {
    let all = facts(Dialect::Codex, "codex-0.177.3");
    assert_eq!(
        turns(&all),
        "hello: ended bash:1: ended stream:9: interrupted auth: auth"
    );
    // The interrupted turn repeats the total of the three requests before it.
    assert_eq!(spent(&all).tokens, 27_360);
    assert!(all.contains(&TranscriptFact::ContextWindow(258_400)));
    let is_quota = |fact: &TranscriptFact| {
        matches!(fact, TranscriptFact::Quota(windows)
            if windows[0].name == "five_hour" && windows[0].used_percent == 42.5 && windows[0].resets_at.is_some())
    };
    assert!(all.iter().any(is_quota));

    let limited = facts(Dialect::Codex, "codex-0.177.3-limit");
    assert_eq!(turns(&limited), "again: ended limit:600: quota");
}

/// The name, the share and the `paid` of each window that a turn on the model `big` gives for these limits.
fn codex_windows(limits: Value) -> Vec<(String, f64, bool)> {
    let mut parser = TranscriptParser::new(Dialect::Codex);
    let mut read = |kind: &str, payload: Value| {
        let entry = json!({"type": kind, "timestamp": "2026-01-01T00:00:00Z", "payload": payload});
        parser.read(entry.to_string().as_bytes()).unwrap().1
    };
    read("turn_context", json!({"model": "big"}));
    let count = json!({"type": "token_count", "rate_limits": limits});
    match read("event_msg", count).pop() {
        Some(TranscriptFact::Quota(windows)) => (windows.into_iter())
            .map(|window| (window.name, window.used_percent, window.paid))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_second_bucket_of_codex_never_stands_in_for_the_accounts() {
    for (id, name, used, window) in [
        (Some("codex"), None, 0.0, Some("five_hour")),
        (None, None, 85.0, Some("five_hour")),
        (Some("other"), None, 0.0, None),
        (Some("other"), None, 5.0, Some("other five_hour")),
        (Some("other"), Some("Small"), 100.0, None),
        (Some("other"), Some("Big"), 0.0, Some("other five_hour")),
    ] {
        let primary = json!({"used_percent": used, "window_minutes": 300});
        let limits = json!({"limit_id": id, "limit_name": name, "primary": primary});
        let expected = Vec::from_iter(window.map(|name| (name.to_owned(), used, false)));
        assert_eq!(codex_windows(limits), expected);
    }
}

#[test]
fn codex_is_on_credits_if_it_has_some_and_a_window_is_full() {
    for (used, has_credits, paid) in [(100, true, true), (99, true, false), (100, false, false)] {
        let limits =
            json!({"secondary": {"used_percent": used}, "credits": {"has_credits": has_credits}});
        assert_eq!(codex_windows(limits)[0].2, paid);
    }
}

#[test]
fn pi_gives_its_turns_and_their_cost() {
    let all = facts(Dialect::Pi, "pi-0.73.1");
    assert_eq!(
        turns(&all),
        "hello: ended bash:1: ended stream:9: interrupted auth: auth"
    );
    let Spent { tokens, cost, .. } = spent(&all);
    assert_eq!((tokens, (cost * 1000.0).round()), (42_880, 224.0));
}

#[test]
fn qwen_code_ends_a_turn_with_a_reply_that_calls_no_tool() {
    let all = facts(Dialect::Qwen, "qwen-0.24.4");
    assert_eq!(turns(&all), "bash:1: stream:9: ended auth: auth");
    assert_eq!(spent(&all).tokens, 19_840);
}

#[test]
fn an_entry_of_another_dialect_or_of_none_says_nothing_of_turns() {
    assert_eq!(facts(Dialect::Codex, "claude-2.1.358"), []);
    assert_eq!(facts(Dialect::Claude, "pi-0.73.1"), []);
    for line in ["", "{\"timestamp\": \"2026", "[1]", "{\"timestamp\": 5}"] {
        assert_eq!(
            TranscriptParser::new(Dialect::Pi).read(line.as_bytes()),
            None
        );
    }
}
