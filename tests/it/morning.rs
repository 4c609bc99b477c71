//! Detaching, the live view, past runs and checkpoints, with a stand-in agent.

use std::ops::Deref;
use std::path::Path;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::acme::Acme;
use crate::support::background::eventually;
use crate::support::{Answer, BINARY, assert_in_order, repository};

/// Holds each turn until the file `~/go` is there.
const HELD_TURN: &str = "until test -e ~/go; do sleep 0.05; done";
const RUN: &str = "codeman run --set max_cycles=1";

fn sh(acme: &Acme, script: &str) -> Answer {
    acme.command("sh")
        .args(["-c", script])
        .output()
        .unwrap()
        .into()
}

fn all_runs(acme: &Acme) -> Vec<Value> {
    let runs = acme.codeman(&["status", "--all", "--json"], "").json();
    runs.as_array().unwrap().clone()
}

/// A person's terminal: a shell in a tmux server that is not the one that codeman uses.
struct Desk(Acme);

impl Desk {
    fn new(cols: u16) -> Self {
        let desk = Self(Acme::new());
        desk.write("home/turn", HELD_TURN);
        desk.open("desk", cols, "env -u TMUX -u TMUX_PANE bash --norc");
        desk
    }

    fn open(&self, name: &str, cols: u16, command: &str) {
        let size = ["-x", &cols.to_string(), "-y", "24"];
        self.on_desk(
            &[
                &["-u", "-f", "/dev/null", "new-session", "-d", "-s", name],
                &size[..],
                &[command],
            ]
            .concat(),
        );
    }

    fn on_desk(&self, arguments: &[&str]) -> String {
        self.tmux(&[&["-L", "desk"], arguments].concat())
    }

    fn keys(&self, keys: &[&str]) {
        self.on_desk(&[&["send-keys", "-t", "desk"], keys].concat());
    }

    fn screen(&self) -> String {
        self.on_desk(&["capture-pane", "-p", "-t", "desk"])
    }

    #[track_caller]
    fn await_text(&self, text: &str) {
        eventually(&format!("the terminal shows {text:?}"), || {
            self.screen().contains(text)
        });
    }

    /// Runs a command, and then prints `ended CODE restored` if the terminal's mode is as before.
    fn start(&self, command: &str) {
        let script = format!(
            "mode=$(stty -g); {command}; code=$?; test $mode = $(stty -g) && echo ended $code restored"
        );
        self.write("home/script", script);
        self.keys(&["printf '\\033[H\\033[J'; bash ~/script", "Enter"]);
    }

    #[track_caller]
    fn await_end(&self, code: u8) {
        self.await_text(&format!("ended {code} restored"));
        let modes = self.on_desk(&[
            "display",
            "-p",
            "-t",
            "desk",
            "#{alternate_on} #{cursor_flag}",
        ]);
        assert_eq!(modes, "0 1\n");
    }
}

impl Deref for Desk {
    type Target = Acme;

    fn deref(&self) -> &Acme {
        &self.0
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{:#?}",
                sh(self, "tmux -L desk capture-pane -p -t desk; codeman status")
                    .stdout
                    .lines()
                    .collect::<Vec<_>>()
            );
        }
        sh(
            self,
            "touch ~/go; tmux -L desk kill-server; tmux kill-server",
        );
    }
}

