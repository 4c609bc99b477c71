//! Settings: their defaults, and how files and `--set` change them.

pub mod allowlist;
mod legacy;
mod machine;
mod night;
mod plan_choice;
mod preset;
mod printed;
mod share;

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail};
use globset::{Glob, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use machine::{AiMode, Config, READ_HAND_OFF};
pub use night::{FIXED_AT_START, MAX_JOBS, Night};
pub use plan_choice::PlanChoice;
pub use preset::Preset;
pub use share::Share;

use crate::format::check_version;
use crate::settings::allowlist::Allowlist;
use crate::text::{line_at, one_line};
use crate::time::Period;
use crate::typed_toml::from_toml;

const MAX_PROMPT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    #[serde(flatten)]
    pub machine: Config,
    #[serde(flatten)]
    pub night: Night,
    /// Other defaults for the prompts, the waits and `max_duration`.
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<Preset>,
    /// A shell command that answers the AI checks, with the prompt on stdin. Empty: the agent's own print mode.
    pub ai_command: String,
    /// The model for the agent's own print mode in AI checks. Empty: the worker's.
    pub ai_model: String,
    /// How many bytes from the end of the screen an AI check gets.
    pub ai_context: usize,
    /// A shell command that gets, as JSON on stdin, each event that needs a person and the end of the run.
    pub notify: String,
    pub notify_timeout: Period,
    /// Whether `run` adds its hooks to an agent that it starts.
    pub hooks: bool,
    /// Whether a run locks its work tree against other runs.
    pub lock_work_tree: bool,
    /// A shell command that judges a goal, with the prompt on stdin, or "off". Empty: the agent's own print mode.
    pub verifier: String,
    /// The profile whose print mode verifies. Empty: the worker's.
    pub verifier_agent: String,
    pub verifier_timeout: Period,
    /// For each of a goal's checks.
    pub check_timeout: Period,
    /// The JUnit XML file that a backlog's shared checks write, or a folder of such files.
    pub junit: String,
    /// Globs for more files and folders that are tests or run them, from the top of the repository.
    pub test_files: Vec<String>,
    /// Turns that a goal may start by itself; 0 for no cap.
    pub max_turns: u32,
    /// Turns in a row with the same work tree and check results; 0 for no cap.
    pub max_stalled_turns: u32,
    /// Verifications that may fail; 0 for no cap.
    pub max_failed_verifications: u32,
    /// A goal's turns between two respawn cycles; 0 leaves it to the context.
    pub turns_per_cycle: u32,
    /// A goal gets a respawn cycle once this percentage of the context is known to be used; 0 never.
    pub cycle_above_context: u8,
    /// How often a task's verifier is tried again after an error.
    pub max_verifier_retries: u32,
    /// A task is parked once this many of its dialogs were declined; 0 for no cap.
    pub max_declines: u32,
    /// A shell command that prepares each work tree of `--jobs`.
    pub setup: String,
    /// Whether each task keeps a branch of its own, and the user's branch does not move.
    pub branches: bool,
    /// A shell command that gets one line of JSON on stdin as each task ends.
    pub on_task: String,
    pub on_task_timeout: Period,
    /// The file in which agents leave notes for later tasks. Empty for none.
    pub notes_file: String,
    /// The share of each quota window that a run leaves unused.
    pub reserve: Share,
    /// Input and output tokens of the whole run, without those read from a cache; 0 for no cap.
    pub max_tokens: u64,
    /// In US dollars, as the agent reckons them; 0 for no cap.
    pub max_cost: f64,
    /// Whether to go on when a quota window is used up and the agent turns to paid credits.
    pub paid_usage: bool,
    /// A limit or reserve that would last longer than this hands the work to a `--fallback` agent.
    pub fallback_after: Period,
    /// Whether a run keeps the machine from sleeping.
    pub keep_awake: bool,
    /// The keys that the user has set, as opposed to a default or a preset.
    #[serde(skip)]
    chosen: BTreeSet<String>,
    /// The commands that codeman may start. Absent allows all, and empty allows none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<Allowlist>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            machine: Config::default(),
            night: Night::default(),
            preset: None,
            ai_command: String::new(),
            ai_model: String::new(),
            ai_context: 16_000,
            notify: String::new(),
            notify_timeout: Period::seconds(10),
            hooks: true,
            lock_work_tree: true,
            verifier: String::new(),
            verifier_agent: String::new(),
            verifier_timeout: Period::minutes(15),
            check_timeout: Period::minutes(30),
            junit: String::new(),
            test_files: Vec::new(),
            max_turns: 25,
            max_stalled_turns: 3,
            max_failed_verifications: 5,
            turns_per_cycle: 5,
            cycle_above_context: 70,
            max_verifier_retries: 3,
            max_declines: 3,
            setup: String::new(),
            branches: false,
            on_task: String::new(),
            on_task_timeout: Period::minutes(5),
            notes_file: "CODEMAN_NOTES.md".into(),
            reserve: Share::default(),
            max_tokens: 0,
            max_cost: 0.0,
            paid_usage: false,
            fallback_after: Period::minutes(15),
            keep_awake: true,
            chosen: BTreeSet::new(),
            allow: None,
        }
    }
}

