//! The commands that take a pane, with a stand-in agent on a tmux server of the test's own.

use serde_json::json;

use crate::support::acme::{Acme, CYCLE};
use crate::support::assert_in_order;
use crate::support::background::{Background, eventually};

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
