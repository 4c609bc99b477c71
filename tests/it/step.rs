//! `codeman step`: its two input forms, its clock and its state file.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Answer, World, repository};

const STATE_FILE: [&str; 3] = ["step", "--state", "loop.json"];

fn at(second: u32) -> String {
    format!("2026-01-15T08:{:02}:{:02}Z", second / 60, second % 60)
}

fn screen(state: &str, fingerprint: &str, second: u32) -> Value {
    json!({"state": state, "fingerprint": fingerprint, "at": at(second)})
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn idle_for_four_seconds() -> [Value; 3] {
    [0, 3, 4].map(|second| screen("idle", "a", second))
}

fn phase(answer: &Value) -> &str {
    answer["state"]["phase"].as_str().unwrap()
}

fn spawn(world: &World, arguments: &[&str]) -> Child {
    let mut command = world.command("codeman");
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Sends one line to a running `step`, and waits for its answer.
fn ask(child: &mut Child, event: &Value) -> Value {
    writeln!(child.stdin.as_mut().unwrap(), "{event}").unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap())
        .read_line(&mut line)
        .unwrap();
    serde_json::from_str(&line).unwrap()
}

#[test]
fn each_line_gets_one_answer() {
    let answers = World::new()
        .codeman(&["step"], lines(&idle_for_four_seconds()))
        .json_lines();
    assert_eq!(
        answers.iter().map(phase).collect::<Vec<_>>(),
        ["confirming_idle", "sending_update", "waiting_update"]
    );
    assert_eq!(
        answers[0].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["state", "actions", "events", "wake_at"]
    );
    assert_eq!(answers[0]["wake_at"], at(3));
    assert_eq!(
        (
            &answers[2]["actions"][0]["type"],
            &answers[2]["actions"][0]["step"]
        ),
        (&json!("type"), &json!("update"))
    );
}

#[test]
fn the_state_carries_over_alike_in_a_stream_a_line_and_a_file() {
    let (world, events) = (World::new(), idle_for_four_seconds());
    world.write("work/events.jsonl", lines(&events));
    let mut previous = json!({"state": null});
    for (event, expected) in events
        .iter()
        .zip(world.codeman(&["step", "events.jsonl"], "").json_lines())
    {
        previous["event"] = event.clone();
        previous = world.codeman(&["step"], previous.to_string()).json();
        assert_eq!(previous, expected);
        assert_eq!(
            world.codeman(&STATE_FILE, event.to_string()).json(),
            expected
        );
        assert_eq!(
            serde_json::from_str::<Value>(&world.read("work/loop.json")).unwrap(),
            expected["state"]
        );
    }
}

#[test]
fn the_time_is_the_events_then_the_flags_then_the_clocks() {
    let world = World::new();
    let start = |arguments: &[&str], line: Value| {
        let answer = world.codeman(arguments, line.to_string()).json();
        answer["state"]["started_at"].as_str().unwrap().to_owned()
    };
    let with_flag = ["step", "--now", &at(9)];
    assert_eq!(
        start(
            &with_flag,
            json!({"at": at(1), "event": {"at": "2026-01-15T09:00:02+01:00"}})
        ),
        at(2)
    );
    assert_eq!(start(&with_flag, json!({"at": at(1), "event": {}})), at(1));
    assert_eq!(start(&with_flag, json!({})), at(9));
    let before = jiff::Timestamp::now();
    let by_clock = start(&["step"], json!({})).parse().unwrap();
    assert!((before..=jiff::Timestamp::now()).contains(&by_clock));
}

#[test]
fn the_output_of_detect_is_an_event() {
    let (world, capture) = (
        World::new(),
        repository("tests/recordings/claude-2.1.73-120x40/plan-approval.ansi"),
    );
    let verdict = world
        .codeman(
            &["detect", "--json", "--explain", capture.to_str().unwrap()],
            "",
        )
        .stdout;
    let answer = world
        .codeman(&["step", "--set", "auto_accept_delay=0"], verdict)
        .json();
    assert_eq!(answer["actions"][0]["label"], "Yes, auto-accept edits");
}

#[test]
fn a_missing_state_file_is_made_even_without_input() {
    let world = World::new();
    let answer = world.codeman(&STATE_FILE, "\n");
    assert_eq!((answer.code, &*answer.stdout), (0, ""));
    assert_eq!(
        serde_json::from_str::<Value>(&world.read("work/loop.json")).unwrap()["version"],
        1
    );
}

#[test]
fn a_second_step_waits_for_the_lock_and_sees_all_that_the_first_did() {
    let world = World::new();
    let mut first = spawn(&world, &STATE_FILE);
    ask(&mut first, &screen("idle", "a", 0));
    assert!(
        std::fs::File::open(world.path("work/loop.json.lock"))
            .unwrap()
            .try_lock()
            .is_err()
    );
    let mut second = spawn(&world, &STATE_FILE);
    writeln!(second.stdin.take().unwrap(), "{}", screen("idle", "a", 4)).unwrap();
    ask(&mut first, &screen("idle", "a", 3));
    assert!(first.wait().unwrap().success());
    assert_eq!(
        phase(&Answer::from(second.wait_with_output().unwrap()).json()),
        "waiting_update"
    );
}

#[test]
fn bad_input_is_refused_with_its_cause_and_leaves_the_state_file_alone() {
    let world = World::new();
    world.codeman(&STATE_FILE, screen("idle", "a", 0).to_string());
    let (saved, deep) = (
        world.read("work/loop.json"),
        format!(r#"{{"event": {}"#, "[".repeat(200_000)),
    );
    for (line, cause) in [
        ("{", "broken JSON"),
        (&deep, "broken JSON"),
        ("[1]", "expected a JSON object"),
        (r#"{"type": "tock"}"#, "tock"),
        (r#"{"type": "pause", "for": "1m"}"#, "`for`"),
        (r#"{"state": "asleep"}"#, "asleep"),
        (r#"{"event": {}, "extra": 1}"#, "extra"),
        (r#"{"at": "noon"}"#, "RFC 3339"),
        (r#"{"state": {"version": 2}}"#, "upgrade"),
        (r#"{"state": {"phase": "watching"}}"#, "no version"),
        (r#"{"state": {"version": 1, "phaze": 1}}"#, "phaze"),
        (r#"{"type": "set"}"#, "settings"),
        (
            r#"{"type": "set", "settings": {"send_int": false}}"#,
            "did you mean send_init",
        ),
    ] {
        let answer = world.codeman(&STATE_FILE, format!("\n{line}\n{{}}\n"));
        answer.assert_refused(cause);
        answer.assert_refused("line 2");
        assert_eq!(
            (&*answer.stdout, &world.read("work/loop.json")),
            ("", &saved)
        );
    }
}

#[test]
fn the_lines_before_a_bad_one_are_answered_and_saved() {
    let world = World::new();
    let answer = world.codeman(&STATE_FILE, lines(&idle_for_four_seconds()) + "oops");
    answer.assert_refused("line 4");
    assert_eq!(
        serde_json::from_str::<Value>(&world.read("work/loop.json")).unwrap(),
        answer.json_lines()[2]["state"]
    );
}

#[test]
fn a_state_file_that_is_newer_or_damaged_is_kept() {
    let world = World::new();
    for (content, cause) in [
        (r#"{"version": 2, "new": 1}"#, "version 2"),
        (r#"{"version": 1, "pha"#, "broken JSON"),
    ] {
        world.write("work/loop.json", content);
        world.codeman(&STATE_FILE, "{}").assert_refused(cause);
        assert_eq!(world.read("work/loop.json"), content);
    }
}

#[test]
fn a_set_line_changes_the_settings_for_the_lines_after_it() {
    let set = json!({"type": "set", "settings": {"update_prompt": "Sum up.", "interStepDelayMs": 0}, "at": at(1)});
    let answers = World::new()
        .codeman(
            &["step"],
            lines(&[screen("idle", "a", 0), set, json!({"at": at(3)})]),
        )
        .json_lines();
    assert_eq!(answers[2]["actions"][0]["text"], "Sum up.");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let world = World::new();
    let mut child = spawn(&world, &["step"]);
    ask(&mut child, &json!({}));
    drop(child.stdout.take());
    writeln!(child.stdin.as_mut().unwrap(), "{{}}").unwrap();
    let answer = Answer::from(child.wait_with_output().unwrap());
    assert_eq!((answer.code, &*answer.stderr), (0, ""));
}

#[test]
fn a_version_1_state_from_the_middle_of_a_cycle_carries_on() {
    let world = World::new();
    world.write(
        "work/loop.json",
        std::fs::read(repository("tests/formats/state-v1.json")).unwrap(),
    );
    let answers = world
        .codeman(
            &STATE_FILE,
            lines(&[20, 23, 24].map(|second| screen("idle", "b", second))),
        )
        .json_lines();
    assert_eq!(
        answers.iter().map(phase).collect::<Vec<_>>(),
        ["waiting_update", "sending_clear", "waiting_clear"]
    );
    assert_eq!(
        (
            &answers[2]["actions"][0]["text"],
            &answers[2]["actions"][0]["ticket"]
        ),
        (&json!("/clear"), &json!(2))
    );
    assert_eq!(
        answers[2]["state"]["timers"]["deadline"],
        "2026-01-15T20:00:00Z"
    );
}

#[test]
fn a_key_of_a_verdict_from_another_release_is_ignored() {
    let answer = World::new().codeman(
        &["step"],
        json!({"state": "idle", "novel": {"key": 1}}).to_string(),
    );
    assert_eq!(phase(&answer.json()), "confirming_idle");
}

#[test]
fn with_check_handoff_only_a_file_that_was_written_earns_the_clear() {
    for (content, next) in [
        (Some("Tonight's work"), "clear"),
        (Some(" \n"), "update"),
        (None, "update"),
    ] {
        let world = World::new();
        world.write("work/project/HANDOFF.md", "Old");
        let step = |events: &[Value]| {
            let answers = world
                .codeman(
                    &[&STATE_FILE[..], &["--check-handoff=project"]].concat(),
                    lines(events),
                )
                .json_lines();
            answers.last().unwrap()["actions"][0]["step"].clone()
        };
        assert_eq!(step(&idle_for_four_seconds()), "update");
        if let Some(content) = content {
            world.write("work/project/HANDOFF.md", content);
        }
        assert_eq!(
            step(&[10, 13, 14].map(|second| screen("idle", "b", second))),
            next,
            "{content:?}"
        );
    }
}
