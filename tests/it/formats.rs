//! What a release has stored opens whole in every later one. The files in `tests/formats` never change.

use serde_json::Value;

use crate::support::acme::Acme;
use crate::support::{World, assert_in_order, recording, repository};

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

/// The fixture is a stream that the release answered, with its state at the first line of each phase.
#[test]
fn a_step_state_of_each_phase_carries_on_to_the_same_keys() {
    let lines: Vec<Value> = fixture("release-0.1/step-states.jsonl")
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    let arguments = [
        "step",
        "--set",
        "ai_idle_check=always",
        "--set",
        "max_cycles=1",
        "--set",
        "kickstart_prompt=Carry on",
    ];
    let (world, mut phases) = (World::new(), 0);
    for (place, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.get("state").is_some())
    {
        phases += 1;
        world.write("work/loop.json", line["state"].to_string());
        let events: String = lines[place + 1..]
            .iter()
            .map(|it| format!("{}\n", it["event"]))
            .collect();
        let answer = world.codeman(
            &[&arguments[..], &["--state", "loop.json"]].concat(),
            events,
        );
        let actions: Vec<_> = answer
            .json_lines()
            .iter()
            .map(|it| it["actions"].clone())
            .collect();
        let expected: Vec<_> = lines[place + 1..]
            .iter()
            .map(|it| it["actions"].clone())
            .collect();
        assert_eq!(
            (answer.code, actions),
            (0, expected),
            "from {}",
            line["state"]["phase"]
        );
    }
    assert_eq!(phases, 13);
}

/// Puts the release's unfinished run in the place of this command's, resumes it, and returns the prompts.
fn resume(acme: &Acme, name: &str, flags: &[&str]) -> Vec<String> {
    let command = [
        &["run", "--set", "max_cycles=1", "--set", "max_duration=0"],
        flags,
        &["--", "acme"],
    ]
    .concat();
    acme.write("home/turn", "touch done");
    // A run's folder is named after its place and its command.
    assert_eq!(acme.codeman(&command, "").code, 0);
    let id = acme.status()["id"].as_str().unwrap().to_owned();
    for file in ["state.json", "journal.jsonl"] {
        let text = fixture(&format!("release-0.1/{name}/{file}")).replace("pty-e1f191c4f3", &id);
        let text = text.replace("/home/dev/project", acme.path("work").to_str().unwrap());
        acme.write(&format!("home/.local/state/codeman/runs/{id}/{file}"), text);
    }
    acme.write("home/prompts", "");
    let answer = acme.codeman(&command, "");
    assert!(
        answer.code == 0 && answer.stderr.contains("resuming run"),
        "{answer:?}"
    );
    let replay = acme.codeman(
        &["replay", acme.status()["journal"][0].as_str().unwrap()],
        "",
    );
    assert_eq!((replay.code, replay.stderr.as_str()), (0, ""));
    acme.prompts()
}

#[test]
fn a_run_that_was_killed_in_a_cycle_carries_on_to_the_same_keys() {
    assert_eq!(
        resume(&Acme::new(), "killed-in-a-cycle", &["--prompt", "Port it"]),
        ["/init", "Carry on"]
    );
}

#[test]
fn a_goal_run_that_was_killed_carries_on_with_its_goal_and_its_last_verdict() {
    let acme = Acme::new();
    acme.write(
        "work/goal.toml",
        "main_goal = 'Make the file'\nchecks = ['test -e done']",
    );
    let [prompt] = &resume(
        &acme,
        "killed-in-a-goal",
        &["--goal", "goal.toml", "--set", "verifier=off"],
    )[..] else {
        panic!("{:?}", acme.prompts());
    };
    assert_in_order(
        prompt,
        &[
            "Carry on Work toward this goal",
            "Make the file",
            "<last_verdict> $ test -e done",
        ],
    );
}

#[test]
fn a_profile_with_signs_still_reads_its_agent() {
    let profile = repository("tests/formats/release-0.1/profile-with-signs.toml");
    for (screen, state) in [
        ("turns-done", "idle\n"),
        ("turns-tool-0", "working\n"),
        ("plan-approval", "blocked plan\n"),
    ] {
        let capture = recording(&format!("claude-2.1.73-120x40/{screen}.ansi"));
        assert_eq!(
            World::new()
                .codeman(&["detect", "--agent", profile.to_str().unwrap()], capture)
                .stdout,
            state
        );
    }
}
