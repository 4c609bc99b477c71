//! Detached runs, the live view and the report, with the real Claude Code.

use crate::support::rig::{LATEST, Rig};
use crate::support::{assert_in_order, readme_command};

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_detached_run_outlives_its_terminal_is_attached_answered_and_finishes() {
    let scene = Rig::play(LATEST, "morning_detached.sh", &[]);
    scene.assert_prompts(&["Write the greeting"]);
    scene.assert_file("evening", &["07:00", "tmux session codeman-project"]);
    scene.assert_file(
        "attached",
        &["Claude Code", "d leaves", "working | cycle 1"],
    );
    scene.assert_file(
        "status",
        &[
            "needs person",
            "tokens",
            "on its prompt",
            "touch greeting.txt",
            "1. Yes",
        ],
    );
    scene.assert_file(
        "live",
        &[
            "project",
            "! blocked permission",
            "left",
            "1. Yes",
            "a answer",
        ],
    );
    scene.assert_file("question", &["touch greeting.txt", "1. Yes"]);
    scene.assert_file(
        "report",
        &[
            "project: finished",
            "uncommitted work in 1 file",
            "The greeting is there.",
        ],
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_detached_run_with_two_jobs_is_attached_answered_and_left_and_finishes() {
    let scene = Rig::play(LATEST, "morning_jobs.sh", &[]);
    scene.assert_file(
        "attached",
        &[
            "blocked permission",
            "Write the guide",
            "working",
            "Write the notes",
            "touch guide.txt",
        ],
    );
    assert_eq!(scene.prompts().len(), 2);
    assert_eq!(
        scene.file("commits"),
        "Write the notes\nWrite the guide\nAdd the list\nStart\nexit 0\n"
    );
    scene.assert_file("report", &["2 of 2 tasks done"]);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_first_screen_of_a_report_tells_the_night_of_a_backlog_with_one_failure() {
    let scene = Rig::play(LATEST, "morning_report.sh", &[]);
    scene.assert_file("run", &["tmux session codeman-project", "exit 0"]);
    let report = scene.file("report");
    let mut first_screen = String::new();
    let mut rows = 0;
    for line in report.lines() {
        rows += line.chars().count().div_ceil(80).max(1);
        if rows < 24 {
            first_screen += &format!("{line}\n");
        }
    }
    assert_in_order(
        &first_screen,
        &[
            "project: 3 of 4 tasks done, 1 failed",
            "3 commits",
            "tokens, $",
            "To do now",
            "Charge the card",
            "PAYMENT_KEY is not set",
            "git diff ",
            "done    Add up the cart",
            "done    Round prices",
            "failed  Charge the card",
            "done    Describe the checkout",
        ],
    );
    assert_in_order(
        &report,
        &[
            "job 1",
            "job 2",
            "said    I wrote cart.py",
            "| test_charge: FAILED",
            "branch  ",
        ],
    );
    scene.assert_file("parked", &["+def charge", "exit 0"]);
    scene.assert_file(
        "report.html",
        &["rounds it to cents", "Job 2", "Quota used", "5h window"],
    );

    let json = &scene.json_lines("report.json")[0];
    let stages = json["stages"].as_array().unwrap();
    let tokens: u64 = stages.iter().map(|it| it["tokens"].as_u64().unwrap()).sum();
    assert!(
        tokens <= json["tokens"].as_u64().unwrap()
            && stages
                .iter()
                .all(|it| it["changes"]["added"].as_u64() > Some(0))
    );
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_readmes_backlog_gives_verified_commits_and_a_page() {
    let commands = ["codeman run --detach", "codeman report"].map(readme_command);
    let scene = Rig::play(LATEST, "first_backlog.sh", &[&commands[0], &commands[1]]);
    scene.assert_file("run", &["tmux session codeman-project", "exit 0"]);
    scene.assert_prompts(&["Write the notes", "Write the guide", "guide is empty"]);
    assert_eq!(
        scene.file("commits"),
        "Write the guide\nWrite the notes\nAdd the list\nStart\nexit 0\n"
    );
    assert_eq!(scene.file("uncommitted"), "exit 0\n");
    scene.assert_file("night.html", &["2 of 2 tasks done", "Write the guide"]);
}
