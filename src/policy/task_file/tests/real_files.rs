//! What each tool, and people without one, really write.

use std::collections::HashMap;

use serde_json::json;

use super::{brief, list, marked, with_marks};
use crate::policy::backlog::TaskStatus;

fn done(text: &str, places: &[usize]) -> String {
    String::from_utf8(marked(text.as_bytes(), places, true)).unwrap()
}

/// The present file, after the first task of the frozen one was opened again.
fn reopened(frozen: &str, present: &str) -> String {
    let list = list(frozen);
    let mut marks = HashMap::from([(list.tasks[0].key.as_str(), false)]);
    String::from_utf8(with_marks(present.as_bytes(), &list, &mut marks).unwrap()).unwrap()
}

/// Also expects that a warning names each task that is left out, and that `--only` takes it.
fn expect(text: &str, expected: &[&str]) {
    let list = list(text);
    assert_eq!(brief(&list), expected);
    for (place, task) in list.tasks.iter().enumerate() {
        if task.status == TaskStatus::Skipped {
            let name = format!("task {} ({}) is left out", task.id, task.title);
            assert!(
                list.warnings
                    .iter()
                    .any(|warning| warning.starts_with(&name)),
                "{name}"
            );
            let needed = task.after.iter().map(|place| &list.tasks[*place]);
            let ids: Vec<_> = needed.chain([task]).map(|task| task.id.clone()).collect();
            let mut only = list.clone();
            only.keep_only(&ids).unwrap();
            assert_eq!(only.tasks[place].status, TaskStatus::Open);
        }
    }
}

#[test]
fn a_plain_list_keeps_its_tasks_when_one_is_ticked() {
    let text = "- Sow\n  - in rows\n- Water\n- ~~Weed~~\n\n## Done\n\n1. Dig\n";
    expect(
        text,
        &[
            "1 open Sow",
            "2 open Water",
            "3 skipped ~~Weed~~",
            "4 done Dig",
        ],
    );
    let ticked = done(text, &[1]);
    assert_eq!(
        ticked,
        "- [ ] Sow\n  - in rows\n- [x] Water\n- [ ] ~~Weed~~\n\n## Done\n\n1. [x] Dig\n"
    );
    assert_eq!(list(&ticked).open_count(), 1);
    assert_eq!(reopened(text, text), text);
    assert_eq!(
        reopened("- Sow\n- Water", "- [x] Sow\n- Water\n- A note"),
        "- [ ] Sow\n- [ ] Water\n- A note"
    );
    assert!(list("- [x] Sow\n- Water").warnings[0].starts_with("line 2: this item has no box"));
}

#[test]
fn a_task_is_done_only_with_its_steps() {
    let text =
        "- [x] Pack\n  - [x] Tent\n  - [ ] Stove\n  - [-] Piano\n    - [ ] Stool\n  - [ ]* Kite\n";
    expect(text, &["1 open Pack"]);
    let ticked = done(text, &[0]);
    assert_eq!(ticked, text.replace("[ ] Stove", "[x] Stove"));
    expect(&ticked, &["1 done Pack"]);
    assert_eq!(
        reopened(text, &ticked),
        text.replace("[x] Pack", "[ ] Pack")
    );

    let task = |own: &str, step: &str| {
        let steps = json!([{"title": "a", "status": "done"}, {"title": "b", "status": step}, {"title": "c", "status": "cancelled"}]);
        json!({"tasks": [{"id": 1, "title": "Pack", "subtasks": steps, "status": own}]}).to_string()
    };
    let (open, closed) = (task("pending", "pending"), task("done", "done"));
    assert_eq!(done(&open, &[0]), closed);
    assert_eq!(reopened(&open, &closed), open);
}

#[test]
fn sections_of_wishes_are_left_out() {
    expect(
        "# Future\n## Optional chaining\n- [ ] a\n## 🌟 Nice-to-have\n### Look\n- [ ] b\n## FUTURE IDEAS:\n- [ ] c\n## Low\n- [ ] d",
        &["1 open a", "2 skipped b", "3 skipped c", "4 open d"],
    );
}

#[test]
fn kiro_has_started_queued_and_optional_tasks() {
    let text = "- [-] 1. a\n  - [~] 1.1 b\n  - _Requirements: 1.1_\n- [~] 2. c\n- [ ]* 3. d\n- [ ]\\* 4. e\n- [ ]*f*";
    expect(
        text,
        &[
            "1 open 1. a",
            "2 open 2. c",
            "3 skipped 3. d",
            "4 skipped 4. e",
            "5 open *f*",
        ],
    );
    assert!(done(text, &[0]).starts_with("- [x] 1. a\n  - [x] 1.1 b\n"));
}

