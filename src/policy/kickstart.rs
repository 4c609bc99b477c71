//! The words that set an agent to work.

use serde::{Deserialize, Serialize};

use crate::machine::Memory;
use crate::settings::Config;
use crate::text::tagged;

/// Some agents hide a bare tag when they draw a reply, and show one in backticks.
const HOW_TO_END: &str = " When all of the work is done, end your reply with `<promise>COMPLETE</promise>`, in \
    backticks, on a line of its own. If only a person can help, say why, and end with `<promise>BLOCKED</promise>` \
    in the same way.";

/// What an agent is told when it takes over from one that could not write a hand-off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Briefing {
    pub hand_off: Option<String>,
    pub last_reply: Option<String>,
    /// The commits and the uncommitted changes, as git lists them.
    pub changes: Option<String>,
}

/// What a kickstart is made from.
#[derive(Clone, Copy)]
pub struct Kickstart<'a> {
    pub config: &'a Config,
    /// What `--prompt` gave.
    pub task: Option<&'a str>,
    pub briefing: Option<&'a Briefing>,
    /// No hand-off has been written for this work, so a file that exists is about something else.
    pub lacks_hand_off: bool,
}

impl<'a> Kickstart<'a> {
    pub fn plain(config: &'a Config) -> Self {
        Self {
            config,
            task: None,
            briefing: None,
            lacks_hand_off: false,
        }
    }

    /// `says_how_to_end` is false for a goal, whose own prompt does that.
    pub fn text(&self, memory: Memory, says_how_to_end: bool) -> String {
        let config = self.config;
        let ending = if says_how_to_end && config.done_signal {
            HOW_TO_END
        } else {
            ""
        };
        let task = self
            .task
            .map(|task| format!(" The task is: {}", as_sentence(task)))
            .unwrap_or_default();
        if let Some(briefing) = self.briefing {
            return format!("{}\nCarry on with the work.{task}{ending}", briefing.text());
        }
        let template = &config.kickstart_prompt;
        let file_is_stale = memory == Memory::Conversation
            || self.lacks_hand_off && template.contains("{task}") && self.task.is_some();
        if file_is_stale && config.mentions_hand_off_file(template) {
            return format!("{}{task}{ending}", config.filled(&config.continue_prompt));
        }
        // The task goes in last, so that braces in it stay as they are.
        config
            .filled(template)
            .replace("{ending}", ending)
            .replace("{task}", &task)
    }
}

/// Keeps the task apart from the words that follow it.
fn as_sentence(task: &str) -> String {
    let task = task.trim();
    if task.ends_with(['.', '!', '?']) {
        task.into()
    } else {
        format!("{task}\n")
    }
}

impl Briefing {
    fn text(&self) -> String {
        let mut text = "You are taking over from another agent, which cannot go on. Text inside the tags is XML-escaped.".to_owned();
        for (tag, data) in [
            ("last_hand_off", &self.hand_off),
            ("its_last_reply", &self.last_reply),
            ("changes_in_git", &self.changes),
        ] {
            if let Some(data) = data.as_deref().filter(|data| !data.trim().is_empty()) {
                text += &format!("\n{}", tagged(tag, data));
            }
        }
        text
    }
}
