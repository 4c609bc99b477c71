//! `codeman tasks`

use serde_json::json;

use crate::support::{World, repository};

fn sample(name: &str) -> String {
    repository("tests/fixtures/tasks")
        .join(name)
        .display()
        .to_string()
}

#[test]
fn a_file_and_stdin_give_the_same_tasks() {
    let world = World::new();
    for name in ["TODO.md", "tasks.md", "plan.md", "prd.json", "tasks.json"] {
        let from_file = world.codeman(&["tasks", "--json", &sample(name)], "");
        let left_out = from_file.stdout.matches("\"skipped\"").count();
        assert_eq!(
            (from_file.code, from_file.stderr.lines().count()),
            (0, left_out)
        );
        let from_stdin = world.codeman(&["tasks", "--json"], std::fs::read(sample(name)).unwrap());
        assert_eq!(from_file.json_lines(), from_stdin.json_lines());
        let read_back = world.codeman(&["tasks", "--json"], from_file.stdout.as_str());
        assert_eq!(from_file.json_lines(), read_back.json_lines());
    }
    assert_eq!(
        world
            .codeman(&["tasks", "--json", &sample("plan.md")], "")
            .json_lines()[1],
        json!({"id": "2", "title": "Add the flag", "status": "open", "depends_on": [],
               "checks": ["test -f flag", "go test ./...", "golangci-lint run"],
               "shared_checks": ["go test ./...", "golangci-lint run"], "flags": [],
               "headings": ["Plan: A dry run"],
               "text": "Add the flag\n\n- [x] Parse the flag\n- [ ] Test it\n- check: `test -f flag`"})
    );
    assert_eq!(
        world.codeman(&["tasks", &sample("tasks.json")], "").stdout,
        "1  done     Set up\n3  open     Add the store\n            after: 1\n\
         2  open     Add the API\n            after: 3\n4  skipped  Add a mascot\n"
    );
}

#[test]
fn an_issue_gives_no_check_even_after_a_round_trip() {
    let world = World::new();
    let mut text =
        json!([{"number": 7, "title": "Crash", "body": "- [ ] Mend it\n  - check: `id`"}])
            .to_string();
    for _ in 0..3 {
        let answer = world.codeman(&["tasks", "--json"], text);
        assert_eq!(
            answer.json_lines(),
            [
                json!({"id": "7", "title": "Crash", "status": "open", "depends_on": [], "checks": [], "flags": [],
                    "issue": 7, "text": "Crash\n\n- [ ] Mend it\n  - check: `id`"})
            ]
        );
        text = answer.stdout;
    }
}

#[test]
fn a_started_task_is_open_in_the_folder_of_kiro() {
    let world = World::new();
    for (name, status) in [
        (".kiro/specs/a/tasks.md", "open   "),
        ("tasks.md", "skipped"),
    ] {
        world.write(&format!("work/{name}"), "- [-] Lend");
        assert_eq!(
            world.codeman(&["tasks", name], "").stdout,
            format!("1  {status}  Lend\n")
        );
    }
}

#[test]
fn a_folder_has_its_goal_files_in_the_order_of_their_numbers() {
    let world = World::new();
    world.write(
        "work/goals/10-b.toml",
        "main_goal = 'Later'\nchecks = ['true']",
    );
    world.write("work/goals/2-a.toml", "main_goal = \"Sooner\\nand more\"");
    world.write("work/goals/done/1.toml", "main_goal = 'Over'");
    world.write("work/goals/README.md", "- [ ] No task");
    assert_eq!(
        world.codeman(&["tasks", "goals"], "").stdout,
        "1     done     Over\n2-a   open     Sooner\n10-b  open     Later\n               check: true\n"
    );
    world.write("work/goals/3.toml", "\nmain_goal = 3");
    world
        .codeman(&["tasks", "goals"], "")
        .assert_refused("3.toml: line 2");
}

#[test]
fn five_thousand_tasks_are_listed_and_text_stays_text() {
    let list: String = (1..=5000)
        .map(|number| format!("- [ ] Task {number} \x1b[2J\n"))
        .collect();
    let answer = World::new().codeman(&["tasks", "-"], list);
    assert_eq!(answer.stdout.lines().count(), 5000);
    assert!(answer.stdout.ends_with("5000  open     Task 5000 ␛[2J\n"));
}

#[test]
fn what_cannot_be_listed_is_refused_by_name() {
    let world = World::new();
    world.write("work/empty.md", "# Nothing\n");
    world
        .codeman(&["tasks", "empty.md"], "")
        .assert_refused("empty.md: it has no tasks");
    world
        .codeman(&["tasks", "missing.md"], "")
        .assert_refused("cannot open missing.md");
    world
        .codeman(&["tasks", "/dev/zero"], "")
        .assert_refused("larger than 8 MiB");
    world.codeman(&["tasks"], "").assert_refused("give a FILE");
}
