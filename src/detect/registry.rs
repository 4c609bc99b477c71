//! The profiles by name: the user's, then the built-in ones.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::pattern::checking;
use super::profile::Profile;
use crate::agent::program::Commands;
use crate::format::check_version;
use crate::typed_toml::from_toml;

const MAX_PROFILE_BYTES: usize = 64 << 10;

struct BuiltIn {
    name: &'static str,
    source: &'static str,
    /// The end of `source`, which describes the agent as a program.
    program: &'static str,
}

#[derive(Deserialize)]
struct OnlyCommands {
    commands: Commands,
}

#[expect(clippy::expect_used, reason = "the tests read it for each screen")]
static SIGNS: LazyLock<BTreeMap<String, Vec<String>>> =
    LazyLock::new(|| toml::from_str(include_str!("signs.toml")).expect("the signs are valid"));

impl BuiltIn {
    fn load(&self) -> Result<Arc<Profile>> {
        let own: Profile = toml::from_str(self.source)?;
        Ok(by_priority(match own.extends {
            Some(_) => toml::from_str(&self.merged_source()?)?,
            None => own,
        }))
    }

    /// A fork's profile can extend that of the agent it was forked from.
    fn merged_source(&self) -> Result<Cow<'static, str>> {
        let mut own: Table = toml::from_str(self.source)?;
        let Some(Value::String(name)) = own.remove("extends") else {
            return Ok(self.source.into());
        };
        let base = BUILT_IN.iter().find(|base| base.name == name);
        let base = toml::from_str(base.context("its base is not built in")?.source)?;
        Ok(toml::to_string(&extended(base, own))?.into())
    }
}

macro_rules! built_in {
    ($($name:literal),+) => {
        &[$(BuiltIn {
            name: $name,
            source: concat!(
                include_str!(concat!("profiles/", $name, ".toml")),
                "\n",
                include_str!(concat!("../agent/programs/", $name, ".toml")),
            ),
            program: include_str!(concat!("../agent/programs/", $name, ".toml")),
        }),+]
    };
}

/// Of two that fit a screen equally well, the earlier wins. The first is the default agent.
const BUILT_IN: &[BuiltIn] = built_in![
    "claude", "codex", "gemini", "opencode", "pi", "qwen", "copilot", "cline", "kilo", "kimi",
    "vibe", "aider", "generic"
];

enum ProfileEntry {
    BuiltIn {
        built_in: &'static BuiltIn,
        commands: OnceLock<Commands>,
        loaded: OnceLock<Arc<Profile>>,
    },
    Users {
        file: String,
        source: String,
        profile: Arc<Profile>,
    },
}

impl ProfileEntry {
    fn name(&self) -> &str {
        match self {
            Self::BuiltIn { built_in, .. } => built_in.name,
            Self::Users { profile, .. } => &profile.name,
        }
    }

    /// A user's profile is always asked, since it may add shapes that the signs of its base do not cover.
    fn may_be_on(&self, screen: &str) -> bool {
        let Self::BuiltIn { built_in, .. } = self else {
            return true;
        };
        let signs = SIGNS.get(built_in.name);
        signs.is_none_or(|signs| signs.iter().any(|sign| screen.contains(sign)))
    }

    /// `step` needs nothing else of a profile, and loading a whole one would take most of its time.
    fn commands(&self) -> Commands {
        let Self::BuiltIn {
            built_in, commands, ..
        } = self
        else {
            return self.profile().commands.clone();
        };
        let read = || match toml::from_str::<OnlyCommands>(built_in.program) {
            Ok(own) => own.commands,
            // A fork inherits them.
            Err(_) => self.profile().commands.clone(),
        };
        commands.get_or_init(read).clone()
    }

    #[expect(clippy::expect_used, reason = "a test loads each built-in profile")]
    fn profile(&self) -> Arc<Profile> {
        let load = |built_in: &BuiltIn| built_in.load().expect("a built-in profile is valid");
        match self {
            Self::BuiltIn {
                built_in, loaded, ..
            } => loaded.get_or_init(|| load(built_in)).clone(),
            Self::Users { profile, .. } => profile.clone(),
        }
    }
}

#[derive(Clone)]
pub struct Profiles {
    entries: Vec<Arc<ProfileEntry>>,
    default: Arc<ProfileEntry>,
}

impl Profiles {
    pub fn built_in() -> Self {
        // Static, so that each is loaded once and no time goes into freeing its patterns.
        static ENTRIES: LazyLock<Vec<Arc<ProfileEntry>>> = LazyLock::new(|| {
            BUILT_IN
                .iter()
                .map(|built_in| {
                    Arc::new(ProfileEntry::BuiltIn {
                        built_in,
                        commands: OnceLock::new(),
                        loaded: OnceLock::new(),
                    })
                })
                .collect()
        });
        Self {
            default: ENTRIES[0].clone(),
            entries: ENTRIES.clone(),
        }
    }

    pub fn get(&self, name: &str) -> Result<Arc<Profile>> {
        Ok(self.entry(name)?.profile())
    }

    /// The default agent.
    pub fn first(&self) -> Arc<Profile> {
        self.default_entry().profile()
    }

    /// The clear and init commands of this agent, or else those of the default agent.
    pub fn commands(&self, name: &str) -> Commands {
        self.entry(name).unwrap_or(self.default_entry()).commands()
    }

    /// A user's profile may have taken the place of the built-in one.
    fn default_entry(&self) -> &Arc<ProfileEntry> {
        self.entry(self.default.name()).unwrap_or(&self.default)
    }

