//! The format of a profile. docs/profiles.md describes each key.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::{Pattern, Test};
use crate::agent::program::{Commands, Hooks, Keys, Print, Program};
use crate::time::Period;
use crate::verdict::{AgentState, Kind, Role};

/// All that is particular to one agent.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[expect(dead_code, reason = "the registry reads it ahead of the rest")]
    version: u32,
    #[serde(default)]
    pub name: String,
    pub(super) extends: Option<String>,
    /// This has no effect.
    #[serde(default)]
    #[expect(dead_code, reason = "a user's copy of a released profile has this key")]
    signs: Vec<String>,
    #[serde(default)]
    pub program: Program,
    #[serde(default)]
    pub commands: Commands,
    #[serde(default)]
    pub typing: Typing,
    #[serde(default)]
    pub keys: Keys,
    #[serde(default)]
    pub print: Print,
    pub hooks: Option<Hooks>,
    /// Text that only this agent draws. It decides between agents whose frames look alike.
    pub(super) signature: Option<Pattern>,
    /// The row that the agent prints as it leaves.
    pub(super) farewell: Option<Test>,
    /// On one of the last three rows, its group starts where a panel at the right does.
    pub(super) sidebar: Option<Pattern>,
    /// Its group is a message drawn over the end of a row.
    pub(super) toast: Option<Pattern>,
    #[serde(default, rename = "box")]
    pub(super) boxes: Vec<BoxShape>,
    #[serde(default)]
    pub(super) input: InputShape,
    #[serde(default, rename = "dialog")]
    pub(super) dialogs: Vec<DialogShape>,
    #[serde(default)]
    pub(super) menu: MenuShape,
    #[serde(default)]
    pub(super) transcript: TranscriptShape,
    #[serde(default)]
    pub(super) counts: Counts,
    #[serde(default, rename = "rule")]
    pub(super) rules: Vec<Rule>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Typing {
    /// The least time between the text and its Enter.
    pub enter_gap: Period,
    /// End a trailing `@path` or backslash with a space, so that it does not take the Enter.
    pub pad_end: bool,
    /// Leading characters that switch the input's mode.
    pub mode_prefixes: String,
    /// The most characters in one paste; 0 for no limit.
    pub piece_chars: usize,
    pub multiline: bool,
    /// Press Enter again while the text stays in the box. Off for an agent that would take it for an answer.
    pub repeat_enter: bool,
    /// What the box shows in place of a long paste.
    pub paste_marker: Option<Pattern>,
    /// The agent spoils its screen with a character whose width it and its terminal count differently.
    pub escape_clusters: bool,
    /// What the agent would act on in quoted text. The group is written as an XML reference.
    pub mentions: Option<Pattern>,
    /// A `/command` in the box with its list of completions. The group is the one that Enter would run.
    pub completion: Option<Pattern>,
}

impl Default for Typing {
    fn default() -> Self {
        Self {
            enter_gap: Period::millis(300),
            pad_end: true,
            mode_prefixes: String::new(),
            piece_chars: 0,
            multiline: true,
            repeat_enter: true,
            paste_marker: None,
            escape_clusters: false,
            mentions: None,
            completion: None,
        }
    }
}

