//! `run` in its own PTY, and the commands that look at it or steer it, with a stand-in agent.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::acme::{Acme, CYCLE};
use crate::support::background::{Background, eventually};
use crate::support::{Answer, assert_in_order};

/// Holds each turn until the file `~/go` is there.
const HELD_TURN: &str = "until test -e ~/go; do sleep 0.05; done";

fn arguments<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&["run", "--set", "max_cycles=1"], flags, &["--", "acme"]].concat()
}

fn run(acme: &Acme, flags: &[&str]) -> Answer {
    acme.codeman(&arguments(flags), "")
}

fn start_held(acme: &Acme, flags: &[&str]) -> Background {
    acme.write("home/turn", HELD_TURN);
    let count = acme.prompts().len();
    let run = acme.start(&arguments(flags));
    eventually("a prompt arrives", || acme.prompts().len() > count);
    acme.await_status("waiting_for", "the turn to end");
    run
}

fn journal(acme: &Acme) -> PathBuf {
    acme.status()["journal"][0].as_str().unwrap().into()
}

#[test]
fn a_run_leaves_a_report_and_a_private_journal_that_replays() {
    let acme = Acme::new();
    let answer = run(&acme, &["--json", "--prompt", "-1st $(task)"]);
    assert_eq!(answer.code, 0, "{answer:?}");
    assert_eq!(acme.prompts(), [&["-1st $(task)"], &CYCLE[..]].concat());
    assert_eq!(
        (&acme.status()["health"], &acme.status()["alive"]),
        (&json!("finished"), &json!(false))
    );
    assert_in_order(
        &acme.codeman(&["report"], "").stdout,
        &["Stopped: max_cycles", "working", "Cycles: 1"],
    );
    assert_eq!(
        journal(&acme).metadata().unwrap().permissions().mode() & 0o077,
        0
    );
    let torn = std::fs::read_to_string(journal(&acme)).unwrap() + "{\"at\": \"20";
    let replay = acme.codeman(&["replay", "--json"], torn);
    assert_eq!((replay.stdout, replay.stderr.as_str()), (answer.stdout, ""));
}

#[test]
fn a_finished_run_starts_afresh() {
    let acme = Acme::new();
    let codes = [(); 2].map(|()| {
        run(
            &acme,
            &["--set", "send_clear=false", "--set", "send_init=false"],
        )
        .code
    });
    assert_eq!(
        (codes, acme.prompts()),
        (
            [0, 0],
            ["Hand off", "Carry on"]
                .repeat(2)
                .iter()
                .map(|it| it.to_string())
                .collect()
        )
    );
}

#[test]
fn an_unfinished_run_is_resumed_by_the_same_command_but_not_by_another_task() {
    let acme = Acme::new();
    for (task, resumes) in [("One", false), ("One", true), ("Two", false)] {
        let run = start_held(&acme, &["--prompt", task]);
        run.signal(Signal::TERM);
        let answer = run.finish();
        assert_eq!(
            (answer.code, answer.stderr.contains("resuming run")),
            (1, resumes),
            "{answer:?}"
        );
        assert_eq!(acme.status()["health"], "dead");
    }
    // The agent in our PTY is a new one each time.
    assert_eq!(acme.prompts(), ["One", "One", "Two"]);
}

#[test]
fn ctl_pauses_changes_and_resumes_a_run() {
    let acme = Acme::new();
    let run = start_held(&acme, &[]);
    assert_eq!(acme.codeman(&["ctl", "pause"], "").code, 0);
    acme.write("home/go", "");
    acme.await_status("state", "idle");
    assert_eq!(
        acme.codeman(&["status", "--short"], "").stdout,
        "work: paused ↻0\n"
    );
    acme.codeman(&["ctl", "set", "send_clear=false", "send_int=false"], "")
        .assert_refused("did you mean send_init");
    assert_eq!(
        acme.codeman(
            &["ctl", "set", "send_init=false", "kickstart_prompt=Go"],
            ""
        )
        .code,
        0
    );
    assert_eq!(acme.prompts(), ["Hand off"]);
    assert_eq!(
        (acme.codeman(&["ctl", "resume"], "").code, run.finish().code),
        (0, 0)
    );
    assert_eq!(acme.prompts(), ["Hand off", "/reset", "Go"]);
}

#[test]
fn a_second_run_is_refused_and_ctl_stops_the_first() {
    let acme = Acme::new();
    acme.codeman(&["ctl", "stop"], "")
        .assert_refused("there is no live run");
    let first = start_held(&acme, &[]);
    run(&acme, &[]).assert_refused(&format!("pid {}", first.pid()));
    acme.codeman(&["run", "--", "acme", "another"], "")
        .assert_refused("the work tree is locked");
    assert_eq!(
        (acme.codeman(&["ctl", "stop"], "").code, first.finish().code),
        (0, 0)
    );
    assert_eq!(acme.status()["stop_reason"], "requested");
}

