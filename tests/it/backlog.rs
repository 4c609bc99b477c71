//! `codeman run --tasks`, with real git and a stand-in agent.

mod decisions;
mod leftovers;
mod redirect;
mod verdicts;

use std::ops::Deref;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::acme::Acme;
use crate::support::background::eventually;
use crate::support::{Answer, assert_in_order};

/// A prompt with `Do NAME` runs the script `~/do-NAME`, or else makes the file NAME. A conflict runs `~/resolve`.
const TURN: &str = r#"
case $1 in *"These files conflict"*) exec sh ~/resolve ;; esac
name=$(echo "$1" | grep -oE 'goal>.Do [a-z]+')
name=${name#*Do }
test -n "$name" || exit 0
echo "$name" >>~/begun
if test -e ~/do-"$name"; then sh ~/do-"$name"; else echo made >"$name"; fi
"#;

/// A git that kills codeman the first time that a chore runs each command that changes something. By turns, the
/// command has ended by then, or goes on after codeman's death.
const KILLING_GIT: &str = r#"
case "${CODEMAN_CHORE:+chore}${GIT_INDEX_FILE:+-copy} $* " in
  chore-copy*" read-tree -m "*) ;;
  "chore "*) echo " $* " | grep -qE ' (add|commit|read-tree|[a-z]*-ref|reset|checkout|merge|rebase|remove) ' || exec real-git "$@" ;;
  *) exec real-git "$@" ;;
esac
command=$CODEMAN_CHORE$(echo "$*" | tr -d 0-9a-f)
grep -qsxF "$command" ~/killed && exec real-git "$@"
echo "$command" >>~/killed
if test $(($(grep -c . ~/killed) % 2)) = 0; then real-git "$@"; kill -9 $PPID; else kill -9 $PPID; sleep 0.3; exec real-git "$@"; fi
"#;

struct Project(Acme);

impl Deref for Project {
    type Target = Acme;

    fn deref(&self) -> &Acme {
        &self.0
    }
}

impl Project {
    /// Each task is `Do NAME`, and is checked by whether the file NAME exists.
    fn with(names: &[&str]) -> Self {
        Self::around(Acme::new(), names)
    }

    fn around(acme: Acme, names: &[&str]) -> Self {
        let project = Self(acme);
        let task = |name| format!("- [ ] Do {name}\n  - check: `test -e {name}`\n");
        project.write("work/TODO.md", names.iter().map(task).collect::<String>());
        project.write("work/shared", "line\n");
        project.write("home/turn", TURN);
        project.write("home/begun", "");
        project.write("home/do-nothing", "echo half >half; echo broken >shared");
        project.write(
            "home/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n",
        );
        project.sh("git init -q -b main; git add -A; git commit -qm Start");
        project
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let answer = Answer::from(self.command("sh").args(["-ec", script]).output().unwrap());
        assert_eq!(answer.code, 0, "{script}: {answer:?}");
        answer.stdout.trim_end().replace('\n', "|")
    }

    fn run(&self, flags: &[&str]) -> Answer {
        self.codeman(&arguments(flags), "")
    }

    /// Starts it again until it is not killed, and says how often it was.
    fn run_through_kills(&self, flags: &[&str]) -> (Answer, usize) {
        for kills in 0..150 {
            let answer = self.run(flags);
            if answer.code != -1 {
                return (answer, kills);
            }
        }
        panic!("it never ends")
    }

