use serde_json::{Value, json};

use super::*;

fn list(rules: Value) -> Allowlist {
    serde_json::from_value(rules).unwrap()
}

fn refusal(rules: Value) -> String {
    serde_json::from_value::<Allowlist>(rules)
        .unwrap_err()
        .to_string()
}

fn allows(list: &Allowlist, dir: &str, command: &str) -> bool {
    list.check(Path::new(dir), command).is_ok()
}

fn regex_allows(regex: &str, command: &str) -> bool {
    allows(
        &list(json!([{"workdir": "/**", "command_regex": regex}])),
        "/",
        command,
    )
}

#[test]
fn an_empty_list_allows_nothing() {
    assert!(
        list(json!([]))
            .check(Path::new("/"), "true")
            .unwrap_err()
            .contains("allows nothing")
    );
}

#[test]
fn one_rule_must_match_both_folder_and_command() {
    let list =
        list(json!([{"workdir": "/a", "command": "make"}, {"workdir": "/b/", "command": "ls"}]));
    assert!(allows(&list, "/a", "make") && allows(&list, "/b", "ls"));
    for (dir, command) in [
        ("/a", "ls"),
        ("/b", "make"),
        ("/A", "make"),
        ("/a", "Make"),
        ("/a/b", "make"),
    ] {
        assert!(!allows(&list, dir, command), "{command} in {dir}");
    }
}

#[test]
fn a_star_stays_in_one_folder_and_two_cross() {
    for (glob, dir, expected) in [
        ("/src/*", "/src/a", true),
        ("/src/*", "/src/a/b", false),
        ("/src/*", "/src", false),
        ("/src/**", "/src/a/b", true),
        ("/src/**", "/src", true),
        ("/src/**", "/src2", false),
        ("/src/**/web", "/src/a/b/web", true),
        ("/", "/", true),
        ("/", "/a", false),
        ("/é/**", "/é/ü", true),
    ] {
        assert_eq!(
            allows(&list(json!([{"workdir": glob, "command": "*"}])), dir, "x"),
            expected,
            "{glob} on {dir}"
        );
    }
}

#[test]
fn a_star_in_a_command_crosses_slashes_newlines_and_operators() {
    let list = list(json!([{"workdir": "/**", "command": "cargo *"}]));
    for command in ["cargo run a/b", "cargo x\nother", "cargo x; other"] {
        assert!(allows(&list, "/", command), "{command}");
    }
    assert!(!allows(&list, "/", "cargo") && !allows(&list, "/", "x\ncargo test"));
}

#[test]
fn a_regex_must_match_the_whole_command() {
    let regex = "jj (?:log|show [a-z]{6,32})";
    for (letters, expected) in [(5, false), (6, true), (32, true), (33, false)] {
        assert_eq!(
            regex_allows(regex, &format!("jj show {}", "k".repeat(letters))),
            expected,
            "{letters}"
        );
    }
    assert!(regex_allows(regex, "jj log"));
    for command in [
        "jj show abcde1",
        " jj log",
        "jj  log",
        "jj log\n",
        "x\njj log",
        "jj log -r x",
        "jj log; x",
    ] {
        assert!(!regex_allows(regex, command), "{command:?}");
    }
}

#[test]
fn no_regex_can_slip_its_anchors() {
    for regex in ["ls|pwd", "(?m)^ls$", "(?x) ls # list"] {
        assert!(regex_allows(regex, "ls"), "{regex}");
        assert!(
            ["ls; x", "ls\nx", "x; pwd"]
                .iter()
                .all(|command| !regex_allows(regex, command)),
            "{regex}"
        );
    }
}

#[test]
fn a_wrong_rule_is_refused_with_its_cause() {
    for (rule, cause) in [
        (json!({"workdir": "src", "command": "x"}), "absolute"),
        (json!({"command": "x"}), "workdir"),
        (json!({"workdir": "/"}), "exactly one"),
        (
            json!({"workdir": "/", "command": "x", "command_regex": "x"}),
            "exactly one",
        ),
        (
            json!({"workdir": "/", "command": "x", "why": "x"}),
            "unknown field `why`",
        ),
        (
            json!({"workdir": "/[", "command": "x"}),
            "`workdir` is not valid",
        ),
        (
            json!({"workdir": "/", "command": "{x"}),
            "`command` is not valid",
        ),
        (
            json!({"workdir": "/", "command_regex": "a)|(b"}),
            "`command_regex` is not valid",
        ),
        (
            json!({"workdir": "/", "command_regex": "(?i)ls"}),
            "case-sensitive",
        ),
        (
            json!({"workdir": "/", "command_regex": "l(?si:s)"}),
            "case-sensitive",
        ),
        (
            json!({"workdir": "/", "command_regex": "(x{999}){999}"}),
            "too complex",
        ),
    ] {
        assert!(refusal(json!([rule])).contains(cause), "{rule}");
    }
}

#[test]
fn limits_hold_to_the_byte() {
    let rule = |command: String, why: String| json!({"workdir": "/", "command": command, "description": why});
    let fullest = rule("x".repeat(2048), "é".repeat(512));
    assert!(allows(
        &list(json!(vec![&fullest; 32])),
        "/",
        &"x".repeat(2048)
    ));
    assert!(refusal(json!(vec![&fullest; 33])).contains("more than 32"));
    assert!(refusal(json!([rule("x".repeat(2049), String::new())])).contains("2048 bytes"));
    assert!(refusal(json!([rule("x".into(), "é".repeat(512) + "x")])).contains("1024 bytes"));
}

#[test]
fn a_denial_lists_the_rules_in_their_order_as_harmless_text() {
    let list = list(json!([
        {"workdir": "/z", "command": "make *", "description": "builds\n\u{1b}[2J"},
        {"workdir": "/a", "command_regex": "ls|pwd"},
    ]));
    assert_eq!(
        list.check(Path::new("/b"), "rm x").unwrap_err(),
        "`rm x` is not allowed in /b; the `allow` setting permits only:\n  \
         command \"make *\" in \"/z\": builds ␛[2J\n  command_regex \"ls|pwd\" in \"/a\""
    );
}

#[test]
fn rules_are_saved_as_they_were_written() {
    let rules = json!([{"workdir": "/a/", "command_regex": "ls|pwd"}]);
    assert_eq!(serde_json::to_value(list(rules.clone())).unwrap(), rules);
}

#[test]
fn a_shell_reads_the_command_text_back_as_the_same_words() {
    let argv = ["cargo", "--features=a,b", "two words", "it's", "", "$HOME;"].map(String::from);
    assert_eq!(
        command_text(&argv),
        r"cargo --features=a,b 'two words' 'it'\''s' '' '$HOME;'"
    );
    assert_eq!(shlex::split(&command_text(&argv)).unwrap(), argv);
}
