//! Which commands may run in which folders. It compares text and parses no shell: a guard rail, not a sandbox.

use std::borrow::Cow;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use globset::GlobBuilder;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, Flag, GroupKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;

const MAX_RULES: usize = 32;
const MAX_PATTERN_BYTES: usize = 2 << 10;
const MAX_COMPILED_BYTES: usize = 256 << 10;
const MAX_DESCRIPTION_BYTES: usize = 1 << 10;

/// A command may run if one rule matches both its folder and its text. An empty list allows nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<AllowRule>")]
pub struct Allowlist(Vec<AllowRule>);

impl Allowlist {
    /// `dir` must be canonical. The error is the denial, which says what is allowed.
    pub fn check(&self, dir: &Path, command: &str) -> Result<(), String> {
        if self.0.iter().any(|rule| rule.admits(dir, command)) {
            return Ok(());
        }
        let denied = format!(
            "`{}` is not allowed in {}",
            one_line(command, 200),
            dir.display()
        );
        if self.0.is_empty() {
            return Err(format!(
                "{denied}: the `allow` setting is empty, which allows nothing"
            ));
        }
        let rules: String = self
            .0
            .iter()
            .map(|rule| format!("\n  {}", rule.written.describe()))
            .collect();
        Err(format!(
            "{denied}; the `allow` setting permits only:{rules}"
        ))
    }
}

impl TryFrom<Vec<AllowRule>> for Allowlist {
    type Error = String;

    fn try_from(rules: Vec<AllowRule>) -> Result<Self, String> {
        match rules.len() {
            ..=MAX_RULES => Ok(Self(rules)),
            count => Err(format!(
                "{count} rules are more than {MAX_RULES}; join some in one `command_regex`"
            )),
        }
    }
}

/// A folder and the commands that may run in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "AllowRule")]
struct WrittenRule {
    /// A glob for the absolute working directory: `*` stays in one component, `**` crosses them.
    workdir: String,
    /// A glob for the whole command: `*` matches anything. Give this or `command_regex`.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// A regular expression that must match the whole command.
    #[serde(skip_serializing_if = "Option::is_none")]
    command_regex: Option<String>,
    /// Shown in a denial.
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

impl WrittenRule {
    fn describe(&self) -> String {
        let pattern = match &self.command {
            Some(glob) => format!("command {glob:?}"),
            None => format!(
                "command_regex {:?}",
                self.command_regex.as_deref().unwrap_or_default()
            ),
        };
        let why = self
            .description
            .as_ref()
            .map(|text| format!(": {}", one_line(text, MAX_DESCRIPTION_BYTES)));
        format!("{pattern} in {:?}{}", self.workdir, why.unwrap_or_default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenRule", into = "WrittenRule")]
#[schemars(inline)]
pub struct AllowRule {
    written: WrittenRule,
    workdir: Regex,
    command: Regex,
}

impl AllowRule {
    fn admits(&self, dir: &Path, command: &str) -> bool {
        let dir = dir.as_os_str().as_bytes();
        // Whoever writes `/project/**` means `/project` too.
        let is_top =
            self.written.workdir.ends_with("/**") && self.workdir.is_match(&[dir, b"/"].concat());
        (is_top || self.workdir.is_match(dir)) && self.command.is_match(command.as_bytes())
    }
}

impl PartialEq for AllowRule {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl From<AllowRule> for WrittenRule {
    fn from(rule: AllowRule) -> Self {
        rule.written
    }
}

impl TryFrom<WrittenRule> for AllowRule {
    type Error = String;

    fn try_from(written: WrittenRule) -> Result<Self, String> {
        if !written.workdir.starts_with('/') {
            return Err(
                "`workdir` must be absolute, like \"/home/me/project/**\"; \"/**\" is any folder"
                    .into(),
            );
        }
        if written
            .description
            .as_ref()
            .is_some_and(|text| text.len() > MAX_DESCRIPTION_BYTES)
        {
            return Err(format!(
                "`description` is longer than {MAX_DESCRIPTION_BYTES} bytes; shorten it"
            ));
        }
        let workdir = compile("workdir", &written.workdir, |glob| {
            from_glob(&format!("/{}", glob.trim_matches('/')), Slash::Separates)
        })?;
        let command = match (&written.command, &written.command_regex) {
            (Some(glob), None) => {
                compile("command", glob, |glob| from_glob(glob, Slash::Ordinary))?
            }
            (None, Some(regex)) => compile("command_regex", regex, anchored)?,
            _ => return Err("give each rule exactly one of `command` and `command_regex`".into()),
        };
        Ok(Self {
            written,
            workdir,
            command,
        })
    }
}

fn compile(
    key: &str,
    pattern: &str,
    translate: fn(&str) -> Result<String, String>,
) -> Result<Regex, String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!(
            "`{key}` is longer than {MAX_PATTERN_BYTES} bytes; split the rule"
        ));
    }
    let regex = translate(pattern).map_err(|error| format!("`{key}` is not valid: {error}"))?;
    let built = RegexBuilder::new(&regex)
        .size_limit(MAX_COMPILED_BYTES)
        .build();
    built.map_err(|error| {
        format!("`{key}` is too complex; use smaller counts, and [a-z0-9_] for \\w: {error}")
    })
}

#[derive(PartialEq)]
enum Slash {
    Separates,
    Ordinary,
}

fn from_glob(glob: &str, slash: Slash) -> Result<String, String> {
    let glob = GlobBuilder::new(glob)
        .literal_separator(slash == Slash::Separates)
        .build();
    Ok(format!(
        "(?s){}",
        glob.map_err(|error| error.to_string())?.regex()
    ))
}

/// Wraps the parsed form, because a pattern's own text could close the group or comment out the anchor.
fn anchored(regex: &str) -> Result<String, String> {
    let parsed = ast::parse::Parser::new()
        .parse(regex)
        .map_err(|error| error.kind().to_string())?;
    ast::visit(&parsed, CaseSensitive)?;
    let plain = regex_syntax::parse(regex).map_err(|error| error.to_string())?;
    Ok(format!(r"\A(?:{plain})\z"))
}

struct CaseSensitive;

impl ast::Visitor for CaseSensitive {
    type Output = ();
    type Err = String;

    fn finish(self) -> Result<(), String> {
        Ok(())
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), String> {
        let flags = match node {
            Ast::Flags(set) => &set.flags,
            Ast::Group(group) => match &group.kind {
                GroupKind::NonCapturing(flags) => flags,
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        match flags.flag_state(Flag::CaseInsensitive) {
            Some(true) => Err("commands are case-sensitive, so remove the `i` flag".into()),
            _ => Ok(()),
        }
    }
}

/// A program and its arguments as the text that rules see: quoted only where a shell would need it.
pub fn command_text(argv: &[String]) -> String {
    let plain = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || "_@%+=:,./-".contains(c))
    };
    let quote = |word| {
        if plain(word) {
            Cow::from(word)
        } else {
            format!("'{}'", word.replace('\'', r"'\''")).into()
        }
    };
    argv.iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests;
