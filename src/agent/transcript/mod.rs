//! Reading the transcripts that agents write, in which each line is one JSON *entry*.
//!
//! Each dialect's file turns an entry into *facts* that name no agent. An entry of an unknown shape gives none.

mod claude;
mod codex;
mod pi;
mod qwen;

use serde_json::Value;

pub(super) use self::claude::PLAN_TOOL;
use super::fields::text_at;
use super::print_reply::Spent;
use super::program::Dialect;
use super::signal::Signal;
use crate::time::Timestamp;
use crate::verdict::QuotaWindow;

#[derive(Clone, Debug, PartialEq)]
pub enum TranscriptFact {
    /// A turn's prompt, start, reply or end.
    Turn(Signal),
    /// The model has called a tool, which may open a dialog.
    ToolCall {
        is_plan: bool,
    },
    /// More has been spent.
    Spent(Spent),
    /// The size of the newest request with its reply.
    ContextTokens(u64),
    ContextWindow(u64),
    Quota(Vec<QuotaWindow>),
}

/// Reads the entries of one transcript, in order.
#[derive(Debug)]
pub struct TranscriptParser {
    dialect: Dialect,
    counter: TokenCounter,
    /// That of the newest turn, in a dialect whose quota depends on it.
    model: Option<String>,
}

impl TranscriptParser {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            counter: TokenCounter::default(),
            model: None,
        }
    }

    /// When the entry was written, and what it says.
    pub fn read(&mut self, line: &[u8]) -> Option<(Timestamp, Vec<TranscriptFact>)> {
        let entry: Value = serde_json::from_slice(line).ok()?;
        let at = text_at(&entry, "timestamp").parse().ok()?;
        let facts = match self.dialect {
            Dialect::Claude => claude::facts(&entry, &mut self.counter),
            Dialect::Codex => codex::facts(&entry, &mut self.counter, &mut self.model),
            Dialect::Pi => pi::facts(&entry),
            Dialect::Qwen => qwen::facts(&entry),
        };
        Some((at, facts))
    }
}

/// Several entries can repeat one running total of tokens. This counts each token once.
#[derive(Debug, Default)]
struct TokenCounter {
    name: Option<String>,
    total: u64,
}

impl TokenCounter {
    /// `first` is what counts as new if this total has not been seen before.
    fn count(&mut self, name: &str, total: u64, first: u64) -> TranscriptFact {
        let tokens = match self.name.as_deref() == Some(name) {
            true => total.saturating_sub(self.total),
            false => first,
        };
        (self.name, self.total) = (Some(name.into()), total);
        TranscriptFact::Spent(Spent {
            tokens,
            ..Spent::default()
        })
    }
}

/// What the first entry of a transcript says of its conversation, in the dialects that have such an entry.
#[derive(Clone, Debug, PartialEq)]
pub struct TranscriptHeader {
    pub conversation: String,
    /// The folder that the agent works in.
    pub dir: String,
    /// It is the conversation on a terminal's screen, and not that of a subagent or of the print mode.
    pub is_main: bool,
}

impl TranscriptHeader {
    pub fn read(line: &[u8]) -> Option<Self> {
        let entry: Value = serde_json::from_slice(line).ok()?;
        let fields = entry.get("payload").unwrap_or(&entry);
        Some(Self {
            conversation: fields["id"].as_str()?.into(),
            dir: fields["cwd"].as_str()?.into(),
            is_main: !fields["source"].is_object()
                && fields["source"] != "exec"
                && !text_at(fields, "originator").contains("vscode"),
        })
    }
}

fn blocks(content: &Value) -> &[Value] {
    content.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a message's content, which is a string or a list of blocks. The model's thoughts are left out.
fn text_of(content: &Value) -> String {
    if let Some(text) = content.as_str() {
        return text.into();
    }
    let spoken = blocks(content).iter().filter(|it| it["thought"] != true);
    let texts: Vec<_> = spoken.filter_map(|it| it["text"].as_str()).collect();
    texts.join("\n")
}

/// `resets_at` is in seconds since the epoch.
pub(super) fn quota_window(name: &str, percent: &Value, resets_at: &Value) -> Option<QuotaWindow> {
    let seconds = resets_at.as_f64().map(|it| it as i64);
    Some(QuotaWindow {
        name: name.into(),
        used_percent: percent.as_f64()?,
        resets_at: seconds.and_then(|it| Timestamp::from_second(it).ok()),
        paid: false,
    })
}

#[cfg(test)]
mod tests;
