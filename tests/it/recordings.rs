//! Every labelled screen of a real agent, in every form that a log can take.

use crate::support::{World, recording, repository};

#[test]
fn every_recording_is_read_as_labelled() {
    let folders = repository("tests/recordings").read_dir().unwrap();
    let folders = Vec::from_iter(folders.map(|entry| entry.unwrap().path()));
    assert!(folders.len() > 30, "the recordings are missing");
    let world = World::new();
    let mut faults = String::new();
    for folder in folders {
        let scored = world.codeman(&["profile", "test", folder.to_str().unwrap()], "");
        if scored.code != 0 {
            faults += &(scored.stdout + &scored.stderr);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn classify_and_check_plan_say_yes_only_to_a_free_prompt_and_a_plan() {
    let world = World::new();
    for (screen, is_free, is_plan) in [
        ("turns-done", true, false),
        ("turns-draft", false, false),
        ("turns-stream-0", false, false),
        ("plan-approval", false, true),
        ("dialogs-permission", false, false),
        ("faults-error", false, false),
        ("limit-hit", false, false),
        ("turns-exit", false, false),
    ] {
        let capture = recording(&format!("claude-2.1.358-100x30/{screen}.ansi"));
        let says_yes = |command| world.codeman(&[command], capture.as_str()).code == 0;
        let answers = (says_yes("classify"), says_yes("check-plan"));
        assert_eq!(answers, (is_free, is_plan), "{screen}");
    }
}

#[test]
fn the_scorer_reads_each_form_and_checks_that_a_box_is_empty() {
    let world = World::new();
    let shown = "● Done.\r\n────\r\n❯ typed\x1b[7m \x1b[0m\r\n────\r\n";
    let events = serde_json::json!([0, "o", shown]);
    world.write("work/screens/one-end.ansi", shown);
    world.write(
        "work/screens/one.cast",
        format!("{{\"version\":2,\"width\":40,\"height\":9}}\n{events}\n[5,\"m\",\"end=idle\"]\n[6,\"o\",\"$\"]\n"),
    );
    for (draft, summary) in [(true, "3/3 right"), (false, "0/3 right")] {
        let label = serde_json::json!({"screen": "one-end", "state": "idle", "draft": draft});
        world.write("work/screens/labels.jsonl", label.to_string());
        let scored = world.codeman(&["profile", "test"], "");
        assert!(scored.stdout.contains(summary), "{}", scored.stdout);
    }
}