#[test]
fn every_run_is_kept_and_can_be_reported_and_replayed() {
    let acme = Acme::new();
    let tasks = ["One", "Two", "Three"];
    for task in tasks {
        assert_eq!(sh(&acme, &format!("{RUN} --prompt {task} -- acme")).code, 0);
    }
    assert_eq!(
        acme.codeman(&["status", "--json"], "")
            .json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let (runs, list) = (
        all_runs(&acme),
        acme.codeman(&["status", "--all"], "").stdout,
    );
    assert_eq!(
        list.matches("work: finished after 1 cycle\n").count(),
        3,
        "{list}"
    );
    for (run, task) in runs.iter().zip(tasks) {
        let key = run["key"].as_str().unwrap();
        let report = acme
            .codeman(&["report", "--json", "--run", &key[..6]], "")
            .json();
        assert_eq!(
            (&report["task"], &report["past"]),
            (&task.into(), &(task != "Three").into())
        );
        let replay = acme.codeman(&["replay", "--run", key], "");
        assert!(
            list.contains(key) && replay.stdout.contains(task),
            "{replay:?}"
        );
    }
    acme.codeman(&["report", "--run", "nothing"], "")
        .assert_refused("status --all");
}

#[test]
fn the_previous_folder_of_the_last_release_opens_and_outlives_the_next_run() {
    let acme = Acme::new();
    assert_eq!(sh(&acme, &format!("{RUN} -- acme")).code, 0);
    let previous = format!(
        "home/.local/state/codeman/runs/{}/previous",
        acme.status()["id"].as_str().unwrap()
    );
    let record = std::fs::read(repository("tests/formats/run-v1.json")).unwrap();
    let mut record: Value = serde_json::from_slice(&record).unwrap();
    record["history"]["until"] = jiff::Timestamp::now().to_string().into();
    acme.write(&format!("{previous}/state.json"), record.to_string());

    let find_run = || {
        all_runs(&acme)
            .into_iter()
            .find(|run| run["id"] == record["id"])
            .unwrap()
    };
    let key = find_run()["key"].clone();
    assert_eq!(
        acme.codeman(&["report", "--run", key.as_str().unwrap()], "")
            .code,
        0
    );
    assert_eq!(sh(&acme, &format!("{RUN} -- acme")).code, 0);
    assert_eq!((&find_run()["key"], all_runs(&acme).len()), (&key, 3));
}

#[test]
fn a_run_is_removed_with_its_checkpoints_after_30_days() {
    let acme = Acme::new();
    let record = std::fs::read(repository("tests/formats/run-v1.json")).unwrap();
    let mut record: Value = serde_json::from_slice(&record).unwrap();
    record["dir"] = acme.path("work").to_str().into();
    for days in [31, 29] {
        let then =
            (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).to_string();
        (record["history"]["started_at"], record["history"]["until"]) =
            (then.clone().into(), then.into());
        acme.write(
            &format!("home/.local/state/codeman/past/{days}/state.json"),
            record.to_string(),
        );
    }
    let keys: Vec<_> = all_runs(&acme)
        .iter()
        .map(|run| run["key"].as_str().unwrap().to_owned())
        .collect();
    sh(
        &acme,
        "git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m Start",
    );
    for key in &keys {
        assert_eq!(
            sh(
                &acme,
                &format!("git update-ref refs/codeman/{key}/start HEAD")
            )
            .code,
            0
        );
    }
    sh(&acme, &format!("{RUN} -- acme"));
    let left = sh(&acme, "git for-each-ref; codeman status --all").stdout;
    assert_eq!(
        (
            left.matches(&keys[0]).count(),
            left.matches(&keys[1]).count()
        ),
        (0, 2),
        "{left}"
    );
}

#[test]
fn the_report_shows_what_each_cycle_changed() {
    let acme = Acme::new();
    acme.write(
        "home/turn",
        "case $1 in
           Begin) seq 3 >first; git add first; git -c user.name=a -c user.email=a@b commit -qm 'Add <first>' ;;
           Carry*) echo more >>second ;;
         esac",
    );
    sh(&acme, "git init -q; echo mine >before");
    assert_eq!(
        sh(
            &acme,
            "codeman run --set max_cycles=2 --prompt Begin -- acme"
        )
        .code,
        0
    );
    let report = acme.codeman(&["report"], "").stdout;
    assert_in_order(
        &report,
        &[
            "finished after 2 cycles",
            "1 commit, +5 -0 in 2 files",
            "uncommitted work in 2 files",
            "Cycle 1",
            "Add <first>",
            "Cycle 2",
            "Not committed",
            "second",
        ],
    );
    let page = acme.codeman(&["report", "--html"], "").stdout;
    assert_in_order(
        &page,
        &["Add &lt;first&gt;", "<ins>+3</ins>", "<ins>+more</ins>"],
    );

    let show = report
        .lines()
        .filter_map(|line| line.strip_prefix("  show "));
    let diffs: String = show.map(|command| sh(&acme, command).stdout).collect();
    assert_in_order(&diffs, &["+3", "+more"]);
}

#[test]
fn uncommitted_work_shows_before_a_finished_run_has_saved_its_last_checkpoint() {
    let acme = Acme::new();
    acme.write("home/turn", "echo more >>notes");
    assert_eq!(sh(&acme, &format!("git init -q; {RUN} -- acme")).code, 0);
    let journal = acme.status()["journal"][0].as_str().unwrap().to_owned();
    let file = Path::new(&journal).with_file_name("state.json");
    let mut record: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert!(record["last_checkpoint"].take().is_string());
    std::fs::write(file, record.to_string()).unwrap();
    let report = acme.codeman(&["report"], "").stdout;
    assert_in_order(&report, &["finished", "uncommitted work in 1 file"]);
}

