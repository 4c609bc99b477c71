//! The other agents: two cycles of `run --tmux`, an AI check and a verification, each with the real program.

use crate::support::rig::Rig;

const FIRST: &str = "First task";
const HAND_OFF: &str = "Your context is about to be cleared";
const KICKSTART: &str = "Read HANDOFF.md";

/// `inits` has a part of the prompt that init sends in each cycle, if it sends one.
fn works_with(release: &str, inits: [Option<&str>; 2]) {
    let scene = Rig::play(release, "agents.sh", &[]);
    let cycles = inits.into_iter().flat_map(|init| [Some(HAND_OFF), init, Some(KICKSTART)]).flatten();
    scene.assert_prompts(&[FIRST].into_iter().chain(cycles).collect::<Vec<_>>());
    let prompts = scene.prompts();
    for pair in prompts.windows(2) {
        let is_cleared = pair[1].messages <= prompts[0].messages;
        assert_eq!(is_cleared, pair[0].prompt.contains(HAND_OFF), "a clear belongs after each hand-off: {pair:?}");
    }
    scene.assert_file("doctor.txt", &[&format!("{} is idle", release.split('-').next().unwrap())]);
    scene.assert_file("classified", &["IDLE AI check: It waits.", "exit 0"]);
    scene.assert_file("verified", &["PASS", "exit 0"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex() {
    works_with("codex-0.177.3", [Some("AGENTS.md"); 2]);
}

/// Its init starts no turn once the file is there.
#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn gemini() {
    works_with("gemini-0.72.0", [Some("GEMINI.md"), None]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn opencode() {
    works_with("opencode-1.19.5", [Some("AGENTS.md"); 2]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn pi() {
    works_with("pi-0.73.1", [None; 2]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn qwen() {
    works_with("qwen-0.24.4", [None; 2]);
}