impl Settings {
    pub fn uses_verifier(&self) -> bool {
        self.verifier.trim() != "off"
    }

    /// What `test_files` matches. A folder stands for all that it holds.
    pub fn test_globs(&self) -> Result<GlobSet> {
        let mut globs = GlobSetBuilder::new();
        for pattern in &self.test_files {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            globs.add(Glob::new(pattern)?);
            globs.add(Glob::new(&format!("{pattern}/**"))?);
        }
        Ok(globs.build()?)
    }

    /// Whether the user has set this key in a file or on the command line. A key whose meaning depends on that
    /// belongs in `printed::ADAPTIVE`.
    pub fn is_chosen(&self, key: &str) -> bool {
        self.chosen.contains(key)
    }

    /// An explicit deadline beats a `max_duration` that is only a default or a preset.
    pub fn defer_to_explicit_deadline(&mut self) {
        if !self.is_chosen("max_duration") {
            self.machine.max_duration = Period::ZERO;
        }
    }

    /// One task must not hold the rest with a dialog, and what `/init` writes would land in a task's commit.
    pub fn take_defaults_of_a_backlog(&mut self) {
        if !self.is_chosen("decline_after") {
            self.machine.decline_after = Period::minutes(10);
        }
        if !self.is_chosen("send_init") {
            self.machine.send_init = false;
        }
    }

    /// Whether a setting needs the quota or the cost, which some agents give only with more wiring.
    pub fn needs_figures(&self) -> bool {
        !self.reserve.is_zero() || self.max_cost > 0.0
    }

    fn to_map(&self) -> Result<Map<String, Value>> {
        Ok(serde_json::from_value(serde_json::to_value(self)?)?)
    }

    /// Sets one key, by its own name or the original's camelCase one, and returns the names of the keys set.
    /// On an error nothing has changed.
    pub fn set(&mut self, key: &str, value: Value) -> Result<Vec<String>> {
        if key == "version" {
            return check_version("this file", value.as_u64()).map(|()| Vec::new());
        }
        let mut map = self.to_map()?;
        let changes = match legacy::translate(key, &value, self) {
            _ if key == "allow" && value.is_null() => {
                bail!("allow cannot be null; leave it out to allow all")
            }
            _ if map.contains_key(key) || matches!(key, "allow" | "preset") => {
                vec![(key.to_owned(), value.clone())]
            }
            Some(changes) => changes.with_context(|| format!("wrong value for {key}"))?,
            None => bail!(
                "unknown setting {:?}; {}",
                one_line(key, 60),
                hint(key, &map)
            ),
        };
        map.extend(changes.iter().cloned());
        let changed = serde_json::from_value::<Self>(map.into())
            .map_err(anyhow::Error::from)
            .and_then(Self::validated);
        let changed = changed.with_context(|| {
            format!("wrong value {} for {key}", one_line(&value.to_string(), 60))
        })?;
        let keys: Vec<String> = changes.into_iter().map(|(key, _)| key).collect();
        let chosen = self.chosen.iter().chain(&keys).cloned().collect();
        *self = Self { chosen, ..changed };
        if let ("preset", Some(preset)) = (key, self.preset) {
            preset.apply(self);
        }
        Ok(keys)
    }