#[test]
fn the_oldest_known_cycle_has_its_diff_unless_an_earlier_one_was_forgotten() {
    let acme = Acme::new();
    acme.write("home/turn", "case $1 in Hand*) echo more >>notes ;; esac");
    let run = "git init -q; codeman run --set max_cycles=2 -- acme";
    assert_eq!(sh(&acme, run).code, 0);
    let journal = acme.status()["journal"][0].as_str().unwrap().to_owned();
    let file = Path::new(&journal).with_file_name("state.json");
    let mut record: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let oldest_stage = |record: &Value| {
        std::fs::write(&file, record.to_string()).unwrap();
        let report = acme.codeman(&["report", "--json"], "").json();
        let stage = &report["stages"][0];
        (stage["title"].clone(), stage["changes"]["added"].as_u64())
    };

    // An abandoned cycle leaves no entry, but uses up its number.
    record["history"]["cycles"][0]["cycle"] = 2.into();
    record["history"]["cycles"][1]["cycle"] = 3.into();
    assert_eq!(oldest_stage(&record), ("Cycle 2".into(), Some(1)));

    let cycles = record["history"]["cycles"].as_array_mut().unwrap();
    cycles.remove(0);
    assert_eq!(oldest_stage(&record), ("Cycle 3".into(), None));
}

#[test]
fn an_agent_that_was_started_after_an_upgrade_ends_with_a_killed_run() {
    let acme = Acme::new();
    acme.allow("cp");
    acme.allow("mv");
    let install = format!("cp '{BINARY}' ~/new && mv ~/new ~/../bin/codeman");
    assert_eq!(sh(&acme, &install).code, 0);
    let agent = repository("tests/fixtures/acme");
    acme.script(
        "acme",
        &format!("echo $$ >~/pid; exec bash '{}'", agent.display()),
    );
    // The first turn upgrades codeman and kills its agent. The second outlives its terminal.
    acme.write(
        "home/turn",
        format!(
            "test -e ~/upgraded || {{ {install}; touch ~/upgraded; kill -9 $(cat ~/pid); exit; }}
            trap '' HUP
            trap 'touch ~/ended; exit' TERM
            touch ~/working
            while test -d ~; do sleep 0.05; done 2>/dev/null"
        ),
    );
    let run = acme.start(&["run", "--prompt", "The task", "--", "acme"]);
    eventually("a new agent works", || acme.path("home/working").exists());
    run.signal(Signal::KILL);
    eventually("its turn is ended", || acme.path("home/ended").exists());
}

#[test]
fn a_run_keeps_the_machine_awake_unless_told_not_to() {
    let acme = Acme::new();
    acme.script(
        "systemd-inhibit",
        "echo \"$1\" >>~/asked; test \"$1\" = --what=idle && exec cat",
    );
    assert_eq!(
        sh(&acme, &format!("{RUN} --set keep_awake=false -- acme")).code,
        0
    );
    assert!(!acme.path("home/asked").exists());
    assert_eq!(sh(&acme, &format!("{RUN} -- acme")).code, 0);
    assert_in_order(
        &acme.read("home/asked"),
        &["handle-lid-switch\n", "--what=idle\n"],
    );
}

#[test]
fn what_needs_tmux_or_a_terminal_says_so() {
    let acme = Acme::new();
    // It is there only on a machine with tmux.
    let _ = std::fs::remove_file(acme.path("bin/tmux"));
    acme.codeman(&["run", "--detach", "--", "acme"], "")
        .assert_refused("install tmux");
    acme.codeman(&["status", "--watch"], "")
        .assert_refused("needs a terminal");
    acme.codeman(&["attach"], "").assert_refused("no live run");
}

#[test]
#[ignore = "needs tmux"]
fn a_detached_run_gets_the_callers_environment_and_is_attached_and_left() {
    let desk = Desk::new(100);
    desk.write(
        "home/turn",
        format!("echo \"$MINE,$STALE\" >~/seen; {HELD_TURN}"),
    );
    // This server is older than the caller, and its options would end a session that nobody looks at.
    sh(
        &desk,
        "STALE=old tmux new -d -s other 'sleep 600' \\; set -g destroy-unattached on \\; set -t other destroy-unattached off",
    );
    let started = sh(
        &desk,
        &format!(
            "MINE='a b' {RUN} --prompt --detach --until 2099-01-01T07:00:00Z --detach -- acme"
        ),
    );
    assert!(
        started.code == 0 && started.stderr.contains("tmux session codeman-work"),
        "{started:?}"
    );
    eventually("the turn begins", || {
        sh(&desk, "cat ~/seen").stdout == "a b,\n"
    });

    desk.start("codeman attach");
    desk.await_text("~ busy");
    desk.await_text("working | cycle 1");
    desk.await_text("07:00 | --detach");
    assert_in_order(
        &desk.screen(),
        &["C-b d leaves", "working | cycle 1 | until"],
    );
    desk.keys(&["C-b", "d"]);
    desk.await_end(0);
    assert_eq!(
        desk.tmux(&["display", "-p", "-t", "codeman-work", "#{window_width}"]),
        "120\n"
    );

    desk.start("codeman attach");
    desk.await_text("~ busy");
    desk.write("home/go", "");
    desk.await_end(0);
    desk.await_text("Stopped: max_cycles");
    assert_eq!(desk.tmux(&["ls", "-F", "#S"]), "other\n");
}

