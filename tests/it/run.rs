//! `run` in its own PTY, and the commands that look at it or steer it, with a stand-in agent.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::acme::{Acme, CYCLE};
use crate::support::background::{Background, eventually};
use crate::support::{Answer, assert_in_order, repository};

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
    let told = || -> Vec<Value> {
        let lines = acme.read("home/notified");
        lines.lines().flat_map(serde_json::from_str).collect()
    };
    // On a busy machine, the blank screen before the agent's first frame is told of as well.
    eventually("a person is told of the screen", || {
        told().iter().any(|event| {
            let saved = event["screen"].as_str().map(std::fs::read_to_string);
            event["reason"] == "unknown_screen"
                && saved.is_some_and(|saved| saved.unwrap().starts_with("Something new"))
        })
    });
    assert_eq!(acme.codeman(&["ctl", "stop"], "").code, 0);
    assert!(run.finish().stderr.contains("the notify command failed"));
    assert_eq!(
        (&told().last().unwrap()["type"], acme.prompts().len()),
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

#[test]
fn ee_002_a_failing_listener_does_not_stop_the_loop() {
    let acme = Acme::new();
    // The hand-off is never written, which the listener hears of in mid-cycle.
    let answer = run(
        &acme,
        &[
            "--set",
            "update_prompt=Write HANDOFF.md",
            "--set",
            "notify=cat >>~/heard; exit 7",
        ],
    );
    assert_in_order(&acme.read("home/heard"), &["no_hand_off", "max_cycles"]);
    assert!(
        answer.code == 0 && answer.stderr.contains("the notify command failed"),
        "{answer:?}"
    );
    assert_eq!(
        (
            acme.prompts().len(),
            acme.prompts().last().unwrap().as_str()
        ),
        (3, "Carry on")
    );
}

#[test]
fn init_is_skipped_beside_a_memory_file_unless_the_user_has_set_it() {
    for (flags, has_init) in [
        (&[][..], false),
        (&["--set", "send_init=true"], true),
        (&["--config", "old.json"], true),
    ] {
        let acme = Acme::new();
        acme.write(
            "home/.config/codeman/profiles/memory.toml",
            "version = 1\nextends = 'acme'\nprogram.memory_files = ['ACME.md']",
        );
        acme.write("work/ACME.md", "A person's notes");
        acme.write(
            "work/old.json",
            r#"{"sendInit": true, "completionConfirmMs": 100, "updatePrompt": "Hand off"}"#,
        );
        assert_eq!(run(&acme, flags).code, 0);
        assert_eq!(
            acme.prompts().contains(&"/init".into()),
            has_init,
            "{flags:?}"
        );
    }
}

#[test]
fn a_new_agent_beside_a_hand_off_gets_the_kickstart_first() {
    let acme = Acme::new();
    acme.write("work/HANDOFF.md", "Last night's work");
    assert_eq!(run(&acme, &[]).code, 0);
    assert_eq!(acme.prompts(), [&["Carry on"], &CYCLE[..]].concat());
}

#[test]
fn no_model_is_guessed_for_an_agent_whose_process_cannot_be_seen() {
    let acme = Acme::new();
    // The stand-in has another name than its profile knows, as ssh has.
    let profile = "home/.config/codeman/profiles/driving.toml";
    let program = "program.names = ['cloud']\nprint = { check = ['cloud'], verify = ['cloud'] }\n";
    acme.write(profile, acme.read(profile) + program);
    acme.script("cloud", "touch ~/asked; echo PASS");
    let goal = ["--prompt", "Ship it", "--check", "true"];
    for (flags, cure) in [
        (&goal[..], "Set verifier_agent"),
        (
            &["--fresh", "--set", "ai_idle_check=always"],
            "Set ai_command",
        ),
    ] {
        let answer = run(&acme, flags);
        assert!(
            answer.code == 2 && answer.stderr.contains(cure),
            "{answer:?}"
        );
        assert!(acme.prompts().is_empty() && !acme.path("home/asked").exists());
    }
    let answer = run(
        &acme,
        &[&goal[..], &["--fresh", "--set", "verifier_agent=acme"]].concat(),
    );
    assert!(
        answer.code == 0 && acme.path("home/asked").exists(),
        "{answer:?}"
    );
}

#[test]
fn a_prompt_with_a_check_is_a_goal() {
    let acme = Acme::new();
    acme.write("home/turn", "test -e tried && touch done; touch tried");
    let answer = run(
        &acme,
        &[
            "--prompt",
            "Make the file",
            "--check",
            "test -e done",
            "--set",
            "verifier=off",
        ],
    );
    assert_in_order(&answer.stdout, &["FAIL by the checks", "goal complete"]);
    assert_eq!(
        (
            answer.code,
            acme.prompts()[0].matches("Make the file").count()
        ),
        (0, 1)
    );
}

#[test]
fn until_beats_a_default_or_a_preset_but_not_the_users_own_max_duration() {
    for (flags, is_until) in [
        (&[][..], true),
        (&["--preset", "solo-work"], true),
        (&["--set", "max_duration=1h"], false),
    ] {
        let acme = Acme::new();
        let run = start_held(
            &acme,
            &[&["--until", "2099-01-01T07:00:00Z"], flags].concat(),
        );
        run.signal(Signal::TERM);
        assert_eq!(
            run.finish()
                .stderr
                .contains("deadline: 2099-01-01 07:00:00"),
            is_until,
            "{flags:?}"
        );
    }
}

#[test]
fn a_run_whose_deadline_has_passed_is_not_resumed() {
    for (flags, key) in [
        (&["--until", "2099-01-01T07:00:00Z"][..], "/until"),
        (&[], "/session/jobs/0/machine/started_at"),
    ] {
        let acme = Acme::new();
        let flags = [&["--prompt", "The task"], flags].concat();
        let first = start_held(&acme, &flags);
        // HUP would not do: under `nohup`, codeman inherits that it is ignored.
        first.signal(Signal::TERM);
        first.finish();
        let file = journal(&acme).with_file_name("state.json");
        let mut record: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        *record.pointer_mut(key).unwrap() = "2020-01-01T07:00:00Z".into();
        std::fs::write(file, record.to_string()).unwrap();
        acme.write("home/go", "");
        let answer = run(&acme, &flags);
        assert!(
            answer.code == 0 && !answer.stderr.contains("resuming"),
            "{answer:?}"
        );
        assert_eq!(acme.prompts(), [&["The task"; 2], &CYCLE[..]].concat());
    }
}

#[test]
fn ctl_says_moves_the_deadline_and_stops_after_the_turn() {
    let acme = Acme::new();
    let run = start_held(&acme, &["--prompt", "The task"]);
    // The turn that is running has read the old script, so this one is moved into its place.
    let script = acme.write(
        "home/next-turn",
        "until test -e ~/go-on; do sleep 0.05; done",
    );
    std::fs::rename(script, acme.path("home/turn")).unwrap();
    let ctl = |arguments: &[&str]| acme.codeman(&[&["ctl"], arguments].concat(), "");
    assert_eq!(
        ctl(&["set", "until=2099-01-01T07:00:00Z"]).stdout,
        "set until=2099-01-01T07:00:00Z\n"
    );
    assert_eq!(acme.status()["deadline"], "2099-01-01T07:00:00Z");
    ctl(&["set", "until=soon"]).assert_refused("07:00");
    assert_eq!(ctl(&["add", "More"]).code, 1);
    assert!(
        ctl(&["say", "Mind the $(docs)"])
            .stdout
            .contains("next free prompt")
    );
    acme.write("home/go", "");
    eventually("the words arrive", || acme.prompts().len() == 2);
    assert_eq!(ctl(&["stop", "--after-turn"]).code, 0);
    acme.write("home/go-on", "");
    assert_eq!(
        (run.finish().code, acme.prompts()),
        (
            0,
            ["The task", "Mind the $(docs)", "Hand off"]
                .map(String::from)
                .into()
        )
    );
}

#[test]
fn a_missing_fallback_or_a_wrong_flag_is_refused_before_an_agent_starts() {
    let acme = Acme::new();
    run(&acme, &["--fallback", "KEY=1 no-such-agent --flag"])
        .assert_refused("cannot start \"no-such-agent\"");
    run(&acme, &["--fallback", "acme 'open"]).assert_refused("quote");
    run(&acme, &["--reserve", "0.2"]).assert_refused("20%");
    run(&acme, &["--check", "true"]).assert_refused("--prompt");
    assert_eq!((acme.prompts().len(), acme.status()), (0, Value::Null));
}

#[test]
fn of_what_a_replaced_agent_says_last_only_its_cost_counts() {
    let acme = Acme::new();
    let last_words = json!({
        "hook_event_name": "StopFailure",
        "error": "rate_limit",
        "cost": {"total_cost_usd": 1.25},
        "rate_limits": {"five_hour": {"used_percentage": 100, "resets_at": 4_000_000_000_u64}},
    });
    acme.write("home/last-words", last_words.to_string());
    let fixture = repository("tests/fixtures/acme");
    acme.script(
        "acme",
        &format!("echo $$ >~/pid; exec bash '{}'", fixture.display()),
    );
    // The first turn kills its agent, and calls the hook only when codeman ends what is left.
    acme.write(
        "home/turn",
        "test -e ~/crashed && exit
        touch ~/crashed
        trap '' HUP
        trap 'codeman hook <~/last-words; exit' TERM
        kill -9 $(cat ~/pid)
        while :; do sleep 0.05; done 2>/dev/null",
    );
    let answer = run(&acme, &["--prompt", "The task"]);
    assert_eq!(answer.code, 0, "{answer:?}");
    let journal = std::fs::read_to_string(journal(&acme)).unwrap();
    assert!(journal.contains(r#""cost":1.25"#), "{journal}");
    assert!(!journal.contains("turn_failed") && !journal.contains("five_hour"));
}

#[test]
fn of_the_signals_that_a_killed_run_left_unread_only_the_cost_counts() {
    let acme = Acme::new();
    let last_words = json!({
        "hook_event_name": "UserPromptSubmit",
        "prompt": "The task",
        "cost": {"total_cost_usd": 1.25},
    });
    acme.write("home/last-words", last_words.to_string());
    // The first turn calls the hook while codeman is stopped, so that the signal stays unread.
    acme.write(
        "home/turn",
        format!(
            "test -e ~/said && exit
            {HELD_TURN}
            codeman hook <~/last-words
            touch ~/said"
        ),
    );
    let killed = acme.start(&arguments(&["--prompt", "The task"]));
    eventually("the task arrives", || !acme.prompts().is_empty());
    killed.signal(Signal::STOP);
    acme.write("home/go", "");
    eventually("the hook is called", || acme.path("home/said").exists());
    killed.signal(Signal::KILL);
    drop(killed);
    acme.await_status("health", "dead");

    let answer = run(&acme, &["--prompt", "The task"]);
    assert!(answer.stderr.contains("resuming run"), "{answer:?}");
    let journal = std::fs::read_to_string(journal(&acme)).unwrap();
    assert!(journal.contains(r#""cost":1.25"#), "{journal}");
    assert!(!journal.contains("prompt_submitted"));
    assert_eq!(answer.code, 0, "{answer:?}");
}
