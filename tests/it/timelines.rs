//! `replay` and `detect --follow`: a log over time.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{World, assert_in_order, repository};

fn recording(name: &str) -> String {
    repository(&format!("tests/recordings/{name}"))
        .display()
        .to_string()
}

#[test]
fn a_replay_tells_what_would_be_typed_in_the_same_bytes_every_time() {
    let (world, cast) = (World::new(), recording("claude-2.1.73-120x40/plan.cast"));
    let replay = |flags: &[&str]| {
        world
            .codeman(
                &[&["replay", &cast, "--set", "auto_accept_delay=0"], flags].concat(),
                "",
            )
            .stdout
    };
    assert_in_order(
        &replay(&[]),
        &[
            "working",
            "blocked plan",
            "would choose \"Yes, auto-accept edits\"",
        ],
    );
    assert_eq!(
        [replay(&[]), replay(&["--json"])],
        [replay(&[]), replay(&["--json"])]
    );
}

#[test]
fn no_recording_gets_text_except_at_an_empty_prompt() {
    let (world, mut typed) = (World::new(), 0);
    let folders = repository("tests/recordings")
        .read_dir()
        .unwrap()
        .flat_map(|it| it.unwrap().path().read_dir().unwrap());
    for cast in folders
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().unwrap() == "cast")
    {
        let answer = world.codeman(
            &[
                "replay",
                "--json",
                "--set",
                "completion_confirm=1s",
                cast.to_str().unwrap(),
            ],
            "",
        );
        assert_eq!(answer.code, 0, "{answer:?}");
        for moment in answer
            .json_lines()
            .iter()
            .filter(|it| it["actions"][0]["type"] == "type")
        {
            let is_at_prompt = ["idle", "error", "limited"]
                .iter()
                .any(|state| moment["state"] == *state);
            assert!(
                is_at_prompt && moment["draft"] == false,
                "{}: {moment}",
                cast.display()
            );
            typed += 1;
        }
    }
    assert!(typed > 50, "{typed}");
}

#[test]
fn a_still_screen_plays_one_cycle() {
    let screen = recording("claude-2.1.358-100x30/turns-done.ansi");
    for config in [
        "",
        "completion_confirm = 0\ninter_step_delay = 0\ninit_grace = 0",
    ] {
        let world = World::new();
        world.write("home/.config/codeman/config.toml", config);
        let answer = world.codeman(&["replay", &screen], "");
        assert_in_order(
            &answer.stdout,
            &[
                "idle",
                "type update",
                "/clear",
                "/init",
                "type kickstart",
                "cycle 1 done",
            ],
        );
        assert!(!answer.stdout.contains("cycle 2"));
    }
}

#[test]
fn follow_reports_as_bytes_arrive_and_idle_when_they_merely_stop() {
    let world = World::new();
    let mut command = world.command("codeman");
    let mut child = command
        .args(["detect", "--follow"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, stdout) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()),
    );
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        stdout
            .lines()
            .try_for_each(|line| sender.send(line.unwrap()))
    });
    let next = || {
        lines
            .recv_timeout(std::time::Duration::from_secs(60))
            .unwrap()
    };
    let mut paint = |text: &str| {
        write!(
            stdin,
            "\x1b[H\x1b[J● {text}\r\n\r\n────────\r\n❯\r\n────────\r\n"
        )
        .unwrap()
    };
    paint("Half a");
    // A slow start can show an empty screen first.
    while next() != "idle" {}
    paint("Half a sentence.");
    assert_eq!([next(), next()], ["working", "idle"]);
    drop(stdin);
    assert!(child.wait().unwrap().success());
}
