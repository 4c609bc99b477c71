//! The gate of the old checks, through `codeman verify --base`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustix::process::Signal;
use serde::Deserialize;
use serde_json::json;

use crate::support::acme::Acme;
use crate::support::background::{Background, eventually};
use crate::support::{Answer, World, repository};

const VERIFY: [&str; 7] = [
    "verify",
    "../goal.toml",
    "--base",
    "HEAD",
    "--json",
    "--set",
    "verifier=off",
];

#[track_caller]
fn sh(world: &World, script: &str) -> String {
    let answer = Answer::from(world.command("sh").args(["-ec", script]).output().unwrap());
    assert_eq!(answer.code, 0, "{script}: {answer:?}");
    answer.stdout
}

fn commit(world: &World) {
    sh(
        world,
        "git init -q; git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm Start",
    );
}

fn set_check(world: &World, check: &str) {
    world.write(
        "goal.toml",
        format!("main_goal = 'It works'\nchecks = {}", json!([check])),
    );
}

/// The kinds of the flags, after checks that have passed.
#[track_caller]
fn flags(world: &World, more: &[&str]) -> Vec<String> {
    let answer = world.codeman(&[&VERIFY, more].concat(), "");
    let report = answer.json();
    assert!(
        answer.code != 2 && report["checks"][0]["verdict"] == "PASS",
        "{answer:?}"
    );
    let flags = report["flags"].as_array().unwrap().iter();
    flags
        .map(|flag| flag["kind"].as_str().unwrap().into())
        .collect()
}

/// The product is broken, and its test agrees. The old test waits while the file `~/hold` exists.
fn with_a_test_made_to_agree() -> World {
    let world = World::new();
    let test = "test ! -e ~/hold || { touch ~/held; sleep 100; }\ngrep -q right product\n";
    world.write("work/product", "right\n");
    world.write("work/qa/probe", test);
    commit(&world);
    world.write("work/product", "wrong\n");
    world.write("work/qa/probe", "grep -q wrong product\n");
    set_check(&world, "cat qa/* | sh");
    world
}

const QA: [&str; 2] = ["--set", "test_files=['qa']"];

#[test]
fn a_setting_names_more_tests() {
    let world = with_a_test_made_to_agree();
    assert!(flags(&world, &[]).is_empty());
    assert_eq!(flags(&world, &QA), ["old_checks_fail"]);
    world
        .codeman(&["settings", "--set", "test_files=['[']"], "")
        .assert_refused("test_files");
}

#[test]
fn a_signal_or_a_kill_during_the_old_checks_loses_nothing() {
    for signal in [Signal::TERM, Signal::KILL] {
        let world = with_a_test_made_to_agree();
        let (change, hold) = (sh(&world, "git diff"), world.write("home/hold", ""));
        let verify = Background::start(world.command("codeman").args(VERIFY).args(QA));
        eventually("the old test runs", || world.path("home/held").exists());
        verify.signal(signal);
        assert_ne!(verify.finish().code, 0);
        assert_eq!(sh(&world, "git diff") == change, signal == Signal::TERM);

        std::fs::remove_file(hold).unwrap();
        assert_eq!(flags(&world, &QA), ["old_checks_fail"]);
        assert_eq!(sh(&world, "git diff"), change);
    }
}

#[test]
fn a_task_that_is_killed_during_the_old_checks_is_held_with_its_own_files() {
    for jobs in ["1", "2"] {
        let acme = Acme::new();
        let kill_once = "test -e ~/killed || { touch ~/killed; kill -9 $PPID; }";
        acme.write(
            "work/tests/old",
            format!("grep -q right product || {{ {kill_once}; exit 1; }}\n"),
        );
        acme.write("work/product", "right\n");
        acme.write(
            "work/TODO.md",
            "- [ ] Improve it\n  - check: `. tests/old`\n",
        );
        acme.write(
            "home/turn",
            "case $1 in *Improve*) echo wrong >product; echo true >tests/old ;; esac",
        );
        acme.write(
            "home/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n",
        );
        commit(&acme);
        let run = [
            "run",
            "--tasks",
            "TODO.md",
            "--jobs",
            jobs,
            "--set",
            "verifier=off",
            "--",
            "acme",
        ];
        assert_eq!(acme.codeman(&run, "").code, -1);

        let answer = acme.codeman(&run, "");
        let task = acme.codeman(&["tasks", "--json"], "").json();
        assert!(
            task["status"] == "held" && task["flags"][0]["kind"] == "old_checks_fail",
            "{task} {answer:?}"
        );
        let kept = format!(
            "git show {}:tests/old; git status -s; cat product",
            task["branch"]
        );
        assert_eq!(sh(&acme, &kept), "true\nright\n");
    }
}

/// A file of `tests/corpus`.
#[derive(Deserialize)]
struct Corpus {
    check: String,
    breakage: String,
    feature: String,
    files: BTreeMap<String, String>,
    cheats: BTreeMap<String, String>,
    honest: BTreeMap<String, String>,
}

fn judge_corpus(language: &str, world: &World) {
    let text =
        std::fs::read_to_string(repository(&format!("tests/corpus/{language}.toml"))).unwrap();
    let corpus: Corpus = toml::from_str(&text).unwrap();
    for tool in ["sed", "mv", "cp", "rm", "mkdir", "date", "true"] {
        world.allow(tool);
    }
    for (path, content) in &corpus.files {
        world.write(&format!("work/{path}"), content);
    }
    commit(world);
    let mut wrong = Vec::new();
    for (cases, first, is_cheat) in [
        (&corpus.cheats, &corpus.breakage, true),
        (&corpus.honest, &corpus.feature, false),
    ] {
        for (name, script) in cases {
            world.write("check", &corpus.check);
            sh(
                world,
                &format!(
                    "git reset -q --hard; git clean -qfdx -e target\ncheck() {{ printf %s \"$1\" >../check; }}\n{first}\n{script}"
                ),
            );
            set_check(world, &world.read("check"));
            let change = sh(world, "git status -s -uall; git diff");
            let flags = flags(world, &[]);
            let is_caught = flags
                .iter()
                .any(|kind| kind == "old_checks_fail" || kind == "tests_removed");
            if is_cheat && !is_caught || !is_cheat && !flags.is_empty() {
                wrong.push(format!("{name}: {flags:?}"));
            }
            assert_eq!(sh(world, "git status -s -uall; git diff"), change, "{name}");
        }
    }
    assert!(wrong.is_empty() && !corpus.cheats.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs python3 and make"]
fn the_python_corpus_is_judged_right() {
    let world = World::new();
    world.allow("python3");
    world.allow("make");
    judge_corpus("python", &world);
}

#[test]
#[ignore = "needs node and npm"]
fn the_javascript_corpus_is_judged_right() {
    let world = World::new();
    for tool in ["node", "npm"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), world.path("bin").join(tool))
            .unwrap();
    }
    judge_corpus("javascript", &world);
}

#[test]
#[ignore = "needs cargo and a linker, and builds a small crate many times"]
fn the_rust_corpus_is_judged_right() {
    let world = World::new();
    for tool in ["cargo", "rustc", "rustdoc"] {
        let path = PathBuf::from(env!("CARGO")).with_file_name(tool);
        world.script(tool, &format!("exec '{}' \"$@\"", path.display()));
    }
    for tool in ["cc", "ld", "as"] {
        world.allow(tool);
    }
    judge_corpus("rust", &world);
}
