//! The dialogs that an agent is likely to stop at, going by its command line and the user's settings.

use super::arguments;
use super::program::{Dialect, Program};
use super::user_settings::UserSettings;

/// What a night's work needs, each with a typical use and the rule that allows it.
const COMMANDS: [(&str, &str, &str); 2] = [
    ("`git add`", "git add -A", "\"Bash(git add:*)\""),
    (
        "`git commit`",
        "git commit -m Work",
        "\"Bash(git commit:*)\"",
    ),
];

/// Whole sentences, each of which says what to change. `commits` says that the agent makes its own commits.
pub fn likely_stalls(program: &Program, settings: &UserSettings, commits: bool) -> Vec<String> {
    let mut sentences = match program.dialect {
        Some(Dialect::Claude) => claude_stalls(settings, commits),
        _ => Vec::new(),
    };
    let never_asks = program.dialect == Some(Dialect::Codex)
        && (settings.get("/approval_policy") == "never"
            || settings.get("/sandbox_mode") == "danger-full-access");
    if let Some(warning) = &program.stall {
        let mut cures = warning.unless.iter();
        if !never_asks && !cures.any(|it| arguments::has(&settings.argv, it)) {
            sentences.push(warning.say.clone());
            sentences.extend(warning.say_of_commits.clone().filter(|_| commits));
        }
    }
    sentences
}

fn claude_stalls(settings: &UserSettings, commits: bool) -> Vec<String> {
    let mode = arguments::value_of(&settings.argv, "--permission-mode")
        .or(settings.get("/permissions/defaultMode").as_str());
    if arguments::has(&settings.argv, "--dangerously-skip-permissions")
        || matches!(mode, Some("bypassPermissions" | "auto"))
    {
        return Vec::new();
    }
    let verb = match mode {
        Some("dontAsk") => "refuses",
        _ => "asks before",
    };
    let (allowed, asked) = (settings.rules("allow"), settings.rules("ask"));
    let mut sentences = Vec::new();
    let may_edit = mode == Some("acceptEdits")
        || allowed
            .iter()
            .any(|it| it.split('(').next() == Some("Edit"));
    // The line on plans says what accepting one allows.
    if !may_edit && mode != Some("plan") {
        // Which mode it starts in by itself depends on its version and on the account.
        let when = match mode {
            Some(mode) => format!("In its {mode} mode"),
            None => "Unless it starts in auto mode".into(),
        };
        sentences.push(format!(
            "{when}, Claude Code {verb} each edit. Add `--permission-mode acceptEdits` to its command."
        ));
    }
    let is_sandboxed = settings.get("/sandbox/enabled") == true
        && settings.get("/sandbox/autoAllowBashIfSandboxed") != false;
    if !commits {
        if !is_sandboxed && !allowed.iter().any(|it| it.starts_with("Bash")) {
            sentences.push(format!(
                "Even in the mode acceptEdits, Claude Code {verb} most commands. Add a rule for your tests to its command, \
                 such as `--allowedTools \"Bash(npm test:*)\"`."
            ));
        }
        return sentences;
    }
    let (mut names, mut rules) = (Vec::new(), Vec::new());
    for (name, command, rule) in COMMANDS {
        if let Some(asking) = asked.iter().find(|it| covers(it, command)) {
            sentences.push(format!(
                "Claude Code {verb} {name}, because its settings have the `ask` rule {asking}."
            ));
        } else if !is_sandboxed && !allowed.iter().any(|it| covers(it, command)) {
            names.push(name);
            rules.push(rule);
        }
    }
    if !names.is_empty() {
        sentences.push(format!(
            "Even in the mode acceptEdits, Claude Code {verb} {}. Add `--allowedTools {}` to its command, \
             with a rule for your tests too.",
            names.join(" and "),
            rules.join(" "),
        ));
    }
    sentences
}

/// Whether a rule such as `Bash(git:*)` or `Bash(git commit *)` matches a shell command.
fn covers(rule: &str, command: &str) -> bool {
    let inside = rule
        .strip_prefix("Bash(")
        .and_then(|it| it.strip_suffix(')'));
    let start = inside.and_then(|it| it.strip_suffix(":*").or(it.strip_suffix('*')));
    rule == "Bash" || start.is_some_and(|start| command.starts_with(start))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::agent::built_in_program;
    use crate::agent::user_settings::tests::settings;

    fn stalls(command: &str, layer: Value) -> String {
        let program = built_in_program(command.split(' ').next().unwrap());
        likely_stalls(&program, &settings(command, &[layer]), true).join(" ")
    }

    #[test]
    fn claude_code_is_warned_about_what_neither_flags_nor_settings_allow() {
        let both = stalls("claude", json!({}));
        assert!(both.contains("acceptEdits") && both.contains("`git add` and `git commit`"));

        let accepts =
            json!({"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash(git add *)"]}});
        let commit = stalls("claude", accepts.clone());
        assert!(commit.contains("--allowedTools \"Bash(git commit:*)\"`"));
        assert!(!commit.contains("each edit"), "{commit}");
        assert!(stalls("claude --permission-mode plan", json!({})).contains("git commit"));

        let asks =
            json!({"permissions": {"allow": ["Bash", "Edit"], "ask": ["Bash(git commit:*)"]}});
        assert!(stalls("claude", asks).contains("`ask` rule Bash(git commit:*)"));

        assert_eq!(
            stalls("claude --allowedTools 'Read,Bash(git:*)'", accepts),
            ""
        );
        assert_eq!(
            stalls("claude --dangerously-skip-permissions", json!({})),
            ""
        );
    }

    #[test]
    fn an_agent_that_makes_no_commits_is_warned_only_of_other_commands() {
        for (agent, advice) in [("claude", "your tests"), ("codex", "sandbox")] {
            let said =
                likely_stalls(&built_in_program(agent), &settings(agent, &[]), false).join(" ");
            assert!(said.contains(advice) && !said.contains("commit"), "{said}");
        }
    }

    #[test]
    fn codex_is_warned_about_unless_it_never_asks() {
        assert!(stalls("codex -a on-request", json!({})).contains("sandbox"));
        assert_eq!(stalls("codex -a never", json!({})), "");
        assert_eq!(stalls("codex", json!({"approval_policy": "never"})), "");
    }
}
