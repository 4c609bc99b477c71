//! Backlogs, with real agents.

use crate::support::repository;
use crate::support::rig::{LATEST, Rig, Scene};

const CODEX: &str = "codex-0.177.3";

fn five_tasks_give_four_commits_and_one_parked_branch(agent: &str, jobs: &str) {
    let scene = Rig::play(agent, "backlog.sh", &[jobs]);
    scene.assert_file(
        "run.txt",
        &["task 3 failed", "codeman/3-write-the-moon", "\nexit 1\n"],
    );
    assert_eq!(
        scene.file("git.txt"),
        "Paint it blue\nPaint it red\nPlan\nStart\nWrite the guide\nWrite the notes\n  codeman/3-write-the-moon\n* main\n\
         1\nTODO.md\ncolours.txt\nguide.txt\nnotes.txt\nexit 0\n"
    );
    assert_eq!(
        scene.file("files.txt"),
        "- [x] Paint it red\n- [x] Paint it blue\n- [ ] Write the moon\n- [x] Write the notes\n- [x] Write the guide\n\
         blue\ncolours:\nred\nWords.\nexit 0\n"
    );
    let prompts = scene.prompts();
    let with = |text: &'static str| prompts.iter().filter(move |it| it.prompt.contains(text));
    let lengths: Vec<_> = with("one task of a longer list")
        .map(|it| it.messages)
        .collect();
    assert_eq!(
        lengths, [lengths[0]; 5],
        "each task is sent once, in a fresh context"
    );
    assert_eq!(
        with("These files conflict").count(),
        usize::from(jobs != "1")
    );
    assert_eq!(with("HANDOFF.md").count(), 0);
    assert!(!scene.events("verifier").is_empty());
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude_code_works_through_a_backlog() {
    five_tasks_give_four_commits_and_one_parked_branch(LATEST, "1");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude_code_works_through_a_backlog_with_three_jobs() {
    five_tasks_give_four_commits_and_one_parked_branch(LATEST, "3");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex_works_through_a_backlog() {
    five_tasks_give_four_commits_and_one_parked_branch(CODEX, "1");
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn codex_works_through_a_backlog_with_three_jobs() {
    five_tasks_give_four_commits_and_one_parked_branch(CODEX, "3");
}

fn what_a_task_leaves_behind_reaches_no_later_one(place: &str) -> Scene {
    let scene = Rig::play(LATEST, "backlog_strays.sh", &[place]);
    scene.assert_file("run.txt", &["\nexit 0\n"]);
    assert_eq!(
        scene.file("files.txt"),
        "TODO.md\none\nthree\ntwo\nexit 0\n"
    );
    assert_eq!(scene.file("alive.txt"), "sleep 777\n");
    scene
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn claude_code_stays_in_its_folder_and_its_shells_end_with_their_task() {
    let scene = what_a_task_leaves_behind_reaches_no_later_one("own");
    scene.assert_file("model.jsonl", &["EnterWorktree is disabled"]);
    let users_denial_holds = !scene.file("model.jsonl").contains("\"Workflow\"");
    assert!(users_denial_holds);
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn in_tmux_claude_code_is_called_back_from_its_worktree_and_its_shells_end() {
    let scene = what_a_task_leaves_behind_reaches_no_later_one("tmux");
    assert_eq!(scene.file("kept.txt"), "made\nexit 0\n");
}

#[test]
#[ignore = "needs root, sshd, GNU parallel, jq and a real agent from npm"]
fn the_manuals_recipe_spreads_tasks_over_two_hosts() {
    let manual = std::fs::read_to_string(repository("docs/recipes.md")).unwrap();
    let recipe = manual
        .split("```sh\n")
        .find(|it| it.contains("| parallel"))
        .unwrap();
    let scene = Rig::play(
        LATEST,
        "backlog_hosts.sh",
        &[recipe.split("```").next().unwrap()],
    );
    scene.assert_file("recipe.txt", &["\nexit 0\n"]);
    assert_eq!(
        scene.file("merged.txt"),
        "TODO.md\nguide.txt\nindex.txt\nnotes.txt\nexit 0\n"
    );
    assert_eq!(scene.file("hosts.txt"), "1\n2\n");
}
