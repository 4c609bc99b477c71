mod edited;
mod listed;
mod real_files;

use std::collections::HashMap;

use proptest::prelude::*;

use super::{Hints, with_marks};
use crate::policy::backlog::{TaskFormat, TaskList, TaskStatus};

const CHECKLIST: &str = include_str!("../../../../tests/fixtures/tasks/TODO.md");
const SPEC_KIT: &str = include_str!("../../../../tests/fixtures/tasks/tasks.md");
const PLAN: &str = include_str!("../../../../tests/fixtures/tasks/plan.md");
const PRD: &str = include_str!("../../../../tests/fixtures/tasks/prd.json");
const TASK_MASTER: &str = include_str!("../../../../tests/fixtures/tasks/tasks.json");
const ALL: [&str; 5] = [CHECKLIST, SPEC_KIT, PLAN, PRD, TASK_MASTER];

fn parse(bytes: &[u8]) -> anyhow::Result<TaskList> {
    super::parse(bytes, &Hints::default())
}

fn list(text: &str) -> TaskList {
    parse(text.as_bytes()).unwrap()
}

/// Each task as `id status title <dependencies [checks]`.
fn brief(list: &TaskList) -> Vec<String> {
    let line = |task: &crate::policy::backlog::Task| {
        let after: String = task
            .after
            .iter()
            .map(|it| format!(" <{}", list.tasks[*it].id))
            .collect();
        let checks: String = task
            .goal
            .checks
            .iter()
            .map(|it| format!(" [{it}]"))
            .collect();
        format!("{} {} {}{after}{checks}", task.id, task.status, task.title)
    };
    list.tasks.iter().map(line).collect()
}

fn marked(bytes: &[u8], places: &[usize], is_done: bool) -> Vec<u8> {
    let list = parse(bytes).unwrap();
    let mut marks: HashMap<_, _> = places
        .iter()
        .map(|it| (list.tasks[*it].key.as_str(), is_done))
        .collect();
    let marked = with_marks(bytes, &list, &mut marks).unwrap();
    assert!(marks.is_empty());
    marked
}

#[test]
fn a_checklist_has_its_top_items_with_a_box() {
    let list = list(CHECKLIST);
    assert_eq!(
        brief(&list),
        [
            "1 done Read the settings file",
            "2 open Add a `--dry-run` flag that changes nothing [cargo test dry_run]",
            "3 open Translate the café menu [test -f menu.fr]",
            "4 skipped Port it to Plan 9",
            "5 open Write the guide [test -s guide.md] [make docs]",
            "6 done Pick a name",
        ]
    );
    let details = &list.tasks[1].goal.details[0];
    assert!(
        details.starts_with("- It prints what would change.\n- [ ] Also in the manual"),
        "{details}"
    );
    assert_eq!(list.format, TaskFormat::Checklist);
    assert_eq!(
        list.warnings,
        ["task 4 (Port it to Plan 9) is left out unless --only names it, since its box cancels it"]
    );
}

#[test]
fn spec_kit_tasks_wait_for_the_step_before() {
    assert_eq!(
        brief(&list(SPEC_KIT)),
        [
            "T001 open Create the project",
            "T002 done Choose a licence <T001",
            "T003 open Configure the linter <T001 <T002",
            "T004 open Configure the formatter <T001 <T002",
            "T005 open Add the model in src/user.py <T003 <T004",
            "T006 open Add the view (depends on T005) <T003 <T004 <T005",
            "T007 open Wire them up <T005 <T006",
        ]
    );
}

#[test]
fn a_plan_has_its_sections_and_shared_checks() {
    let list = list(PLAN);
    assert_eq!(
        brief(&list),
        [
            "1 done Read the file",
            "2 open Add the flag [test -f flag]",
            "3 open Tidy up"
        ]
    );
    assert_eq!(list.checks, ["go test ./...", "golangci-lint run"]);
    assert!(list.tasks[1].goal.details[0].contains("Test it"));
}

#[test]
fn json_tasks_follow_priority_and_dependencies() {
    let prd = list(PRD);
    assert_eq!(
        brief(&prd),
        [
            "US-2 done Store a priority",
            "US-3 open Filter by it",
            "US-1 open Show a badge"
        ]
    );
    assert_eq!(
        prd.tasks[2].goal.subtasks,
        ["It is red when high", "Typecheck passes"]
    );
    let expected = [
        "1 done Set up",
        "3 open Add the store <1",
        "2 open Add the API <3",
        "4 skipped Add a mascot",
    ];
    assert_eq!(brief(&list(TASK_MASTER)), expected);
    let older =
        serde_json::from_str::<serde_json::Value>(TASK_MASTER).unwrap()["master"].to_string();
    assert_eq!(list(&older).tasks, list(TASK_MASTER).tasks);
}

#[test]
fn however_a_file_is_saved_it_reads_the_same_and_only_the_mark_changes() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let changes = [
        ("* [ ] Translate", "* [x] Translate", 2),
        ("[ ] T004", "[x] T004", 3),
        ("[ ] Test it", "[x] Test it", 1),
        ("\"passes\" :false", "\"passes\" :true", 1),
        ("\"status\": \"cancelled\"", "\"status\": \"done\"", 3),
    ];
    for (text, (before, after, place)) in ALL.into_iter().zip(changes) {
        assert_eq!(text.matches(before).count(), 1);
        for save in ways {
            assert_eq!(parse(&save(text)).unwrap(), list(text));
            assert_eq!(
                marked(&save(text), &[place], true),
                save(&text.replace(before, after))
            );
        }
    }
}

