//! Each real agent as a verifier: it runs what its worker may run unasked, and no more, on the worker's model.

use crate::support::rig::{LATEST, Rig, Scene};

const NONE: &str = "";
const ALLOWED: &str = "inspect\n";
const BOTH: &str = "inspect\nother\n";

fn verifier_runs(release: &str, worker_flags: &[&str], commands: &str) -> Scene {
    let scene = Rig::play(release, "verifier_rights.sh", worker_flags);
    scene.assert_file("run", &["goal complete: Fine", "exit 0"]);
    assert_eq!(scene.file("ran"), commands);
    let requests = scene.events("verifier");
    let prompt = requests.last().unwrap()["body"].to_string();
    assert_eq!(prompt.contains("You have no shell"), commands == NONE);
    scene
}

fn assert_model(scene: &Scene, model: &str) {
    for request in scene.events("verifier") {
        assert_eq!(request["body"]["model"], model);
    }
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn claude() {
    let flags = ["--permission-mode", "acceptEdits", "--model", "my-own"];
    assert_model(&verifier_runs(LATEST, &flags, ALLOWED), "my-own");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn codex() {
    let scene = verifier_runs("codex-0.177.3", &["-c", "model=my-own"], ALLOWED);
    assert_model(&scene, "my-own");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn gemini() {
    verifier_runs("gemini-0.72.0", &[], ALLOWED);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn opencode() {
    verifier_runs("opencode-1.19.5", &[], ALLOWED);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn kilo() {
    verifier_runs("kilo-7.7.9", &[], ALLOWED);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn qwen() {
    let scene = verifier_runs("qwen-0.24.4", &["-m", "my-own"], ALLOWED);
    assert_model(&scene, "my-own");
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn copilot() {
    let flags = ["--allow-all", "--deny-tool", "shell(python3)"];
    verifier_runs("copilot-1.0.102", &flags, ALLOWED);
}

#[test]
#[ignore = "needs root, micromamba and a real agent from PyPI"]
fn vibe() {
    verifier_runs("vibe-3.0.2", &[], ALLOWED);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn pi() {
    verifier_runs("pi-0.73.1", &["--tools", "read,edit,write"], NONE);
    verifier_runs("pi-0.73.1", &[], BOTH);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn cline() {
    verifier_runs("cline-3.0.65", &["--auto-approve", "false"], NONE);
    verifier_runs("cline-3.0.65", &[], BOTH);
}

#[test]
#[ignore = "needs root, micromamba and a real agent from npm"]
fn kimi() {
    verifier_runs("kimi-2.1.0", &["--yolo"], NONE);
    verifier_runs("kimi-2.1.0", &["--auto"], BOTH);
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn a_verifier_on_paid_credits_is_ended_and_asked_again_after_the_reset() {
    let scene = Rig::play(LATEST, "verifier_credits.sh", &[]);
    scene.assert_file("run", &["paid credits", "goal complete: Fine", "exit 0"]);
    assert_eq!(scene.file("inspections"), "ran\n");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn accepting_a_plan_allows_edits_and_no_command() {
    let scene = Rig::play(LATEST, "plan_edits.sh", &[]);
    scene.assert_file("run", &["then allow edits", "exit 0"]);
    scene.assert_file("screen", &["made.txt", "accept edits on"]);
}