    /// Each is loaded when it is reached.
    pub fn all(&self) -> impl Iterator<Item = Arc<Profile>> {
        self.entries.iter().map(|entry| entry.profile())
    }

    /// The profiles whose frame this text can hold.
    pub(super) fn candidates(&self, screen: &str) -> impl Iterator<Item = Arc<Profile>> {
        let entries = self.entries.iter().filter(|entry| entry.may_be_on(screen));
        let profiles = entries.map(|entry| entry.profile());
        profiles.filter(|profile| !profile.boxes.is_empty())
    }

    /// Each name, with the profile's file or `built in`.
    pub fn origins(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| {
            (
                entry.name(),
                if let ProfileEntry::Users { file, .. } = &**entry {
                    file
                } else {
                    "built in"
                },
            )
        })
    }

    pub fn source(&self, name: &str) -> Result<Cow<'_, str>> {
        Ok(match &**self.entry(name)? {
            ProfileEntry::BuiltIn { built_in, .. } => built_in.merged_source()?,
            ProfileEntry::Users { source, .. } => source.into(),
        })
    }

    fn entry(&self, name: &str) -> Result<&Arc<ProfileEntry>> {
        self.entries
            .iter()
            .find(|entry| entry.name() == name)
            .with_context(|| {
                let names: Vec<_> = self.entries.iter().map(|entry| entry.name()).collect();
                format!(
                    "no profile is named {name:?}; choose from {}, or give a profile's path",
                    names.join(", ")
                )
            })
    }

    /// Adds a user's profile, in place of any of the same name, and returns the name: its own, else that of
    /// the profile that it extends, else that of its file.
    pub fn add(&mut self, source: &str, file: &Path) -> Result<String> {
        ensure!(
            source.len() <= MAX_PROFILE_BYTES,
            "it is over the limit of {} KiB",
            MAX_PROFILE_BYTES >> 10
        );
        let mut table: Table = from_toml(source)?;
        // A later version's keys would be refused one by one, so its number is looked at first.
        let version = table.get("version").and_then(Value::as_integer);
        check_version("it", version.and_then(|version| version.try_into().ok()))
            .context("a profile must begin with `version = 1`")?;
        let own = checking(|| toml::from_str::<Profile>(source))?;
        check_rules(&own, source)?;
        if let Some(base) = &own.extends {
            table = extended(toml::from_str(&self.source(base)?)?, table);
            table.remove("extends");
        }
        let stem = &*file.file_stem().unwrap_or_default().to_string_lossy();
        let name = table
            .entry("name")
            .or_insert(stem.into())
            .as_str()
            .unwrap_or(stem)
            .to_owned();
        ensure!(
            !name.trim().is_empty(),
            "its name is empty; give it one, or take that line out"
        );
        let source = toml::to_string(&table)?;
        let profile = by_priority(toml::from_str(&source)?);
        let entry = Arc::new(ProfileEntry::Users {
            file: file.display().to_string(),
            source,
            profile,
        });
        match self.entries.iter_mut().find(|old| old.name() == name) {
            Some(old) => *old = entry,
            None => self.entries.insert(0, entry),
        }
        Ok(name)
    }
}

fn by_priority(mut profile: Profile) -> Arc<Profile> {
    profile.rules.sort_by_key(|rule| Reverse(rule.priority));
    Arc::new(profile)
}

/// Where the name of each rule stands in a profile's text.
#[derive(Deserialize)]
struct RulePlaces {
    rule: Vec<RulePlace>,
}

#[derive(Deserialize)]
struct RulePlace {
    name: Spanned<String>,
}

fn check_rules(profile: &Profile, source: &str) -> Result<()> {
    for (index, rule) in profile.rules.iter().enumerate() {
        if let Err(mismatch) = rule.state.check_kind(rule.kind) {
            let places: RulePlaces = toml::from_str(source)?;
            let before = &source[..places.rule[index].name.span().start];
            let line = before.matches('\n').count() + 1;
            bail!("line {line}: rule {:?} has {mismatch}", rule.name);
        }
    }
    Ok(())
}

/// Tables merge key by key. Rules and shapes go before the base's, but a rule takes the place of its namesake.
fn extended(mut base: Table, own: Table) -> Table {
    for (key, value) in own {
        let merged = match (base.remove(&key), value) {
            (Some(Value::Table(old)), Value::Table(new))
                if !["match", "not"].iter().any(|k| new.contains_key(*k)) =>
            {
                Value::Table(extended(old, new))
            }
            (Some(Value::Array(mut old)), Value::Array(new))
                if new.first().is_some_and(Value::is_table) =>
            {
                let mut added = Vec::new();
                for item in new {
                    match old.iter_mut().find(|old| {
                        item.get("name").is_some() && old.get("name") == item.get("name")
                    }) {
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
    fn signs_are_of_built_in_profiles() {
        for name in SIGNS.keys() {
            Profiles::built_in().get(name).unwrap();
        }
    }

    #[test]
    fn the_built_in_profiles_pass_the_checks_on_a_users() {
        for BuiltIn { name, source, .. } in BUILT_IN {
            let profile = Profiles::built_in().get(name).unwrap();
            assert_eq!(profile.name, *name);
            assert_eq!(Profiles::built_in().commands(name), profile.commands);
            assert_eq!(
                Profiles::built_in()
                    .add(source, "other.toml".as_ref())
                    .unwrap(),
                *name
            );
        }
    }
}
