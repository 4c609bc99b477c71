//! A settings file that holds a whole night.

use crate::support::acme::Acme;
use crate::support::{Answer, World, repository};

/// `--config` takes the place of the usual file, which has the stand-in agent's short waits.
const RUN: [&str; 7] = [
    "run",
    "--config",
    "../home/.config/codeman/config.toml",
    "--config",
    "../home/night.toml",
    "--set",
    "verifier=off",
];

const ONE: &str = "- [ ] Do one\n  - check: `test -e one`\n";
const TWO: &str = "- [ ] Do two\n  - check: `test -e two`\n";

/// A repository whose agent makes the file NAME for the task `Do NAME`.
fn project(tasks: &str, night: &str) -> Acme {
    let acme = Acme::new();
    acme.write("work/TODO.md", tasks);
    acme.write("home/night.toml", night);
    acme.write(
        "home/turn",
        r#"name=$(echo "$1" | grep -oE 'goal>.Do [a-z]+') && echo made >"${name#*Do }""#,
    );
    acme.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n",
    );
    sh(
        &acme,
        "git init -q -b main; git add -A; git commit -qm Start",
    );
    acme
}

#[track_caller]
fn sh(world: &World, script: &str) -> String {
    let answer = Answer::from(world.command("sh").args(["-ec", script]).output().unwrap());
    assert_eq!(answer.code, 0, "{script}: {answer:?}");
    answer.stdout
}

fn run(world: &World, flags: &[&str]) -> Answer {
    world.codeman(&[&RUN, flags].concat(), "")
}

#[test]
fn a_file_is_all_that_a_night_needs() {
    let night = "
        tasks = 'TODO.md'
        checks = ['echo \"$PWD\" >>~/checked']
        command = ['acme', '--quiet']
        fallback = ['ACME_KEY=opensesame acme']
        jobs = 2
        until = '2099-01-01T07:00:00Z'
        branches = true";
    let acme = project(&[ONE, TWO].concat(), night);
    let answer = run(&acme, &[]);
    assert_eq!(answer.code, 0, "{answer:?}");
    assert_eq!(
        sh(&acme, "git log --format=%s; git branch --list 'codeman/*'"),
        "Start\n  codeman/1-do-one\n  codeman/2-do-two\n"
    );
    assert!(acme.read("home/checked").contains("-job-"));
    let stored = sh(&acme, "grep -rhI '' ~/.local/state/codeman/runs");
    for part in ["acme --quiet", "ACME_KEY=… acme", "2099-01-01T07:00:00Z"] {
        assert!(stored.contains(part), "{part}");
    }
    assert!(!stored.contains("opensesame"));
}

#[test]
fn a_flag_beats_its_setting() {
    let night = "
        tasks = 'gone.md'
        checks = ['false']
        command = ['gone']
        fallback = ['gone']
        jobs = 2
        until = '2001-01-01T07:00:00Z'";
    let acme = project(ONE, night);
    run(&acme, &[]).assert_refused("that time has passed");
    let flags = "--tasks TODO.md --check pwd>~/checked --fallback acme --jobs 1 --until 2099-01-01T07:00:00Z -- acme";
    let answer = run(&acme, &Vec::from_iter(flags.split(' ')));
    assert_eq!(answer.code, 0, "{answer:?}");
    assert_eq!(sh(&acme, "git log --format=%s"), "Do one\nStart\n");
    assert!(acme.read("home/checked").ends_with("/work\n"));
}

#[test]
fn later_files_win_and_keep_the_rest() {
    let world = World::new();
    world.write("work/a.toml", "jobs = 2\nchecks = ['a']\ntasks = 'a.md'");
    world.write("work/b.json", r#"{"jobs": 3, "checks": ["b"]}"#);
    let printed = sh(&world, "codeman settings --config a.toml --config b.json");
    for line in ["jobs = 3", r#"checks = ["b"]"#, r#"tasks = "a.md""#] {
        assert!(printed.lines().any(|found| found == line), "{printed}");
    }
}

#[test]
fn what_is_missing_is_named_and_no_file_of_the_project_fills_it_in() {
    let world = World::new();
    for name in ["night.toml", "config.toml", ".config/codeman/config.toml"] {
        world.write(&format!("work/{name}"), "command = ['touch', 'ran']");
    }
    for (arguments, cause) in [
        (&["run"][..], "the setting `command`"),
        (&["run", "--jobs", "2", "--", "cat"], "--jobs needs --tasks"),
        (&["ctl", "set", "jobs=2"], "cannot change during it"),
    ] {
        world.codeman(arguments, "").assert_refused(cause);
    }
}

#[test]
#[ignore = "needs jq"]
fn the_manuals_recipe_opens_a_pull_request_for_each_task_that_is_done() {
    let manual = std::fs::read_to_string(repository("docs/recipes.md")).unwrap();
    let mut blocks = manual.split("```");
    let recipe = blocks.find(|block| block.contains("gh pr create")).unwrap();
    let title = r#"Do one $(touch ~/ran) `touch ~/ran` "; touch ~/ran; ' \n %s"#;
    let tasks = ONE.replace("Do one", title) + &TWO.replace("test -e two", "false");
    let acme = project(&tasks, recipe.strip_prefix("toml").unwrap());
    acme.allow("jq");
    acme.script("cargo", "exit 0");
    acme.script("gh", r#"printf '%s\n' "$@" >>~/gh-words; cat >>~/gh-body"#);
    sh(
        &acme,
        "git init -q --bare ~/remote; git remote add origin ~/remote",
    );

    let answer = run(&acme, &["--set", "max_stalled_turns=1", "--", "acme"]);
    assert_eq!(answer.code, 1, "{answer:?}");
    let pushed = sh(&acme, "git -C ~/remote branch --format='%(refname:short)'");
    let [branch] = pushed.lines().collect::<Vec<_>>()[..] else {
        panic!("pushed {pushed:?}: {answer:?}")
    };
    assert_eq!(
        sh(&acme, &format!("git -C ~/remote show {branch}:one")),
        "made\n"
    );
    assert_eq!(
        acme.read("home/gh-words"),
        format!("pr\ncreate\n--head={branch}\n--title={title}\n--body-file=-\n")
    );
    let body = acme.read("home/gh-body");
    assert!(
        body.contains(title) && body.contains("cargo test"),
        "{body}"
    );
    assert!(!acme.path("home/ran").exists());
    assert_eq!(sh(&acme, "git log --format=%s main"), "Start\n");
}
