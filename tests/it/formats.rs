//! What a release has stored opens whole in every later one. The files in `tests/formats` never change.

use serde_json::Value;

use crate::support::{World, assert_in_order, repository};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/formats").join(name)).unwrap()
}

#[test]
fn settings_and_goals_of_version_1_lose_no_value() {
    let world = World::new();
    for (name, command) in [
        ("settings-v1.toml", ["settings", "--config"]),
        ("goal-v1.toml", ["goal", "show"]),
    ] {
        world.write("work/file.toml", fixture(name));
        let loaded = world
            .codeman(&[command[0], command[1], "file.toml", "--json"], "")
            .json();
        let stored: serde_json::Map<String, Value> = toml::from_str(&fixture(name)).unwrap();
        for (key, value) in stored.iter().filter(|(key, _)| *key != "version") {
            assert_eq!(&loaded[key], value, "{key} of {name}");
        }
    }
}

#[test]
fn a_journal_of_version_1_replays() {
    let answer = World::new().codeman(&["replay"], fixture("journal-v1.jsonl"));
    assert_in_order(
        &answer.stdout,
        &[
            "type prompt: Be brief.",
            "FAIL by the checks",
            "cycle 1 done",
            "goal complete",
        ],
    );
    assert_eq!((answer.code, answer.stderr.as_str()), (0, ""));
    let newer = fixture("journal-v1.jsonl").replacen("\"journal\":1", "\"journal\":2", 1);
    World::new()
        .codeman(&["replay"], newer)
        .assert_refused("upgrade");
}

#[test]
fn an_unfinished_run_of_version_1_opens() {
    let world = World::new();
    world.write(
        "home/.local/state/codeman/runs/old/state.json",
        fixture("run-v1.json"),
    );
    let report = world.codeman(&["report", "--json"], "").json();
    assert_eq!(
        [
            &report["health"],
            &report["phase"],
            &report["goal"]["status"]
        ],
        ["dead", "watching", "verifying"]
    );
    assert_eq!(
        [
            &report["cycles"],
            &report["cycle_log"][0]["cycle"],
            &report["goal"]["turns"]
        ],
        [1; 3]
    );
    assert_eq!(report["goal"]["verdicts"][0]["verdict"], "FAIL");
}