/// An input box, as a run of rows: `above`, `prompt`, any number of `more`, `below`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BoxShape {
    pub above: Vec<Test>,
    /// Its group is the text in the box, as is that of `more`.
    pub prompt: Test,
    pub more: Test,
    pub below: Vec<Test>,
    /// A row that must be in the box or below it.
    pub needs: Option<Test>,
    /// A row that must not be there.
    pub unless: Option<Test>,
    /// The shape counts only if the agent is known, or its signature is on the screen.
    #[serde(default)]
    pub weak: bool,
    /// The box's first row and the first of `below` are equally wide.
    #[serde(default)]
    pub even: bool,
    /// This is what a shell makes of the box after the agent has died.
    #[serde(default)]
    pub exited: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct InputShape {
    /// Every row that a live agent draws below its box.
    pub footer: Test,
    /// The rows of a list of completions, above or below a box with text in it.
    pub popup: Option<Test>,
    pub placeholder: Option<Test>,
    /// In the footer: what is typed would not go to the model. It counts as a draft.
    pub other_mode: Option<Test>,
    /// In the footer: the agent is in the mode that a plan's `auto-mode` row leads to.
    pub auto_mode: Option<Test>,
    /// In the footer: the agent is planning, so its mode from before that still counts.
    pub plan_mode: Option<Test>,
    /// In the footer: the agent asks before each edit, and `keys.accept_edits` would end that.
    pub manual_mode: Option<Test>,
    /// The box can hold a muted hint that no pattern foresees.
    pub suggestions: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DialogShape {
    /// The row that gives a dialog away. The lowest counts.
    pub mark: Test,
    /// The row above its content.
    pub top: Option<Test>,
    /// A `top` that only divides the dialog, so that what it asks starts further up.
    pub section: Option<Test>,
    /// A row of the transcript, which cannot lie between `top` and `mark`.
    pub outside: Option<Test>,
    /// Every row from its menu, or else its mark, to the end of the screen.
    #[serde(default)]
    pub rest: Test,
    /// What its content must hold.
    #[serde(default)]
    pub needs: Test,
    /// Its group is a row's content within the side borders.
    pub inside: Option<Pattern>,
    /// The shape counts only if the agent is known, or its signature is on the screen.
    #[serde(default)]
    pub weak: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MenuShape {
    /// The characters that can point at the selected row. With none, its background tells.
    pub cursors: String,
    /// Its group is a row of choices side by side.
    pub horizontal: Option<Pattern>,
    pub roles: BTreeMap<Role, Test>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TranscriptShape {
    /// The row that touches the box, if it is for notifications.
    pub margin: Option<Test>,
    /// The first row of a spinner or of anything else that is not kept in the transcript.
    pub status: Option<Test>,
    /// The rows that can lie between that and the box, besides blank ones.
    pub under_status: Option<Test>,
    /// The first row of an entry. With none, each paragraph is an entry.
    pub entry: Option<Test>,
    /// An entry that does not outdate the one before it.
    pub aside: Option<Test>,
    /// An entry that echoes a prompt. Its group is the prompt.
    pub prompt: Option<Test>,
    /// An entry that is the model's own text, if it is not a prompt or a notice.
    pub reply: Test,
    /// The entry that ends a turn. Its group is the turn's length.
    pub completion: Option<Test>,
    /// What changes in a row with time alone.
    pub ticking: Option<Pattern>,
    /// The shapes of the agent's own messages.
    pub notice: Vec<Conditions>,
    /// The shapes of those that are errors, whatever their words.
    pub error: Vec<Conditions>,
}

/// Where to find numbers: each is the group of the first test that matches.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Counts {
    pub tokens: Conditions,
    pub background: Conditions,
    /// Here the group is a whole phrase, like `used 92% of your 5-hour limit`.
    pub quota: Conditions,
    /// The phrase by which the agent says that it has turned to paid credits, with the reset if it names one.
    pub credits: Conditions,
}

/// A part of the screen that a rule can test.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    /// `Last`, if it has the shape of the agent's own message.
    Notice,
    /// The newest entry of the transcript that is not an aside, unwrapped.
    Last,
    /// The entry before that.
    Previous,
    /// The entries after it, one on each line.
    Asides,
    /// The newest entry that echoes a prompt.
    Prompt,
    /// The rows between the transcript and the box.
    Status,
    Input,
    /// The rows of the box around its text, or those of a dialog down to its `top`.
    Border,
    /// The first row of the text in the box, with its prompt.
    Caret,
    /// The rows below the box.
    Footer,
    /// A dialog's first row.
    Heading,
    /// The paragraph above its menu, unwrapped.
    Question,
    /// Its menu's labels, one on each line.
    Choices,
    /// Its rows after the last choice.
    Hints,
    /// All of its rows.
    Dialog,
    Title,
    Screen,
}

pub(super) type Conditions = BTreeMap<Region, Test>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub name: String,
    pub state: AgentState,
    pub kind: Option<Kind>,
    /// For screens with a dialog, in place of those without.
    #[serde(default)]
    pub dialog: bool,
    #[serde(default)]
    pub when: Conditions,
    #[serde(default)]
    pub priority: i32,
    /// Only if the user named the profile.
    #[serde(default)]
    pub named: bool,
    #[serde(default)]
    pub auto_resume: bool,
    #[serde(default)]
    pub dismissible: bool,
    #[serde(default)]
    pub interrupted: bool,
    /// For an agent with no box to read a draft from.
    #[serde(default)]
    pub draft: bool,
}

impl Rule {
    /// An `idle` rule with no condition. It is tried after all others, wherever it is written.
    pub fn is_fallback(&self) -> bool {
        self.state == AgentState::Idle && self.when.is_empty() && !self.dialog
    }
}
