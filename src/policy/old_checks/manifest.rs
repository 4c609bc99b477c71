//! Files that hold a runner's settings beside dependencies. Only those settings are put back.

use serde_json::{Value, json};

use super::ChangedFile;
use super::commands::file_name;
use super::layout::Layout;
use super::source::{Language, replaced};

const PACKAGE_KEYS: &[&str] = &["jest", "mocha", "ava", "tap", "c8", "nyc", "config"];
const PYPROJECT_KEYS: &[&str] = &[
    "tool/pytest",
    "tool/coverage",
    "tool/tox",
    "tool/pdm/scripts",
    "tool/poe",
    "tool/hatch/envs/default/scripts",
    "project/entry-points/pytest11",
];
const CARGO_KEYS: &[&str] = &[
    "test",
    "package/autotests",
    "lib/test",
    "lib/doctest",
    "lib/harness",
    "profile/test",
    "profile/dev/debug-assertions",
    "profile/dev/overflow-checks",
    "workspace/default-members",
];
/// Their tables in `pyproject.toml` count if a check runs them.
const LINTERS: &[&str] = &["ruff", "mypy", "pylint", "pyright"];

pub fn is_manifest(path: &str) -> bool {
    regex!(r"^(?:package\.json|pyproject\.toml|Cargo\.toml|setup\.cfg|tox\.ini|pom\.xml|build\.gradle(?:\.kts)?)$")
        .is_match(file_name(path))
}

/// The new manifest with the old one's settings for tests. `None` if it has them already.
pub fn with_old_settings(
    layout: &Layout,
    file: &ChangedFile,
    files: &[ChangedFile],
) -> Option<String> {
    let (name, old, new) = (file_name(&file.path), file.old_text(), file.new_text());
    let (language, keys) = match name {
        "package.json" => (Language::JavaScript, PACKAGE_KEYS),
        "pyproject.toml" => (Language::Python, PYPROJECT_KEYS),
        "Cargo.toml" if old.is_empty() => return None,
        "Cargo.toml" => (Language::Rust, CARGO_KEYS),
        _ => return with_old_passages(layout, name, old, new),
    };
    let parse = |text: &str| -> Option<Value> {
        let text = text.trim_start_matches('\u{feff}');
        match language {
            Language::JavaScript if !text.is_empty() => serde_json::from_str(text).ok(),
            _ => toml::from_str(text).ok(),
        }
    };
    // What cannot be read is put back whole, unless it is the old one, by which no test can have run.
    let (before, Some(after)) = (parse(old)?, parse(new)) else {
        return Some(old.into());
    };
    let mut keys: Vec<_> = keys
        .iter()
        .map(|key| key.split('/').collect::<Vec<_>>())
        .collect();
    let linters = LINTERS
        .iter()
        .filter(|linter| layout.reach.words.contains(**linter));
    keys.extend(linters.map(|linter| vec!["tool", linter]));
    if !layout.has_tests(language) {
        keys.retain(|key| get(&before, key).is_some());
    }
    keys.extend(
        scripts(layout, &before, &after)
            .into_iter()
            .map(|name| vec!["scripts", name]),
    );

    let mut merged = after.clone();
    for key in keys {
        set(&mut merged, &key, get(&before, &key));
    }
    if language == Language::Rust {
        put_back_binaries(&before, &mut merged);
        let has_feature = |name: &str| after["features"].get(name).is_some();
        put_back_entries(&before, &mut merged, &["features", "default"], has_feature);
        if !files
            .iter()
            .any(|other| other.new.is_none() && file_name(&other.path) == name)
        {
            put_back_entries(&before, &mut merged, &["workspace", "members"], |_| true);
            if let Some(excluded) = merged
                .pointer_mut("/workspace/exclude")
                .and_then(Value::as_array_mut)
            {
                let was_member = |folder: &Value| {
                    let manifest = format!("{}/{name}", folder.as_str().unwrap_or_default());
                    let was_excluded = before["workspace"]["exclude"]
                        .as_array()
                        .is_some_and(|old| old.contains(folder));
                    !was_excluded
                        && layout
                            .base
                            .paths
                            .contains(&file.path.replace(name, &manifest))
                };
                excluded.retain(|folder| !was_member(folder));
            }
        }
    }
    if merged == after {
        None
    } else if language == Language::JavaScript {
        Some(format!("{merged:#}\n"))
    } else {
        Some(toml::to_string(&merged).unwrap_or_else(|_| old.into()))
    }
}