#[test]
fn a_dry_run_says_what_it_would_type_and_types_and_stores_nothing() {
    let acme = Acme::new();
    let answer = run(&acme, &["--dry-run"]);
    assert_in_order(
        &answer.stdout,
        &[
            "would type update: Hand off",
            "would type clear: /reset",
            "stopped",
        ],
    );
    assert_eq!(
        (answer.code, acme.prompts().len(), acme.status()),
        (0, 0, Value::Null)
    );
}

#[test]
fn an_unknown_screen_is_saved_and_told_of_even_if_the_notify_command_hangs() {
    let acme = Acme::new();
    acme.write("home/turn", "echo Something new");
    let notify = "notify=cat >>~/notified; sleep 600";
    acme.write("home/notified", "");
    let run = acme.start(&arguments(&[
        "--set",
        "no_output_timeout=200ms",
        "--set",
        notify,
        "--set",
        "notify_timeout=1s",
    ]));
    eventually("a person is told", || {
        acme.read("home/notified").contains("unknown_screen")
    });
    assert_eq!(acme.codeman(&["ctl", "stop"], "").code, 0);
    assert!(run.finish().stderr.contains("the notify command failed"));
    let told: Vec<Value> = acme
        .read("home/notified")
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    assert_eq!(
        std::fs::read_to_string(told[0]["screen"].as_str().unwrap()).unwrap(),
        "Something new\n"
    );
    assert_eq!(
        (&told.last().unwrap()["type"], acme.prompts().len()),
        (&json!("stopped"), 1)
    );
}

#[test]
fn the_ai_check_runs_beside_the_loop_and_holds_the_cycle_until_it_agrees() {
    let acme = Acme::new();
    let checker = "ai_command=test -e ~/asked && echo IDLE || echo WORKING; cat >~/asked";
    let answer = run(
        &acme,
        &[
            "--set",
            "ai_idle_check=always",
            "--set",
            "ai_idle_cooldown=100ms",
            "--set",
            checker,
        ],
    );
    assert_in_order(
        &answer.stdout,
        &["says WORKING", "says IDLE", "type update"],
    );
    assert!(acme.read("home/asked").contains("acme&gt;"));
}

#[test]
fn a_full_disk_stops_the_typing_and_the_run_can_be_resumed() {
    let acme = Acme::new();
    // A limit on the size of files fails a write as a full disk does.
    let capped = "trap '' XFSZ; ulimit -f 7; exec codeman run --set max_cycles=1 -- acme";
    let answer = Background::start(acme.command("bash").args(["-c", capped])).finish();
    answer.assert_refused("nothing more is typed");
    answer.assert_refused("cannot write");
    assert!(acme.prompts().len() < CYCLE.len());
    assert_eq!(acme.status()["health"], "dead");
    let resumed = run(&acme, &[]);
    assert!(
        resumed.code == 0 && resumed.stderr.contains("resuming run"),
        "{resumed:?}"
    );
    assert_eq!(
        acme.codeman(&["replay", journal(&acme).to_str().unwrap()], "")
            .code,
        0
    );
}

#[test]
#[ignore = "needs git"]
fn cycles_that_change_only_the_hand_off_trip_the_breaker() {
    let acme = Acme::new();
    assert!(
        acme.command("git")
            .args(["init", "-q"])
            .status()
            .unwrap()
            .success()
    );
    let commit =
        "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m 'Do the work'";
    acme.write(
        "home/turn",
        format!("echo $$ >HANDOFF.md; test -e ~/done || {{ {commit}; touch ~/done; }}"),
    );
    let answer = run(
        &acme,
        &[
            "--set",
            "max_cycles=9",
            "--set",
            "send_clear=false",
            "--set",
            "send_init=false",
        ],
    );
    let report = acme.codeman(&["report", "--json"], "").json();
    assert_eq!(
        (answer.code, &report["stop_reason"], &report["cycles"]),
        (1, &json!("no_progress"), &json!(4))
    );
    assert!(
        report["commits"][0]
            .as_str()
            .unwrap()
            .ends_with(" Do the work")
    );
}

#[test]
fn what_cannot_be_run_is_refused_with_its_cause() {
    let acme = Acme::new();
    acme.codeman(&["run", "--", "no-such-agent"], "")
        .assert_refused("cannot start \"no-such-agent\"");
    run(&acme, &["--until", "soon"]).assert_refused("07:00");
    run(&acme, &["--goal", "none.toml"]).assert_refused("none.toml");
    acme.codeman(&["run"], "").assert_refused("--tmux");
    for command in ["run", "send", "wait", "detect"] {
        let output = acme
            .command("codeman")
            .env("PATH", "/none")
            .args([command, "--tmux", "agent"])
            .output();
        Answer::from(output.unwrap()).assert_refused("tmux is not on the PATH");
    }
}
