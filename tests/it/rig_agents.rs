//! Each agent's real program under `run`: a long turn, a cycle and its print mode, and for some a plan and a goal.

use jiff::Timestamp;

use crate::support::rig::{LATEST, Rig, Scene};

const FIRST: &str = "First task";
const CONTINUE: &str = "Continue with the work";
const HAND_OFF: &str = "Your context is about to be cleared";
const KICKSTART: &str = "Read HANDOFF.md";

/// `init` is a part of the prompt that the agent's init command sends, if it has one.
fn works_with(release: &str, init: Option<&str>) {
    let scene = Rig::play(release, "agents.sh", &[]);
    assert_turn_and_cycle(&scene, release, &[FIRST], init);
    assert_print_modes(&scene);
}

/// The last of the `first` prompts starts the long turn.
fn assert_turn_and_cycle(scene: &Scene, release: &str, first: &[&str], init: Option<&str>) {
    scene.assert_prompts(&[first, &[HAND_OFF], init.as_slice(), &[KICKSTART]].concat());
    let prompts = scene.prompts();
    let [turn, hand_off, after_clear, ..] = &prompts[first.len() - 1..] else {
        unreachable!("the prompts were checked above")
    };

    let replies = scene.events("reply");
    let last = replies.iter().find(|reply| reply["final"] == true);
    let ended = last.unwrap()["time"].as_f64().unwrap();
    assert!(ended - turn.time >= 25.0 && ended < hand_off.time);
    assert!(scene.events("interrupted").is_empty());
    // An agent can queue what is typed during a turn, and the model would then see nothing wrong.
    let early = Vec::from_iter(key_times(scene).filter(|at| (turn.time..ended).contains(at)));
    assert!(early.is_empty(), "keys were sent in the turn, at {early:?}");

    assert!(scene.file("HANDOFF.md").contains("Written at"));
    for request in scene.events("request") {
        let at = request["time"].as_f64().unwrap();
        if at >= hand_off.time {
            let remembers = request["body"].to_string().contains("Module 23 has");
            let prompt = &request["prompt"];
            assert_eq!(remembers, at < after_clear.time, "the context of {prompt}");
        }
    }
    assert_eq!(scene.json_lines("verdict.json")[0]["signal"], "done");
    let agent = release.split('-').next().unwrap();
    scene.assert_file("doctor.txt", &[&format!("{agent} is idle")]);
}

/// When the run set out to type or press anything, in seconds since 1970.
fn key_times(scene: &Scene) -> impl Iterator<Item = f64> {
    let mut times = Vec::new();
    for entry in scene.json_lines("journal.jsonl") {
        for action in entry["actions"].as_array().into_iter().flatten() {
            if ["type", "press", "choose"].contains(&action["type"].as_str().unwrap()) {
                let at: Timestamp = entry["at"].as_str().unwrap().parse().unwrap();
                times.push(at.as_duration().as_secs_f64());
            }
        }
    }
    assert!(times.len() >= 4, "the journal lacks the cycle's keys");
    times.into_iter()
}

fn assert_print_modes(scene: &Scene) {
    scene.assert_file("classified", &["IDLE AI check: It waits.", "exit 0"]);
    scene.assert_file("verified", &["PASS", "exit 0"]);
}

fn meets_a_goal(release: &str) {
    let goal = Rig::play(release, "goal_any.sh", &[]);
    goal.assert_prompts(&["Write the notes", "no notes", "Carry on if anything"]);
    goal.assert_file("run.txt", &["goal complete: The notes are there."]);
}

fn accepts_a_plan(release: &str, row: &str) {
    let chosen = format!("choose \"{row}");
    Rig::play(release, "plan.sh", &[]).assert_file("run.txt", &[&chosen, "cycle 1 done"]);
}