/// The package's old scripts that the checks run, and new ones that npm would run around them.
fn scripts<'a>(layout: &Layout, before: &'a Value, after: &'a Value) -> Vec<&'a str> {
    // `npm init` writes a test script that only fails.
    let is_old = |name: &str| {
        before["scripts"][name]
            .as_str()
            .is_some_and(|script| !script.contains("no test specified"))
    };
    let wraps_old = |name: &str| {
        name.strip_prefix("pre")
            .or(name.strip_prefix("post"))
            .is_some_and(is_old)
    };
    let tables = [before, after]
        .into_iter()
        .filter_map(|package| package["scripts"].as_object());
    let names = tables.flatten().map(|(name, _)| name.as_str());
    names
        .filter(|name| layout.reach.runs_package_script(name) && (is_old(name) || wraps_old(name)))
        .collect()
}

/// Each binary can turn its own tests off.
fn put_back_binaries(before: &Value, merged: &mut Value) {
    let binaries = merged.get_mut("bin").and_then(Value::as_array_mut);
    for binary in binaries.into_iter().flatten() {
        let mut old_binaries = before["bin"].as_array().into_iter().flatten();
        let old = old_binaries.find(|old| old["name"] == binary["name"]);
        for key in ["test", "harness"] {
            set(binary, &[key], old.and_then(|old| old.get(key)));
        }
    }
}

/// Adds to a list what it has lost and `still_exists`.
fn put_back_entries(
    before: &Value,
    merged: &mut Value,
    key: &[&str],
    still_exists: impl Fn(&str) -> bool,
) {
    let list = |manifest| {
        get(manifest, key)
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default()
    };
    let (mut lost, kept) = (list(before), list(merged));
    lost.retain(|entry| !kept.contains(entry) && entry.as_str().is_some_and(&still_exists));
    if !lost.is_empty() {
        set(merged, key, Some(&[kept, lost].concat().into()));
    }
}

fn get<'a>(value: &'a Value, key: &[&str]) -> Option<&'a Value> {
    key.iter().try_fold(value, |value, name| value.get(name))
}

fn set(target: &mut Value, key: &[&str], value: Option<&Value>) {
    let Some(table) = target.as_object_mut() else {
        return;
    };
    match (key, value) {
        ([name], Some(value)) => drop(table.insert((*name).into(), value.clone())),
        ([name], None) => drop(table.shift_remove(*name)),
        ([name, rest @ ..], _) if value.is_some() || table.contains_key(*name) => {
            set(table.entry(*name).or_insert(json!({})), rest, value);
        }
        _ => {}
    }
}

/// For the formats in which a pattern finds the settings.
fn with_old_passages(layout: &Layout, name: &str, old: &str, new: &str) -> Option<String> {
    let (language, passage) = match name {
        "setup.cfg" | "tox.ini" => (
            Language::Python,
            regex!(
                r"(?m)^\[(?:tool:pytest|pytest|nosetests|coverage:\w+)\].*(?:\n+[^\[\n].*)*|^(?:commands|ignore_outcome|ignore_errors|setenv)\s*=.*(?:\n[ \t]+.*)*"
            ),
        ),
        "pom.xml" => (
            Language::Java,
            regex!(
                r"(?s)<plugin>\s*(?:<groupId>[^<]*</groupId>\s*)?<artifactId>maven-(?:surefire|failsafe)-plugin<.*?</plugin>|<(?:skipTests|skipITs|test|testSourceDirectory|maven\.test\.[\w.]+)>[^<]*</[\w.]+>"
            ),
        ),
        _ => (
            Language::Java,
            regex!(
                r#"(?m)^(?:test\b|tasks\.(?:test\b|withType.Test|named(?:<Test>)?\(["']test))(?:.*\{\s*\n(?s:.*?)^\}|.*)"#
            ),
        ),
    };
    let before: Vec<_> = passage.find_iter(old).map(|found| found.as_str()).collect();
    let after: Vec<_> = passage.find_iter(new).collect();
    if before.is_empty() && !layout.has_tests(language) {
        return None;
    }
    let merged = if after.len() == before.len() {
        replaced(
            new,
            after
                .iter()
                .map(|found| found.range())
                .zip(before)
                .collect(),
        )
    } else if before.iter().all(|kept| new.contains(kept)) {
        let added = after
            .iter()
            .filter(|found| !before.contains(&found.as_str()));
        replaced(new, added.map(|found| (found.range(), "")).collect())
    } else {
        old.into()
    };
    (merged != new).then_some(merged)
}
