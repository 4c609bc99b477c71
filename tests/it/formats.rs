//! What a release has stored opens whole in every later one. The files in `tests/formats` never change.

use std::ops::Deref;

use serde_json::Value;

use crate::support::acme::Acme;
use crate::support::{Answer, World, assert_in_order, recording, repository};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/formats").join(name)).unwrap()
}

#[test]
fn settings_and_goals_of_version_1_lose_no_value() {
    let world = World::new();
    for (name, command) in [
        ("settings-v1.toml", ["settings", "--config"]),
        ("goal-v1.toml", ["goal", "show"]),
    ] {
        world.write("work/file.toml", fixture(name));
        let loaded = world
            .codeman(&[command[0], command[1], "file.toml", "--json"], "")
            .json();
        let stored: serde_json::Map<String, Value> = toml::from_str(&fixture(name)).unwrap();
        for (key, value) in stored.iter().filter(|(key, _)| *key != "version") {
            assert_eq!(&loaded[key], value, "{key} of {name}");
        }
    }
}

#[test]
fn a_journal_of_version_1_replays() {
    let answer = World::new().codeman(&["replay"], fixture("journal-v1.jsonl"));
    assert_in_order(
        &answer.stdout,
        &[
            "type prompt: Be brief.",
            "FAIL by the checks",
            "cycle 1 done",
            "goal complete",
        ],
    );
    assert_eq!((answer.code, answer.stderr.as_str()), (0, ""));
    let newer = fixture("journal-v1.jsonl").replacen("\"journal\":1", "\"journal\":3", 1);
    World::new()
        .codeman(&["replay"], newer)
        .assert_refused("upgrade");
}

#[test]
fn an_unfinished_run_of_version_1_opens() {
    let world = World::new();
    world.write(
        "home/.local/state/codeman/runs/old/state.json",
        fixture("run-v1.json"),
    );
    let report = world.codeman(&["report", "--json"], "").json();
    assert_eq!(
        [
            &report["health"],
            &report["phase"],
            &report["goal"]["status"]
        ],
        ["dead", "watching", "verifying"]
    );
    assert_eq!(
        [
            &report["cycles"],
            &report["cycle_log"][0]["cycle"],
            &report["goal"]["turns"]
        ],
        [1; 3]
    );
    assert_eq!(report["goal"]["verdicts"][0]["verdict"], "FAIL");
}

/// The fixture is a stream that the release answered, with its state at the first line of each phase.
#[test]
fn a_step_state_of_each_phase_carries_on_to_the_same_keys() {
    let lines: Vec<Value> = fixture("release-0.1/step-states.jsonl")
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    let arguments = [
        "step",
        "--set",
        "ai_idle_check=always",
        "--set",
        "max_cycles=1",
        "--set",
        "kickstart_prompt=Carry on",
    ];
    let (world, mut phases) = (World::new(), 0);
    for (place, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.get("state").is_some())
    {
        phases += 1;
        world.write("work/loop.json", line["state"].to_string());
        let events: String = lines[place + 1..]
            .iter()
            .map(|it| format!("{}\n", it["event"]))
            .collect();
        let answer = world.codeman(
            &[&arguments[..], &["--state", "loop.json"]].concat(),
            events,
        );
        let actions: Vec<_> = answer
            .json_lines()
            .iter()
            .map(|it| it["actions"].clone())
            .collect();
        let expected: Vec<_> = lines[place + 1..]
            .iter()
            .map(|it| it["actions"].clone())
            .collect();
        assert_eq!(
            (answer.code, actions),
            (0, expected),
            "from {}",
            line["state"]["phase"]
        );
    }
    assert_eq!(phases, 13);
}

