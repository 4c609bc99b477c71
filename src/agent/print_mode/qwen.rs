//! Qwen Code's safe mode loads no rules, so it is given the worker's as flags.

use serde_json::Value;

use super::{PrintCommand, Shell, WorkerFacts};
use crate::agent::arguments;
use crate::agent::user_settings::UserSettings;

const SHELL_NAMES: [&str; 4] = ["run_shell_command", "Bash", "Shell", "ShellTool"];

pub fn has_shell(worker: &WorkerFacts) -> bool {
    let settings = &worker.at_start;
    // A flag's value is cut at each comma, which would turn a denial into two that match nothing.
    let can_deny = !denials(settings).iter().any(|rule| rule.contains(','));
    can_deny && (never_asks(settings) || !shell_grants(settings).is_empty())
}

pub fn verifier(worker: &WorkerFacts, command: &mut PrintCommand) {
    let settings = &worker.at_start;
    for rule in denials(settings) {
        command.argv.push(format!("--exclude-tools={rule}"));
    }
    if command.shell == Shell::Workers && never_asks(settings) {
        return command.add(&["--approval-mode=yolo"]);
    }
    command.add(&["--approval-mode=default"]);
    if command.shell == Shell::Workers {
        for rule in shell_grants(settings) {
            // The print mode offers the shell only if a rule has this one of its names.
            let pattern = rule.find('(').map_or("", |start| &rule[start..]);
            command
                .argv
                .push(format!("--allowed-tools=run_shell_command{pattern}"));
        }
    }
}

fn never_asks(settings: &UserSettings) -> bool {
    match arguments::value_of(&settings.argv, "--approval-mode") {
        Some(mode) => mode == "yolo",
        None => {
            !arguments::uses_of(&settings.argv, "-y, --yolo").is_empty()
                || settings.get("/tools/approvalMode") == "yolo"
        }
    }
}

fn shell_grants(settings: &UserSettings) -> Vec<&str> {
    let lists = ["/permissions/allow", "/tools/allowed"];
    let mut grants = rules(settings, &lists, "--allowed-tools");
    grants.retain(|rule| {
        let tool = rule.split('(').next().unwrap_or_default();
        SHELL_NAMES.contains(&tool) && !rule.contains(',')
    });
    grants
}

/// Nobody is there to ask, so a rule that asks counts as a denial.
fn denials(settings: &UserSettings) -> Vec<&str> {
    let lists = [
        "/permissions/deny",
        "/permissions/ask",
        "/tools/exclude",
        "/tools/disabled",
    ];
    rules(settings, &lists, "--exclude-tools")
}

fn rules<'a>(settings: &'a UserSettings, lists: &[&str], flag: &str) -> Vec<&'a str> {
    let given = arguments::values_of(&settings.argv, &[flag]).concat();
    let mut rules: Vec<_> = given.iter().flat_map(|value| value.split(',')).collect();
    for layer in &settings.layers {
        let found = lists
            .iter()
            .filter_map(|list| layer.json.pointer(list)?.as_array());
        rules.extend(found.flatten().filter_map(Value::as_str));
    }
    rules
}
