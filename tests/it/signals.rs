//! The verifier's command and its answer, with a script in the place of the agent.

use serde_json::json;

use crate::support::World;

const GOAL: &str = "version = 1\nmain_goal = 'Ship it'\nsubtasks = ['It is shipped']\n";

/// A world whose `claude` keeps its arguments, one to a line, and prints this result.
fn world(result: &str, is_error: bool) -> World {
    let world = World::new();
    let result = json!({"type": "result", "result": result, "is_error": is_error});
    world.write("home/result", result.to_string());
    world.script("claude", "printf '%s\\n' \"$@\" >~/arguments; cat ~/result");
    world.write("work/goal.toml", GOAL);
    world
}

#[test]
fn the_verifier_is_given_the_projects_denials() {
    let world = world("PASS", false);
    let rules = json!({"permissions": {"allow": ["Edit"], "deny": ["Read(/keys/**)", "--allowedTools=Write"]}});
    world.write("work/.claude/settings.json", rules.to_string());
    let local = json!({"permissions": {"ask": ["Bash(git push:*)"]}});
    world.write("work/.claude/settings.local.json", local.to_string());
    assert_eq!(world.codeman(&["verify", "goal.toml"], "").code, 0);
    let arguments = world.read("home/arguments");
    let (_, added) = arguments.split_once("--disallowedTools").unwrap();
    let (added, _) = added.split_once("--settings=").unwrap();
    assert_eq!(
        added,
        format!(
            "=Read(/{})\n--disallowedTools=--allowedTools=Write\n--disallowedTools=Bash(git push:*)\n",
            world.path("work/keys/**").display()
        )
    );
}

#[test]
fn no_verifier_starts_while_the_projects_rules_cannot_be_read() {
    let world = world("PASS", false);
    world.write("work/.claude/settings.json", "{\"permissions\": ");
    let answer = world.codeman(&["verify", "goal.toml"], "");
    answer.assert_refused("settings.json is not valid JSON");
    assert!(!world.path("home/arguments").exists());
}

#[test]
fn an_error_that_the_agent_reports_is_no_verdict() {
    let answer = world("FAIL: API Error", true).codeman(&["verify", "goal.toml"], "");
    answer.assert_refused("gave no verdict");
}
