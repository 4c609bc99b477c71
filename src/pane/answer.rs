//! A person's answer to a dialog, in the form in which it travels to a run.

use serde::{Deserialize, Serialize};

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