#[test]
fn spec_kit_has_only_the_boxes_with_an_id_that_are_not_struck_out() {
    expect(
        "# Tasks: x\n- [ ] T001 a\n- [ ] Ask\n- [ ] ~~T002 b~~\n- [ ] T003 [P] ~~c~~ moved\n- [ ] ~~T003A d~~\n- [ ] T003A e",
        &[
            "T001 open a",
            "2 skipped Ask",
            "T002 skipped b <T001",
            "T003 skipped c moved <T001",
            "5 skipped ~~T003A d~~",
            "T003A open e <T001",
        ],
    );
}

#[test]
fn rules_around_a_plan_are_no_front_matter() {
    expect(
        "---\n# Plan\nGoal: x\n### Task 1: a\n- [ ] b\n---\n",
        &["1 open a"],
    );
    expect("---\n- [ ] a\n---\n- [ ] b", &["1 open a", "2 open b"]);
    expect("---\ntags:\n- a\n---\n- b", &["1 open b"]);
}

#[test]
fn task_master_has_its_own_statuses_and_priorities() {
    let tasks = json!({"tasks": [
        {"id": 1, "title": "a", "priority": "low"},
        {"id": 2, "title": "b", "status": "done", "details": "a".repeat(70_000), "dependencies": [99]},
        {"id": 3, "title": "c", "status": "blocked"},
        {"id": 4, "title": "d", "status": "review"},
        {"id": 5, "title": "e", "priority": "high", "dependencies": [1]},
        {"id": 6, "title": "f", "priority": "High", "status": "in-progress"},
    ]});
    expect(
        &tasks.to_string(),
        &[
            "6 open f",
            "2 done b",
            "3 skipped c",
            "4 skipped d",
            "1 open a",
            "5 open e <1",
        ],
    );
}

#[test]
fn stories_are_known_by_passes_under_any_of_their_names() {
    let stories = json!([
        {"id": "a", "title": "a", "priority": "low", "passes": false},
        {"id": "b", "title": "b", "priority": "P0", "passes": true},
        {"id": "c", "title": "c", "priority": "HIGH", "passes": false},
    ]);
    for file in [
        json!({"tasks": stories}),
        json!({"stories": stories}),
        stories,
    ] {
        let text = file.to_string();
        expect(&text, &["b done b", "c open c", "a open a"]);
        assert_eq!(done(&text, &[1, 2]), text.replace("false", "true"));
    }
}

#[test]
fn after_gives_dependencies() {
    expect(
        "- [ ] a\n  - after: 2, `3`\n- [ ] 1.2 b\n  - After: it is faster\n- [ ] c\n  - **After:** 1.2 (for its table)",
        &["2 open 1.2 b", "3 open c <2", "1 open a <2 <3"],
    );
    expect(
        "### Task 1: a\n- after: Task 2\n### Task 2: b",
        &["2 open b", "1 open a <2"],
    );
    expect(
        "- [ ] T001 [P] a\n- [ ] T002 [P] b\n  - after: t001",
        &["T001 open a", "T002 open b <T001"],
    );
}

#[test]
fn the_background_has_the_prose_and_the_headings_within_a_bound() {
    let mut shop = list(
        "---\nkey: 1\n---\n# Shop\n\nUse cents.\n\n## Login\n- [ ] a\n## Cart\nIt is new.\n- [ ] b\n- [ ] c",
    );
    shop.source = Some("/project/TODO.md".into());
    let start = "File: TODO.md\n\n# Shop\n\nUse cents.\n\nThe task stands under: Shop > ";
    assert_eq!(shop.background(&shop.tasks[0]), format!("{start}Login"));
    assert_eq!(
        shop.background(&shop.tasks[2]),
        format!("{start}Cart\n\nIt is new.")
    );
    assert_eq!(
        serde_json::to_string(&shop)
            .unwrap()
            .matches("It is new")
            .count(),
        1
    );

    let plan = list("# Plan\n## Overview\nWhy.\n### Task 1: a\n### Task 2: b");
    assert_eq!(
        plan.background(&plan.tasks[1]),
        "# Plan\n## Overview\nWhy.\n\nThe task stands under: Plan > Overview"
    );

    let long = "é".repeat(9000);
    let huge = list(&format!(
        "{long}\n- [ ] a\n# {long}\n## {long}\n{long}\n- [ ] b"
    ));
    assert!((5400..=6000).contains(&huge.background(&huge.tasks[1]).len()));
}
