//! The manual's examples, run as they are written.

use crate::support::acme::{Acme, CYCLE};
use crate::support::background::{Background, eventually};
use crate::support::{Answer, World, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository(name)).unwrap()
}

fn pages() -> impl Iterator<Item = String> {
    let names = repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"))
        .chain(["README.md".into()])
}

fn blocks(text: &str, language: &str) -> Vec<String> {
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().into())
        .collect()
}

fn recipe(heading: &str, language: &str) -> String {
    blocks(
        page("docs/recipes.md")
            .split_once(&format!("## {heading}\n"))
            .unwrap()
            .1,
        language,
    )
    .remove(0)
}

fn shell(world: &World, script: &str) -> Background {
    Background::start(world.command("sh").args(["-c", script]))
}

/// With the agent in tmux, and settings that end a run after one cycle.
fn one_cycle(more_settings: &str) -> Acme {
    let (acme, config) = (Acme::in_tmux(), "home/.config/codeman/config.toml");
    acme.write(
        config,
        format!("{}max_cycles = 1\n{more_settings}", acme.read(config)),
    );
    acme
}

#[test]
fn the_examples_on_bundled_recordings_succeed() {
    let text: String = pages()
        .flat_map(|name| blocks(&page(&name), "sh"))
        .collect();
    let examples: Vec<_> = text
        .lines()
        .filter(|it| {
            it.starts_with("codeman") && it.contains("tests/recordings") || it.contains("demo.cast")
        })
        .collect();
    let world = World::new();
    for example in &examples {
        let script = example.replace("cargo run -q --", "codeman");
        let answer = Answer::from(
            world
                .command("sh")
                .current_dir(repository(""))
                .args(["-c", &script])
                .output()
                .unwrap(),
        );
        assert!(
            answer.code == 0 && !answer.stdout.is_empty(),
            "{example}: {answer:?}"
        );
    }
    assert!(examples.len() > 5);
}

#[test]
fn the_files_in_the_manual_load() {
    let world = World::new();
    for (name, command) in [
        ("settings", &["settings", "--config"][..]),
        ("recipes", &["settings", "--config"]),
        ("exec", &["settings", "--config"]),
        ("goals", &["goal", "show"]),
        ("profiles", &["profile", "show"]),
        ("new-agent", &["profile", "show"]),
    ] {
        let text = blocks(&page(&format!("docs/{name}.md")), "toml").concat();
        world.write("work/example.toml", &text);
        let answer = world.codeman(&[command, &["example.toml"]].concat(), "");
        assert!(answer.code == 0 && !text.is_empty(), "{name}: {answer:?}");
    }
}

#[test]
fn every_setting_is_listed_with_its_default() {
    let manual = page("docs/settings.md");
    for line in World::new().codeman(&["settings"], "").stdout.lines() {
        let (key, default) = line.trim_start_matches("# ").split_once(" = ").unwrap();
        let row = if key.ends_with("_prompt") {
            format!("| `{key}` |")
        } else {
            format!("| `{key}` | `{default}` |")
        };
        assert!(manual.contains(&row), "{row}");
    }
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    for name in pages() {
        for link in page(&name)
            .split("](")
            .skip(1)
            .map(|it| it.split(')').next().unwrap())
            .filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() {
                repository(&name)
            } else {
                repository(&name).with_file_name(file)
            };
            let target = std::fs::read(path).unwrap_or_else(|_| panic!("{name} links to {link}"));
            let target = String::from_utf8_lossy(&target);
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace('`', "")
                    .replace(' ', "-")
            };
            let has_anchor = target
                .lines()
                .any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(anchor.is_empty() || has_anchor, "{name} links to {link}");
        }
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_loops_make_a_cycle() {
    let the_loop = recipe("The loop", "sh");
    assert!(
        page("README.md").contains(&the_loop) && page("src/cli/man/pages.md").contains(&the_loop)
    );
    for script in [the_loop, recipe("A pane on another host", "sh")] {
        let acme = one_cycle("");
        acme.script("ssh", "shift; exec sh -c \"$*\"");
        assert!(shell(&acme, &script).finish().stderr.contains("max_cycles"));
        assert_eq!(acme.prompts(), CYCLE);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_queue_sends_each_task() {
    let acme = Acme::in_tmux();
    let tasks = ["One", "Two"];
    for task in tasks {
        acme.write(&format!("work/tasks/{task}.md"), format!("{task}\n"));
    }
    assert_eq!(
        shell(&acme, &recipe("A queue of tasks", "sh"))
            .finish()
            .code,
        0
    );
    assert_eq!(acme.prompts(), tasks);
}

#[test]
#[ignore = "needs tmux"]
fn the_unit_runs_and_notifies_and_shows_in_the_status_bar() {
    let acme = one_cycle(&recipe("Notifications", "toml"));
    acme.script("curl", "cat >>~/posted");
    acme.write("home/turn", "until test -e ~/go; do sleep 0.05; done");
    let unit = recipe("A systemd unit", "ini");
    let run = shell(
        &acme,
        unit.lines()
            .find_map(|it| it.strip_prefix("ExecStart=%h/.cargo/bin/"))
            .unwrap(),
    );

    assert_eq!(shell(&acme, &recipe("A status bar", "sh")).finish().code, 0);
    let bar = acme.tmux(&["show-options", "-gv", "status-right"]);
    let command = bar
        .trim_end()
        .strip_prefix("#(")
        .unwrap()
        .strip_suffix(')')
        .unwrap();
    eventually("the bar shows the run", || {
        shell(&acme, command).finish().stdout == "agent: working ↻0\n"
    });

    acme.write("home/go", "");
    assert_eq!(run.finish().code, 0);
    assert!(acme.read("home/posted").contains(r#""type":"stopped""#));
}
