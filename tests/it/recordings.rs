//! Every labelled screen of a real agent, in every form that a log can take.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{World, repository};

/// The scene's header and output up to the screen's marker, or nothing if the scene has no asciicast.
fn events_until(folder: &Path, screen: &str) -> Option<Vec<Value>> {
    let (scene, name) = screen.split_once('-')?;
    let cast = std::fs::read_to_string(folder.join(format!("{scene}.cast"))).ok()?;
    let mut events: Vec<Value> = cast
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let is_marker = |event: &Value| {
        event[1] == "m" && event[2].as_str().unwrap().starts_with(&format!("{name}="))
    };
    let end = events.iter().position(is_marker).unwrap();
    let marker = json!([events[end][0], "m", ""]);
    events.truncate(end);
    events.retain(|event| event.is_object() || event[1] == "o");
    events.push(marker);
    Some(events)
}

fn forms(folder: &Path, label: &Value) -> Vec<(&'static str, Vec<u8>)> {
    let screen = label["screen"].as_str().unwrap();
    let capture =
        |form| std::fs::read(folder.join(format!("{screen}.{form}"))).map(|bytes| (form, bytes));
    // `profile save` makes no plain capture.
    let mut forms: Vec<_> = capture("txt")
        .into_iter()
        .chain([capture("ansi").unwrap()])
        .collect();
    if let Some(events) = events_until(folder, screen) {
        forms.push((
            "cast",
            events
                .iter()
                .flat_map(|event| format!("{event}\n").into_bytes())
                .collect(),
        ));
        forms.push((
            "raw",
            events
                .iter()
                .filter_map(|event| event[2].as_str())
                .collect::<String>()
                .into_bytes(),
        ));
    }
    forms.retain(|&(form, _)| {
        (label["moving"] != true || form == "cast") && (label["colour"] != true || form != "txt")
    });
    forms
}

fn faults(world: &World, agent: &str, label: &Value, form: &str, log: &[u8]) -> Vec<String> {
    let seen = world.codeman(&["detect", "--json"], log).json();
    let mut faults = Vec::new();
    let mut expect = |what: &str, seen: &Value, wanted: &Value| {
        if seen != wanted {
            faults.push(format!("{what} is {seen}, not {wanted}"));
        }
    };
    for key in ["state", "kind"]
        .into_iter()
        .filter(|key| label.get(key).is_some())
    {
        expect(key, &seen[key], &label[key]);
    }
    // A shell can write over all that tells whose screen it was.
    if label["state"] != "exited" {
        expect("agent", &seen["agent"], &json!(agent));
    }
    if label["background"] == true {
        expect("background", &seen["background"], &json!(1));
    }
    let draft = label["draft"] == true;
    let is_in_doubt = form == "txt" && seen["draft"].is_null();
    if label["state"] == "idle" && !is_in_doubt {
        expect("draft", &seen["draft"], &json!(draft));
    }
    let mut ask = |command: &str, yes: bool| {
        let code = world.codeman(&[command], log).code;
        expect(
            &format!("the exit code of {command}"),
            &json!(code),
            &json!(u8::from(!yes)),
        );
    };
    if !(draft && is_in_doubt) {
        ask("classify", label["state"] == "idle" && !draft);
    }
    ask("check-plan", label["kind"] == "plan");
    faults
}

fn score(agent: &str) {
    let world = World::new();
    let is_agents = |folder: &PathBuf| {
        folder
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with(&format!("{agent}-"))
    };
    let folders = repository("tests/recordings")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (mut asked, mut wrong) = (0, Vec::new());
    for folder in folders.filter(is_agents) {
        for line in std::fs::read_to_string(folder.join("labels.jsonl"))
            .unwrap()
            .lines()
        {
            let label: Value = serde_json::from_str(line).unwrap();
            for (form, log) in forms(&folder, &label) {
                asked += 1;
                let place = format!("{} {} ({form})", folder.display(), label["screen"]);
                wrong.extend(
                    faults(&world, agent, &label, form, &log)
                        .iter()
                        .map(|fault| format!("{place}: {fault}")),
                );
            }
        }
    }
    assert!(
        asked > 0 && wrong.is_empty(),
        "{} faults in {asked} logs:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

#[test]
fn claude() {
    score("claude");
}

#[test]
fn codex() {
    score("codex");
}

#[test]
fn gemini() {
    score("gemini");
}

#[test]
fn opencode() {
    score("opencode");
}

#[test]
fn pi() {
    score("pi");
}

#[test]
fn qwen() {
    score("qwen");
}
