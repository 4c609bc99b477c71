//! What a screen says about the agent: the one place where reading and the machine meet.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::{Period, Timestamp};

/// The profile for text that shows no agent's frame.
pub const GENERIC: &str = "generic";

/// The rule of a `working` that rests only on change: a transcript that grew less than `MOVEMENT_LASTS` ago, or a
/// row that ticks beside the box.
pub const MOVEMENT: &str = "movement";
pub const MOVEMENT_LASTS: Period = Period::seconds(1);

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    Working,
    Idle,
    Blocked,
    Limited,
    Error,
    Exited,
    #[default]
    Unknown,
}

impl AgentState {
    /// `STATE` or `STATE KIND`.
    pub fn with_kind(self, kind: Option<Kind>) -> String {
        match kind {
            Some(kind) => format!("{} {}", name_of(&self), name_of(&kind)),
            None => name_of(&self),
        }
    }

    /// `Err` says which kinds go with this state.
    pub fn check_kind(self, kind: Option<Kind>) -> Result<(), String> {
        let kinds: &[Kind] = match self {
            Self::Blocked => &[
                Kind::Plan,
                Kind::Permission,
                Kind::Question,
                Kind::Trust,
                Kind::Menu,
            ],
            Self::Limited => &[Kind::Quota],
            Self::Error => &[Kind::Api, Kind::Auth, Kind::Billing, Kind::Context],
            _ => &[],
        };
        // An error may be of a kind that nobody knows.
        let needs_no_kind = kinds.is_empty() || self == Self::Error;
        if kind.map_or(needs_no_kind, |kind| kinds.contains(&kind)) {
            return Ok(());
        }
        let kinds = kinds.iter().map(name_of).collect::<Vec<_>>().join(", ");
        let cure = if kinds.is_empty() {
            "no kind".to_owned()
        } else {
            format!("one of these kinds: {kinds}")
        };
        Err(format!("the state {}, which takes {cure}", name_of(&self)))
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Plan,
    Permission,
    Question,
    Trust,
    Menu,
    Quota,
    Api,
    Auth,
    Billing,
    Context,
}

/// What choosing a menu row does, as far as the profile knows.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Approves a plan and lets the agent edit files unasked.
    AutoAccept,
    /// Approves a plan in the agent's own automatic permission mode.
    AutoMode,
    /// An `AutoMode` row of an agent that was seen in that mode before it began to plan.
    KeepAutoMode,
    /// Approves a plan and keeps the permissions as they are.
    Manual,
    ClearContext,
    Bypass,
    /// Leaves a usage limit's menu, or the offer of another model, with no cost and no change.
    Wait,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MenuRow {
    /// Without its cursor, number or description.
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<Role>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Menu {
    pub rows: Vec<MenuRow>,
    /// Index into `rows`; null if the capture does not show the selection.
    pub selected: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub horizontal: bool,
}

/// What the agent says of its own task, at the end of its newest reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Signal")]
pub enum Claim {
    Done,
    Blocked,
}

// Unknown keys are ignored, because `detect` and `step` may be of different releases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub state: AgentState,
    /// Null for a state that has no kinds, and for an error whose words no rule knows.
    pub kind: Option<Kind>,
    /// The profile that read the screen.
    #[serde(default)]
    pub agent: String,
    /// Whether a person's text is in the input box; null if it cannot be told from a dimmed suggestion.
    #[serde(default = "no_draft")]
    pub draft: Option<bool>,
    /// Shells or tasks left running.
    #[serde(default)]
    pub background: u32,
    /// The newest turn's length, if its completion line is the last thing in the transcript.
    pub completion_seconds: Option<u64>,
    pub tokens: Option<u64>,
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
    pub menu: Option<Menu>,
    /// The rule that decided.
    pub rule: Option<String>,
    /// Changes when the transcript or a dialog does, but not with a clock, a spinner or a status line.
    #[serde(default)]
    pub fingerprint: String,
    /// The profile was named by the user, not recognised.
    #[serde(default, skip_serializing_if = "is_default")]
    pub named: bool,
    /// The visible text of the draft, rows joined by newlines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// The start of the newest prompt that the transcript shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_prompt: Option<String>,
    /// The agent will carry on by itself when its usage limit resets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auto_resume: bool,
    /// The dialog is a survey or an offer that the profile knows how to close with nothing changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dismissible: bool,
    /// The newest turn was cut short by a key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub interrupted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signal: Option<Claim>,
    /// What an open dialog is about: the command or file that needs a permission, or the question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asks: Option<String>,
    /// The end of the newest reply, once the turn is over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub last_reply: Option<String>,
    /// The share of a quota window that the screen says is used.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quota: Option<QuotaWindow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct QuotaWindow {
    /// `five_hour`, `weekly`, or a length such as `90m`.
    pub name: String,
    pub used_percent: f64,
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
    /// The window is used up, and the agent goes on with paid credits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub paid: bool,
}

impl QuotaWindow {
    pub fn is_full(&self) -> bool {
        self.used_percent >= 100.0
    }
}

fn no_draft() -> Option<bool> {
    Some(false)
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The name that a unit variant has in JSON.
pub fn name_of(variant: &impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

impl Verdict {
    /// Positive evidence of an empty prompt after a finished turn.
    pub fn is_free(&self) -> bool {
        self.state == AgentState::Idle && self.draft == Some(false)
    }

    /// The turn is over, well or badly, and the input box has the keys.
    pub fn is_at_prompt(&self) -> bool {
        matches!(
            self.state,
            AgentState::Idle | AgentState::Error | AgentState::Limited
        ) && self.menu.is_none()
    }

    /// Only here may silence stand in for a rule: the user has said that there is no frame to look for.
    pub fn is_named_generic(&self) -> bool {
        self.named && self.agent == GENERIC
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.state.with_kind(self.kind))
    }
}