/// Puts the release's unfinished run in the place of this command's, resumes it, and returns the prompts.
fn resume(acme: &Acme, name: &str, flags: &[&str]) -> Vec<String> {
    let command = [
        &["run", "--set", "max_cycles=1", "--set", "max_duration=0"],
        flags,
        &["--", "acme"],
    ]
    .concat();
    acme.write("home/turn", "touch done");
    // A run's folder is named after its place and its command.
    assert_eq!(acme.codeman(&command, "").code, 0);
    let id = acme.status()["id"].as_str().unwrap().to_owned();
    for file in ["state.json", "journal.jsonl"] {
        let text = fixture(&format!("release-0.1/{name}/{file}")).replace("pty-e1f191c4f3", &id);
        let text = text.replace("/home/dev/project", acme.path("work").to_str().unwrap());
        acme.write(&format!("home/.local/state/codeman/runs/{id}/{file}"), text);
    }
    acme.write("home/prompts", "");
    let answer = acme.codeman(&command, "");
    assert!(
        answer.code == 0 && answer.stderr.contains("resuming run"),
        "{answer:?}"
    );
    let replay = acme.codeman(
        &["replay", acme.status()["journal"][0].as_str().unwrap()],
        "",
    );
    assert_eq!((replay.code, replay.stderr.as_str()), (0, ""));
    acme.prompts()
}

#[test]
fn a_run_that_was_killed_in_a_cycle_carries_on_to_the_same_keys() {
    assert_eq!(
        resume(&Acme::new(), "killed-in-a-cycle", &["--prompt", "Port it"]),
        ["/init", "Carry on"]
    );
}

#[test]
fn a_goal_run_that_was_killed_carries_on_with_its_goal_and_its_last_verdict() {
    let acme = Acme::new();
    acme.write(
        "work/goal.toml",
        "main_goal = 'Make the file'\nchecks = ['test -e done']",
    );
    let [prompt] = &resume(
        &acme,
        "killed-in-a-goal",
        &["--goal", "goal.toml", "--set", "verifier=off"],
    )[..] else {
        panic!("{:?}", acme.prompts());
    };
    assert_in_order(
        prompt,
        &[
            "Carry on Work toward this goal",
            "Make the file",
            "<last_verdict> $ test -e done",
        ],
    );
}

#[test]
fn a_profile_with_signs_still_reads_its_agent() {
    let profile = repository("tests/formats/release-0.1/profile-with-signs.toml");
    for (screen, state) in [
        ("turns-done", "idle\n"),
        ("turns-tool-0", "working\n"),
        ("plan-approval", "blocked plan\n"),
    ] {
        let capture = recording(&format!("claude-2.1.73-120x40/{screen}.ansi"));
        assert_eq!(
            World::new()
                .codeman(&["detect", "--agent", profile.to_str().unwrap()], capture)
                .stdout,
            state
        );
    }
}

/// A backlog that release 1bdb6fa left when it was killed, with its repository and its worktrees.
struct KilledBacklog {
    acme: Acme,
    folder: String,
    jobs: usize,
}

impl Deref for KilledBacklog {
    type Target = Acme;

    fn deref(&self) -> &Acme {
        &self.acme
    }
}

impl KilledBacklog {
    const RECORDED_ID: &str = "pty-c321103a1b";

    fn both() -> [Self; 2] {
        [("one-job", 1), ("two-jobs", 2)].map(|(name, jobs)| Self {
            acme: Acme::new(),
            folder: format!("release-1bdb6fa/backlog-of-{name}"),
            jobs,
        })
    }

    /// One of its files, with this world's paths in place of the rig's.
    fn file(&self, name: &str) -> String {
        fixture(&format!("{}/{name}", self.folder))
            .replace("project", "work")
            .replace("/home/dev/work", self.path("work").to_str().unwrap())
            .replace("/home/dev/.", self.path("home/.").to_str().unwrap())
    }

    /// Puts everything in its place, as the run with this id.
    fn restore(&self, id: &str) {
        let recorded = repository("tests/formats").join(&self.folder);
        for folder in ["", "chores/"] {
            for entry in recorded.join("run").join(folder).read_dir().unwrap() {
                let entry = entry.unwrap();
                if entry.path().is_file() {
                    let name = format!("{folder}{}", entry.file_name().display());
                    let text = self.file(&format!("run/{name}"));
                    self.write(
                        &format!("home/.local/state/codeman/runs/{id}/{name}"),
                        text.replace(Self::RECORDED_ID, id),
                    );
                }
            }
        }
        self.write(
            "home/.config/codeman/config.toml",
            self.file("settings.toml"),
        );
        self.write(
            "home/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n",
        );
        let history = self.file("repository.txt");
        self.write("home/history", history.replace(Self::RECORDED_ID, id));
        self.sh("git init -q -b main; git fast-import --quiet <~/history; git reset -q --hard");
        if self.jobs == 1 {
            self.write("work/begun", "half\n");
            return;
        }
        for (job, file, content) in [(1, "judged", "made\n"), (2, "begun", "half\n")] {
            let tree = format!(".local/state/codeman/worktrees/{id}-job-{job}");
            self.sh(&format!(
                "git worktree add -q ~/{tree} codeman/{id}/job-{job}"
            ));
            self.write(&format!("home/{tree}/{file}"), content);
        }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let answer = Answer::from(self.command("sh").args(["-ec", script]).output().unwrap());
        assert_eq!(answer.code, 0, "{script}: {answer:?}");
        answer.stdout
    }
}

