//! The morning after a backlog, and what the next night knows of it.

use serde_json::Value;

use super::Project;
use crate::support::{Answer, assert_in_order};

const ASK: &str = "echo half >half; codeman goal pause 'Which colour should it be?'";

impl Project {
    fn ctl(&self, words: &[&str]) -> Answer {
        self.codeman(&[&["ctl"], words].concat(), "")
    }

    #[track_caller]
    fn decide(&self, words: &[&str]) {
        let answer = self.ctl(words);
        assert_eq!(answer.code, 0, "{answer:?}");
    }

    fn forget_every_run(&self) {
        std::fs::remove_dir_all(self.path("home/.local/state")).unwrap();
    }
}

#[test]
fn a_rejected_task_is_taken_out_by_a_new_commit_and_done_again_with_the_note() {
    let project = Project::with(&["one", "two"]);
    project.run(&[]);
    let before = project.sh("git rev-parse main");
    project.decide(&["reject", "1", "--note", "Make it blue."]);
    assert_eq!(project.sh("git rev-parse main~"), before);
    assert_eq!(
        project.sh("git ls-files; grep -F '] Do' TODO.md"),
        "TODO.md|shared|two|- [ ] Do one|- [x] Do two"
    );
    assert_eq!(project.statuses(), "open done");

    project.forget_every_run();
    let answer = project.run(&[]);
    let commits = ["Do one", "Do one", "Do two", "Revert \"Do one\""];
    project.assert_left(&commits, "main", &answer);
    assert_eq!(project.sh("cat ~/begun"), "one|two|one");
    assert!(project.prompts().last().unwrap().contains("Make it blue."));
}

#[test]
fn a_rejection_that_conflicts_changes_nothing() {
    let project = Project::with(&["one", "two"]);
    project.write("home/do-two", "echo more >one; touch two");
    project.run(&[]);
    let answer = project.ctl(&["reject", "1"]);
    assert_ne!(answer.code, 0);
    assert_in_order(&answer.stderr, &["nothing has changed", "conflicts", "one"]);
    project.assert_left(&["Do one", "Do two"], "main", &answer);
    assert_eq!(project.statuses(), "done done");
}

#[test]
fn a_decision_leaves_the_persons_edits_and_branch_alone() {
    let project = Project::with(&["one", "two"]);
    project.run(&[]);
    project.sh("echo mine >shared");
    project.decide(&["reject", "1"]);
    assert_eq!(
        project.sh("cat shared; git status --porcelain; git ls-files; git branch"),
        "mine| M shared|TODO.md|shared|two|* main"
    );
}

#[test]
fn questions_are_no_failures_and_wait_for_their_answers() {
    let project = Project::with(&["a", "b", "c", "last"]);
    for name in ["a", "b", "c"] {
        project.write(&format!("home/do-{name}"), ASK);
    }
    for _ in 0..2 {
        let answer = project.run(&[]);
        assert_eq!(project.statuses(), "asked asked asked done", "{answer:?}");
        assert_eq!(project.sh("cat ~/begun"), "a|b|c|last");
    }
    project.decide(&["retry", "2", "--note", "Green."]);
    project.write("home/do-b", "cat half >b");
    project.forget_every_run();
    let answer = project.run(&[]);
    assert_eq!(project.statuses(), "asked done asked done", "{answer:?}");
    assert_eq!(project.sh("git show main:b"), "half");
    assert_in_order(
        project.prompts().last().unwrap(),
        &["Green.", "Which colour should it be?"],
    );
}

#[test]
fn a_held_task_lands_when_it_is_accepted_and_only_then() {
    let project = Project::with(&["shared", "two"]);
    project.write("home/do-shared", "true");
    for _ in 0..2 {
        project.run(&[]);
        assert_eq!(project.statuses(), "held done");
        assert_eq!(project.sh("cat ~/begun"), "shared|two");
    }
    assert_ne!(project.ctl(&["accept", "2"]).code, 0);
    project.decide(&["accept", "1"]);
    let answer = project.run(&[]);
    project.assert_left(&["Do shared", "Do two"], "main", &answer);
    assert_eq!(project.sh("grep -cF '[x]' TODO.md"), "2");
    assert_eq!(answer.code, 0);
}

#[test]
fn the_next_night_is_told_how_a_task_failed() {
    let project = Project::with(&["nothing"]);
    project.run(&[]);
    project.write("home/prompts", "");
    project.run(&[]);
    assert_in_order(
        &project.prompts()[0],
        &["An earlier attempt ended", "test -e nothing"],
    );
}

#[test]
fn with_branches_main_stays_and_on_task_hears_of_each_task_even_if_it_fails() {
    let project = Project::with(&[]);
    let list = "- [ ] Do one\n  - check: true\n- [ ] Do two\n  - check: true\n- [ ] Do three\n  - check: true\n  - after: 1\n";
    project.write("work/TODO.md", list);
    project.sh("git commit -qa --amend --no-edit");
    let flags = ["--branches", "--set", "on_task=cat >>~/ended; false"];
    for _ in 0..2 {
        let answer = project.run(&flags);
        let branches = "codeman/1-do-one|codeman/2-do-two|codeman/3-do-three|main";
        project.assert_left(&[], branches, &answer);
        assert_eq!(answer.code, 0);
    }
    let ended = project.read("home/ended");
    let files = ended.lines().map(|line| {
        let task: Value = serde_json::from_str(line).unwrap();
        assert_eq!(task["status"], "done");
        assert!(task["summary"].as_str().unwrap().contains("true"));
        let branch = task["branch"].as_str().unwrap();
        project.sh(&format!("git diff --name-only main {branch}"))
    });
    assert_eq!(files.collect::<Vec<_>>(), ["one", "two", "one|three"]);
}

#[test]
fn work_that_a_secret_has_held_is_checked_before_it_is_accepted_and_on_task_hears_of_that() {
    let project = Project::with(&["one", "two"]);
    project.write("home/do-one", "echo TOKEN=k3Jx9Qw7Lm2Pz >.env; touch one");
    project.write("home/do-two", "echo TOKEN=k3Jx9Qw7Lm2Pz >.env; touch other");
    let answer = project.run(&["--set", "on_task=cat >>~/ended"]);
    assert_eq!(project.statuses(), "held held", "{answer:?}");
    let refusal = project.ctl(&["accept", "2"]).stderr;
    assert_in_order(&refusal, &["nothing has changed", "test -e two"]);
    project.decide(&["accept", "1"]);
    assert_eq!(project.sh("git ls-files"), "TODO.md|one|shared");
    assert_eq!(
        project.sh("grep -o '\"status\":\"[a-z]*' ~/ended | grep -o '[a-z]*$'"),
        "held|held|done"
    );
}
