//! The profiles by name: the user's, then the built-in ones.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use toml::{Table, Value};

use super::pattern::checking;
use super::profile::Profile;
use crate::verdict::GENERIC;

const VERSION: u32 = 1;
const MOST_PROFILE_BYTES: usize = 64 << 10;

/// In the order in which they are tried. The first is the default agent.
const BUILT_IN: &[(&str, &str)] = &[
    ("claude", include_str!("profiles/claude.toml")),
    ("codex", include_str!("profiles/codex.toml")),
    ("gemini", include_str!("profiles/gemini.toml")),
    ("opencode", include_str!("profiles/opencode.toml")),
    ("pi", include_str!("profiles/pi.toml")),
    ("qwen", include_str!("profiles/qwen.toml")),
    ("generic", include_str!("profiles/generic.toml")),
];

struct Entry {
    name: String,
    /// The file of a user's profile.
    file: Option<String>,
    source: std::borrow::Cow<'static, str>,
    signs: OnceLock<Vec<String>>,
    parsed: OnceLock<Arc<Profile>>,
}

impl Entry {
    /// A user's profile may have added shapes that the inherited signs do not cover.
    fn may_be_on(&self, screen: &str) -> bool {
        let line =
            || self.source.lines().find_map(|line| line.strip_prefix("signs = ")).filter(|_| self.file.is_none());
        let signs =
            self.signs.get_or_init(|| line().and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default());
        signs.is_empty() || signs.iter().any(|sign| screen.contains(sign))
    }

    #[expect(clippy::expect_used, reason = "a user's profile is parsed when added, and a test parses the others")]
    fn profile(&self) -> Arc<Profile> {
        self.parsed.get_or_init(|| Arc::new(parse(&self.source).expect("a built-in profile is valid"))).clone()
    }
}

#[derive(Clone)]
pub struct Profiles {
    entries: Vec<Arc<Entry>>,
    default: Arc<Entry>,
}

impl Profiles {
    pub fn built_in() -> Self {
        let entry = |&(name, source): &(&str, &'static str)| {
            Arc::new(Entry {
                name: name.into(),
                file: None,
                source: source.into(),
                signs: OnceLock::new(),
                parsed: OnceLock::new(),
            })
        };
        let entries: Vec<_> = BUILT_IN.iter().map(entry).collect();
        Self { default: entries[0].clone(), entries }
    }

    pub fn get(&self, name: &str) -> Result<Arc<Profile>> {
        Ok(self.entry(name)?.profile())
    }

    /// The default agent.
    pub fn first(&self) -> Arc<Profile> {
        self.entry(&self.default.name).unwrap_or(&self.default).profile()
    }

    /// Each is parsed when it is reached.
    pub fn all(&self) -> impl Iterator<Item = Arc<Profile>> {
        self.entries.iter().map(|entry| entry.profile())
    }

    /// The agents whose frame this text can hold. `generic` has none.
    pub(super) fn candidates(&self, screen: &str) -> impl Iterator<Item = Arc<Profile>> {
        let is_candidate =
            |entry: &&Arc<Entry>| (entry.name != GENERIC || entry.file.is_some()) && entry.may_be_on(screen);
        self.entries.iter().filter(is_candidate).map(|entry| entry.profile()).filter(|it| !it.boxes.is_empty())
    }

    /// Each name, with the profile's file or `built in`.
    pub fn origins(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.file.as_deref().unwrap_or("built in")))
    }

    pub fn source(&self, name: &str) -> Result<&str> {
        Ok(&self.entry(name)?.source)
    }

    fn entry(&self, name: &str) -> Result<&Arc<Entry>> {
        self.entries.iter().find(|entry| entry.name == name).with_context(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
            format!("no profile is named {name:?}; choose from {}, or give a profile's path", names.join(", "))
        })
    }

    /// Adds a user's profile, in place of any of the same name, and returns the name: its own, else that of
    /// the profile that it extends, else that of its file.
    pub fn add(&mut self, source: &str, file: &Path) -> Result<String> {
        ensure!(source.len() <= MOST_PROFILE_BYTES, "it is over the limit of {} KiB", MOST_PROFILE_BYTES >> 10);
        let mut table: Table = toml::from_str(source)?;
        // A later version's keys would be refused one by one, so its number is looked at first.
        if table.get("version").and_then(Value::as_integer) != Some(VERSION.into()) {
            bail!("this codeman reads profiles that begin with `version = {VERSION}`; add that line, or upgrade");
        }
        let own = checking(|| parse(source))?;
        check_rules(&own, source)?;
        if let Some(base) = &own.extends {
            table = extended(toml::from_str(&self.entry(base)?.source)?, table);
            table.remove("extends");
        }
        let stem = &*file.file_stem().unwrap_or_default().to_string_lossy();
        let name = table.entry("name").or_insert(stem.into()).as_str().unwrap_or(stem).to_owned();
        let source = toml::to_string(&table)?;
        let parsed = OnceLock::from(Arc::new(parse(&source)?));
        let entry = Arc::new(Entry {
            name: name.clone(),
            file: Some(file.display().to_string()),
            source: source.into(),
            signs: OnceLock::new(),
            parsed,
        });
        match self.entries.iter_mut().find(|old| old.name == name) {
            Some(old) => *old = entry,
            None => self.entries.insert(0, entry),
        }
        Ok(name)
    }
}

fn parse(source: &str) -> Result<Profile> {
    let mut profile: Profile = toml::from_str(source)?;
    ensure!(profile.version == VERSION, "its version is not {VERSION}");
    profile.rules.sort_by_key(|rule| Reverse(rule.priority));
    Ok(profile)
}

fn check_rules(profile: &Profile, source: &str) -> Result<()> {
    for rule in &profile.rules {
        if let Err(mismatch) = rule.state.check_kind(rule.kind) {
            let names_it = |line: &str| line.contains("name") && line.contains(&rule.name);
            let line = source.lines().position(names_it).unwrap_or(0) + 1;
            bail!("line {line}: rule {:?} has {mismatch}", rule.name);
        }
    }
    Ok(())
}

/// Tables merge key by key. Rules and shapes go before the base's, but a rule takes the place of its namesake.
fn extended(mut base: Table, own: Table) -> Table {
    for (key, value) in own {
        let merged = match (base.remove(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) if !["match", "not"].iter().any(|k| new.contains_key(*k)) => {
                Value::Table(extended(old, new))
            }
            (Some(Value::Array(mut old)), Value::Array(new)) if new.first().is_some_and(Value::is_table) => {
                let mut added = Vec::new();
                for item in new {
                    match old.iter_mut().find(|old| item.get("name").is_some() && old.get("name") == item.get("name")) {
                        Some(namesake) => *namesake = item,
                        None => added.push(item),
                    }
                }
                Value::Array([added, old].concat())
            }
            (_, value) => value,
        };
        base.insert(key, merged);
    }
    base
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_profiles_pass_the_checks_on_a_users() {
        for (name, source) in BUILT_IN {
            assert_eq!(Profiles::built_in().add(source, "other.toml".as_ref()).unwrap(), *name);
        }
    }
}
