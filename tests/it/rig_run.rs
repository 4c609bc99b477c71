//! The loop, `send` and `run` against the real Claude Code, judged by what reached the model.

use crate::support::readme_command;
use crate::support::rig::{LATEST, Rig, Scene};

/// Has a menu at a usage limit, and streams with no sign under a custom status line.
const INLINE: &str = "claude-2.1.196";
/// Its plan dialog opens on a row that clears the context.
const CLEARING: &str = "claude-2.1.73";

const CYCLE: [&str; 3] = [
    "Your context is about to be cleared",
    "Please analyze this codebase",
    "Read HANDOFF.md",
];

/// Each prompt once and in order, and each init at the start of a new conversation.
#[track_caller]
fn assert_cycles(scene: &Scene, first: &[&str], count: usize) {
    scene.assert_prompts(&[first, &CYCLE.repeat(count)].concat());
    let lengths: Vec<_> = scene.prompts().iter().map(|it| it.messages).collect();
    for cycle in lengths[first.len()..].chunks(3) {
        assert!(
            cycle[1] == lengths[0] && cycle[2] > cycle[1],
            "the context was not cleared: {lengths:?}"
        );
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_readmes_shell_loop_makes_two_cycles_and_ends() {
    let scene = Rig::play(LATEST, "loop.sh", &[&readme_command("while tmux")]);
    assert_cycles(&scene, &[], 2);
    scene.assert_file("loop", &["max_cycles", "exit 0"]);
}

fn two_cycles(release: &str, place: &str, status_line: &str) -> Scene {
    let scene = Rig::play(
        release,
        "cycles.sh",
        &[place, status_line, "--prompt", "First task %%stream:8"],
    );
    assert_cycles(&scene, &["First task"], 2);
    let turns: Vec<_> = scene
        .log()
        .into_iter()
        .filter(|line| line["event"] != "toolless")
        .collect();
    assert!(
        turns.chunks(2).all(|pair| pair[1]["event"] == "reply"),
        "a prompt came during a turn"
    );
    assert_eq!(
        scene.json_lines("replay.jsonl"),
        scene.json_lines("run.jsonl")
    );
    assert_eq!(scene.json_lines("recorded.json")[0]["agent"], "claude");
    let report = &scene.json_lines("report.json")[0];
    assert_eq!(
        (report["cycles"].as_u64(), report["stop_reason"].as_str()),
        (Some(2), Some("max_cycles"))
    );
    scene
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn run_makes_two_cycles_through_tmux() {
    two_cycles(LATEST, "tmux", "plain");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn run_makes_two_cycles_through_tmux_with_a_ticking_status_line() {
    two_cycles(INLINE, "tmux", "clock");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn run_makes_two_cycles_in_its_own_pty() {
    two_cycles(INLINE, "pty", "plain");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn run_in_its_own_pty_adds_hooks_and_keeps_the_users_ticking_status_line() {
    let scene = two_cycles(LATEST, "pty", "clock");
    assert!(
        scene.file("journal.jsonl").contains(r#""hook":"stop""#)
            && scene.file("night.cast").contains("41%")
    );
}

fn send_delivers_and_refuses(release: &str) {
    let scene = Rig::play(release, "send.sh", &[]);
    let texts = (0..9).map(|n| {
        scene
            .file(&format!("text-{n}"))
            .replace('\x03', "␃")
            .replace('\x1b', "␛")
            .replace('\r', "␍")
    });
    let texts: Vec<_> = texts.chain(["one writer".into()]).collect();
    scene.assert_prompts(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    // Only the 100 KB text is too long to arrive as the user's own words.
    for (prompt, text) in scene.prompts().iter().zip(&texts).take(8) {
        assert_eq!(&prompt.prompt, text);
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn send_delivers_awkward_text_intact_and_refuses_where_it_must() {
    send_delivers_and_refuses(LATEST);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn send_does_the_same_on_an_inline_release() {
    send_delivers_and_refuses(INLINE);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_plan_is_accepted_without_clearing_the_context() {
    let scene = Rig::play(CLEARING, "plan.sh", &[]);
    scene.assert_prompts(&["Plan it", CYCLE[0]]);
    assert!(
        scene
            .events("request")
            .is_sorted_by_key(|line| line["messages"].as_u64())
    );
    assert!(
        scene
            .file("run.txt")
            .contains(r#"choose "Yes, auto-accept edits""#)
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn dialogs_a_draft_and_a_killed_agent_get_no_key() {
    let scene = Rig::play(LATEST, "obstacles.sh", &[]);
    scene.assert_prompts(&["Go %%permission", "Hand off"]);
    let reasons: Vec<_> = scene
        .json_lines("notified.jsonl")
        .iter()
        .map(|it| it["reason"].clone())
        .collect();
    assert_eq!(
        reasons,
        ["permission", "question", "draft", "exited", "agent_exited"]
    );
    assert_eq!(scene.file("run.txt").matches("type ").count(), 1);
    assert_eq!(
        (scene.file("code").trim(), scene.file("short.txt").trim()),
        ("1", "agent: blocked permission! ↻0")
    );
    assert!(scene.file("run.err").contains("the notify command failed"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_usage_limit_is_waited_out() {
    let scene = Rig::play(INLINE, "limit.sh", &[]);
    scene.assert_prompts(&["Work", "Go on", CYCLE[0], CYCLE[2]]);
    assert_eq!(scene.events("refused").len(), 1);
    assert!(scene.file("run.txt").contains("choose \"Stop and wait"));
}

fn survives_kills(moment: &str) {
    let scene = Rig::play(LATEST, "crashes.sh", &[moment]);
    assert_cycles(&scene, &[], 1);
    for step in ["update", "clear", "init", "kickstart"] {
        assert!(
            scene.path(&format!("killed-waiting_{step}")).exists(),
            "not killed at the {step}"
        );
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn kill_9_before_the_text_of_each_step_loses_no_prompt() {
    survives_kills("before");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn kill_9_between_the_text_and_the_enter_of_each_step_repeats_no_text() {
    survives_kills("typed");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn kill_9_after_the_enter_of_each_step_repeats_no_prompt() {
    survives_kills("after");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn errors_a_hang_and_a_crash_of_the_agent_are_recovered_from() {
    let scene = Rig::play(LATEST, "faults.sh", &[]);
    let text = scene.file("run.txt");
    scene.assert_file(
        "run.txt",
        &[
            "API error",
            "type continue",
            "type clear",
            "type kickstart",
            "interrupt",
            "continue",
            "restart",
            "Restarted",
            "has exited",
        ],
    );
    assert_eq!(
        (
            scene.file("code").trim(),
            text.matches("restart the agent").count()
        ),
        ("1", 1)
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_person_at_the_terminal_holds_the_loop_and_gets_the_terminal_back() {
    Rig::play(LATEST, "console.sh", &[]).assert_prompts(&CYCLE[..1]);
}
