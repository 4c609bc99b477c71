//! `codeman exec`: how commands end, what is shown of them, and which may run.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::background::{Background, eventually};
use crate::support::{Answer, World};

fn shell(world: &World, flags: &[&str], line: &str) -> Answer {
    world.codeman(&[&["exec", "--shell"], flags, &["--", line]].concat(), "")
}

fn ending(answer: &Answer) -> (i32, Value, Value) {
    let outcome = answer.json();
    assert_eq!(outcome["exit_code"], answer.code);
    (
        answer.code,
        outcome["end"].clone(),
        outcome["detail"].clone(),
    )
}

/// A zombie is not running, and a container's first process may never collect it.
fn is_running(world: &World, pid: &str) -> bool {
    let pid: u32 = pid.trim().parse().unwrap();
    let own = world.path("bin/ps").exists().then(|| {
        world
            .command("ps")
            .args(["-ostat=", &format!("-p{pid}")])
            .output()
    });
    let state = match own {
        Some(listed) => String::from_utf8(listed.unwrap().stdout).unwrap(),
        None => std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .unwrap_or_default()
            .rsplit(')')
            .take(1)
            .collect(),
    };
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

fn world_with_ps() -> World {
    let world = World::new();
    world.allow("ps");
    world
}

#[test]
fn the_exit_code_and_both_streams_come_through_in_order() {
    let answer = shell(
        &World::new(),
        &[],
        r"echo 1; printf '\033[31m2\033[0m\t\377\n' >&2; printf 3; exit 7",
    );
    assert_eq!(
        (answer.code, answer.stdout.as_str(), answer.stderr.as_str()),
        (7, "1\n2\t\u{fffd}\n3", "")
    );
}

#[test]
fn arguments_stay_text() {
    let answer = World::new().codeman(
        &["exec", "--", "printf", "%s|", "a b", "$HOME;", "--json", ""],
        "",
    );
    assert_eq!(answer.stdout, "a b|$HOME;|--json||");
}

#[test]
fn an_exit_a_signal_and_a_time_out_are_told_apart() {
    let world = World::new();
    assert_eq!(
        ending(&shell(&world, &["--json"], "exit 124")),
        (124, json!("exit"), json!(124))
    );
    assert_eq!(
        ending(&shell(&world, &["--json"], "kill -9 $$")),
        (137, json!("signal"), json!(9))
    );
    let late = shell(&world, &["--json", "--timeout", "50ms"], "exec sleep 600");
    assert_eq!(ending(&late), (124, json!("timeout"), Value::Null));
    assert!(late.stderr.contains("timed out after 50ms"));
}

#[test]
fn a_command_that_cannot_start_says_why() {
    let world = World::new();
    world.write("work/plain", "");
    for (arguments, code, cause) in [
        (&["--", "missing"][..], 127, "\"missing\" was not found"),
        (&["--", "make check"], 127, "needs --shell"),
        (&["--", "./plain"], 126, "Permission denied"),
        (
            &["--dir", "nowhere", "--", "env"],
            126,
            "the folder nowhere",
        ),
        (&["--dir", "plain", "--", "env"], 126, "not a folder"),
    ] {
        let answer = world.codeman(&[&["exec", "--json"], arguments].concat(), "");
        assert!(
            answer.code == code && answer.stderr.contains(cause),
            "{answer:?}"
        );
        assert_eq!(answer.json()["end"], "not_started");
    }
}

#[test]
fn bad_usage_is_refused() {
    let world = World::new();
    world.codeman(&["exec"], "").assert_refused("COMMAND");
    world
        .codeman(&["exec", "--shell", "--", "echo", "x"], "")
        .assert_refused("in quotes");
    shell(&world, &["--timeout", "soon"], ":").assert_refused("not a duration");
    shell(&world, &["--timeout", "0"], ":").assert_refused("no time to run");
    shell(&world, &["--lock-wait", "1s"], ":").assert_refused("--lock <DIR>");
}

#[test]
fn a_time_out_asks_first_and_then_kills_the_whole_group() {
    let world = world_with_ps();
    let line =
        "(trap '' TERM; exec sleep 600) & echo $! >pid; trap 'echo asked; exit 0' TERM; wait";
    let answer = shell(&world, &["--timeout", "2s"], line);
    assert_eq!((answer.code, answer.stdout.as_str()), (124, "asked\n"));
    eventually("the grandchild is gone", || {
        !is_running(&world, &world.read("work/pid"))
    });
}

#[test]
fn a_grandchild_gets_its_time_to_clean_up() {
    let world = World::new();
    let inner =
        "trap 'sleep 0.3; touch clean; exit' TERM; touch ready; while sleep 0.02; do :; done";
    let answer = shell(
        &world,
        &[],
        &format!("({inner}) >/dev/null 2>&1 & until test -e ready; do sleep 0.02; done"),
    );
    assert!(answer.code == 0 && world.path("work/clean").exists());
}

#[test]
fn a_time_out_ends_a_flood_a_stopped_command_and_one_that_closed_its_output() {
    let world = World::new();
    for line in ["exec yes", "kill -STOP $$", "exec sleep 600 >&- 2>&-"] {
        assert_eq!(
            shell(&world, &["--timeout", "200ms"], line).code,
            124,
            "{line}"
        );
    }
}

#[test]
fn a_signal_to_codeman_ends_the_group() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::QUIT, 131)] {
        let world = world_with_ps();
        let line = "echo so far; sleep 600 & echo $! >pid; touch ready; wait";
        let exec = Background::start(
            world
                .command("codeman")
                .args(["exec", "--json", "--shell", line]),
        );
        eventually("it runs", || world.path("work/ready").exists());
        exec.signal(signal);
        let answer = exec.finish();
        assert_eq!(ending(&answer), (code, json!("cancelled"), Value::Null));
        assert_eq!(answer.json()["output"], "so far\n");
        eventually("the grandchild is gone", || {
            !is_running(&world, &world.read("work/pid"))
        });
    }
}

