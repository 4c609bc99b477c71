use serde_json::json;

use super::*;
use crate::agent::user_settings::tests::settings;

/// `layers` are the user's, the project's and that of a flag.
fn worker(arguments: &str, layers: &[Value]) -> WorkerFacts {
    let at_start = settings(arguments, layers);
    WorkerFacts {
        layers_now: at_start.layers.clone(),
        at_start,
        has_known_rights: true,
        ..WorkerFacts::default()
    }
}

fn changed(mut worker: WorkerFacts, layers: &[Value]) -> WorkerFacts {
    worker.layers_now = settings("", layers).layers;
    worker
}

fn with_mode<T>(agent: &str, worker: &WorkerFacts, build: impl Fn(PrintMode) -> T) -> T {
    let source = match agent {
        "claude" => include_str!("../programs/claude.toml"),
        "codex" => include_str!("../programs/codex.toml"),
        "gemini" => include_str!("../programs/gemini.toml"),
        "opencode" => include_str!("../programs/opencode.toml"),
        "pi" => include_str!("../programs/pi.toml"),
        _ => include_str!("../programs/qwen.toml"),
    };
    let tables: toml::Table = toml::from_str(source).unwrap();
    build(PrintMode {
        print: &tables["print"].clone().try_into().unwrap(),
        program: &tables["program"].clone().try_into().unwrap(),
        worker,
    })
}

fn verifier(agent: &str, worker: &WorkerFacts) -> PrintCommand {
    with_mode(agent, worker, |mode| mode.verifier().unwrap())
}

fn has(command: &PrintCommand, words: &str) -> bool {
    format!("{} ", command.argv.join(" ")).contains(&format!(" {words} "))
}

#[test]
fn claude_code_keeps_the_grants_of_the_start_and_every_denial() {
    let user =
        json!({"env": {"ANTHROPIC_BASE_URL": "local"}, "permissions": {"deny": ["Bash(rm:*)"]}});
    let project = json!({
        "model": "small",
        "permissions": {"allow": ["Bash(make:*)"], "defaultMode": "bypassPermissions"},
        "sandbox": {"enabled": true, "filesystem": {"denyRead": ["./keys"]}},
        "hooks": {"Stop": ["a"], "PreToolUse": ["gate"]},
    });
    let later = json!({"permissions": {"allow": ["Bash"], "ask": ["Bash(curl:*)"]}});
    let worker = worker("--allowedTools 'Bash(cargo:*)'", &[user, project]);
    let command = verifier("claude", &changed(worker, &[later]));
    assert!(has(
        &command,
        "--permission-mode dontAsk --disallowedTools=Bash(rm:*) --disallowedTools=Bash(curl:*)"
    ));
    assert_eq!(
        command.settings.unwrap(),
        json!({
            "env": {"ANTHROPIC_BASE_URL": "local"},
            "model": "small",
            "autoMemoryEnabled": false,
            "permissions": {"allow": ["Bash(cargo:*)", "Bash(make:*)"], "defaultMode": "default"},
            "sandbox": {"enabled": true, "filesystem": {"denyRead": ["//my project/keys"]}},
            "hooks": {"PreToolUse": ["gate"]},
        })
    );
}

#[test]
fn a_worker_that_is_never_asked_passes_that_on_only_if_its_rights_are_known() {
    for (agent, flag, passed) in [
        (
            "claude",
            "--dangerously-skip-permissions",
            "--permission-mode bypassPermissions",
        ),
        (
            "codex",
            "--yolo",
            "--dangerously-bypass-approvals-and-sandbox",
        ),
        (
            "codex",
            "-s danger-full-access",
            "--sandbox danger-full-access",
        ),
        ("gemini", "--approval-mode yolo", "--approval-mode=yolo"),
        ("opencode", "--auto", "--auto"),
        ("qwen", "-y", "--approval-mode=yolo"),
    ] {
        let mut given = worker(flag, &[]);
        assert!(has(&verifier(agent, &given), passed), "{agent}");
        assert!(!has(&verifier(agent, &worker("", &[])), passed), "{agent}");
        given.has_known_rights = false;
        let command = verifier(agent, &given);
        assert!(
            !has(&command, passed) && command.shell != Shell::Workers,
            "{agent}"
        );
    }
}