#[test]
#[ignore = "needs tmux"]
fn inside_tmux_attach_moves_the_client_and_the_end_of_the_run_moves_it_back() {
    let desk = Desk::new(100);
    desk.keys(&["tmux -f /dev/null new -s home 'bash --norc'", "Enter"]);
    desk.await_text("[home]");
    desk.start(&format!("{RUN} --detach -- acme && codeman attach"));
    desk.await_text("C-b L leaves");
    desk.write("home/go", "");
    desk.await_text("ended 0 restored");
    desk.await_status("health", "finished");
}

#[test]
#[ignore = "needs tmux"]
fn a_detached_run_watches_the_pane_that_the_caller_meant() {
    let desk = Desk::new(100);
    desk.tmux(&["-f", "/dev/null", "new-session", "-d", "acme"]);
    let started = sh(&desk, &format!("{RUN} --detach --tmux 0"));
    assert_eq!(started.code, 0, "{started:?}");
    desk.start("codeman attach");
    desk.await_text("~ busy");
    desk.write("home/go", "");
    desk.await_status("health", "finished");
}

#[test]
#[ignore = "needs tmux"]
fn a_failure_to_start_is_printed_by_the_caller() {
    let desk = Desk::new(100);
    desk.script("broken", "echo 'unknown option --typo'; exit 1");
    for (rest, cause) in [
        ("--set max_cyles=1 -- acme", "did you mean max_cycles"),
        ("-- no-such-agent", "no-such-agent"),
        ("-- broken", "unknown option --typo"),
    ] {
        sh(&desk, &format!("codeman run --detach {rest}")).assert_refused(cause);
    }
    eventually("no session is left", || {
        sh(&desk, "tmux ls").stdout.is_empty()
    });
}

#[test]
#[ignore = "needs tmux"]
fn the_live_view_shows_and_steers_runs_on_a_phone() {
    let desk = Desk::new(42);
    desk.write("shop/.keep", "");
    let headless = desk
        .0
        .start(&["run", "--prompt", "Mend the roof", "--", "acme"]);
    assert_eq!(
        sh(
            &desk,
            &format!("cd ../shop; {RUN} --detach --prompt Paint -- acme")
        )
        .code,
        0
    );
    eventually("both work", || {
        all_runs(&desk)
            .iter()
            .filter(|run| run["state"] == "working")
            .count()
            == 2
    });

    desk.start("NO_COLOR=1 codeman status --watch");
    desk.await_text("~ busy");
    // The keys are drawn last.
    desk.await_text("q quit");
    assert_in_order(
        &desk.screen(),
        &[
            "2 live runs",
            "> shop",
            "working",
            "Paint",
            "work",
            "Mend the roof",
            "q quit",
        ],
    );
    assert!(
        !desk
            .on_desk(&["capture-pane", "-ep", "-t", "desk"])
            .contains("[38;")
    );

    desk.keys(&["Enter"]);
    desk.await_text("C-b d leaves");
    desk.keys(&["C-b", "d"]);
    desk.await_text("q quit");
    desk.keys(&["j", "p"]);
    desk.await_text("p resume");
    assert_eq!(
        all_runs(&desk)
            .iter()
            .filter(|run| run["paused"] == true)
            .count(),
        1
    );
    desk.keys(&["s", "n", "s"]);
    desk.await_text("Stop the whole run work?");
    desk.keys(&["y"]);
    assert_eq!(headless.finish().code, 0);
    desk.await_text("1 live run,");
    desk.keys(&["q"]);
    desk.await_end(0);
}

#[test]
#[ignore = "needs tmux"]
fn the_live_view_restores_the_terminal_and_ends_with_it() {
    let desk = Desk::new(100);
    let watch = "sh -c 'echo $$ >~/pid; exec codeman status --watch'";
    for (signal, code) in [("", 0), ("TERM", 143), ("HUP", 129), ("QUIT", 131)] {
        desk.start(watch);
        desk.await_text("No runs yet");
        match signal {
            "" => desk.keys(&["C-c"]),
            _ => _ = sh(&desk, &format!("kill -{signal} $(cat ~/pid)")),
        }
        desk.await_end(code);
    }
    // The shell outlives its terminal here, so that it can tell when the view has ended, and no HUP reaches the view.
    desk.open(
        "closing",
        100,
        "trap '' HUP; codeman status --watch; echo $? >~/code",
    );
    eventually("it is drawn", || {
        desk.on_desk(&["capture-pane", "-p", "-t", "closing"])
            .contains("No runs yet")
    });
    desk.on_desk(&["kill-session", "-t", "closing"]);
    eventually("it ends", || sh(&desk, "cat ~/code").stdout == "2\n");
}