    /// Sets all of these keys or, on an error, none.
    pub fn set_all(&mut self, changes: Map<String, Value>) -> Result<Vec<String>> {
        let mut changed = self.clone();
        let keys = changes
            .into_iter()
            .map(|(key, value)| changed.set(&key, value))
            .collect::<Result<Vec<_>>>()?;
        *self = changed;
        Ok(keys.concat())
    }

    fn validated(self) -> Result<Self> {
        self.night.validate()?;
        let config = &self.machine;
        let required = [
            &config.update_prompt,
            &config.continue_prompt,
            &config.decline_prompt,
            &config.handoff_file,
        ];
        if required.iter().any(|text| text.trim().is_empty()) {
            bail!("it cannot be empty");
        }
        if required
            .into_iter()
            .chain([&config.kickstart_prompt])
            .any(|text| text.len() > MAX_PROMPT_BYTES)
        {
            bail!("it is longer than {MAX_PROMPT_BYTES} bytes");
        }
        if config.skip_clear_below.max(self.cycle_above_context) > 100 {
            bail!("it is a percentage, from 0 to 100");
        }
        self.test_globs()?;
        if self.max_cost < 0.0 {
            bail!("it cannot be negative");
        }
        if config.delivery_timeout < Period::seconds(1) {
            bail!("it must be at least 1s, or a prompt could be typed twice");
        }
        Ok(self)
    }

    /// Applies `KEY=VALUE`. Text needs no quotes; anything else is written as in TOML.
    pub fn assign(&mut self, assignment: &str) -> Result<Vec<String>> {
        let (key, text) = assignment
            .split_once('=')
            .with_context(|| format!("{assignment:?} is not KEY=VALUE"))?;
        let key = key.trim();
        let takes_text = self.to_map()?.get(key).is_some_and(Value::is_string);
        let parsed = text
            .trim()
            .parse::<toml::Value>()
            .ok()
            .filter(|value| !takes_text || value.is_str());
        self.set(
            key,
            parsed.map_or_else(|| Ok(text.into()), serde_json::to_value)?,
        )
    }

    /// Applies a file: TOML, or JSON if it starts with a brace. An error starts with the line.
    pub fn apply_file(&mut self, text: &str) -> Result<()> {
        let entries = if text.trim_start().starts_with('{') {
            json_entries(text)?
        } else {
            toml_entries(text)?
        };
        for (offset, key, value) in entries {
            self.set(&key, value)
                .with_context(|| format!("line {}", line_at(text, offset)))?;
        }
        Ok(())
    }
}

type Entries = Vec<(usize, String, Value)>;

fn toml_entries(text: &str) -> Result<Entries> {
    let table: std::collections::BTreeMap<toml::Spanned<String>, toml::Value> = from_toml(text)?;
    let entry = |(key, value): (toml::Spanned<String>, _)| {
        let value = match value {
            // A time without quotes has a type of its own in TOML.
            toml::Value::Datetime(time) => time.to_string().into(),
            other => serde_json::to_value(other)?,
        };
        Ok((key.span().start, key.into_inner(), value))
    };
    let mut entries = table.into_iter().map(entry).collect::<Result<Entries>>()?;
    entries.sort_by_key(|entry| entry.0);
    Ok(entries)
}

fn json_entries(text: &str) -> Result<Entries> {
    let mut map: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| anyhow!("line {}: {error}", error.line()))?;
    printed::leave_out_unset(&mut map)?;
    let offset = |key: &str| text.find(&format!("\"{key}\"")).unwrap_or(0);
    let mut entries: Entries = map
        .into_iter()
        .map(|(key, value)| (offset(&key), key, value))
        .collect();
    entries.sort_by_key(|entry| legacy::is_switch(&entry.1));
    Ok(entries)
}

