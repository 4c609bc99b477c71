//! The other agents: two cycles of `run --tmux`, an AI check, a plan, and a goal in our own PTY, each with the real program.

use crate::support::rig::Rig;

const FIRST: &str = "First task";
const HAND_OFF: &str = "Your context is about to be cleared";
const KICKSTART: &str = "Read HANDOFF.md";

/// `inits` has a part of the prompt that init sends in each cycle, if it sends one.
fn works_with(release: &str, inits: [Option<&str>; 2], plan_row: Option<&str>) {
    makes_two_cycles(release, inits);
    let goal = Rig::play(release, "goal_any.sh", &[]);
    goal.assert_prompts(&["Write the notes", "no notes"]);
    goal.assert_file("run.txt", &["goal complete: The notes are there."]);
    if let Some(row) = plan_row {
        Rig::play(release, "plan.sh", &[])
            .assert_file("run.txt", &[&format!("choose {row:?}"), "cycle 1 done"]);
    }
}

fn makes_two_cycles(release: &str, inits: [Option<&str>; 2]) {
    let scene = Rig::play(release, "agents.sh", &[]);
    let cycles = inits
        .into_iter()
        .flat_map(|init| [Some(HAND_OFF), init, Some(KICKSTART)])
        .flatten();
    scene.assert_prompts(&[FIRST].into_iter().chain(cycles).collect::<Vec<_>>());
    let prompts = scene.prompts();
    for pair in prompts.windows(2) {
        let is_cleared = pair[1].messages <= prompts[0].messages;
        assert_eq!(
            is_cleared,
            pair[0].prompt.contains(HAND_OFF),
            "a clear belongs after each hand-off: {pair:?}"
        );
    }
    scene.assert_file(
        "doctor.txt",
        &[&format!("{} is idle", release.split('-').next().unwrap())],
    );
    scene.assert_file("classified", &["IDLE AI check: It waits.", "exit 0"]);
    scene.assert_file("verified", &["PASS", "exit 0"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex() {
    works_with(
        "codex-0.177.3",
        [Some("AGENTS.md"); 2],
        Some("Yes, implement this plan"),
    );
}

/// Its init starts no turn once the file is there.
#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn gemini() {
    works_with(
        "gemini-0.72.0",
        [Some("GEMINI.md"), None],
        Some("Yes, automatically accept edits"),
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn opencode() {
    works_with("opencode-1.19.5", [Some("AGENTS.md"); 2], Some("Yes"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn pi() {
    works_with("pi-0.73.1", [None; 2], None);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn qwen() {
    works_with("qwen-0.24.4", [None; 2], Some("Yes, and auto-accept edits"));
}
