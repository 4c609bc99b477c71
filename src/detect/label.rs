//! What a saved screen should be read as.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::{AgentState, Kind, Verdict, is_default, name_of};

/// A line of `labels.jsonl`. Other keys are free for notes.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    /// The capture's file name, without `.ansi` or `.txt`.
    pub screen: String,
    pub state: AgentState,
    /// Any, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<Kind>,
    /// A person's text is in the box.
    #[serde(default, skip_serializing_if = "is_default")]
    pub draft: bool,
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
            Some(format!("{seen}, not {}", self.state.with_kind(self.kind)))
        } else if self.state == AgentState::Idle && seen.draft == Some(!self.draft) {
            Some(
                if self.draft {
                    "the draft is missed"
                } else {
                    "the empty box is taken for a draft"
                }
                .into(),
            )
        } else {
            (self.background && seen.background == 0).then(|| {
                format!(
                    "{}, but the background work is missed",
                    name_of(&seen.state)
                )
            })
        }
    }
}
