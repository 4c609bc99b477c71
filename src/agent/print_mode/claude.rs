//! Claude Code loads none of its settings files. It is given what they held when the run began, merged into one.

use serde_json::{Value, json};

use super::{PrintCommand, Shell, WorkerFacts, merge};
use crate::agent::arguments;
use crate::agent::user_settings::{LayerSource, SettingsLayer, UserSettings};

/// These would bring in instructions or programs from files that the worker can write.
const LEFT_OUT: [&str; 5] = [
    "agent",
    "outputStyle",
    "enabledPlugins",
    "extraKnownMarketplaces",
    "statusLine",
];

pub fn has_shell(worker: &WorkerFacts) -> bool {
    let lists = arguments::values_of(&worker.at_start.argv, &["--tools"]);
    let mut tools = lists
        .iter()
        .flatten()
        .flat_map(|list| list.split([',', ' ']));
    lists.is_empty() || tools.any(|tool| tool == "Bash" || tool == "default")
}

pub fn check(worker: &WorkerFacts, command: &mut PrintCommand) {
    let mut settings = merged(&worker.at_start);
    settings.retain(|key, _| !["permissions", "sandbox", "hooks"].contains(&key.as_str()));
    // The end of a check must not be reported as the end of the worker's turn.
    settings.insert("disableAllHooks".into(), true.into());
    command.settings = Some(settings.into());
}

pub fn verifier(worker: &WorkerFacts, command: &mut PrintCommand) {
    let at_start = &worker.at_start;
    let mut settings = merged(at_start);
    // Only this hook can refuse a command, and so it is a part of the user's denials.
    let hooks = settings.remove("hooks").unwrap_or_default();
    let mut settings = Value::from(settings);
    match hooks.get("PreToolUse") {
        Some(gates) if at_start.hooks_switched_off_by().is_none() => {
            settings["hooks"] = json!({"PreToolUse": gates});
        }
        _ => settings["disableAllHooks"] = true.into(),
    }
    // The denials go on the command line, where they hold even if these settings are refused as invalid.
    let rules = json!({"allow": at_start.grants(), "defaultMode": "default"});
    let permissions = settings["permissions"].take();
    settings["permissions"] = rules;
    for (key, value) in permissions.as_object().into_iter().flatten() {
        if !["allow", "ask", "deny", "defaultMode"].contains(&key.as_str()) {
            settings["permissions"][key] = value.clone();
        }
    }
    command.settings = Some(settings);
    let has_shell = command.shell == Shell::Workers;
    let mode = if has_shell { mode(at_start) } else { "dontAsk" };
    command.add(&["--permission-mode", mode]);
}

/// The worker's mode if that runs commands with no rule for them, and else the one that refuses where it would ask.
fn mode(settings: &UserSettings) -> &str {
    if arguments::has(&settings.argv, "--dangerously-skip-permissions") {
        return "bypassPermissions";
    }
    let mut layers = settings.layers.iter().rev();
    let in_settings = layers.find_map(|layer| {
        let mode = layer.json["permissions"]["defaultMode"].as_str()?;
        // A project cannot switch the questions off for whoever opens it.
        Some(if layer.source == LayerSource::Project {
            "default"
        } else {
            mode
        })
    });
    match arguments::value_of(&settings.argv, "--permission-mode").or(in_settings) {
        Some(mode @ ("bypassPermissions" | "auto")) => mode,
        _ => "dontAsk",
    }
}

fn merged(settings: &UserSettings) -> serde_json::Map<String, Value> {
    let mut all = json!({});
    for layer in &settings.layers {
        merge(&mut all, &with_absolute_sandbox_paths(layer));
    }
    let mut all = all.as_object().cloned().unwrap_or_default();
    all.retain(|key, _| !LEFT_OUT.contains(&key.as_str()));
    all.insert("autoMemoryEnabled".into(), false.into());
    all
}

fn with_absolute_sandbox_paths(layer: &SettingsLayer) -> Value {
    let mut json = layer.json.clone();
    let lists = json.pointer_mut("/sandbox/filesystem");
    for (name, list) in lists.and_then(Value::as_object_mut).into_iter().flatten() {
        let Some(given) = list.as_array() else {
            continue;
        };
        let mut paths = Vec::new();
        for path in given.iter().filter_map(Value::as_str) {
            let relative = path
                .strip_prefix("./")
                .unwrap_or(path)
                .trim_start_matches('/');
            let below_root = format!("/{}", layer.root.join(relative).display());
            if path.starts_with("//") || path.starts_with('~') {
                paths.push(path.to_owned());
            } else if !path.starts_with('/') {
                paths.push(below_root);
            } else if name.starts_with("deny") {
                // What one slash starts from has changed between versions, so both readings are denied.
                paths.extend([path.to_owned(), below_root]);
            } else {
                paths.push(path.to_owned());
            }
        }
        *list = paths.into();
    }
    json
}
