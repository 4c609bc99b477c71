//! What an open dialog offers, and a person's answer in the form in which it travels to a run.

use serde::{Deserialize, Serialize};

use crate::verdict::{AgentState, Kind, Verdict};

/// A usage limit's menu counts too, although its state is `limited`.
pub fn shows_dialog(verdict: &Verdict) -> bool {
    verdict.state == AgentState::Blocked || verdict.menu.is_some()
}

pub fn can_be_declined(verdict: &Verdict) -> bool {
    matches!(verdict.kind, Some(Kind::Permission | Kind::Question))
}

pub fn row_labels(verdict: &Verdict) -> Vec<&str> {
    let rows = verdict.menu.iter().flat_map(|menu| &menu.rows);
    rows.map(|row| row.label.as_str()).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DialogAnswer {
    /// The fingerprint of the verdict that the person was shown. No other screen gets the answer.
    pub fingerprint: String,
    pub reply: DialogReply,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DialogReply {
    /// A row of the menu, counted from 1.
    Row(usize),
    /// Declines the dialog, and tells the agent this instead.
    Text(String),
}
