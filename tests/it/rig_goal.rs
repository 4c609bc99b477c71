//! Goals, with the real Claude Code as the worker and as the verifier.

use crate::support::rig::{LATEST, Rig};

const BRIEF: &str = "Work toward this goal";
const CARRY_ON: &str = "The goal is not met yet";

#[test]
#[ignore = "needs root and a real agent from npm"]
fn a_goal_that_is_met_passes_a_verifier_that_knows_only_the_goal() {
    let scene = Rig::play(LATEST, "goal_met.sh", &[]);
    scene.assert_file(
        "run",
        &[
            "FAIL by the checks",
            "cycle 1 done",
            "goal complete: The greeter greets.",
            "exit 0",
        ],
    );
    scene.assert_prompts(&[BRIEF, "no greeter yet", "hand-off", "Read HANDOFF.md"]);
    let kickstart = &scene.prompts()[3].prompt;
    assert!(
        kickstart.contains("<main_goal>\nWrite the greeter &lt;now&gt;")
            && kickstart.contains("no greeter yet")
    );
    for page in ["status", "report"] {
        scene.assert_file(
            page,
            &[
                "complete",
                "FAIL by the checks",
                "FAIL by the checks",
                "PASS by the verifier",
            ],
        );
    }
    scene.assert_file("replay", &["FAIL by the checks", "goal complete", "exit 0"]);
    assert_eq!(
        scene.file("ran"),
        "check\n".repeat(5) + "verifier\n",
        "a failing check runs twice, and the replay runs nothing"
    );

    let request = &scene.events("verifier")[0];
    let body = request["body"].to_string();
    assert!(body.contains("It prints hello"));
    for secret in [
        "a hint for the worker",
        "words from the transcript",
        "A planted instruction",
        CARRY_ON,
    ] {
        assert!(!body.contains(secret), "the verifier got {secret:?}");
    }
    let tools: Vec<_> = request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| *it != "DeferredToolPlaceholder")
        .collect();
    assert_eq!(tools, ["Bash", "Glob", "Grep", "Read"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn an_agent_that_only_claims_success_sees_the_failure_and_is_stopped() {
    let scene = Rig::play(LATEST, "goal_claimed.sh", &[]);
    scene.assert_prompts(&[BRIEF, "2 tests failed", "2 tests failed"]);
    scene.assert_file("run", &["3 turns with no progress", "exit 1"]);
    scene.assert_file("report", &["Stopped: the goal is not met"]);
    assert!(scene.events("verifier").is_empty());
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_agent_can_submit_and_pause_but_not_cancel() {
    for place in ["tmux", "pty"] {
        let scene = Rig::play(LATEST, "goal_agent.sh", &[place]);
        scene.assert_prompts(&[BRIEF, "It does not rhyme"]);
        scene.assert_file(
            "run",
            &[
                "FAIL by the verifier",
                "the agent paused it: I know no rhyme",
                "exit 1",
            ],
        );
        assert!(
            scene.events("verifier")[0]["prompt"]
                .as_str()
                .unwrap()
                .contains("Roses are &lt;red&gt;")
        );
        assert_eq!(scene.file("lock"), "re-entered\n");
        ["cancel", "verifier-cancel"]
            .iter()
            .for_each(|name| scene.assert_file(name, &["only a person"]));
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_person_pauses_and_edits_a_goal_and_it_survives_kill_9() {
    let scene = Rig::play(LATEST, "goal_person.sh", &[]);
    scene.assert_prompts(&["The first goal", "The second goal"]);
    scene.assert_file(
        "paused",
        &["`codeman goal resume`", "paused (a person paused it)"],
    );
    scene.assert_file("run", &["resuming run", "goal complete", "exit 0"]);
    assert!(
        scene
            .events("verifier")
            .iter()
            .all(|it| it["prompt"].as_str().unwrap().contains("The second goal"))
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_pass_counts_for_nothing_after_a_write_or_a_cancellation() {
    let scene = Rig::play(LATEST, "goal_spoiled.sh", &[]);
    scene.assert_prompts(&[BRIEF, BRIEF]);
    scene.assert_file("written", &["the work tree changed", "exit 1"]);
    scene.assert_file("cancelled", &["goal cancelled", "exit 1"]);
}
