//! `hook install` and `doctor`: what a person does once.

use crate::support::{World, assert_in_order};

const SETTINGS: &str = "home/.claude/settings.json";
const OWN: &str = "{\n  \"theme\": \"dark\",\n  \"hooks\": {\n    \"Stop\": []\n  }\n}\n";

#[test]
fn hooks_are_merged_in_and_taken_out_again() {
    let world = World::new();
    let own = OWN.replace(
        "[]",
        "[\n      {\n        \"matcher\": \"mine\"\n      }\n    ]",
    );
    world.write(SETTINGS, &own);
    assert_eq!(world.codeman(&["hook", "install"], "").code, 0);
    assert_in_order(&world.read(SETTINGS), &["dark", "mine", "codeman hook"]);
    assert_in_order(
        &world.codeman(&["doctor"], "").stdout,
        &["ok       hooks: in"],
    );
    assert!(
        world
            .codeman(&["hook", "install"], "")
            .stderr
            .contains("needs no change")
    );
    assert_eq!(
        (
            world.codeman(&["hook", "uninstall"], "").code,
            world.read(SETTINGS)
        ),
        (0, own)
    );
}

#[test]
fn settings_that_cannot_be_merged_are_left_alone() {
    let world = World::new();
    for broken in ["{ // mine\n}", "{\"hooks\": []}"] {
        world.write(SETTINGS, broken);
        world
            .codeman(&["hook", "install"], "")
            .assert_refused("left as it is");
        assert_eq!(world.read(SETTINGS), broken);
    }
}

#[test]
fn a_hook_never_fails_the_agent() {
    for payload in ["", "not JSON", r#"{"hook_event_name": "Stop"}"#] {
        let answer = World::new().codeman(&["hook"], payload);
        assert_eq!(
            (answer.code, answer.stdout + &answer.stderr),
            (0, String::new())
        );
    }
}

#[test]
fn doctor_passes_a_new_home() {
    let answer = World::new().codeman(&["doctor", "--json"], "");
    let subjects: Vec<_> = answer
        .json_lines()
        .iter()
        .map(|it| it["subject"].clone())
        .collect();
    assert_eq!(
        subjects,
        [
            "settings", "profiles", "settings", "hooks", "state", "git", "tmux"
        ]
    );
    assert_eq!(answer.code, 0);
}

#[test]
fn doctor_names_each_problem_and_its_cure() {
    let gone = r#"{"hooks": {"Stop": [{"hooks": [{"command": "/gone/codeman hook 2>/dev/null || true # codeman"}]}]}}"#;
    for (file, content, parts) in [
        (
            "home/.config/codeman/config.toml",
            "\nsend_int = true",
            ["settings", "line 2", "mend that line"],
        ),
        (
            "home/.config/codeman/profiles/a.toml",
            "version = 1\nnam = 'a'",
            ["profiles", "line 2", "move it"],
        ),
        (
            SETTINGS,
            gone,
            ["hooks", "/gone/codeman", "codeman hook install"],
        ),
        (SETTINGS, "{", ["hooks", "not valid JSON", "mend"]),
        (
            "home/.local/state",
            "a file",
            ["state", "cannot make", "XDG_STATE_HOME"],
        ),
        (
            "home/.local/state/codeman/runs/a/state.json",
            "{\"version\": 9}",
            ["state", "version 9", "upgrade codeman"],
        ),
    ] {
        let world = World::new();
        world.write(file, content);
        let answer = world.codeman(&["doctor"], "");
        assert_in_order(&answer.stdout, &[&["problem"], &parts[..]].concat());
        assert_eq!(answer.code, 1);
    }
}

#[test]
fn a_status_line_is_added_around_the_users_own_and_taken_out_again() {
    let world = World::new();
    let own = "{\n  \"statusLine\": {\n    \"type\": \"command\",\n    \"command\": \"echo mine; cat\"\n  }\n}\n";
    world.write(SETTINGS, own);
    assert_eq!(
        world
            .codeman(&["hook", "install", "--status-line"], "")
            .code,
        0
    );
    let settings: serde_json::Value = serde_json::from_str(&world.read(SETTINGS)).unwrap();
    let command = settings["statusLine"]["command"].as_str().unwrap();
    assert!(command.contains("codeman hook"));
    let mut shell = assert_cmd::Command::from_std(world.command("sh"));
    let shown = shell.args(["-c", command]).write_stdin("{}\n").assert();
    shown.success().stdout("mine\n{}\n");
    assert_eq!(world.codeman(&["hook", "uninstall"], "").code, 0);
    assert_eq!(world.read(SETTINGS), own);
}

#[test]
fn hooks_go_into_the_folder_that_the_agents_variable_names() {
    let world = World::new();
    let run = |arguments: &[&str]| {
        let mut command = world.command("codeman");
        command.env("CLAUDE_CONFIG_DIR", world.path("home/other"));
        String::from_utf8(command.args(arguments).output().unwrap().stdout).unwrap()
    };
    run(&["hook", "install"]);
    assert!(
        world
            .read("home/other/settings.json")
            .contains("codeman hook")
    );
    assert!(!world.path(SETTINGS).exists());
    assert_in_order(
        &run(&["doctor"]),
        &["ok       hooks: in", "other/settings.json"],
    );
}
