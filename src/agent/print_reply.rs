//! What an agent's *print mode*, which answers one prompt and exits, has printed: the answer, and what it cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::{claude_tokens, text_at};
use crate::time::Timestamp;
use crate::verdict::is_default;

/// What a model was paid for some work. A figure that the agent does not give is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    /// Input and output tokens, without those that were read from a cache.
    pub tokens: u64,
    /// In US dollars.
    pub cost: f64,
    /// A verifier or an AI check did not say what it cost, so `cost` is too low.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unpriced: bool,
    /// A verifier or an AI check met this limit, and was served with paid credits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paid_past: Option<UsageLimit>,
}

impl Spent {
    pub fn add(&mut self, more: Self) {
        self.tokens = self.tokens.saturating_add(more.tokens);
        self.cost += more.cost;
        self.unpriced |= more.unpriced;
        self.paid_past = more.paid_past.or(self.paid_past);
    }
}

/// The account's quota is used up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UsageLimit {
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
}

#[derive(Debug, PartialEq)]
pub struct PrintReply {
    pub text: String,
    /// The text is the agent's report of an error, and not the model's.
    pub is_error: bool,
    pub spent: Spent,
}

impl PrintReply {
    /// Reads Claude Code's JSON: its result alone, or its messages in a list or a stream. Any other output is the answer itself.
    pub fn read(stdout: &str, stderr: &str) -> Self {
        let stream = serde_json::Deserializer::from_str(stdout).into_iter();
        let mut messages: Vec<Value> = stream.map_while(Result::ok).collect();
        if let [Value::Array(list)] = &mut messages[..] {
            messages = std::mem::take(list);
        }
        let paid_past = messages.iter().rev().find_map(limit_paid_past);
        let Some(result) = messages.iter().rfind(|message| message["type"] == "result") else {
            let tokens = tokens_used(stderr).unwrap_or(0);
            return Self {
                text: stdout.into(),
                is_error: false,
                spent: Spent {
                    tokens,
                    cost: 0.0,
                    unpriced: true,
                    paid_past,
                },
            };
        };
        Self {
            text: text_at(result, "result").into(),
            is_error: result["is_error"] == true,
            spent: Spent {
                tokens: claude_tokens(&result["usage"]),
                cost: result["total_cost_usd"].as_f64().unwrap_or(0.0),
                unpriced: !result["total_cost_usd"].is_number(),
                paid_past,
            },
        }
    }
}

/// What a line of Claude Code's stream means to one who waits for the answer.
#[derive(Debug, PartialEq)]
pub enum StreamLine {
    /// A step on the way, such as a tool's output.
    Progress,
    OnCredits,
    Other,
}

impl StreamLine {
    pub fn of(line: &[u8]) -> Self {
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        if limit_paid_past(&message).is_some() {
            Self::OnCredits
        } else if message["type"].is_string() && message["type"] != "result" {
            Self::Progress
        } else {
            Self::Other
        }
    }
}

fn limit_paid_past(message: &Value) -> Option<UsageLimit> {
    let limit = &message["rate_limit_info"];
    let seconds = limit["resetsAt"].as_i64();
    (limit["isUsingOverage"] == true).then(|| UsageLimit {
        resets_at: seconds.and_then(|seconds| Timestamp::from_second(seconds).ok()),
    })
}

/// Codex ends its log with `tokens used` and a number.
fn tokens_used(stderr: &str) -> Option<u64> {
    let (_, after) = stderr.rsplit_once("\ntokens used")?;
    let number = after.trim_start_matches([':', ' ', '\n']).lines().next()?;
    number.replace([',', '.', ' ', '\u{202f}'], "").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_json_result_gives_the_answer_and_its_cost() {
        let result = r#"{"type": "result", "result": "PASS", "is_error": false, "total_cost_usd": 0.5, "usage":
            {"input_tokens": 100, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 9000, "output_tokens": 3}}"#;
        for stdout in [
            result.into(),
            format!("[{{}}, {result}]"),
            format!("{{}}\n{result}\n"),
        ] {
            let PrintReply { text, spent, .. } = PrintReply::read(&stdout, "");
            assert_eq!((&*text, spent.tokens, spent.cost), ("PASS", 123, 0.5));
            assert!(!spent.unpriced);
        }
    }

    #[test]
    fn other_output_is_the_answer_itself() {
        let verdict = r#"{"verdict": "pass"}"#;
        let reply = PrintReply::read(verdict, "codex\nPASS\ntokens used\n9,120\n");
        assert_eq!((&*reply.text, reply.spent.tokens), (verdict, 9120));
        assert!(reply.spent.unpriced);
    }
}
