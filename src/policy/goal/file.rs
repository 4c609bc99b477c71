//! The goal file.

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::format::{VERSION, check_version};
use crate::text::line_at;
use crate::typed_toml::from_toml;

const MAX_ITEMS: usize = 100;
const MAX_GOAL_CHARS: usize = 4000;
const MAX_ITEM_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound(deserialize = "Text: Deserialize<'de>"))]
#[schemars(rename = "Goal", bound = "Text: JsonSchema + Serialize")]
pub struct Goal<Text = String> {
    #[serde(default = "current_version")]
    pub version: u32,
    /// What must be true in the end.
    pub main_goal: Text,
    /// Outcomes that can each be checked.
    #[serde(default)]
    pub subtasks: Vec<Text>,
    /// Constraints and scope.
    #[serde(default)]
    pub details: Vec<Text>,
    /// Hints for the agent, which the verifier never sees.
    #[serde(default)]
    pub suggestions: Vec<Text>,
    /// Shell commands that must exit 0.
    #[serde(default)]
    pub checks: Vec<Text>,
}

fn current_version() -> u32 {
    VERSION
}

impl Goal {
    pub fn draft(sentence: &str, checks: Vec<String>) -> Result<Self> {
        let main_goal = sentence.to_owned();
        Self::parse(
            &Self {
                version: VERSION,
                main_goal,
                subtasks: vec![],
                details: vec![],
                suggestions: vec![],
                checks,
            }
            .to_toml(),
        )
    }

    /// An error starts with the line.
    pub fn parse(source: &str) -> Result<Self> {
        // First, because a newer format may have keys that this one refuses.
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }
        if let Some(version) = from_toml::<Versioned>(source)?.version {
            let line = line_at(source, version.span().start);
            check_version("the goal", u64::from(version.into_inner()))
                .with_context(|| format!("line {line}"))?;
        }
        let goal: Goal<Spanned<String>> = from_toml(source)?;
        let text = |key: &str, item: &Spanned<String>, most: usize| {
            let (line, text) = (line_at(source, item.span().start), item.get_ref().trim());
            match text.chars().count() {
                0 => bail!("line {line}: {key} has an empty text"),
                count if count > most => {
                    bail!(
                        "line {line}: {key} has a text of {count} characters; the limit is {most}"
                    )
                }
                _ => Ok(text.to_owned()),
            }
        };
        let list = |key: &str, items: &[Spanned<String>]| match items.get(MAX_ITEMS) {
            Some(extra) => {
                bail!(
                    "line {}: {key} has more than {MAX_ITEMS} items",
                    line_at(source, extra.span().start)
                )
            }
            None => items
                .iter()
                .map(|item| text(key, item, MAX_ITEM_CHARS))
                .collect::<Result<Vec<_>>>(),
        };
        Ok(Self {
            version: VERSION,
            main_goal: text("main_goal", &goal.main_goal, MAX_GOAL_CHARS)?,
            subtasks: list("subtasks", &goal.subtasks)?,
            details: list("details", &goal.details)?,
            suggestions: list("suggestions", &goal.suggestions)?,
            checks: list("checks", &goal.checks)?,
        })
    }

    /// As a file for a person to edit.
    pub fn to_toml(&self) -> String {
        let quoted = |text: &String| toml::Value::from(text.as_str()).to_string();
        let mut toml = format!(
            "version = {}\nmain_goal = {}\n",
            self.version,
            quoted(&self.main_goal)
        );
        for (key, about, items) in [
            (
                "subtasks",
                "Outcomes that can each be checked.",
                &self.subtasks,
            ),
            ("details", "Constraints and scope.", &self.details),
            (
                "suggestions",
                "Hints for the agent. The verifier never sees them.",
                &self.suggestions,
            ),
            (
                "checks",
                "Shell commands that must exit 0. They run after each turn, with your rights.",
                &self.checks,
            ),
        ] {
            let rows: String = items
                .iter()
                .map(|item| format!("\n  {},", quoted(item)))
                .collect();
            toml += &format!(
                "\n# {about}\n{key} = [{rows}{}]\n",
                if rows.is_empty() { "" } else { "\n" }
            );
        }
        toml
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_refused_with_their_line() {
        let long = format!("main_goal = 'x'\ndetails = [\n'{}']", "é".repeat(2001));
        let many = format!("main_goal = 'x'\n\nchecks = [{}]", "'true',".repeat(101));
        for (source, parts) in [
            (
                "main_goal = 'x'\ncheck = ['true']",
                ["line 2", "unknown field `check`"],
            ),
            (
                "main_goal = 'x'\nchecks = 'true'",
                ["line 2", "expected a sequence"],
            ),
            ("\nmain_goal = '  '", ["line 2", "empty"]),
            ("details = []", ["line 1", "main_goal"]),
            ("novel = 1\nversion = 2", ["line 2", "upgrade"]),
            (&long, ["line 3", "2001 characters"]),
            (&many, ["line 3", "more than 100"]),
        ] {
            let error = Goal::parse(source).unwrap_err();
            let error = format!("{error:#}");
            assert!(parts.iter().all(|part| error.contains(part)), "{error}");
        }
    }

    #[test]
    fn any_sentence_survives_a_draft() {
        let sentence = "say \"hi\" '''\nchecks = ['evil'] \\ \x1b";
        let goal = Goal::draft(sentence, vec![" test -f 'a' ".into()]).unwrap();
        assert_eq!(
            (goal.main_goal.as_str(), goal.checks),
            (sentence, vec!["test -f 'a'".to_owned()])
        );
    }
}
