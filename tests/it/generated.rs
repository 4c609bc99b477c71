//! What `codeman generate` makes, and that the copies in the repository are current.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::{World, assert_in_order, repository};

type Files = BTreeMap<String, String>;

fn files_in(dir: &Path) -> Files {
    let files = dir.read_dir().into_iter().flatten().map(Result::unwrap);
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                std::fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

fn generate(world: &World, arguments: &[&str]) -> String {
    let answer = world.codeman(&[&["generate"], arguments].concat(), "");
    assert_eq!((answer.code, answer.stderr.as_str()), (0, ""));
    answer.stdout
}

fn man_pages(world: &World) -> Files {
    generate(world, &["man", "share/man1"]);
    files_in(&world.path("work/share/man1"))
}

fn assert_current(folder: &str, wanted: &Files) {
    let dir = repository(folder);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::create_dir_all(&dir).unwrap();
        for name in files_in(&dir).keys() {
            std::fs::remove_file(dir.join(name)).unwrap();
        }
        for (name, content) in wanted {
            std::fs::write(dir.join(name), content).unwrap();
        }
    }
    let found = files_in(&dir);
    let stale = wanted
        .keys()
        .chain(found.keys())
        .find(|name| wanted.get(*name) != found.get(*name));
    assert_eq!(
        stale, None,
        "{folder}/ is out of date; run `UPDATE_GENERATED=1 cargo test --test it generated`"
    );
}

#[test]
fn the_man_pages_are_current() {
    assert_current("man", &man_pages(&World::new()));
}

#[test]
fn the_completions_are_current() {
    let world = World::new();
    let scripts = [
        ("codeman.bash", "bash"),
        ("_codeman", "zsh"),
        ("codeman.fish", "fish"),
    ];
    let scripts =
        scripts.map(|(name, shell)| (name.to_owned(), generate(&world, &["completions", shell])));
    assert_current("completions", &scripts.into());
}

#[test]
fn the_picture_is_of_a_real_replay() {
    let replay = World::new()
        .codeman(
            &["replay", repository("docs/demo.cast").to_str().unwrap()],
            "",
        )
        .stdout;
    let row = |(number, line): (usize, &str)| {
        let line = format!("{:31}", line.replace('&', "&amp;").replace('<', "&lt;"));
        let ((time, agent), action) = (line[..31].split_at(11), &line[31..]);
        let spans = format!(
            "<tspan fill='#8b949e'>{time}</tspan>{agent}<tspan fill='#7ee787'>{action}</tspan>"
        );
        format!(
            "<text x='14' y='{}' xml:space='preserve'>{spans}</text>\n",
            24 + 17 * number
        )
    };
    let picture = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='930' height='{}' font-family='monospace' font-size='13' \
         fill='#e6edf3'>\n<rect width='100%' height='100%' rx='6' fill='#0d1117'/>\n{}</svg>\n",
        22 + 17 * replay.lines().count(),
        replay.lines().enumerate().map(row).collect::<String>(),
    );
    let path = repository("docs/replay.svg");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, &picture).unwrap();
    }
    assert!(picture.contains("would type kickstart"));
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        picture,
        "run with UPDATE_GENERATED=1"
    );
}

#[test]
fn the_main_help_sums_up_each_command_with_the_filters_first() {
    let help = World::new().codeman(&["--help"], "").stdout;
    let filters = ["detect", "classify", "check-plan", "step", "replay", "send"]
        .map(|name| format!("\n  {name} "));
    assert_in_order(&help, &filters.each_ref().map(String::as_str));
    assert_in_order(
        &help,
        &[
            "\n  send ",
            "Run a night:",
            "Keep an agent working",
            "Make man pages",
        ],
    );
}

#[test]
fn the_main_page_goes_to_stdout_without_a_folder() {
    let world = World::new();
    assert_eq!(generate(&world, &["man"]), man_pages(&world)["codeman.1"]);
}

#[test]
fn every_command_has_examples() {
    let pages = man_pages(&World::new());
    let commands = pages
        .iter()
        .filter(|(name, _)| name.matches('-').count() == 1);
    let bare: Vec<_> = commands
        .filter(|(_, page)| !page.contains(".SH EXAMPLES"))
        .map(|(name, _)| name)
        .collect();
    assert!(
        pages.contains_key("codeman-exec.1") && bare.is_empty(),
        "{bare:?}"
    );
}

#[test]
fn every_listed_schema_can_be_printed() {
    let world = World::new();
    let list = generate(&world, &["schema"]);
    let names: Vec<_> = list
        .lines()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert!(names.contains(&"verdict"));
    for name in names {
        let schema: Value = serde_json::from_str(&generate(&world, &["schema", name])).unwrap();
        assert!(schema["$schema"].is_string(), "{name}");
    }
    world
        .codeman(&["generate", "schema", "verdikt"], "")
        .assert_refused("verdict");
}

#[test]
fn the_schema_of_an_outcome_names_what_exec_prints() {
    let world = World::new();
    let schema: Value = serde_json::from_str(&generate(&world, &["schema", "outcome"])).unwrap();
    let outcome = world
        .codeman(&["exec", "--json", "--", "test", "x"], "")
        .json();
    for key in outcome.as_object().unwrap().keys() {
        assert!(
            schema["properties"][key].is_object()
                || schema["oneOf"][0]["properties"][key].is_object(),
            "{key}"
        );
    }
}

#[test]
fn a_folder_that_cannot_be_made_is_refused() {
    let world = World::new();
    world.write("work/file", "");
    world
        .codeman(&["generate", "man", "file/man1"], "")
        .assert_refused("cannot write file/man1/codeman.1");
}