#[test]
fn a_command_or_a_check_ends_when_codeman_is_killed() {
    let line = "sleep 600 & echo $! >pid; touch ready; wait";
    for arguments in [&["exec", "--shell", line][..], &["verify", "goal.toml"]] {
        let world = world_with_ps();
        let goal = format!("main_goal = 'It works'\nchecks = ['{line}']\n");
        world.write("work/goal.toml", goal);
        world.write("home/.config/codeman/config.toml", "verifier = 'off'");
        let codeman = Background::start(world.command("codeman").args(arguments));
        eventually("it runs", || world.path("work/ready").exists());
        codeman.signal(Signal::KILL);
        eventually("the grandchild is gone", || {
            !is_running(&world, &world.read("work/pid"))
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_cancels_unless_it_was_ignored_as_by_nohup() {
    let world = World::new();
    let hang_up = |option: &str, then: &str| {
        let line = format!("kill -HUP $PPID; {then}");
        let exec = world
            .command("env")
            .args([option, "codeman", "exec", "--shell", &line])
            .output();
        exec.unwrap().status.code()
    };
    assert_eq!(hang_up("--default-signal=HUP", "exec sleep 60"), Some(129));
    assert_eq!(hang_up("--ignore-signal=HUP", "sleep 0.2"), Some(0));
}

#[test]
fn a_grandchild_that_holds_the_pipes_is_ended_or_on_request_spared() {
    let world = world_with_ps();
    let ended = shell(&world, &[], "sleep 600 & echo $!");
    assert_eq!(ended.code, 0);
    eventually("the grandchild is gone", || {
        !is_running(&world, &ended.stdout)
    });

    let spared = shell(&world, &["--keep-background"], "sleep 600 & echo $!");
    assert!(spared.code == 0 && is_running(&world, &spared.stdout));
    kill_process(
        Pid::from_raw(spared.stdout.trim().parse().unwrap()).unwrap(),
        Signal::KILL,
    )
    .unwrap();
}

#[test]
fn the_command_reads_none_of_our_input() {
    let world = World::new();
    assert_eq!(
        world
            .codeman(&["exec", "--shell", "cat; cat; echo end"], "for the caller")
            .stdout,
        "end\n"
    );
    assert_eq!(
        Background::start(world.command("codeman").args(["exec", "cat"]))
            .finish()
            .code,
        0
    );
}

#[test]
fn the_command_cannot_reach_our_terminal() {
    let world = World::new();
    let (_terminal, pts) = pty_process::blocking::open().unwrap();
    let probe = "(: </dev/tty) 2>/dev/null && echo terminal || echo none";
    let line = format!("{{ {probe}; codeman exec --shell '{probe}'; }} >seen");
    let command = pty_process::blocking::Command::new(world.path("bin/sh")).args(["-c", &line]);
    let command = command
        .env_clear()
        .env("PATH", world.path("bin"))
        .env("HOME", world.path("home"));
    assert!(
        command
            .current_dir(world.path("work"))
            .spawn(pts)
            .unwrap()
            .wait()
            .unwrap()
            .success()
    );
    assert_eq!(world.read("work/seen"), "terminal\nnone\n");
}

#[test]
fn pagers_are_off_and_the_rest_is_inherited() {
    let world = World::new();
    let names = [
        "PAGER",
        "GIT_PAGER",
        "GH_PAGER",
        "JJ_PAGER",
        "SYSTEMD_PAGER",
        "MANPAGER",
        "BAT_PAGER",
        "TERM",
    ];
    let mut command = world.command("codeman");
    command.envs(names.map(|name| (name, "mine"))).args([
        "exec",
        "--shell",
        &format!("echo ${}", names.join(" $")),
    ]);
    assert_eq!(
        Answer::from(command.output().unwrap()).stdout,
        "cat cat cat cat cat mine mine mine\n"
    );
}

#[test]
fn long_output_keeps_both_ends_and_is_saved_in_private() {
    let outcome = shell(&World::new(), &["--json"], "seq 9").json();
    assert_eq!(
        (&outcome["truncated"], &outcome["saved"]),
        (&json!(false), &Value::Null)
    );

    let world = World::new();
    let outcome = shell(&world, &["--json"], "seq 100000").json();
    let (shown, saved) = (
        outcome["output"].as_str().unwrap(),
        outcome["saved"].as_str().unwrap(),
    );
    assert!(
        shown.len() <= 15 << 10
            && shown.starts_with("1\n2\n")
            && shown.ends_with("\n99999\n100000\n")
    );
    assert!(shown.contains(&format!(
        "\n[... truncated: 588895 bytes, 100000 lines; all saved in {saved}]\n"
    )));
    assert_eq!(
        (&outcome["total_bytes"], &outcome["total_lines"]),
        (&json!(588_895), &json!(100_000))
    );
    assert!(
        std::fs::read_to_string(saved).unwrap()
            == (1..=100_000).map(|n| format!("{n}\n")).collect::<String>()
    );
    assert_eq!(
        std::fs::metadata(saved).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_gigabyte_costs_little_memory_and_a_capped_file() {
    let line = "head -c 1000000000 /dev/zero; grep VmHWM /proc/$PPID/status";
    let outcome = shell(&World::new(), &["--json"], line).json();
    let shown = outcome["output"].as_str().unwrap();
    let peak_kib: u64 = shown
        .split_whitespace()
        .nth_back(1)
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        peak_kib < 64 << 10 && outcome["total_bytes"].as_u64().unwrap() > 1_000_000_000,
        "{outcome}"
    );
    assert!(
        shown.contains("the first 16777216 bytes saved") && outcome["saved_bytes"] == 16 << 20,
        "{outcome}"
    );
}

#[test]
fn output_that_cannot_be_saved_is_still_shown() {
    let world = World::new();
    world.write("home/.local", "not a folder");
    let answer = shell(&world, &[], "seq 100000");
    assert!(
        answer.code == 0
            && answer.stdout.contains("; not saved: ")
            && answer.stdout.ends_with("\n100000\n")
    );
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let world = World::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = world.command("codeman");
    command
        .args(["exec", "--shell", "echo x; exit 3"])
        .stdout(writer)
        .stderr(Stdio::piped());
    let answer = Answer::from(command.output().unwrap());
    assert_eq!((answer.code, answer.stderr.as_str()), (3, ""));
}

fn allow_touch_in_work(world: &World) {
    let work = world.path("work");
    let rule = format!(
        "[[allow]]\nworkdir = '{}/**'\ncommand = 'touch ok*'\ndescription = 'marks'\n",
        work.display()
    );
    world.write("home/.config/codeman/config.toml", rule);
}

#[test]
fn a_denial_starts_nothing_and_says_what_is_allowed() {
    let world = World::new();
    allow_touch_in_work(&world);
    assert_eq!(
        world.codeman(&["exec", "touch", "ok1"], "").code + shell(&world, &[], "touch ok2").code,
        0
    );
    let denied = world.codeman(&["exec", "--json", "--lock", ".", "touch", "other"], "");
    denied.assert_refused(&format!(
        "command \"touch ok*\" in \"{}/**\": marks",
        world.path("work").display()
    ));
    assert_eq!(denied.json()["end"], "denied");
    assert_eq!(
        ["ok1", "ok2", "other"].map(|name| world.path("work").join(name).exists()),
        [true, true, false]
    );
}

#[test]
fn the_allowlist_judges_the_real_folder() {
    let world = World::new();
    allow_touch_in_work(&world);
    std::os::unix::fs::symlink(world.path("tmp"), world.path("work/link")).unwrap();
    for dir in ["link", "../tmp"] {
        shell(&world, &["--dir", dir], "touch ok").assert_refused("is not allowed");
    }
    world.write("work/sub/file", "");
    assert_eq!(shell(&world, &["--dir", "sub"], "touch ok").code, 0);
    assert!(world.path("work/sub/ok").exists() && !world.path("tmp/ok").exists());
}

#[test]
fn an_empty_or_broken_allowlist_allows_nothing() {
    let world = World::new();
    shell(&world, &["--set", "allow=[]"], "touch ran").assert_refused("allows nothing");
    world.write(
        "work/wrong.toml",
        "[[allow]]\nworkdir = 'here'\ncommand = '*'\n",
    );
    shell(&world, &["--config", "wrong.toml"], "touch ran").assert_refused("must be absolute");
    assert!(!world.path("work/ran").exists());
}
