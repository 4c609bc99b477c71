//! Profiles that users write.

use crate::support::{World, assert_in_order, repository};

const WAITING: &str = "● Done.\n\n────────\n❯\n────────\n  deploying to staging\n";
const ONE_RULE: &str = r#"
version = 1
extends = "claude"

[[rule]]
name = "deploy"
state = "working"
when.footer = '^  deploying'
"#;

#[test]
fn one_rule_mends_a_built_in_profile() {
    let world = World::new();
    assert_eq!(world.codeman(&["detect"], WAITING).stdout, "idle\n");
    world.write(
        "home/.config/codeman/profiles/mine.toml",
        format!("\u{feff}{}", ONE_RULE.replace('\n', "\r\n")),
    );
    let verdict = world.codeman(&["detect", "--json"], WAITING).json();
    assert_eq!(
        [&verdict["state"], &verdict["agent"], &verdict["rule"]],
        ["working", "claude", "deploy"]
    );
    assert_eq!(
        world
            .codeman(&["detect"], WAITING.replace("deploying", "on"))
            .stdout,
        "idle\n"
    );
}

#[test]
fn a_rule_replaces_its_namesake_and_yields_to_a_priority() {
    let world = World::new();
    let spinning = WAITING.replace("● Done.", "✻ Musing…");
    for (profile, wanted) in [
        (ONE_RULE.to_owned(), "deploy"),
        (format!("{ONE_RULE}priority = -1"), "spinner"),
        (
            ONE_RULE
                .replace("\"deploy\"", "\"spinner\"")
                .replace("deploying", "never"),
            "prompt",
        ),
    ] {
        world.write("work/mine.toml", profile);
        assert_eq!(
            world
                .codeman(&["detect", "--json", "--agent", "mine.toml"], &*spinning)
                .json()["rule"],
            wanted
        );
    }
}

#[test]
fn a_new_agent_is_recognised_by_its_own_profile() {
    let world = World::new();
    let profile = std::fs::read(repository("tests/formats/profile-v1.toml")).unwrap();
    world.write("home/.config/codeman/profiles/acme.toml", profile);
    for (screen, wanted) in [
        ("= Done.\n\n======\nacme>\n======\n ready", "idle"),
        ("~ busy\n======\nacme>\n======\n ready", "working"),
        ("======\nacme>\n======\n ready\n❯", "exited"),
        ("= Done.\n++++++\nGo on?\n* 1. Yes\n  2. No", "blocked"),
    ] {
        let verdict = world.codeman(&["detect", "--json"], screen).json();
        assert_eq!(
            [&verdict["agent"], &verdict["state"]],
            ["acme", wanted],
            "{screen}"
        );
    }
}

#[test]
fn a_broken_profile_is_refused_with_its_line_or_limit() {
    let world = World::new();
    for (old, new, cause) in [
        ("'^  deploying'", "'(deploying'", "line 8"),
        ("'^  deploying'", "{ match = ['a', '(b'] }", "line 8"),
        ("'^  deploying'", r"'(?:\w{99}){99}'", "size limit"),
        ("deploying", &"x".repeat(5000), "limit of 4096 bytes"),
        ("deploying", &"x".repeat(70_000), "limit of 64 KiB"),
        ("when.footer", "when.foot", "line 8"),
        ("when.footer", "wen.footer", "unknown field `wen`"),
        ("\"working\"", "\"busy\"", "line 7"),
        (
            "\"working\"",
            "\"blocked\"",
            "line 6: rule \"deploy\" has the state blocked, which takes one of",
        ),
        ("\"claude\"", "\"clod\"", "no profile is named \"clod\""),
        ("version = 1", "version = 2", "version = 1"),
        ("extends", "name = ''\nextends", "name is empty"),
        ("[[rule]]", "[[rule]", "line 5"),
    ] {
        world.write("work/mine.toml", ONE_RULE.replace(old, new));
        let answer = world.codeman(&["detect", "--agent", "./mine.toml"], WAITING);
        answer.assert_refused(cause);
        answer.assert_refused("mine.toml");
    }
}

#[test]
fn a_bare_name_is_not_looked_for_in_the_working_directory() {
    let world = World::new();
    world.write("work/mine", ONE_RULE);
    world
        .codeman(&["detect", "--agent", "mine"], WAITING)
        .assert_refused("choose from claude, codex");
}

#[test]
fn profiles_are_listed_and_a_printed_one_loads_again() {
    let world = World::new();
    world.write("home/.config/codeman/profiles/mine.toml", ONE_RULE);
    assert_in_order(
        &world.codeman(&["profile", "list"], "").stdout,
        &["claude", "mine.toml\ncodex      built in"],
    );
    let printed = world.codeman(&["profile", "show", "claude"], "").stdout;
    let other = World::new();
    other.write("work/copy.toml", printed);
    assert_eq!(
        other
            .codeman(&["detect", "--agent", "copy.toml"], WAITING)
            .stdout,
        "working\n"
    );
    world
        .codeman(&["profile", "show", "clod"], "")
        .assert_refused("choose from");
}

#[test]
fn a_profile_is_tested_against_labelled_screens() {
    let world = World::new();
    world
        .codeman(&["profile", "test"], "")
        .assert_refused("profile save");
    world.write("work/screens/deploy.txt", WAITING);
    for (labels, cause) in [
        ("", "no still screen"),
        ("\n{}", "line 2"),
        (r#"{"screen": "x", "state": "idle"}"#, "missing"),
    ] {
        world.write("work/screens/labels.jsonl", labels);
        world
            .codeman(&["profile", "test"], "")
            .assert_refused(cause);
    }
    world.write(
        "work/screens/labels.jsonl",
        r#"{"screen": "deploy", "state": "working"}"#,
    );
    let wrong = world.codeman(&["profile", "test"], "");
    let account = "screens/deploy.txt: idle, not working (profile claude, rule prompt)\n0/1 right; read 1 by claude\n";
    assert_eq!((wrong.code, wrong.stdout.as_str()), (1, account));
    world.write("work/mine.toml", ONE_RULE);
    assert_eq!(
        world
            .codeman(&["profile", "test", "screens", "--agent", "mine.toml"], "")
            .code,
        0
    );
}
