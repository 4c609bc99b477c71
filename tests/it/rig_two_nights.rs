//! Two nights and the morning between them, with the real Claude Code.

use crate::support::rig::{LATEST, Rig};

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_second_night_does_what_the_morning_decided() {
    let scene = Rig::play(LATEST, "two_nights.sh", &[]);
    let tasks = scene.json_lines("first.jsonl");
    let statuses: Vec<_> = tasks.iter().map(|task| &task["status"]).collect();
    assert_eq!(statuses, ["done", "done", "asked", "held"]);
    scene.assert_file("first.txt", &["\nexit 1\n"]);
    scene.assert_file("report.txt", &["Which licence do you want?"]);
    assert_eq!(
        scene.file("morning.txt"),
        "- [x] Write the notes\n- [ ] Write the guide\n- [ ] Write the licence\n- [x] Write the index\n\
         index.txt\nnotes.txt\nexit 0\n"
    );

    scene.assert_file("second.txt", &["\nexit 0\n"]);
    scene.assert_prompts(&[
        "Write the notes",
        "Write the guide",
        "Write the licence",
        "Write the index",
        "Make it short",
        "Make it MIT",
    ]);
    assert_eq!(
        scene.file("files.txt"),
        "- [x] Write the notes\n- [x] Write the guide\n- [x] Write the licence\n- [x] Write the index\n\
         notes: plain\nguide: short\nlicence: MIT\nexit 0\n"
    );
    assert_eq!(scene.file("git.txt"), "* main\nexit 0\n");
    assert_eq!(
        scene.file("commits.txt"),
        "Start\nPlan\nWrite the notes\nWrite the guide\nRevert \"Write the guide\"\nWrite the index\n\
         Write the guide\nWrite the licence\n"
    );
}