/// A later release may print more keys, but each of the old ones keeps its value.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, value) in old {
                assert!(new.contains_key(key), "{place}/{key} is gone");
                assert_keeps(&new[key], value, &format!("{place}/{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_keeps(new, old, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

/// A report now has no undo pipeline, gives reasons in other words, and leaves the mark out of a task's changes.
fn forget_what_has_changed(report: &mut Value) {
    let forget = |value: &mut Value, keys: &[&str]| {
        if let Value::Object(object) = value {
            object.retain(|key, _| !keys.contains(&key.as_str()));
        }
    };
    forget(&mut report["changes"], &["undo"]);
    forget(&mut report["uncommitted"], &["undo"]);
    for step in report["to_do"].as_array_mut().unwrap() {
        forget(step, &["what"]);
    }
    for stage in report["stages"].as_array_mut().unwrap() {
        forget(stage, &["reason"]);
        forget(&mut stage["changes"], &["undo", "show"]);
        if stage["result"] == "done" {
            let counts = ["files", "paths", "added", "removed"];
            forget(&mut stage["changes"], &counts);
        }
    }
}

#[test]
fn a_killed_backlog_is_shown_as_its_release_showed_it() {
    for backlog in KilledBacklog::both() {
        backlog.restore(KilledBacklog::RECORDED_ID);
        for (command, file) in [
            ("status", "status.txt"),
            ("tasks", "tasks.txt"),
            ("replay --run work", "replay.txt"),
            ("report", "report.txt"),
        ] {
            // A time has its date on any day but its own, and that moves the end of the timeline's axis.
            let words = |text: String| {
                let text = text
                    .replace("type kickstart", "type the task")
                    .replace("goal verifying", "verifying")
                    .replace("goal complete", "verified")
                    .replace("goal paused", "set aside")
                    .replace("gave up", "ended");
                let lines = text.lines().map(|line| {
                    let words = line.split_whitespace();
                    let words: Vec<_> = words.filter(|word| *word != "2026-12-29").collect();
                    words.join(" ")
                });
                // Below its outcome and totals, the report now says more. Its JSON is compared next.
                let compared = if command == "report" { 4 } else { usize::MAX };
                lines.take(compared).collect::<Vec<_>>()
            };
            assert_eq!(
                words(backlog.sh(&format!("codeman {command}"))),
                words(backlog.file(&format!("printed/{file}"))),
                "{command} of {}",
                backlog.folder
            );
        }
        for (command, file) in [
            ("status", "status.json"),
            ("report", "report.json"),
            ("tasks", "tasks.jsonl"),
        ] {
            let values = |text: String| -> Value {
                let stream = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
                stream.map(Result::unwrap).collect()
            };
            let mut old = values(backlog.file(&format!("printed/{file}")));
            if command == "report" {
                forget_what_has_changed(&mut old[0]);
            }
            assert_keeps(
                &values(backlog.sh(&format!("codeman {command} --json"))),
                &old,
                &format!("{}: {command}", backlog.folder),
            );
        }
    }
}

#[test]
fn a_killed_backlog_carries_on_to_the_same_keys_and_lands_each_task_once() {
    for backlog in KilledBacklog::both() {
        // A run's folder is named after its place and its command.
        backlog.sh("codeman run --set max_cycles=1 -- acme");
        let id = backlog.status()["id"].as_str().unwrap().to_owned();
        std::fs::remove_dir_all(backlog.path("home/.local/state")).unwrap();
        backlog.restore(&id);
        backlog.write("home/prompts", "");
        backlog.write(
            "home/verifier",
            r#"echo '{"verdict": "pass", "details": "It is there."}'"#,
        );
        backlog.write(
            "home/turn",
            r#"for name in judged slow last; do case $1 in *"Do $name"*) echo made >$name ;; esac; done"#,
        );
        let jobs = backlog.jobs.to_string();
        let flags = ["--tasks", "TODO.md", "--jobs", &jobs, "--size", "120x400"];
        let answer = backlog.codeman(&[&["run"], &flags[..], &["--", "acme"]].concat(), "");
        assert!(
            answer.code == 1 && answer.stderr.contains("resuming run"),
            "{answer:?}"
        );

        // Two jobs go on side by side, so what they do has no order.
        let lines = |text: String| {
            let mut lines: Vec<_> = text.lines().map(String::from).collect();
            if backlog.jobs > 1 {
                lines.sort();
            }
            lines
        };
        // The words around a task may change, and a turn that has not said that it is done is now asked to go on.
        let tasks_and_commands = |prompts: String| {
            let mut prompts = lines(prompts);
            prompts.retain(|prompt| !prompt.starts_with("Carry on if anything is left"));
            for prompt in &mut prompts {
                if let Some((from, to)) =
                    prompt.find("<main_goal>").zip(prompt.find("</main_goal>"))
                {
                    *prompt = prompt[from..to].to_owned();
                }
            }
            prompts
        };
        assert_eq!(
            tasks_and_commands(backlog.read("home/prompts")),
            tasks_and_commands(backlog.file("printed/prompts-after-resuming.txt"))
        );
        let judged = if backlog.jobs > 1 { "Do judged\n" } else { "" };
        assert_eq!(
            lines(backlog.sh("git log --format=%s")),
            lines(format!("Do last\nDo slow\n{judged}Do first\nSet up\nStart"))
        );
        assert_eq!(
            backlog.sh("git status --porcelain; git show main:begun; git branch --format='%(refname:short)'"),
            "half\ncodeman/2-do-nothing\nmain\n"
        );
        backlog.sh("codeman replay --run work");
    }
}

#[test]
fn a_killed_backlog_of_version_2_opens_and_replays() {
    let world = World::new();
    for name in ["state.json", "journal.jsonl", "tasks.json"] {
        let text = fixture(&format!("release-0.2/killed-backlog/{name}"));
        let text = text.replace("/home/dev/project", world.path("work").to_str().unwrap());
        world.write(
            &format!("home/.local/state/codeman/runs/pty-c321103a1b/{name}"),
            text,
        );
    }
    let tasks = world.codeman(&["tasks", "--json"], "").json_lines();
    let statuses: Vec<_> = tasks.iter().map(|task| &task["status"]).collect();
    assert_eq!(statuses[..3], ["done", "held", "asked"]);
    assert_eq!(tasks[1]["flags"][0]["kind"], "no_change");
    let replay = world.codeman(
        &["replay"],
        fixture("release-0.2/killed-backlog/journal.jsonl"),
    );
    assert_eq!((replay.code, replay.stderr.as_str()), (0, ""));
    assert_in_order(
        &replay.stdout,
        &["task 2 is held", "Which colour", "task 4 began"],
    );
}

#[test]
fn the_memory_of_tasks_of_version_1_keeps_them_waiting() {
    let acme = Acme::new();
    let task = |name| format!("- [ ] Do {name}\n  - check: `test -e {name}`\n");
    acme.write("work/TODO.md", ["same", "question"].map(task).concat());
    acme.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n",
    );
    let script = "git init -q -b main; git add -A; git commit -qm Start";
    assert!(
        acme.command("sh")
            .args(["-ec", script])
            .status()
            .unwrap()
            .success()
    );
    acme.write(
        "work/.git/codeman/tasks.json",
        fixture("release-0.2/task-memory.json"),
    );
    acme.codeman(
        &[
            "run",
            "--tasks",
            "TODO.md",
            "--set",
            "verifier=off",
            "--",
            "acme",
        ],
        "",
    );
    assert_eq!(acme.prompts(), [""; 0]);
    assert_in_order(
        &acme.codeman(&["tasks"], "").stdout,
        &["held", "no_change", "asked", "Which colour"],
    );
}