/// A prompt and a goal in many scripts arrive, and nothing that is quoted is attached, also for the verifier.
fn takes_any_text(release: &str, place: &str) {
    let scene = Rig::play(release, "any_text.sh", &[place]);
    scene.assert_prompts(&[
        "Plain लॉगिन पृष्ठ",
        "Quoted लॉगिन पृष्ठ",
        "/home/dev/outside.txt",
    ]);
    assert!(!scene.events("verifier").is_empty());
    let log = scene.file("model.jsonl");
    assert!(!log.contains("ATTACHED-") && !log.contains("image/png"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn any_text_arrives_and_stays_text() {
    takes_any_text(LATEST, "tmux");
    takes_any_text("codex-0.177.3", "pty");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn what_copilot_cannot_draw_in_tmux_arrives_as_references() {
    let scene = Rig::play("copilot-1.0.102", "any_text.sh", &["tmux"]);
    let (plain, quoted) = ("Plain ल&#x949;ग&#x93F;न", "Quoted ल&#x949;ग&#x93F;न");
    scene.assert_prompts(&[plain, quoted, "/home/dev/outside.txt"]);
}

/// Vim mode hides the footer's hint, reduced motion stills the spinner, and a light theme does not dim hints.
#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude_with_a_users_settings_after_an_api_error() {
    let scene = Rig::play(
        LATEST,
        "agents.sh",
        &["vim", "reduced", "verbs", "light256"],
    );
    assert_turn_and_cycle(&scene, LATEST, &[FIRST, CONTINUE], Some("CLAUDE.md"));
    assert_print_modes(&scene);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude() {
    works_with(LATEST, Some("CLAUDE.md"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex() {
    let release = "codex-0.177.3";
    works_with(release, Some("AGENTS.md"));
    meets_a_goal(release);
    accepts_a_plan(release, "Yes, implement this plan");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex_with_no_rules_around_its_box() {
    works_with("codex-0.150.1", Some("AGENTS.md"));
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn gemini() {
    let release = "gemini-0.72.0";
    works_with(release, Some("GEMINI.md"));
    meets_a_goal(release);
    accepts_a_plan(release, "Yes, automatically accept edits");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn opencode() {
    let release = "opencode-1.19.5";
    works_with(release, Some("AGENTS.md"));
    meets_a_goal(release);
    accepts_a_plan(release, "Yes");
}

#[test]
#[ignore = "needs root, tmux, micromamba and a real agent from npm"]
fn pi() {
    works_with("pi-1.10.0", None);
    meets_a_goal("pi-1.10.0");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn pi_from_its_first_package() {
    works_with("pi-0.73.1", None);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn qwen() {
    let release = "qwen-0.24.4";
    works_with(release, None);
    meets_a_goal(release);
    accepts_a_plan(release, "Yes, and auto-accept edits");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn copilot() {
    let release = "copilot-1.0.102";
    works_with(release, Some("copilot-instructions.md"));
    accepts_a_plan(release, "Accept plan and continue in Interactive");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn cline() {
    works_with("cline-3.0.65", None);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn kilo() {
    works_with("kilo-7.7.9", Some("AGENTS.md"));
}

#[test]
#[ignore = "needs root, tmux, micromamba and a real agent from npm"]
fn kimi() {
    works_with("kimi-2.1.0", Some("AGENTS.md"));
    accepts_a_plan("kimi-2.1.0", "Approve");
}

#[test]
#[ignore = "needs root, tmux, micromamba and a real agent from PyPI"]
fn vibe() {
    works_with("vibe-3.0.2", None);
}

#[test]
#[ignore = "needs root, tmux, micromamba and a real agent from PyPI"]
fn aider() {
    let scene = Rig::play("aider-0.86.2", "agents.sh", &[]);
    assert_turn_and_cycle(&scene, "aider", &[FIRST], None);
    // Its print mode would agree to its own questions, so codeman must never start it.
    assert!(scene.events("verifier").is_empty());
    scene.assert_file("verified", &["has no print mode", "exit 2"]);
}
