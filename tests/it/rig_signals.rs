//! How real agents are started and listened to.

use crate::support::rig::{LATEST, Rig};

const CODEX: &str = "codex-0.177.3";

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_users_settings_file_stays_in_force_beside_our_hooks() {
    for release in [LATEST, "claude-2.1.73", "claude-1.0.98"] {
        let scene = Rig::play(release, "signals_rules.sh", &[]);
        assert_eq!(scene.file("written"), "conf/open/file\n");
    }
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn the_verifier_keeps_the_projects_denials_and_takes_no_word_from_it() {
    let scene = Rig::play(LATEST, "signals_verifier.sh", &[]);
    scene.assert_file("allowed", &["PASS", "exit 0"]);
    scene.assert_file("denied", &["PASS", "exit 0"]);
    assert_eq!(
        scene.file("inspected"),
        "ran\n",
        "only the first may run it"
    );
    assert!(!scene.path("hooked").exists());
    let requests = scene.events("verifier");
    assert_eq!(requests.len(), 4);
    assert!(!requests.iter().any(|it| it.to_string().contains("PLANTED")));
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn codex_ends_with_its_run() {
    let scene = Rig::play(CODEX, "signals_daemon.sh", &[]);
    assert_eq!(scene.file("left"), "");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn our_status_line_keeps_the_users_own_and_the_rules_of_their_file() {
    let scene = Rig::play(LATEST, "signals_rules.sh", &["--reserve", "20%"]);
    assert_eq!(scene.file("written"), "conf/open/file\n");
    scene.assert_file("shown", &["total_cost_usd"]);
    scene.assert_file(
        "journal.jsonl",
        &[r#""name":"five_hour","used_percent":42"#],
    );
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn a_killed_agent_resumes_its_conversation_and_gets_its_first_prompt_once() {
    let id = "0b6f3c1e-5a7d-4e2b-9c48-7d1f2a3b4c5d";
    for (release, arguments) in [
        (
            LATEST,
            &["--session-id", id, "--verbose", "The operand"][..],
        ),
        (CODEX, &["--no-alt-screen", "The operand"]),
    ] {
        let scene = Rig::play(release, "signals_restart.sh", arguments);
        let request = &scene.events("request")[0];
        assert_ne!(request["prompt"], "The operand");
        let history = request["body"].to_string();
        assert!(history.contains("The operand") && history.contains("Said before the kill"));
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn an_agent_in_tmux_is_heard_with_nothing_installed() {
    for release in [LATEST, CODEX] {
        let scene = Rig::play(release, "latency.sh", &["tmux", "1"]);
        let prompt = r#""prompt_submitted":"Work on"#;
        let reply = r#""reply":"That part is done."#;
        scene.assert_file("journal.jsonl", &[prompt, reply, r#""hook":"stop""#]);
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_reply_that_is_longer_than_the_pane_is_printed_whole() {
    let paragraphs = (1..=200).map(|number| format!("Paragraph {number} of the answer.\n"));
    let reply = paragraphs.collect::<Vec<_>>().join("\n");
    // The first has it only in its transcript, and the second only in the scrollback.
    for release in [LATEST, "gemini-0.72.0"] {
        assert_eq!(
            Rig::play(release, "whole_reply.sh", &[]).file("reply"),
            reply
        );
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_stale_signal_is_reported_and_holds_the_keys_only_for_a_while() {
    let scene = Rig::play(LATEST, "signals_stale.sh", &[]);
    assert!(!scene.file("agreed").contains("its own files"));
    scene.assert_file("disagreed", &["files say that it is working", "exit 1"]);
    scene.assert_file("journal.jsonl", &["witnesses_disagree"]);
    scene.assert_prompts(&["The task"]);
    let began: f64 = scene.file("began").trim().parse().unwrap();
    assert!(scene.prompts()[0].time >= began + 8.0);
    scene.assert_file("run", &["exit 0"]);
}
