//! The agent's process and its keys in a PTY of codeman's own, with a stand-in agent.

use std::fs::{File, TryLockError};

use rustix::process::Signal;

use crate::support::acme::Acme;
use crate::support::background::{Background, eventually};
use crate::support::repository;

/// Each way in which an agent's work can get away from its process group. Each holds a lock for as long as it lives.
const ESCAPES: [(&str, &str); 4] = [
    ("own-group", "set -m; WORK &"),
    ("ignores-signals", "(trap '' HUP TERM; WORK) &"),
    ("daemon", "(setsid WORK &)"),
    ("no-environment", "setsid env -i PATH=\"$PATH\" WORK &"),
];

fn is_working(acme: &Acme, name: &str) -> bool {
    File::open(acme.path("work").join(name))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn start_with_work(escapes: &[(&str, &str)]) -> (Acme, Background) {
    let acme = Acme::new();
    acme.allow("setsid");
    acme.allow("flock");
    let mut script = String::new();
    for (name, line) in escapes {
        script += &line.replace("WORK", &format!("flock {name} sleep 300 </dev/null"));
        script += "\nset +m\n";
    }
    acme.write("work/agent.sh", script + "exec acme");
    let patient = "completion_confirm=1h";
    let run = acme.start(&["run", "--set", patient, "--", "bash", "agent.sh"]);
    acme.await_status("state", "idle");
    for (name, _) in escapes {
        eventually(name, || is_working(&acme, name));
    }
    (acme, run)
}

#[test]
#[ignore = "needs setsid and flock"]
fn all_that_the_agent_started_ends_with_the_run_and_nothing_else() {
    let (acme, run) = start_with_work(&ESCAPES);
    let (other, other_run) = start_with_work(&ESCAPES[2..3]);
    assert_eq!(acme.codeman(&["ctl", "stop"], "").code, 0);
    assert_eq!(run.finish().code, 0);
    for (name, _) in ESCAPES {
        assert!(!is_working(&acme, name), "{name}");
    }
    assert!(is_working(&other, "daemon"));
    other_run.signal(Signal::TERM);
    other_run.finish();
    assert!(!is_working(&other, "daemon"));
}

#[test]
#[ignore = "needs setsid and flock"]
fn the_agents_work_ends_when_codeman_is_killed() {
    // Once its parent has died, nothing shows whose the last one was.
    let traceable = &ESCAPES[..3];
    let (acme, run) = start_with_work(traceable);
    run.signal(Signal::KILL);
    for (name, _) in traceable {
        eventually(&format!("{name} ends"), || !is_working(&acme, name));
    }
    run.finish();
}

fn run_hung_agent(keys: &str) -> (Acme, Background) {
    let acme = Acme::new();
    acme.script(
        "hung",
        "stty raw -echo; printf '~ busy\\r\\n======\\r\\nacme> \\r\\n======\\r\\n ready'; exec cat >keys",
    );
    let profile = format!("version = 1\nextends = 'acme'\nkeys.interrupt = {keys}");
    acme.write("work/keys.toml", profile);
    let run = acme.start(&[
        "run",
        "--agent",
        "keys.toml",
        "--set",
        "hung_interrupt=1s",
        "--",
        "hung",
    ]);
    acme.await_status("state", "working");
    (acme, run)
}

#[test]
fn a_key_is_pressed_by_its_name_in_tmux() {
    let (acme, _run) = run_hung_agent("['C-c', 'PageUp']");
    let keys = || std::fs::read(acme.path("work/keys")).unwrap_or_default();
    eventually("both keys arrive", || keys().len() >= 5);
    assert_eq!(keys()[..5], *b"\x03\x1b[5~");
}

#[test]
fn an_unknown_key_is_reported_and_no_key_is_pressed() {
    let (acme, _run) = run_hung_agent("['Escape', 'Ctrl-C']");
    let journal = acme.status()["journal"][0].as_str().unwrap().to_owned();
    eventually("the journal names the key", || {
        let text = std::fs::read_to_string(&journal).unwrap();
        text.contains(r#"\"Ctrl-C\" is not a key"#)
    });
    assert_eq!(acme.read("work/keys"), "");
}

#[test]
fn the_agent_is_gone_when_its_process_is_though_its_wrapper_and_its_screen_stay() {
    let acme = Acme::new();
    let profile = "version = 1\nextends = 'acme'\nprogram.names = ['acme']";
    acme.write("work/named.toml", profile);
    let agent = repository("tests/fixtures/acme");
    acme.write("work/start", "echo $$ >agent-pid; exec bash \"$1\"");
    let wrapper = format!(
        "exec 2>/dev/null; sh start '{}'; sleep 300",
        agent.display()
    );
    acme.script("wrapper", &wrapper);
    acme.write("home/turn", "kill -9 $(cat agent-pid)");
    let run = [
        "run",
        "--agent",
        "named.toml",
        "--set",
        "max_restarts=0",
        "--",
        "wrapper",
    ];
    let answer = acme.codeman(&run, "");
    assert_eq!((answer.code, acme.prompts().len()), (1, 1), "{answer:?}");
    assert_eq!(acme.status()["stop_reason"], "agent_exited");
}
