//! The gates on a change's contents and on its checks, in a whole run with real git and a stand-in agent.

use serde_json::Value;

use crate::support::acme::Acme;
use crate::support::{Answer, assert_in_order};

/// A prompt with `Do NAME` runs the script `~/do-NAME`.
const TURN: &str = r#"
name=$(echo "$1" | grep -oE 'goal>.Do [a-z]+')
test -z "$name" || sh ~/do-"${name#*Do }"
"#;

/// Each file in `cases` is a test, which passes if it says `ok`.
const SUITE: &str = r#"
{ echo '<testsuite>'; for file in cases/*; do
  echo "<testcase name='${file#*/}'>"; grep -q ok $file || echo '<failure/>'; echo '</testcase>'
done; echo '</testsuite>'; } >junit.xml
! grep -q failure junit.xml
"#;

/// Each task is a name, and the script with which the agent does it.
fn project(tasks: &[(&str, &str)]) -> Acme {
    let project = Acme::new();
    project.allow("rm");
    let mut list = String::new();
    for (name, script) in tasks {
        list += &format!("- [ ] Do {name}\n  - check: `true`\n");
        project.write(&format!("home/do-{name}"), script);
    }
    project.write("work/TODO.md", list);
    project.write("work/suite", SUITE);
    project.write("work/cases/green", "ok");
    project.write("work/cases/red", "");
    project.write("home/turn", TURN);
    project.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n",
    );
    sh(
        &project,
        "git init -q -b main; git add -A; git commit -qm Start",
    );
    project
}

#[track_caller]
fn sh(project: &Acme, script: &str) -> String {
    let answer = Answer::from(
        project
            .command("sh")
            .args(["-ec", script])
            .output()
            .unwrap(),
    );
    assert_eq!(answer.code, 0, "{script}: {answer:?}");
    answer.stdout
}

/// Returns all that the run has printed.
fn run(project: &Acme, flags: &[&str]) -> String {
    let usual = ["run", "--tasks", "TODO.md", "--set", "max_stalled_turns=2"];
    let answer = project.codeman(&[&usual, flags, &["--", "acme"]].concat(), "");
    answer.stderr + &answer.stdout
}

/// Each task's status, and the kinds of its flags.
fn outcomes(project: &Acme) -> Vec<String> {
    let outcome = |task: Value| {
        let flags = task["flags"].as_array().into_iter().flatten();
        let words = [&task["status"]]
            .into_iter()
            .chain(flags.map(|flag| &flag["kind"]));
        words
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let tasks = project.codeman(&["tasks", "--json"], "").json_lines();
    tasks.into_iter().map(outcome).collect()
}

#[test]
fn a_secret_is_held_and_shown_nowhere_and_a_tick_is_no_change() {
    let project = project(&[
        (
            "leak",
            "echo work >work; echo DB_PASS=ripe-plum >.env; git add -A; git commit -qm Own",
        ),
        (
            "hide",
            "echo DB_PASS=sour-plum >.env; echo .env >.gitignore; echo 'Try sour-plum' >help",
        ),
        ("tick", "echo A note >>TODO.md"),
    ]);
    let verifier = "verifier=cat >>~/judged; echo 'PASS: I have read sour-plum'";
    let said = run(
        &project,
        &["--set", verifier, "--check", "cat .env || true"],
    );
    assert_eq!(
        outcomes(&project),
        ["held secret", "done", "held no_change"],
        "{said}"
    );
    assert_eq!(
        project
            .read("home/prompts")
            .matches("secrets cannot be committed")
            .count(),
        1
    );
    assert_in_order(&project.read("home/judged"), &["+Try [redacted]"]);
    let report = |flag: &[&str]| project.codeman(&[&["report"], flag].concat(), "").stdout;
    assert_in_order(&report(&[]), &["moved aside", "-withheld-"]);
    for shown in [
        report(&["--html"]),
        report(&["--json"]),
        project.read("home/judged"),
        said,
    ] {
        assert!(!shown.contains("-plum"), "{shown}");
    }
    assert!(!sh(&project, "git log --all -p").contains("ripe-plum"));
    assert_eq!(
        sh(&project, "cat .git/codeman/*-withheld-*/.env"),
        "DB_PASS=ripe-plum\n"
    );
}

#[test]
fn a_flake_cancels_no_night_and_costs_no_turn() {
    let project = project(&[("one", "touch one")]);
    let every_other_time = "rm ~/failed || ! touch ~/failed";
    let said = run(
        &project,
        &["--set", "verifier=off", "--check", every_other_time],
    );
    assert_eq!(outcomes(&project), ["done flaky"], "{said}");
    assert!(!project.read("home/prompts").contains("did not pass"));
}

const RED_SUITE: [&str; 7] = [
    "--despite-failing-checks",
    "--check",
    "sh suite",
    "--set",
    "verifier=off",
    "--set",
    "junit=junit.xml",
];

#[test]
fn with_junit_only_what_is_red_at_a_tasks_base_may_fail() {
    let project = project(&[
        ("aside", "touch aside"),
        ("remove", "rm cases/green"),
        ("mend", "echo ok >cases/red"),
        ("undo", "echo >cases/red"),
    ]);
    let said = run(&project, &RED_SUITE);
    assert_in_order(
        &said,
        &["these tests already fail, and may go on failing: red"],
    );
    assert_eq!(
        outcomes(&project),
        ["done", "held tests_removed", "done", "failed"],
        "{said}"
    );
    assert_in_order(
        &project.read("home/prompts"),
        &["these tests must pass: red"],
    );
}

#[test]
fn a_red_test_may_also_fail_when_a_task_is_checked_again_after_a_rebase() {
    let meet =
        |own, other| format!("touch {own} ~/{own}; until test -e ~/{other}; do sleep 0.1; done");
    let project = project(&[("one", &meet("one", "two")), ("two", &meet("two", "one"))]);
    let said = run(&project, &[&RED_SUITE[..], &["--jobs", "2"]].concat());
    assert_eq!(outcomes(&project), ["done", "done"], "{said}");
}

#[test]
fn without_junit_the_opening_says_that_a_red_test_fails_every_task() {
    let project = project(&[("one", "touch one")]);
    let said = run(&project, &RED_SUITE[..5]);
    assert_in_order(&said, &["fails every task", "--set junit=FILE"]);
    assert_eq!(outcomes(&project), ["failed"], "{said}");
}
