//! Whole nights with real agents, judged by what reached the model.

use crate::support::readme_command;
use crate::support::rig::{LATEST, Rig};

const CODEX: &str = "codex-0.177.3";
const BOTH: &str = "claude-2.1.358+codex-0.177.3";
const HAND_OFF: &str = "Your context is about to be cleared";
const KICKSTART: &str = "Read HANDOFF.md";

#[test]
#[ignore = "needs root and a real agent from npm"]
fn the_readmes_first_night_works_through_a_list_and_ends_when_it_is_done() {
    let scene = Rig::play(
        LATEST,
        "first_night.sh",
        &[&readme_command("codeman run --prompt")],
    );
    scene.assert_file(
        "run",
        &[
            "deadline: ",
            "caps: ",
            "a plan is accepted with the first of these that it offers: auto mode, only if the agent was in it; edits",
            "waits for you",
            "says that it is done",
            "exit 0",
        ],
    );
    scene.assert_prompts(&[
        "Work through TODO.md",
        HAND_OFF,
        KICKSTART,
        HAND_OFF,
        KICKSTART,
    ]);
    let lengths: Vec<_> = scene.prompts().iter().map(|it| it.messages).collect();
    assert!(
        lengths[2] < lengths[1] && lengths[4] < lengths[3],
        "the context was not cleared: {lengths:?}"
    );
    assert_eq!(scene.file("commits").matches("Do an item").count(), 3);
    assert_eq!(
        scene.file("tracked"),
        "CLAUDE.md\nTODO.md\none.txt\nthree.txt\ntwo.txt\nexit 0\n"
    );
    assert_eq!(scene.file("uncommitted"), "exit 0\n");
    assert_eq!(
        scene.file("memory"),
        "Our own notes for the agent.\nexit 0\n"
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn no_clear_follows_a_hand_off_that_is_claimed_denied_or_from_before_an_absence() {
    let scene = Rig::play(LATEST, "no_hand_off.sh", &[]);
    scene.assert_file("kept", &["the context is kept", "exit 0"]);
    assert_eq!(scene.file("untouched"), "Last week's task\n");
    let kept = [
        "Tonight's task",
        HAND_OFF,
        "has not been written",
        "Nobody is here",
        "The task is: Tonight's task",
    ];
    scene.assert_prompts(&[&kept[..], &[HAND_OFF, "My own work", HAND_OFF, KICKSTART]].concat());
    let lengths: Vec<_> = scene.prompts().iter().map(|it| it.messages).collect();
    assert!(
        lengths[..8].is_sorted() && lengths[8] < lengths[7],
        "{lengths:?}"
    );
}

fn holds_at_the_reserve(release: &str) {
    let scene = Rig::play(release, "reserve.sh", &[]);
    scene.assert_file("run", &["the reserve is reached", "exit 0"]);
    scene.assert_prompts(&["Begin the work", HAND_OFF, KICKSTART]);
    let (prompts, reset): (_, f64) = (scene.prompts(), scene.file("reset").parse().unwrap());
    assert!(prompts[1].time < reset && reset <= prompts[2].time);
    let status: serde_json::Value =
        serde_json::from_str(scene.file("status").lines().next().unwrap()).unwrap();
    assert!(
        status[0]["tokens"].as_u64() > Some(0)
            && !status[0]["quota"].as_array().unwrap().is_empty(),
        "{status}"
    );
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn claude_code_holds_at_the_reserve_and_goes_on_after_the_reset() {
    holds_at_the_reserve(LATEST);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn codex_holds_at_the_reserve_and_goes_on_after_the_reset() {
    holds_at_the_reserve(CODEX);
}

fn stops_for_paid_credits(release: &str) {
    let scene = Rig::play(release, "credits.sh", &[]);
    scene.assert_file("run", &["has turned to paid credits", "exit 0"]);
    assert_eq!(scene.file("run").matches("usage limit: waiting").count(), 1);
    scene.assert_file("report", &["paid credits were used"]);
    let (prompts, reset): (_, f64) = (scene.prompts(), scene.file("reset").parse().unwrap());
    assert!(prompts.len() == 2 && reset <= prompts[1].time);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn claude_codes_endless_turn_on_paid_credits_is_ended_and_goes_on_after_the_reset() {
    stops_for_paid_credits(LATEST);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn codexs_endless_turn_on_paid_credits_is_ended_and_goes_on_after_the_reset() {
    stops_for_paid_credits(CODEX);
}

#[test]
#[ignore = "needs root and real agents from npm"]
fn codex_finishes_a_goal_when_claude_code_meets_a_weekly_limit_in_mid_turn() {
    let scene = Rig::play(BOTH, "fallback_goal.sh", &[]);
    scene.assert_file("run", &["codex takes over", "goal complete", "exit 0"]);
    scene.assert_prompts(&["Write both halves", "You are taking over"]);
    let second = &scene.prompts()[1];
    assert_eq!(second.agent, "codex");
    assert!(
        second.prompt.contains("first-half\n</changes_in_git>")
            && second.prompt.contains("Write both halves")
    );
    scene.assert_file("report", &["claude", "codex"]);
}

#[test]
#[ignore = "needs root and real agents from npm"]
fn a_short_limit_hands_the_work_over_and_back() {
    let scene = Rig::play(BOTH, "fallback_back.sh", &[]);
    scene.assert_file("run", &["codex takes over", "it can work again", "exit 0"]);
    let prompts = scene.prompts();
    let [first, relief @ .., last] = &prompts[..] else {
        panic!("{prompts:?}")
    };
    assert!(
        first.agent == "claude"
            && relief.iter().all(|it| it.agent == "codex")
            && last.agent == "claude"
    );
    assert!(relief.last().unwrap().prompt.contains(HAND_OFF) && last.prompt.contains(KICKSTART));
    assert!(last.time > first.time + 30.0);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn a_declined_command_stays_unrun_and_the_night_goes_on() {
    let scene = Rig::play(
        LATEST,
        "declined.sh",
        &["claude", "--permission-mode", "acceptEdits"],
    );
    scene.assert_prompts(&["Tidy up", "Nobody is here"]);
    scene.assert_file(
        "run",
        &[
            "declined after 5s",
            "declined, as nobody answered",
            "exit 0",
        ],
    );
    assert!(!scene.path("forbidden").exists());
    scene.assert_file("report", &["eclined", "touch ~/out/forbidden"]);
    let told = &scene.json_lines("notified.jsonl")[0];
    assert!(
        told["asks"]
            .as_str()
            .unwrap()
            .contains("touch ~/out/forbidden")
            && told["choices"][0] == "Yes",
        "{told}"
    );
}
