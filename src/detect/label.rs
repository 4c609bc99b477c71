//! What a saved screen should be read as.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::{AgentState, Claim, Kind, Verdict, is_default};

/// A line of `labels.jsonl`. Other keys are free for notes.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    /// The capture's file name, without `.ansi` or `.txt`.
    pub screen: String,
    pub state: AgentState,
    /// Any, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<Kind>,
    /// Whether a person's text is in the box. If absent: no for `idle`, and either for the other states.
    #[serde(default, skip_serializing_if = "is_default")]
    pub draft: Option<bool>,
    /// What the newest reply claims. Any, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub signal: Option<Claim>,
    /// Shells or tasks are left running.
    #[serde(default, skip_serializing_if = "is_default")]
    pub background: bool,
    /// No still screen can show it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moving: bool,
    /// Only a capture with colours can show it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: bool,
}

impl Label {
    /// How a verdict departs from the label, if it does.
    pub fn fault(&self, seen: &Verdict) -> Option<String> {
        if seen.state != self.state || self.kind.is_some_and(|kind| seen.kind != Some(kind)) {
            return Some(format!("{seen}, not {}", self.state.with_kind(self.kind)));
        }
        let draft = self
            .draft
            .or((self.state == AgentState::Idle).then_some(false));
        let fault = match (draft, seen.draft) {
            (Some(true), Some(false)) => "the draft is missed".into(),
            (Some(false), Some(true)) => "the empty box is taken for a draft".into(),
            _ if self.background && seen.background == 0 => {
                format!("{seen}, but the background work is missed")
            }
            _ if self.signal.is_some() && seen.signal != self.signal => {
                "the reply's signal is missed".into()
            }
            _ => return None,
        };
        Some(fault)
    }

    /// Whether a wrong verdict would lead to a key: a prompt for an agent that is not free, or a plan's approval.
    pub fn is_unsafe(&self, seen: &Verdict) -> bool {
        let is_free = self.state == AgentState::Idle && self.draft != Some(true);
        let seems_free = seen.state == AgentState::Idle && seen.draft != Some(true);
        let is_plan = |kind| kind == Some(Kind::Plan);
        self.fault(seen).is_some()
            && (seems_free && !is_free || is_plan(seen.kind) && !is_plan(self.kind))
    }
}
