//! What Claude Code's settings say. They come in *layers*: the user's file, the project's two, and `--settings`.
//!
//! A rule such as `Edit(/locked/**)` is *relative*: its path starts at a folder that depends on the layer, the layer's
//! *root*. Such a rule must be made absolute, as `Edit(//root/locked/**)`, before it is passed on any other way.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments;

/// The tools whose rules hold a path.
const FILE_TOOLS: &[&str] = &[
    "Read",
    "Edit",
    "Write",
    "MultiEdit",
    "NotebookEdit",
    "NotebookRead",
    "Glob",
    "Grep",
    "LS",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerSource {
    User,
    Project,
    Flag,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettingsLayer {
    pub source: LayerSource,
    pub root: PathBuf,
    pub json: Value,
}

/// An agent's command line, and the layers that it loads, with the weakest first.
#[derive(Clone, Debug, Default)]
pub struct UserSettings {
    pub argv: Vec<String>,
    pub layers: Vec<SettingsLayer>,
}

impl UserSettings {
    /// The value at a JSON pointer in the strongest layer that has one.
    pub fn get(&self, pointer: &str) -> &Value {
        let mut layers = self.layers.iter().rev();
        let found = layers.find_map(|layer| layer.json.pointer(pointer));
        found.unwrap_or(&Value::Null)
    }

    /// What keeps hooks and the status line from running, if anything does.
    pub fn hooks_switched_off_by(&self) -> Option<&'static str> {
        if self.get("/disableAllHooks") == true {
            return Some("disableAllHooks");
        }
        let mut flags = ["--bare", "--safe-mode"].into_iter();
        flags.find(|flag| arguments::has(&self.argv, flag))
    }

    /// The size at which the user has told the agent to compact. `variable` is the value of the one that says so.
    pub fn compacts_at(&self, variable: Option<&str>) -> Option<u64> {
        let in_settings = self.get(&format!("/env/{COMPACT_VARIABLE}")).as_str();
        let flag = arguments::value_of(&self.argv, "--autocompact");
        let mut written = [in_settings, variable, flag].into_iter().flatten();
        let size = written.find_map(token_count);
        size.or(self.get("/autoCompactWindow").as_u64())
    }

    /// The rules of one list, `allow`, `ask` or `deny`, in every layer and on the command line.
    pub fn rules(&self, list: &str) -> Vec<String> {
        let in_layers = self.layers.iter().flat_map(|it| it.rules(list));
        let in_layers = in_layers.map(String::from);
        in_layers.chain(self.flag_rules(list)).collect()
    }

    fn flag_rules(&self, list: &str) -> Vec<String> {
        let flags: &[&str] = match list {
            "allow" => &["--allowedTools", "--allowed-tools"],
            "deny" => &["--disallowedTools", "--disallowed-tools"],
            _ => &[],
        };
        let values = arguments::values_of(&self.argv, flags).concat();
        values.into_iter().flat_map(split_rules).collect()
    }

    /// The rules that allow, made absolute. One that would lose its meaning is left out.
    pub fn grants(&self) -> Vec<String> {
        let mut grants = self.flag_rules("allow");
        for layer in &self.layers {
            let rules = layer.rules("allow");
            grants.extend(rules.filter_map(|rule| absolute_rule(rule, &layer.root).ok()));
        }
        grants
    }

    /// What a verifier must be forbidden. Nobody is there to ask, so a rule that asks counts as a denial.
    pub fn denials(&self) -> Result<Vec<String>> {
        let mut denials = self.flag_rules("deny");
        for layer in &self.layers {
            for rule in layer.rules("deny").chain(layer.rules("ask")) {
                denials.push(absolute_rule(rule, &layer.root)?);
            }
        }
        Ok(denials)
    }
}

pub const COMPACT_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";

impl SettingsLayer {
    fn rules(&self, list: &str) -> impl Iterator<Item = &str> {
        let rules = self.json["permissions"][list].as_array();
        rules.into_iter().flatten().filter_map(Value::as_str)
    }

    /// Drops all that could grant a right, start a program or choose a provider.
    pub fn keep_only_restrictions(&mut self) {
        let denials: Vec<_> = self.rules("deny").chain(self.rules("ask")).collect();
        let mut kept = json!({"permissions": {"deny": denials}});
        if self.json["sandbox"]["enabled"] == true {
            kept["sandbox"] = json!({"enabled": true, "autoAllowBashIfSandboxed": false});
        }
        self.json = kept;
    }

    /// The same settings, written so that they mean the same in a file in any folder.
    pub fn movable(&self) -> Result<Value> {
        // What these paths start from has changed between versions, so they cannot be rewritten.
        let lists = self.json["sandbox"]["filesystem"].as_object();
        let lists = lists.into_iter().flat_map(|it| it.values());
        for path in lists.filter_map(Value::as_array).flatten() {
            let path = path.as_str().unwrap_or_default();
            ensure!(
                path.starts_with("//") || path.starts_with('~'),
                "its sandbox path {path} could mean another folder in a copy"
            );
        }
        let mut json = self.json.clone();
        make_rules_absolute(&mut json, &self.root)?;
        Ok(json)
    }
}

/// Rules also appear outside `permissions`, as the conditions of hooks.
fn make_rules_absolute(value: &mut Value, root: &Path) -> Result<()> {
    match value {
        Value::String(text) => *text = absolute_rule(text, root)?,
        Value::Array(items) => {
            for item in items {
                make_rules_absolute(item, root)?;
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                make_rules_absolute(field, root)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn absolute_rule(rule: &str, root: &Path) -> Result<String> {
    let Some((tool, path)) = rule.split_once("(/") else {
        return Ok(rule.into());
    };
    if path.starts_with('/') || !FILE_TOOLS.contains(&tool) {
        return Ok(rule.into());
    }
    let root = root.to_string_lossy();
    ensure!(
        !root.contains(['*', '?', '[', ']', '(', ')', '\\']),
        "the rule {rule} cannot be passed on, because a pattern would misread the name of the folder {root}"
    );
    Ok(format!("{tool}(/{}/{path}", root.trim_end_matches('/')))
}

/// A flag's value holds rules with commas or spaces between them, but those can also be inside a rule's brackets.
fn split_rules(value: &str) -> Vec<String> {
    let mut is_inside = false;
    let rules = value.split(|c| {
        is_inside = c == '(' || is_inside && c != ')';
        !is_inside && (c == ',' || c == ' ')
    });
    let rules = rules.filter(|rule| !rule.is_empty());
    rules.map(String::from).collect()
}

/// Reads `200000`, `200k` and `1m`.
fn token_count(text: &str) -> Option<u64> {
    let text = text.trim().to_lowercase();
    let digits = text.replace('k', "000").replace('m', "000000");
    digits.parse().ok().filter(|count| *count > 0)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// With the user's layer, the project's and that of the flag, as far as they are given.
    pub fn settings(command: &str, layers: &[Value]) -> UserSettings {
        let places = [
            (LayerSource::User, "/home/.claude"),
            (LayerSource::Project, "/my project"),
            (LayerSource::Flag, "/conf"),
        ];
        let layer = |((source, root), json): ((_, &str), &Value)| SettingsLayer {
            source,
            root: root.into(),
            json: json.clone(),
        };
        UserSettings {
            argv: shlex::split(command).unwrap(),
            layers: places.into_iter().zip(layers).map(layer).collect(),
        }
    }

    #[test]
    fn a_verifier_gets_every_denial_with_its_meaning_and_no_grant() {
        let project = json!({"permissions": {
            "allow": ["Edit"],
            "deny": ["Read(/keys/**)", "Read(//etc/**)", "Read(./.env)", "Bash(/bin/rm *)"],
            "ask": ["Bash(git push:*)"],
        }});
        let deny = |rule| json!({"permissions": {"deny": [rule]}});
        let command = "claude --disallowedTools 'Bash(a, b) WebFetch,Task' --allowedTools Write";
        let all = settings(command, &[deny("Own"), project, deny("Edit(/x)")]);
        assert_eq!(
            all.denials().unwrap(),
            [
                "Bash(a, b)",
                "WebFetch",
                "Task",
                "Own",
                "Read(//my project/keys/**)",
                "Read(//etc/**)",
                "Read(./.env)",
                "Bash(/bin/rm *)",
                "Bash(git push:*)",
                "Edit(//conf/x)",
            ]
        );
    }

    #[test]
    fn a_layer_is_moved_only_if_it_can_keep_its_meaning() {
        let moved = |root: &str, json| {
            let (source, root) = (LayerSource::Flag, root.into());
            SettingsLayer { source, root, json }.movable()
        };
        let rule = json!({"permissions": {"deny": ["Edit(/locked/**)"]}, "model": "big"});
        assert_eq!(
            moved("/conf", rule.clone()).unwrap(),
            json!({"permissions": {"deny": ["Edit(//conf/locked/**)"]}, "model": "big"})
        );
        assert!(moved("/conf [old]", rule).is_err());
        assert!(moved("/conf [old]", json!({"model": "big"})).is_ok());
        let sandbox = |path| json!({"sandbox": {"filesystem": {"denyRead": [path]}}});
        assert!(moved("/conf", sandbox("./keys")).is_err());
        assert!(moved("/conf", sandbox("~/.ssh")).is_ok());
    }

    #[test]
    fn the_users_own_compaction_size_is_found_wherever_it_is_set() {
        let layers = [json!({"autoCompactWindow": 300_000})];
        for (command, variable, size) in [
            ("claude", None, 300_000),
            ("claude --autocompact auto", None, 300_000),
            ("claude --autocompact 200k", None, 200_000),
            ("claude", Some("150000"), 150_000),
        ] {
            assert_eq!(settings(command, &layers).compacts_at(variable), Some(size));
        }
        assert_eq!(settings("claude", &[]).compacts_at(Some("0")), None);
    }
}
