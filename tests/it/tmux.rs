//! The commands that take a pane, with a stand-in agent on a tmux server of the test's own.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::acme::{Acme, CYCLE};
use crate::support::background::{Background, eventually};
use crate::support::{assert_in_order, repository};

#[test]
#[ignore = "needs tmux"]
fn a_missing_pane_is_refused_and_no_other_is_taken() {
    let acme = Acme::in_tmux();
    for target in ["nobody", "agent:7", "%9"] {
        for command in [&["send", "Hello"][..], &["run"], &["wait"], &["detect"]] {
            acme.codeman(&[command, &["--tmux", target]].concat(), "")
                .assert_refused("no tmux pane");
        }
    }
    acme.codeman(&["detect", "--tmux", "agent", "--socket", "other"], "")
        .assert_refused("no tmux pane");
    assert!(acme.prompts().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn text_passes_through_tmux_intact() {
    let acme = Acme::in_tmux();
    let text = r#"-t "a" 'b' $HOME ~ #{pane_id} %1 {x} é \; end;"#;
    assert_eq!(
        acme.codeman(&["send", "--tmux", "agent", text], "").json()["outcome"],
        "delivered"
    );
    assert_eq!(
        (acme.prompts(), acme.tmux(&["list-buffers"])),
        (vec![text.to_owned()], String::new())
    );
}

#[test]
#[ignore = "needs tmux"]
fn send_refuses_where_tmux_would_take_the_keys_elsewhere() {
    let acme = Acme::in_tmux();
    for (on, off, reason) in [
        (
            &["copy-mode"][..],
            &["send-keys", "-X", "cancel"][..],
            "copy mode",
        ),
        (
            &["setw", "synchronize-panes", "on"],
            &["setw", "synchronize-panes", "off"],
            "synchronize-panes",
        ),
        (
            &["select-pane", "-d"],
            &["select-pane", "-e"],
            "input is turned off",
        ),
    ] {
        acme.tmux(on);
        let (sent, doctor) = (
            acme.codeman(&["send", "--tmux", "agent", "Hello"], ""),
            acme.codeman(&["doctor"], ""),
        );
        assert!(sent.code == 1 && sent.stderr.contains(reason), "{sent:?}");
        assert!(
            doctor.code == 1 && doctor.stdout.contains(reason),
            "{doctor:?}"
        );
        acme.tmux(off);
    }
    assert!(acme.prompts().is_empty());
    assert_in_order(
        &acme.codeman(&["doctor"], "").stdout,
        &["1 of 1 panes", "ok", "pane agent:0.0: acme is idle"],
    );
}

#[test]
#[ignore = "needs tmux"]
fn a_run_leaves_the_pane_its_size_and_its_agent() {
    let acme = Acme::in_tmux();
    let size = || acme.tmux(&["display-message", "-p", "#{pane_width}x#{pane_height}"]);
    let before = size();
    let answer = acme.codeman(
        &[
            "run",
            "--tmux",
            "agent",
            "--set",
            "max_cycles=1",
            "--record",
            "night.cast",
        ],
        "",
    );
    assert_eq!((answer.code, size()), (0, before));
    assert_eq!(acme.prompts(), CYCLE);
    assert_eq!(
        acme.codeman(&["classify", "--tmux", "agent"], "").stdout,
        "IDLE\n"
    );
    // Only control mode hears the output that a recording holds.
    assert!(acme.read("work/night.cast").contains("Turn 4 took"));
}

#[test]
#[ignore = "needs tmux"]
fn wait_and_follow_end_with_the_time_or_the_pane() {
    let acme = Acme::in_tmux();
    let waited = acme.codeman(
        &[
            "wait",
            "--tmux",
            "agent",
            "--until",
            "blocked",
            "--timeout",
            "0",
        ],
        "",
    );
    assert_eq!((waited.code, waited.stdout.as_str()), (1, "idle\n"));
    acme.write("work/seen", "");
    let follow = Background::start(
        acme.command("sh")
            .args(["-c", "exec codeman detect --tmux agent --follow >seen"]),
    );
    eventually("it reports", || acme.read("work/seen") == "idle\n");
    acme.tmux(&["kill-pane"]);
    assert_eq!(
        (follow.finish().code, acme.read("work/seen").as_str()),
        (0, "idle\nexited\n")
    );
}

#[test]
#[ignore = "needs tmux"]
fn a_misread_pane_is_saved_as_a_test_that_one_rule_mends() {
    let acme = Acme::in_tmux();
    let save = [
        "profile", "save", "odd", "--tmux", "agent", "--state", "blocked", "--kind", "menu",
    ];
    let saved = acme.codeman(&save, "");
    assert!(
        saved.stderr.contains("secrets") && saved.stdout.contains("idle, not blocked menu"),
        "{saved:?}"
    );
    assert_in_order(
        &acme.read("work/screens/odd.explanation"),
        &["profile acme, rule prompt", "acme>"],
    );
    let label: serde_json::Value =
        serde_json::from_str(&acme.read("work/screens/labels.jsonl")).unwrap();
    assert_eq!(
        label,
        json!({"screen": "odd", "state": "blocked", "kind": "menu"})
    );
    acme.codeman(&save, "").assert_refused("exists");

    assert_eq!(acme.codeman(&["profile", "test"], "").code, 1);
    acme.write(
        "work/mine.toml",
        "version = 1\nextends = 'acme'\n[[rule]]\nname = 'x'\nstate = 'blocked'\nkind = 'menu'",
    );
    assert_eq!(
        acme.codeman(&["profile", "test", "--agent", "mine.toml"], "")
            .stdout,
        "1/1 right; read 1 by acme\n"
    );
}

/// Replaces the agent by one below a shell that goes on with `afterwards`, and returns the agent's own pid.
fn wrap_agent(acme: &Acme, afterwards: &str) -> Pid {
    acme.write("work/start", "echo $$ >agent-pid; exec bash \"$1\"");
    let agent = repository("tests/fixtures/acme");
    let line = format!("exec 2>/dev/null; sh start '{}'", agent.display());
    acme.script("wrapper", &format!("{line}; {afterwards}"));
    acme.write("work/agent-pid", "");
    acme.tmux(&["respawn-pane", "-k", "wrapper"]);
    eventually("it starts", || acme.read("work/agent-pid").ends_with('\n'));
    assert_eq!(acme.codeman(&["wait", "--tmux", "agent"], "").code, 0);
    Pid::from_raw(acme.read("work/agent-pid").trim().parse().unwrap()).unwrap()
}

#[test]
#[ignore = "needs tmux"]
fn a_frozen_agent_gets_a_text_once_from_several_sends() {
    let acme = Acme::in_tmux();
    let agent = wrap_agent(&acme, "true");
    let send = || acme.codeman(&["send", "--tmux", "agent", "Hello"], "");
    kill_process(agent, Signal::STOP).unwrap();
    let answers = [send(), send()];
    kill_process(agent, Signal::CONT).unwrap();
    for (answer, outcome) in answers.iter().zip(["failed", "refused"]) {
        assert_eq!(answer.json()["outcome"], outcome);
        assert!(answer.stderr.contains("frozen"), "{answer:?}");
    }
    eventually("the text shows", || {
        acme.tmux(&["capture-pane", "-p"]).contains("Hello")
    });
    assert_eq!(send().json()["outcome"], "delivered");
    assert_eq!(acme.prompts(), ["Hello"]);
}

#[test]
#[ignore = "needs tmux"]
fn the_process_says_when_the_agent_has_gone_unless_it_may_be_behind_ssh() {
    let acme = Acme::in_tmux();
    let profile = "version = 1\nextends = 'acme'\nprogram.names = ['acme']";
    acme.write("home/.config/codeman/profiles/named.toml", profile);
    // Neither command changes the screen, which shows an idle agent throughout.
    let agent = wrap_agent(&acme, "read line; bash -c 'exec -a ssh cat'");
    acme.write("work/seen", "");
    let follow = "exec codeman detect --tmux agent --follow >seen";
    let _follow = Background::start(acme.command("sh").args(["-c", follow]));
    let has_seen = |states| eventually(states, || acme.read("work/seen") == states);
    has_seen("idle\n");
    kill_process(agent, Signal::KILL).unwrap();
    has_seen("idle\nexited\n");
    acme.tmux(&["send-keys", "Enter"]);
    has_seen("idle\nexited\nidle\n");
}

#[test]
#[ignore = "needs tmux"]
fn keys_get_through_while_someone_watches_read_only() {
    let acme = Acme::in_tmux();
    // This stands in for tmux 3.7, which refuses unless `-c` names another client than the read-only one.
    std::fs::rename(acme.path("bin/tmux"), acme.path("bin/real-tmux")).unwrap();
    acme.script(
        "tmux",
        r#"case "$2 $3" in
'send-keys -c') shift 4; exec real-tmux send-keys "$@" ;;
'send-keys '*) echo 'client is read-only' >&2; exit 1 ;;
esac
exec real-tmux "$@""#,
    );
    let answer = acme.codeman(&["send", "--tmux", "agent", "Hello"], "");
    assert_eq!((answer.code, acme.prompts()), (0, vec!["Hello".into()]));
}

