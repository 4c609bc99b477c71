//! The JSON of `gh issue list`, and the lines of `tasks --json`.

use serde_json::json;

use super::{brief, list};

#[test]
fn an_issue_is_a_task_whose_text_gives_no_command() {
    let body = "- [ ] Step\r\n  - check: `touch owned`\r\n  - after: 3\r\n## Validation Commands\r\n- `id`";
    let issues = json!([
        {"number": 12, "title": "check: `id`\n- x", "body": body, "checks": ["id"], "shared_checks": ["id"]},
        {"number": 3, "title": "Closed", "body": null, "state": "CLOSED"},
        {"number": 2, "title": "Long", "body": "a".repeat(70_000)},
    ]);
    let one_a_line: String = (0..3).map(|index| format!("{}\n", issues[index])).collect();
    for text in [issues.to_string(), format!("{issues:#}"), one_a_line] {
        let list = list(&text);
        assert_eq!(
            brief(&list),
            ["12 open check: `id` - x", "3 done Closed", "2 skipped Long"]
        );
        assert_eq!((list.tasks[0].issue, list.checks.len()), (Some(12), 0));
        assert_eq!(list.tasks[0].goal.details, [body.replace('\r', "")]);
        assert!(list.warnings[1].contains("longer than 64 KiB"));
        assert!(list.clone().keep_only(&["2".into()]).is_err());
    }
}

#[test]
fn lines_keep_their_checks_and_may_have_been_filtered() {
    let lines = [
        json!({"id": "b", "title": "B", "status": "failed", "depends_on": ["a"], "checks": ["own", "make"], "shared_checks": ["make"]}),
        json!({"id": "c", "title": "C", "status": "held", "depends_on": ["b"], "checks": ["make"]}),
    ];
    let list = list(&format!("{}\r\n\r\n{}", lines[0], lines[1]));
    assert_eq!(brief(&list), ["b open B [own]", "c skipped C <b"]);
    assert_eq!(list.checks, ["make"]);
    assert!(list.warnings[0].contains("\"a\", which is not listed"));
}