#[test]
fn every_task_can_be_marked_done_and_open_again() {
    for text in ALL {
        let places: Vec<_> = (0..list(text).tasks.len()).collect();
        let done = marked(text.as_bytes(), &places, true);
        assert!(
            parse(&done)
                .unwrap()
                .tasks
                .iter()
                .all(|it| it.status == TaskStatus::Done)
        );
        assert_eq!(
            parse(&marked(&done, &places, false)).unwrap().open_count(),
            places.len()
        );
    }
}

#[test]
fn boxes_and_checks_are_read_as_people_type_them() {
    for text in [
        "- [] Do it\n  - check: true",
        "-\u{a0}[\u{a0}]\u{a0}Do it\n\u{a0}\u{a0}- check: `true`",
        "+ [ ]Do it\n\t* Check : `true` must pass in `src`",
        "1) [ ] Do it\n  - **check:** `true`\n2) [ ]\n",
        "Title\n\n---\n- [ ] Do it <!-- soon -->\n\n  - [ ] CHECK:\n    ```sh\n    true\n    ```\n---\n",
    ] {
        assert_eq!(brief(&list(text)), ["1 open Do it [true]"], "{text}");
    }
}

#[test]
fn what_may_have_been_meant_as_a_task_is_pointed_out() {
    let list = list(
        "- [ ] One\n- check: true\n- Later\n  - [ ] Two\n\n[ ] Three\n\x1b[32m- [ ] Four\n```\n- [ ] Five",
    );
    let lines: Vec<_> = list.warnings.iter().map(|it| &it[..6]).collect();
    assert_eq!(
        (list.tasks.len(), lines),
        (1, vec!["line 2", "line 4", "line 6", "line 7", "line 8"])
    );
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let deep: String = (0..40)
        .map(|depth| format!("{}- [ ] a\n", "  ".repeat(depth)))
        .collect();
    let task =
        |id, needs| format!("\n{{\"id\": {id}, \"title\": \"t\", \"dependencies\": [{needs}]}}");
    let cycle = format!(
        "{{\"tasks\": [{},{},{}]}}",
        task(1, 2),
        task(2, 3),
        task(3, 2)
    );
    for (text, parts) in [
        (cycle.as_str(), ["line 3", "2 -> 3 -> 2"]),
        (
            &format!("{{\"tasks\": [{}]}}", task(1, 9)),
            ["line 2", "\"9\", which is not in the file"],
        ),
        (
            "- [ ] T001 a\n- [ ] T001 b",
            ["line 2", "first used on line 1"],
        ),
        ("### Task 1: a\n### Task 1: b", ["line 2", "repeated"]),
        ("{\"userStories\": [\n{\"id\": 1}]}", ["line 2", "no title"]),
        (
            "{\"userStories\": [\n{\"title\": \"t\", \"passes\": \"no\"}]}",
            ["line 2", "true or false"],
        ),
        ("{\"userStories\": []}", ["line 1", "no tasks"]),
        ("{\"tasks\": [],\n}", ["line 2", "trailing comma"]),
        ("{\"name\": 1}", ["no tasks", "userStories"]),
        ("// Tonight\n{\"tasks\": []}", ["no tasks", "no comment"]),
        ("", ["no tasks", "- [ ]"]),
        ("    - [ ] Indented", ["no tasks", "code blocks"]),
        ("- [ ] One\n-[ ] Two", ["line 2", "a hyphen and a space"]),
        ("- [ ] One\n  - check:", ["line 2", "no command"]),
        (
            "- [ ] One\n  - after: 7",
            ["line 1", "\"7\", which is not in the file"],
        ),
        (
            "- [ ] a\n  - after: 2\n- [ ] b\n  - after: 1",
            ["line 1", "1 -> 2 -> 1"],
        ),
        ("[]", ["no tasks", "empty"]),
        (
            "[{\"title\": \"t\"}]",
            ["entry 1", "--json number,title,body"],
        ),
        ("[{\"number\": 1, \"title\": \"t\"}", ["JSON", "EOF"]),
        (&deep, ["line 33", "32 deep"]),
        (&"{\"a\":".repeat(200), ["JSON", "recursion"]),
        (
            &format!("- [ ] {}", "a".repeat(70_000)),
            ["line 1", "64 KiB"],
        ),
        (&"- [ ] a\n".repeat(20_001), ["more than", "20000 tasks"]),
        ("-\0 \0[\0", ["not UTF-8", "save"]),
    ] {
        let error = format!("{:#}", parse(text.as_bytes()).unwrap_err());
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 2000, ..crate::seeded() })]

    #[test]
    fn any_markdown_is_refused_or_can_be_marked(pieces in prop::collection::vec(prop::sample::select(&[
        "- ", "1. ", "[ ] ", "[x] ", "\n- [ ] é", "\n", "\r\n", "\r", "  ", "\t", "\u{a0}", "é", "check: ", "`a`", "```", "<!--",
        "-->", "> ", "\n### Task 1: t\n", "\n## Validation Commands\n", "---", "T001 ", "[P] ", "[", "]", "-", "\\", "&amp;",
    ][..]), 0..24)) {
        let text = pieces.concat();
        if let Ok(list) = parse(text.as_bytes()) {
            let places: Vec<_> = (0..list.tasks.len()).collect();
            let done = parse(&marked(text.as_bytes(), &places, true)).unwrap();
            prop_assert_eq!((done.tasks.len(), done.open_count()), (places.len(), 0));
        }
    }
}
