//! Real agents' dialogs and processes: answering, declining, a freeze, and what is left when a run ends.

use crate::support::rig::{LATEST, Rig};

const CODEX: &str = "codex-0.177.3";

/// The scene itself checks that only the approved command has run.
fn answer_and_decline(release: &str, arguments: &[&str]) {
    let scene = Rig::play(release, "dialogs.sh", arguments);
    scene.assert_file(
        "permission",
        &["blocked permission", "touch declined", "1. Yes", "exit 0"],
    );
    scene.assert_file(
        "question",
        &["blocked question", "Which database", "2. Move to", "exit 0"],
    );
    scene.assert_prompts(&[
        "Make declined",
        "Leave that file alone",
        "Make approved",
        "First",
        "Neither of those",
        "Second",
    ]);
    let mut results = scene.events("request");
    results.retain(|request| request["round"] != 0);
    assert_eq!(
        results.len(),
        2,
        "a declined dialog gave the model a result"
    );
    assert!(results[1]["result"].to_string().contains("PostgreSQL"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude_codes_dialogs_are_answered_and_declined() {
    answer_and_decline(LATEST, &["claude --permission-mode default"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codexs_dialogs_are_answered_and_declined() {
    answer_and_decline(CODEX, &["codex", "/plan"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_frozen_agent_gets_its_prompt_once() {
    let prompt = &Rig::play(LATEST, "frozen.sh", &[]).prompts()[0].prompt;
    assert_eq!(prompt.trim(), "Only once");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn no_work_outlives_its_run() {
    let claude = ["claude", "--permission-mode", "default"];
    for (release, command) in [(LATEST, &claude[..]), (CODEX, &["codex"])] {
        Rig::play(release, "leftovers.sh", command).assert_prompts(&["Work", "Work"]);
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn an_agent_behind_wrappers_is_known_by_its_process() {
    let seen = Rig::play(CODEX, "wrapped.sh", &[]).json_lines("seen.jsonl");
    let last = seen.last().unwrap();
    assert!(
        seen[0]["agent"] == "codex" && last["state"] == "exited",
        "{seen:?}"
    );
}
