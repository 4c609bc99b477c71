//! Marking a file that was edited after its list was frozen.

use std::collections::HashMap;

use proptest::prelude::*;

use super::{list, with_marks};
use crate::policy::backlog::TaskList;

/// A `|` stands for a line end.
fn lines(text: &str) -> String {
    text.replace('|', "\n") + "\n"
}

/// The file with this task marked done, or `None` if that is missing, and then nothing has changed.
fn tick(frozen: &TaskList, place: usize, file: &str) -> Option<String> {
    let mut marks = HashMap::from([(frozen.tasks[place].key.as_str(), true)]);
    let marked =
        String::from_utf8(with_marks(file.as_bytes(), frozen, &mut marks).unwrap()).unwrap();
    assert!(marks.is_empty() || marked == file);
    marks.is_empty().then_some(marked)
}

/// In `after`, `[?]` is the open box that must be ticked. Without one, the task must be missing.
fn expect(before: &str, place: usize, after: &str) {
    let file = lines(after);
    let expected = file.contains("[?]").then(|| file.replace("[?]", "[x]"));
    let marked = tick(&list(&lines(before)), place, &file.replace("[?]", "[ ]"));
    assert_eq!(marked, expected, "{before} became {after}");
}

#[test]
fn a_task_is_found_after_an_edit() {
    let before = "- [ ] First|- [ ] Add the flag|  - It is short.|- [ ] Last";
    for after in [
        "- [ ] First|- [?] Add the flag|  - It is long.|- [ ] Last",
        "- [ ] First|- [?] Add the flag (in cli.rs)|- [ ] Last",
        "- [ ] First|- [?] ~~Add the flag~~|- [ ] New|- [ ] Last",
        "- [ ] First|- [?] Add the flags|- [ ] Last",
        "- [ ] First|- [?] Offer an option|  - It is short.|- [ ] Last",
        "- [ ] Last|- [ ] First|## Done|- [?] Add the **flag**|  - It is short.",
        "- [ ] First|- [?] Add the flag now|  - It is short.|- [ ] Last|- [ ] Add the flag to the manual",
    ] {
        expect(before, 1, after);
    }
    expect(
        "- [ ] 1. Lend|- [ ] 2. Return",
        0,
        "- [ ] 1. Buy|- [?] 2. Lend|- [ ] 3. Return",
    );
    expect(
        "- [ ] T001 Lend|- [ ] T002 Return",
        0,
        "- [ ] T001 Buy|- [?] T002 Lend|- [ ] T003 Return",
    );
    expect(
        "- [ ] T001 Lend|- [ ] T002 Return",
        0,
        "- [?] T001 Hand out|- [ ] T002 Return",
    );
    expect(
        "### Task 1: Lend|- [ ] a",
        0,
        "### Task 1: Buy|- [ ] b|### Task 2: Lend|- [?] a",
    );
}

#[test]
fn a_task_is_found_beside_others_of_its_title() {
    for (before, place, after) in [
        ("- [ ] T|- [ ] T", 1, "- [ ] New|- [ ] T|- [?] T"),
        ("- [ ] T|- [ ] T", 0, "- [?] T|  - A note.|- [ ] T"),
        ("- [ ] A|- [ ] T", 1, "- [ ] T|- [ ] A|- [?] T"),
        ("- [ ] T", 0, "- [ ] T|  - Another.|- [?] T"),
        ("- [ ] T|- [ ] A|- [ ] T", 2, "- [ ] A|- [?] T"),
        (
            "- [ ] T|- [ ] A|- [ ] T|- [ ] B",
            2,
            "- [ ] A|- [?] T|- [ ] B|- [ ] T",
        ),
        (
            "- [ ] T|  - one|- [ ] T|  - two",
            0,
            "- [ ] T|  - two|- [?] T|  - one",
        ),
        ("## A|- [ ] T|## B|- [ ] T", 1, "## B|- [?] T|## A|- [ ] T"),
        ("## A|- [ ] T|## B|- [ ] T", 1, "## B|- [?] T"),
        ("- [x] T|- [ ] T", 1, "- [?] T"),
        ("- [x] T|- [ ] T", 1, "- [?] T|- [x] T"),
    ] {
        expect(before, place, after);
    }
}

#[test]
fn nothing_is_ticked_where_it_is_not_sure() {
    for (before, place, after) in [
        ("- [ ] T", 0, "- [ ] T|- [ ] T"),
        ("- [ ] T|- [ ] T", 0, "- [ ] T"),
        ("- [ ] T|- [ ] T", 1, "- [ ] T"),
        ("- [ ] T|- [ ] A|- [ ] T", 0, "- [ ] A|- [ ] T"),
        ("- [ ] Add the login page", 0, "- [ ] Add the logout page"),
        ("- [ ] Move table 1", 0, "- [ ] Move table 2"),
        (
            "- [ ] Add tests|- [ ] Add tests for it",
            0,
            "- [ ] Add tests for it",
        ),
        ("- [ ] Lend|  - check: make", 0, "- [ ] Buy|  - check: make"),
        ("- [ ] T|  - one", 0, "- [ ] T again|  - one|- [ ] T"),
    ] {
        expect(before, place, after);
    }
}

#[test]
fn a_list_that_was_stored_without_positions_and_headings_finds_its_tasks() {
    let file = lines("## A|- [ ] T|- [ ]* 2. Fuzz|## B|- [ ] T");
    let mut frozen = list(&file);
    frozen.sections.clear();
    for task in &mut frozen.tasks {
        (task.position, task.section) = (0, None);
    }
    // The star was once read as a part of the title.
    frozen.tasks[1].goal.main_goal = "* 2. Fuzz".into();
    assert_eq!(tick(&frozen, 1, &file), Some(file.replace("[ ]*", "[x]*")));
    assert_eq!(
        tick(&frozen, 2, &file),
        Some(file.replace("B\n- [ ]", "B\n- [x]"))
    );
}

#[test]
fn a_list_that_is_narrowed_to_one_task_still_tells_it_from_its_twin() {
    let file = lines("- [ ] T|- [ ] T");
    let whole = list(&file);
    let narrowed = whole.narrowed_to(&whole.tasks[1]);
    assert_eq!(tick(&narrowed, 0, &file), Some(lines("- [ ] T|- [x] T")));
}

#[test]
fn thousands_of_tasks_of_one_title_keep_their_order() {
    let file = "- [ ] T\n".repeat(3000);
    let marked = tick(&list(&file), 2000, &format!("# Title\n{file}")).unwrap();
    assert_eq!(
        marked.lines().position(|line| line == "- [x] T"),
        Some(2001)
    );
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 300, ..crate::seeded() })]

    #[test]
    fn tasks_with_bodies_of_their_own_are_found_in_any_order(
        titles in prop::collection::vec(0..3, 8),
        order in Just((0..8).collect::<Vec<usize>>()).prop_shuffle(),
        place in 0..6usize,
    ) {
        let item = |index: usize| format!("- [ ] Title {}\n  - Body {index}\n", titles[index]);
        let frozen = list(&(0..6).map(item).collect::<String>());
        let file: String = order.into_iter().map(item).collect();
        let expected = file.replace(&item(place), &item(place).replace("[ ]", "[x]"));
        prop_assert_eq!(tick(&frozen, place, &file), Some(expected));
    }
}