#[test]
fn rights_that_cannot_be_passed_on_leave_no_shell() {
    for (agent, arguments, layer) in [
        ("claude", "--tools Read,Edit", json!({})),
        ("claude", "--agent careful", json!({})),
        ("codex", "", json!({"approval_policy": "untrusted"})),
        ("pi", "-e gate.ts", json!({})),
        ("pi", "", json!({"packages": ["sandbox"]})),
        ("qwen", "", json!({"permissions": {"allow": ["Edit"]}})),
        (
            "qwen",
            "-y",
            json!({"permissions": {"deny": ["Bash(cut -d, *)"]}}),
        ),
    ] {
        let command = verifier(agent, &worker(arguments, &[layer]));
        assert_eq!(command.shell, Shell::None, "{agent} {arguments}");
    }
    let plain = worker("", &[json!({"packages": []})]);
    assert_eq!(verifier("pi", &plain).shell, Shell::Workers);
}

#[test]
fn an_agent_that_loads_its_own_settings_loses_its_shell_when_they_change() {
    let after = |agent, before: Value, now: Value| {
        let worker = changed(worker("", &[before]), &[now]);
        with_mode(agent, &worker, |mode| {
            mode.verifier().map(|command| command.shell).ok()
        })
    };
    let open = json!({"sandbox_mode": "danger-full-access"});
    assert_eq!(
        after("codex", open.clone(), open.clone()),
        Some(Shell::Workers)
    );
    assert_eq!(after("codex", json!({}), open), Some(Shell::ReadOnly));
    let rules = json!({"rules": "prefix_rule(pattern=['cat'], decision='forbidden')"});
    assert_eq!(after("codex", rules, json!({})), Some(Shell::None));
    let tools = json!({"tools": {"allowed": ["run_shell_command"]}});
    assert_eq!(after("gemini", json!({}), tools), Some(Shell::None));
    assert_eq!(
        after(
            "gemini",
            json!({}),
            json!({"hooks": {"BeforeAgent": ["x"]}})
        ),
        None
    );
}

#[test]
fn the_model_and_the_provider_are_the_workers_unless_a_check_has_its_own() {
    let worker = worker(
        "-mbig --oss -c model_provider=mine -p work 'Do it' -i a.png",
        &[],
    );
    let provider = "--config model_provider=mine --profile work --oss";
    let check = |model| with_mode("codex", &worker, |mode| mode.check(model).unwrap());
    for command in [verifier("codex", &worker), check("")] {
        assert!(
            has(&command, &format!("--model big {provider}")),
            "{command:?}"
        );
        assert!(!has(&command, "Do it") && !has(&command, "a.png"));
    }
    assert!(has(&check("small"), &format!("{provider} --model small")));
    assert!(!has(&check("small"), "big"));
}

#[test]
fn opencode_gets_the_rules_and_the_model_of_the_workers_own_agent() {
    let user = json!({"agent": {"mine": {"model": "local/a", "permission": {"edit": "allow", "*": "ask"}}}});
    let project = json!({"permission": {"bash": {"rm *": "deny"}}, "provider": {"local": {}}});
    let command = verifier(
        "opencode",
        &worker("--agent mine", &[user, project.clone()]),
    );
    let passed: Value = serde_json::from_str(&command.env[0].1).unwrap();
    assert_eq!(passed["permission"], project["permission"]);
    assert_eq!(passed["provider"], project["provider"]);
    let agent = &passed["agent"]["codeman"];
    assert_eq!(agent["model"], "local/a");
    let rules = agent["permission"].to_string();
    assert!(
        rules.starts_with(r#"{"*":"ask","*_*":"deny","edit":"deny""#),
        "{rules}"
    );
    assert!(!rules.contains("bash"));
}
