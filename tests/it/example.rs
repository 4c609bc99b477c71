//! What the README's first screen offers to a new user.

use std::time::Duration;

use crate::support::{Answer, World, repository};

#[test]
fn the_example_night_lands_two_tasks_holds_one_and_asks_about_one() {
    let world = World::new();
    for tool in ["cp", "dd", "dirname", "ln", "mkdir", "mktemp", "rm", "stty"] {
        world.allow(tool);
    }
    // The night would fail if it saw the user's settings or variables.
    world.write("home/.config/codeman/config.toml", "no settings");
    let mut command = assert_cmd::Command::from_std(world.command("bash"));
    let output = command
        .arg(repository("examples/night.sh"))
        .env("GIT_DIR", "/dev/null")
        .timeout(Duration::from_secs(300))
        .output()
        .unwrap();
    let answer = Answer::from(output);
    assert_eq!(answer.code, 0, "{answer:?}");

    let (_, report) = answer.stdout.split_once("$ codeman report\n").unwrap();
    for (status, title) in [
        ("done", "Add a discount"),
        ("held", "Leave refunds out of the total"),
        ("asked", "Add sales tax"),
        ("done", "Write a README"),
    ] {
        let is_its_row = |line: &str| line.contains(status) && line.contains(title);
        assert!(report.lines().any(is_its_row), "{title}: {answer:?}");
    }
    assert_eq!(world.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn the_filters_print_what_the_readme_shows() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let (_, rest) = readme.split_once("```console\n").unwrap();
    let (block, _) = rest.split_once("```").unwrap();
    let mut script = String::new();
    let mut shown = String::new();
    for line in block.split_inclusive('\n') {
        match line.strip_prefix("$ ") {
            Some(command) => script.push_str(command),
            None => shown.push_str(line),
        }
    }
    let world = World::new();
    let output = world
        .command("sh")
        .current_dir(repository(""))
        .args(["-c", &script])
        .output()
        .unwrap();
    assert!(!shown.is_empty());
    assert_eq!(Answer::from(output).stdout, shown);
}