    fn statuses(&self) -> String {
        let tasks = self.codeman(&["tasks", "--json"], "").json_lines();
        tasks
            .iter()
            .filter_map(|task| task["status"].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The tree is clean, no worktree is left, and these are the commits and the branches, each sorted.
    #[track_caller]
    fn assert_left(&self, commits: &[&str], branches: &str, answer: &Answer) {
        let log = self.sh("git log --format=%s");
        let mut found: Vec<_> = log
            .split('|')
            .filter(|subject| *subject != "Start")
            .collect();
        found.sort_unstable();
        assert_eq!(found, commits, "{answer:?}");
        let rest = "git status --porcelain; git worktree list | tail -n +2; git branch --format='%(refname:short)'";
        assert_eq!(self.sh(rest), branches, "{answer:?}");
    }

    fn kill_in_every_git_command(&self) {
        std::fs::rename(self.path("bin/git"), self.path("tmp/git")).unwrap();
        self.script(
            "real-git",
            &format!("exec '{}' \"$@\"", self.path("tmp/git").display()),
        );
        self.allow("tr");
        self.script("git", KILLING_GIT);
    }

    /// Makes the first two tasks change the same line, once both have begun.
    fn with_a_conflict(self) -> Self {
        for name in ["one", "two"] {
            let script = "until grep -q one ~/begun && grep -q two ~/begun; do sleep 0.05; done";
            self.write(
                &format!("home/do-{name}"),
                format!("{script}; test -e {name} || echo {name} >shared; touch {name}\n"),
            );
        }
        self.write("home/resolve", "echo both >shared");
        self
    }
}

fn arguments<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    let usual = [
        "run",
        "--tasks",
        "TODO.md",
        "--set",
        "verifier=off",
        "--set",
        "max_stalled_turns=2",
    ];
    [&usual, flags, &["--", "acme"]].concat()
}

#[test]
fn each_task_gets_a_fresh_context_and_a_commit_and_the_journal_replays_without_git() {
    let project = Project::with(&["one", "nothing", "two"]);
    let answer = project.run(&["--json", "--check", "grep -q line shared"]);
    project.assert_left(&["Do one", "Do two"], "codeman/2-do-nothing|main", &answer);
    assert_eq!(
        (answer.code, project.statuses().as_str()),
        (1, "done failed done")
    );
    assert_eq!(
        project.sh("git show codeman/2-do-nothing:half; grep -F '[x]' TODO.md"),
        "half|- [x] Do one|- [x] Do two"
    );
    assert_in_order(&answer.stderr, &["grep -q line shared"]);
    let prompts = project.prompts().join("\n");
    assert_in_order(
        &prompts,
        &["Do one", "\n/reset\n", "Do nothing", "\n/reset\n", "Do two"],
    );
    assert!(
        !prompts.contains("Hand off")
            && !prompts.contains("/init")
            && prompts.matches("Do two").count() == 1
    );
    assert_in_order(
        &project.codeman(&["report"], "").stdout,
        &["codeman/2-do-nothing"],
    );

    let journal = project.status()["journal"][0].as_str().unwrap().to_owned();
    std::fs::remove_file(project.path("bin/git")).unwrap();
    let replay = project.codeman(&["replay", "--json", &journal], "");
    let news = |answer: &Answer| -> Vec<Value> {
        let lines = answer.json_lines().into_iter();
        lines
            .filter(|line| line.to_string().contains("\"task "))
            .collect()
    };
    assert_eq!((replay.code, news(&answer).len()), (0, 6), "{replay:?}");
    assert_eq!(news(&replay), news(&answer));
}

#[test]
fn what_would_spoil_the_night_is_refused_before_an_agent_starts() {
    let project = Project::with(&["one"]);
    for (spoil, cure, mend) in [
        (
            "echo mine >shared",
            "shared; commit them",
            "git checkout -q shared",
        ),
        (
            "git switch -q --detach",
            "git switch -c",
            "git switch -q main",
        ),
        (
            "git config --global --unset user.email",
            "git config user.email",
            "git config user.email d@example.com",
        ),
    ] {
        project.sh(spoil);
        project.run(&[]).assert_refused(cure);
        project.sh(mend);
    }
    project
        .run(&["--only", "7"])
        .assert_refused("no task has the id");
    let answer = project.run(&["--check", "echo it is red; false"]);
    assert_eq!(answer.code, 1);
    assert_in_order(
        &(answer.stdout + &answer.stderr),
        &["already fail", "--despite-failing-checks", "it is red"],
    );
    std::fs::remove_dir_all(project.path("work/.git")).unwrap();
    project.run(&[]).assert_refused("git init");
    std::fs::remove_file(project.path("bin/git")).unwrap();
    project.run(&[]).assert_refused("install git");
    assert_eq!(project.prompts(), [""; 0]);
}

#[test]
fn only_the_chosen_tasks_run_and_the_same_command_then_has_nothing_to_do() {
    let project = Project::with(&["one", "two"]);
    for _ in 0..2 {
        let answer = project.run(&["--only", "2"]);
        project.assert_left(&["Do two"], "main", &answer);
        assert_eq!(
            (answer.code, project.read("home/begun").as_str()),
            (0, "two\n")
        );
    }
}

#[test]
fn setup_prepares_each_worktree_and_may_leave_nothing_to_commit() {
    let project = Project::with(&["one", "two"]).with_a_conflict();
    project.write("work/.claude/settings.local.json", "rules\n");
    project.sh("echo .claude >.git/info/exclude; echo 'cat .env .claude/* >>~/seen' >>~/do-one");
    let flags = [
        "--jobs",
        "2",
        "--set",
        "setup=cat \"$CODEMAN_PROJECT/shared\" >.env",
    ];
    let answer = project.run(&flags);
    assert!(
        answer.code == 1 && format!("{answer:?}").contains(".env; add them to .gitignore"),
        "{answer:?}"
    );
    project.sh("echo .env >>.git/info/exclude");
    let answer = project.run(&flags);
    project.assert_left(&["Do one", "Do two"], "main", &answer);
    assert_eq!(
        (answer.code, project.sh("cat shared ~/seen").as_str()),
        (0, "both|line|rules")
    );
}

#[test]
fn a_person_steers_a_live_backlog() {
    let project = Project::with(&["slow", "one", "last"]);
    project.write(
        "home/do-slow",
        "touch slow; until test -e ~/go; do sleep 0.05; done",
    );
    project.write(
        "home/do-last",
        "until test -e ~/end; do sleep 0.05; done; touch last",
    );
    let run = project.start(&arguments(&[]));
    let ctl = |words: &[&str], said: &str| {
        let answer = project.codeman(&[&["ctl"], words].concat(), "");
        assert!(format!("{answer:?}").contains(said), "{answer:?}");
        answer.code
    };
    eventually("the first task begins", || {
        project.path("work/slow").exists()
    });
    assert_eq!(ctl(&["add", "Do more"], "added task added-1"), 0);
    assert_eq!(ctl(&["skip", "1"], "saved on a branch"), 0);
    assert_ne!(ctl(&["skip", "9"], "no task has the id"), 0);
    project.write("home/go", "");
    eventually("the third task begins", || {
        project.read("home/begun").contains("last")
    });
    assert_eq!(project.statuses(), "skipped done running open");
    assert_eq!(ctl(&["retry", "1"], "open again"), 0);
    assert_eq!(ctl(&["stop", "--after-turn"], "turn"), 0);
    project.write("home/end", "");
    let answer = run.finish();
    project.assert_left(&["Do last", "Do one"], "codeman/1-do-slow|main", &answer);
    assert_eq!(
        (answer.code, project.statuses().as_str()),
        (1, "open done done open")
    );
}

#[test]
fn a_kill_in_mid_turn_resumes_the_task_and_a_stop_parks_it() {
    let project = Project::with(&["slow", "last"]);
    project.write(
        "home/do-slow",
        "echo kept >>half; until test -e ~/go; do sleep 0.05; done; touch slow",
    );
    project.write("home/do-last", "touch part; sleep 60");
    let run = project.start(&arguments(&[]));
    eventually("the first task begins", || {
        project.path("work/half").exists()
    });
    run.signal(Signal::KILL);
    run.finish();
    project.write("home/go", "");
    let run = project.start(&arguments(&[]));
    eventually("the second task begins", || {
        project.path("work/part").exists()
    });
    project.codeman(&["ctl", "stop"], "");
    let answer = run.finish();
    project.assert_left(&["Do slow"], "codeman/2-do-last|main", &answer);
    assert_eq!(
        project.sh("cat half; git ls-tree --name-only codeman/2-do-last part"),
        "kept|kept|part"
    );
    assert_eq!((answer.code, project.statuses().as_str()), (1, "done open"));
}

#[test]
fn one_job_survives_a_kill_in_every_git_command() {
    let project = Project::with(&["one", "nothing", "two"]);
    project.kill_in_every_git_command();
    let (answer, kills) = project.run_through_kills(&[]);
    project.assert_left(&["Do one", "Do two"], "codeman/2-do-nothing|main", &answer);
    assert_eq!(
        project.sh("cat ~/begun shared; git show codeman/2-do-nothing:half"),
        "one|nothing|two|line|half"
    );
    assert!(answer.code == 1 && kills >= 8, "{kills} kills: {answer:?}");
}

#[test]
fn two_jobs_with_a_conflict_survive_a_kill_in_every_git_command() {
    let project = Project::with(&["one", "two"]).with_a_conflict();
    project.kill_in_every_git_command();
    let (answer, kills) = project.run_through_kills(&["--jobs", "2"]);
    project.assert_left(&["Do one", "Do two"], "main", &answer);
    assert_eq!(project.sh("cat shared; grep -cF '[x]' TODO.md"), "both|2");
    assert!(answer.code == 0 && kills >= 20, "{kills} kills: {answer:?}");
}

/// As in a power cut, git dies too: while it holds the branch's lock, and while it writes the files of the project.
#[test]
fn a_run_survives_git_being_killed_with_it() {
    for jobs in ["1", "2"] {
        let project = Project::with(&["one", "nothing"]);
        project.write("home/do-one", "touch a one; echo new >shared");
        std::fs::rename(project.path("bin/git"), project.path("tmp/git")).unwrap();
        project.script(
            "git",
            &format!(
                "VICTIM=$PPID exec '{}' \"$@\"",
                project.path("tmp/git").display()
            ),
        );
        let die = format!(
            "test -z \"$CODEMAN_CHORE\" -o \"$PWD\" != '{}' -o -e ~/died-$1 || {{ touch ~/died-$1; kill -9 $VICTIM 0; }}",
            project.path("work").display()
        );
        project.script("die-once", &die);
        project.script(
            "reference-transaction",
            "if test $1 = prepared && grep -q heads/main; then die-once locked; fi",
        );
        project.write("work/.git/info/attributes", "shared filter=deadly\n");
        project.sh("git config filter.deadly.smudge 'die-once writing; cat'; git config core.hooksPath ../bin");
        let (answer, kills) = project.run_through_kills(&["--jobs", jobs]);
        project.assert_left(&["Do one"], "codeman/2-do-nothing|main", &answer);
        assert_eq!(
            (
                kills,
                project
                    .sh("cat shared; git show codeman/2-do-nothing:half")
                    .as_str()
            ),
            (2, "new|half")
        );
    }
}
