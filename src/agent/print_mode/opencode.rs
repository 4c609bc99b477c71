//! OpenCode and Kilo load the user's settings, but not the project's, which bring its instructions with them. They are
//! given the project's as those were when the run began, and an agent of codeman's own that has the worker's rules.

use serde_json::{Map, Value, json};

use super::{PrintCommand, PrintMode, Shell, WorkerFacts, merge};
use crate::agent::arguments;
use crate::agent::user_settings::{LayerSource, SettingsLayer};

/// `*_*` matches the tools of MCP servers. A pattern for all tools would override the user's rules for the others.
const DENIED: [&str; 9] = [
    "*_*",
    "edit",
    "task",
    "skill",
    "webfetch",
    "websearch",
    "codesearch",
    "todowrite",
    "question",
];

pub fn check(mode: &PrintMode, command: &mut PrintCommand) {
    hand_over(mode, &["*"], command);
}

pub fn verifier(mode: &PrintMode, command: &mut PrintCommand) {
    let mut denied = DENIED.to_vec();
    if command.shell != Shell::Workers {
        denied.push("bash");
    }
    hand_over(mode, &denied, command);
}

/// The text of a Markdown file that defines the worker's agent. Its rules are not read.
pub fn agent_file(worker: &WorkerFacts) -> Option<&str> {
    let file = format!("{}.md", agent_name(worker));
    let mut layers = worker.at_start.layers.iter().rev();
    layers.find(|layer| layer.root.ends_with(&file))?.json["md"].as_str()
}

fn agent_name(worker: &WorkerFacts) -> &str {
    let settings = &worker.at_start;
    let named = arguments::value_of(&settings.argv, "--agent");
    named
        .or(settings.get("/default_agent").as_str())
        .unwrap_or("build")
}

fn hand_over(mode: &PrintMode, denied: &[&str], command: &mut PrintCommand) {
    let (worker, Some(variable)) = (mode.worker, &mode.print.settings_variable) else {
        return;
    };
    let layers = &worker.at_start.layers;
    let workers_agent = merged(layers.iter())["agent"][agent_name(worker)].clone();
    let mut permission = match &workers_agent["permission"] {
        Value::Object(rules) => rules.clone(),
        Value::Null => Map::new(),
        for_all => Map::from_iter([("*".to_owned(), for_all.clone())]),
    };
    // The last rule that matches decides, so ours must come after all others.
    for &tool in denied {
        permission.shift_remove(tool);
        permission.insert(tool.into(), "deny".into());
    }
    let mut agent = json!({"permission": permission});
    for key in ["model", "variant", "tools"] {
        if let Some(value) = workers_agent.get(key) {
            agent[key] = value.clone();
        }
    }
    let mut lines = agent_file(worker).unwrap_or_default().lines();
    if let Some(model) = lines.find_map(|line| line.strip_prefix("model:")) {
        agent["model"] = model.trim().trim_matches(['"', '\'']).into();
    }

    let mut settings = merged(
        layers
            .iter()
            .filter(|layer| layer.source != LayerSource::User),
    );
    if let Some(settings) = settings.as_object_mut() {
        settings.retain(|key, _| key != "md" && key != "default_agent");
    }
    settings["agent"] = json!({"codeman": agent});
    // A refused command would otherwise end the turn with no verdict.
    settings["experimental"] = json!({"continue_loop_on_deny": true});
    command.env.push((variable.clone(), settings.to_string()));
}

fn merged<'a>(layers: impl Iterator<Item = &'a SettingsLayer>) -> Value {
    let mut all = json!({});
    for layer in layers {
        merge(&mut all, &layer.json);
    }
    all
}
