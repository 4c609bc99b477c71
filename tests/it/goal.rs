//! `goal` and `verify`, with scripts for the verifier and the editor.

use crate::support::acme::Acme;
use crate::support::{Answer, World, assert_in_order};

const GOAL: &str = "main_goal = 'Ship it'\nsuggestions = ['a hint']\nchecks = ['test -e made || ! echo not made']\n";

fn world() -> World {
    let world = World::new();
    world.write("work/goal.toml", GOAL);
    world
}

fn verify(world: &World, settings: &[&str]) -> Answer {
    let settings = settings.iter().flat_map(|it| ["--set", it]);
    world.codeman(
        &["verify", "goal.toml"]
            .into_iter()
            .chain(settings)
            .collect::<Vec<_>>(),
        "",
    )
}

fn edit(world: &World, editor: &str) -> Answer {
    world.script("editor", editor);
    world
        .command("codeman")
        .env("EDITOR", "editor")
        .args(["goal", "edit", "goal.toml"])
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_failed_check_is_shown_and_the_verifier_is_not_asked() {
    let world = world();
    let answer = verify(&world, &["verifier=touch ~/asked; echo PASS"]);
    assert_in_order(&answer.stdout, &["FAIL\n", "\nnot made\n[exited with 1]"]);
    assert_eq!((answer.code, world.path("home/asked").exists()), (1, false));
}

#[test]
fn only_a_clean_readable_pass_passes() {
    let world = world();
    world.write("work/made", "");
    for (verifier, code, word, cause) in [
        ("off", 0, "PASS", ""),
        (r#"echo '{"verdict": "pass"}'"#, 0, "PASS", ""),
        ("echo FAIL: no tests", 1, "FAIL", ""),
        ("echo It looks fine", 2, "ERROR", "no verdict"),
        ("echo PASS; exit 3", 2, "ERROR", "exited with 3"),
        (
            "echo mended >made; echo PASS",
            2,
            "ERROR",
            "the work tree changed",
        ),
        ("touch new; echo FAIL", 2, "ERROR", "the work tree changed"),
        ("", 2, "ERROR", "\"claude\" was not found"),
    ] {
        let answer = verify(&world, &[&format!("verifier={verifier}")]);
        assert_eq!(
            (answer.code, answer.stdout.lines().next()),
            (code, Some(word)),
            "{verifier}"
        );
        assert!(answer.stderr.contains(cause), "{answer:?}");
    }
    verify(
        &world,
        &["verifier=echo PASS; sleep 600", "verifier_timeout=100ms"],
    )
    .assert_refused("timed out");
    verify(&world, &["verifier=off", "allow=[]"]).assert_refused("could not run");
}

#[test]
fn a_goal_that_nothing_can_decide_is_refused() {
    let world = world();
    world.write("work/goal.toml", "main_goal = 'Ship it'");
    verify(&world, &["verifier=off"]).assert_refused("add a check");
}

#[test]
fn a_draft_is_a_goal_and_replaces_no_file() {
    let world = world();
    let draft = |file| {
        world.codeman(
            &[
                "goal", "draft", "Say", "\"hi\"", "--check", "true", "-o", file,
            ],
            "",
        )
    };
    draft("goal.toml").assert_refused("exists");
    assert_eq!(draft("new.toml").code, 0);
    let goal = world
        .codeman(&["goal", "show", "new.toml", "--json"], "")
        .json();
    assert_eq!(
        [&goal["main_goal"], &goal["checks"][0]],
        ["Say \"hi\"", "true"]
    );
}

#[test]
fn refining_keeps_the_old_text_and_takes_only_a_goal_from_an_agent_that_changed_nothing() {
    let world = world();
    let refine = |agent: &str| {
        world.script("claude", agent);
        world.codeman(&["goal", "refine", "goal.toml"], "")
    };
    let reply = "printf 'Here:\\n```toml\\nmain_goal = \"Ship it well\"\\n```\\n'";
    refine("echo I did it").assert_refused("the answer is no goal");
    refine(&format!("touch made; {reply}")).assert_refused("the work tree changed");
    assert_eq!(world.read("work/goal.toml"), GOAL);
    assert_eq!(refine(reply).code, 0);
    assert_eq!(
        [
            world.read("work/goal.toml"),
            world.read("work/goal.toml.orig")
        ],
        ["main_goal = \"Ship it well\"\n", GOAL]
    );
}

#[test]
fn an_invalid_save_reopens_with_its_error() {
    let world = world();
    let editor = r#"if grep -q 'line 4' "$1"; then cat "$1" >~/second; echo "main_goal = 'Mended'" >"$1"; else echo 'my words' >>"$1"; fi"#;
    assert_eq!(edit(&world, editor).code, 0);
    assert_in_order(
        &world.read("home/second"),
        &[GOAL, "my words", "# codeman: line 4"],
    );
    assert_eq!(world.read("work/goal.toml"), "main_goal = 'Mended'\n");
}

#[test]
fn giving_up_on_an_edit_loses_neither_text() {
    let world = world();
    let answer = edit(
        &world,
        r#"grep -q 'my words' "$1" || echo 'my words' >>"$1""#,
    );
    answer.assert_refused("line 4");
    let kept = answer
        .stderr
        .split_once("kept in ")
        .unwrap()
        .1
        .split_once(": ")
        .unwrap()
        .0;
    assert!(std::fs::read_to_string(kept).unwrap().contains("my words"));
    assert_eq!(world.read("work/goal.toml"), GOAL);
}

#[test]
fn a_run_keeps_to_the_approved_goal_and_ends_on_evidence() {
    let acme = Acme::new();
    acme.write("work/goal.toml", GOAL);
    acme.write(
        "home/turn",
        "echo \"main_goal = 'x'\" >goal.toml; case $1 in *last_verdict*) touch made; esac",
    );
    let answer = acme.codeman(
        &[
            "run",
            "--goal",
            "goal.toml",
            "--set",
            "verifier=cat >~/asked; echo PASS",
            "--",
            "acme",
        ],
        "",
    );
    // The agent claims nothing, so the verifier is asked when a third turn has changed nothing.
    assert_eq!((answer.code, acme.prompts().len()), (0, 3), "{answer:?}");
    assert!(
        acme.read("home/asked").contains("Ship it") && !acme.read("home/asked").contains("a hint")
    );
    assert_in_order(
        &acme.codeman(&["goal", "show"], "").stdout,
        &["Ship it", "complete", "FAIL", "PASS"],
    );
}

#[test]
fn another_agent_verifies_only_on_purpose_and_then_without_a_shell() {
    let world = world();
    world.write("work/made", "");
    world.script("pi", "echo \"$@\" >~/arguments; cat >~/prompt; echo PASS");
    let by = |verifier: &str| {
        let setting = format!("verifier_agent={verifier}");
        world.codeman(
            &[
                "verify",
                "goal.toml",
                "--agent",
                "claude",
                "--set",
                &setting,
            ],
            "",
        )
    };
    by("nobody").assert_refused("verifier_agent");
    by("aider").assert_refused("no print mode");
    assert_eq!(by("pi").code, 0);
    assert!(!world.read("home/arguments").contains("bash"));
    assert!(world.read("home/prompt").contains("You have no shell"));
}

#[test]
fn a_project_that_claude_code_does_not_trust_grants_a_verifier_nothing() {
    let world = world();
    world.write("work/made", "");
    let rules = r#"{"permissions": {"allow": ["Bash(make:*)"], "deny": ["Bash(rm:*)"]}}"#;
    world.write("work/.claude/settings.json", rules);
    let keep = r#"for word; do echo "$word"; case $word in --settings=*) cat "${word#*=}"; esac; done >~/given"#;
    world.script("claude", &format!("{keep}; echo PASS"));
    let given = || {
        assert_eq!(verify(&world, &[]).code, 0);
        let given = world.read("home/given");
        ["Bash(make:*)", "--disallowedTools=Bash(rm:*)"].map(|rule| given.contains(rule))
    };
    assert_eq!(given(), [false, true]);
    let project = world.path("work").canonicalize().unwrap();
    let trust = format!(r#"{{"projects": {{{project:?}: {{"hasTrustDialogAccepted": true}}}}}}"#);
    world.write("home/.claude.json", trust);
    assert_eq!(given(), [true, true]);
}