#[test]
#[ignore = "needs tmux"]
fn a_suspended_or_killed_codeman_does_not_hold_up_the_pane() {
    let acme = Acme::in_tmux();
    // Whether tmux would stop reading depends on where in a line the client's pipe fills, so several sizes are tried.
    for width in [100, 700, 3000, 20_000] {
        let flood = format!(
            "read line; for i in $(seq {}); do printf '%0{width}d\\n' 1; done; touch done-{width}; cat",
            1_000_000 / width
        );
        acme.tmux(&["respawn-pane", "-k", "sh", "-c", &flood]);
        let wait = acme.start(&["wait", "--tmux", "agent", "--until", "blocked"]);
        eventually("it attaches", || !acme.tmux(&["list-clients"]).is_empty());
        // `wait` has started all of its clients by the time that this one has had a look.
        acme.codeman(&["detect", "--tmux", "agent"], "");
        wait.signal(Signal::STOP);
        acme.tmux(&["send-keys", "Enter"]);
        let done = acme.path(&format!("work/done-{width}"));
        let outcome = std::panic::catch_unwind(|| eventually("all is printed", || done.exists()));
        wait.signal(Signal::KILL);
        wait.finish();
        assert!(outcome.is_ok(), "the pane froze at width {width}");
        // A client that stayed behind would stop tmux from reading the pane.
        eventually("it detaches", || acme.tmux(&["list-clients"]).is_empty());
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_recording_follows_a_window_to_another_session() {
    let acme = Acme::in_tmux();
    let pane = acme.tmux(&["display-message", "-p", "#{pane_id}"]);
    let pane = pane.trim();
    acme.tmux(&["new-window", "-d", "-t", "agent:", "cat"]);
    acme.tmux(&["new-session", "-d", "-s", "other", "cat"]);
    let patient = "completion_confirm=1h";
    let _run = acme.start(&[
        "run",
        "--tmux",
        pane,
        "--set",
        patient,
        "--record",
        "night.cast",
    ]);
    acme.await_status("state", "idle");
    acme.tmux(&["move-window", "-s", pane, "-t", "other:7"]);
    for turn in ["Turn 1 took", "Turn 2 took"] {
        assert_eq!(acme.codeman(&["send", "--tmux", pane, "Go"], "").code, 0);
        eventually(turn, || acme.read("work/night.cast").contains(turn));
    }
}

#[test]
#[ignore = "needs tmux"]
fn each_of_many_recordings_that_start_at_once_hears_its_pane() {
    let acme = Acme::in_tmux();
    let runs = Vec::from_iter((1..=12).map(|pane| {
        acme.tmux(&["new-window", "-d", "acme"]);
        let (target, cast) = (format!("%{pane}"), format!("{pane}.cast"));
        let patient = ["--set=completion_confirm=1h", "--set=lock_work_tree=false"];
        acme.start(&[&["run", "--tmux", &target, "--record", &cast], &patient[..]].concat())
    }));
    let attached = || acme.tmux(&["list-clients"]).lines().count();
    eventually("all have attached", || attached() == 2 * runs.len());
    for pane in 1..=runs.len() {
        acme.tmux(&["send-keys", "-t", &format!("%{pane}"), "Go", "Enter"]);
        let cast = format!("work/{pane}.cast");
        eventually(&cast, || acme.read(&cast).contains("Turn 1 took"));
    }
}

#[test]
#[ignore = "needs tmux"]
fn wait_takes_states_by_commas_and_by_repeating_the_flag() {
    let acme = Acme::in_tmux();
    for states in [
        &["--until", "error,idle"][..],
        &["--until", "idle", "--until", "error,exited"],
    ] {
        let answer = acme.codeman(&[&["wait", "--tmux", "agent"], states].concat(), "");
        assert_eq!((answer.code, answer.stdout.as_str()), (0, "idle\n"));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_refusal_does_not_end_a_loop() {
    let acme = Acme::in_tmux();
    let action = r#"{"actions": [{"type": "press", "ticket": 1, "key": "interrupt"}]}"#;
    acme.tmux(&["copy-mode"]);
    for (flag, code) in [("--loop", 0), ("--until-stopped", 1)] {
        let answer = acme.codeman(&["send", "--tmux", "agent", flag], action);
        assert!(
            answer.code == code && answer.stdout.contains("refused"),
            "{answer:?}"
        );
    }
}

#[test]
#[ignore = "needs tmux"]
fn send_says_that_the_machine_has_stopped_only_if_asked() {
    let acme = Acme::in_tmux();
    let step = |event| acme.codeman(&["step"], event).stdout;
    let (running, stopped) = (step("{}"), step(r#"{"type":"stop"}"#));
    let send = ["send", "--tmux", "agent", "--until-stopped"];
    assert_eq!(acme.codeman(&send, running).code, 0);
    assert_eq!(acme.codeman(&send[..3], stopped.clone()).code, 0);
    let answer = acme.codeman(&send, stopped);
    assert!(
        answer.code == 3 && answer.stderr.contains("stopped: requested"),
        "{answer:?}"
    );
}