fn hint(key: &str, known: &Map<String, Value>) -> String {
    let key = one_line(key, 60).to_lowercase();
    match known
        .keys()
        .map(|it| (strsim::levenshtein(&key, it), it))
        .min()
    {
        Some((distance, nearest)) if distance <= 3 => format!("did you mean {nearest}?"),
        _ => "`codeman settings` lists the keys".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_file(text: &str) -> Result<Settings, String> {
        let mut settings = Settings::default();
        settings
            .apply_file(text)
            .map(|()| settings)
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn mistakes_are_refused_with_their_line() {
        for (text, parts) in [
            (
                "send_clear = true\n\nsend_int = false",
                ["line 3", "did you mean send_init"],
            ),
            ("\nmax_cycles = -1", ["line 2", "max_cycles"]),
            ("\nmax_duration = 'soon'", ["line 2", "not a duration"]),
            ("\nupdate_prompt = ''", ["line 2", "cannot be empty"]),
            ("\nnotify = “beep”", ["line 2", "straight quotes"]),
            ("\nhooks =\u{a0}true", ["line 2", "no-break space"]),
            ("```toml\nhooks = true", ["line 1", "code fence"]),
            ("\ncommand = 'claude -c'", ["line 2", "list of words"]),
            ("\nchecks = ['make', ' ']", ["line 2", "is empty"]),
            ("\njobs = 0", ["line 2", "from 1 to 32"]),
            ("\nuntil = 'dawn'", ["line 2", "07:00"]),
            ("\npreset = 'lead'", ["line 2", "team-lead"]),
            ("\nversion = '1'", ["line 2", "must be a number"]),
            ("\nversion = 2", ["line 2", "upgrade"]),
            (
                "{\n\"sendClear\": true,\n\"sendInit\": 3\n}",
                ["line 3", "sendInit"],
            ),
            ("{\n\"sendClear\": tru}", ["line 2", "expected"]),
        ] {
            let error = from_file(text).unwrap_err();
            assert!(
                parts.iter().all(|part| error.contains(part)),
                "{text}: {error}"
            );
        }
    }

    #[test]
    fn a_night_loads_as_people_type_it() {
        let text = "checks = 'make test'\nfallback = 'codex'\nuntil = 07:00:00";
        let expected = Night {
            checks: vec!["make test".into()],
            fallback: vec!["codex".into()],
            until: "07:00:00".into(),
            ..Night::default()
        };
        assert_eq!(from_file(text).unwrap().night, expected);
    }

    #[test]
    fn a_preset_takes_the_place_of_another_but_not_of_what_is_set() {
        let mut settings = from_file("max_duration = '2h'\npreset = 'team-lead'").unwrap();
        settings.assign("preset=solo-work").unwrap();
        let expected = Config {
            max_duration: Period::minutes(120),
            hook_confirm: Period::seconds(3),
            inter_step_delay: Period::seconds(2),
            ..Config::default()
        };
        assert_eq!(settings.machine, expected);
    }

    #[test]
    fn the_originals_json_loads() {
        let json = r#"{"sendClear": false, "completionConfirmMs": 1500, "aiIdleCheckEnabled": true, "kickstartPrompt": null,
            "durationMinutes": 90, "skipClearWhenLowContext": true, "skipClearThresholdPercent": 40, "minIdleConfidence": 65}"#;
        let expected = Config {
            send_clear: false,
            completion_confirm: Period::millis(1500),
            ai_idle_check: AiMode::Always,
            kickstart_prompt: String::new(),
            max_duration: Period::minutes(90),
            skip_clear_below: 40,
            ..Config::default()
        };
        assert_eq!(from_file(json).unwrap().machine, expected);
    }

    #[test]
    fn assigned_text_needs_no_quotes() {
        let mut settings = Settings::default();
        for assignment in [
            "update_prompt=true",
            "kickstart_prompt=",
            "notify=\"a=b\"",
            "inter_step_delay=0",
            "plan_choice=manual",
        ] {
            settings.assign(assignment).unwrap();
        }
        let config = &settings.machine;
        assert_eq!(
            (
                &*config.update_prompt,
                &*config.kickstart_prompt,
                &*settings.notify
            ),
            ("true", "", "a=b")
        );
        assert_eq!(
            (config.inter_step_delay, &config.plan_choice),
            (Period::ZERO, &PlanChoice::One("manual".into()))
        );
    }
}
