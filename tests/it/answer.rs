//! `codeman answer`, with a stand-in agent that opens one dialog after another.

use crate::support::acme::Acme;
use crate::support::background::eventually;
use crate::support::{Answer, repository};

const ASKING: &str = "
version = 1
extends = 'acme'
keys.decline = ['q']
[[rule]]
name = 'permission'
state = 'blocked'
kind = 'permission'
dialog = true
";

fn install_asker(acme: &Acme) {
    acme.write("home/.config/codeman/profiles/permission.toml", ASKING);
    let script = repository("tests/fixtures/asker");
    acme.script("asker", &format!("exec bash '{}'", script.display()));
}

fn asking_pane() -> Acme {
    let acme = Acme::in_tmux();
    install_asker(&acme);
    acme.tmux(&["respawn-pane", "-k", "asker"]);
    assert_eq!(acme.codeman(&["wait", "--tmux", "agent"], "").code, 0);
    let shown = acme.codeman(&["answer", "--tmux", "agent"], "");
    assert!(shown.code == 1 && shown.stderr.contains("no dialog is open"));
    assert_eq!(
        acme.codeman(&["send", "--tmux", "agent", "make"], "").code,
        0
    );
    acme
}

/// Each dialog has to be shown before it takes an answer, and takes only one.
fn answer_both_dialogs(acme: &Acme, answer: impl Fn(&[&str]) -> Answer) {
    let unseen = answer(&["1"]);
    assert!(
        unseen.code == 1 && unseen.stdout.contains("Run make?"),
        "{unseen:?}"
    );
    let shown = answer(&[]);
    assert!(
        shown.code == 0 && shown.stdout.contains("2. Yes, always"),
        "{shown:?}"
    );
    answer(&["4"]).assert_refused("no row 4");
    assert_eq!(acme.prompts(), ["make"]);

    assert_eq!(answer(&["2"]).code, 0);
    let repeated = answer(&["2"]);
    assert!(
        repeated.code == 1 && repeated.stdout.contains("Run make again?"),
        "{repeated:?}"
    );
    let declined = answer(&["Once", "is", "enough"]);
    assert_eq!(declined.code, 0, "{declined:?}");
    assert_eq!(
        acme.prompts(),
        [
            "make",
            "Run make? Yes, always",
            "Run make again? declined",
            "Once is enough"
        ]
    );
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_takes_a_row_or_a_text() {
    let acme = asking_pane();
    answer_both_dialogs(&acme, |words| {
        acme.codeman(&[&["answer", "--tmux", "agent"], words].concat(), "")
    });
}

#[test]
#[ignore = "needs tmux"]
fn an_answer_does_not_go_to_the_dialog_that_followed_the_one_shown() {
    let acme = asking_pane();
    let answer =
        |words: &[&str]| acme.codeman(&[&["answer", "--tmux", "agent"], words].concat(), "");
    let first = answer(&["--json"]).json();
    assert_eq!(first["menu"]["rows"][2]["label"], "No");
    acme.tmux(&["send-keys", "Enter"]);
    eventually("it asks again", || {
        acme.tmux(&["capture-pane", "-p"]).contains("again")
    });
    let fingerprint = first["fingerprint"].as_str().unwrap();
    for words in [&["1"][..], &["--dialog", fingerprint, "1"]] {
        let late = answer(words);
        assert!(
            late.code == 1 && late.stderr.contains("has changed"),
            "{late:?}"
        );
    }
    assert_eq!(acme.prompts(), ["make", "Run make? Yes"]);
}

#[test]
fn a_headless_run_takes_a_persons_answer_and_not_its_agents() {
    let acme = Acme::new();
    install_asker(&acme);
    let _run = acme.start(&["run", "--prompt", "make", "--", "asker"]);
    acme.await_status("state", "blocked");
    // Otherwise a cycle would follow the last answer.
    assert_eq!(acme.codeman(&["ctl", "pause"], "").code, 0);

    let mut from_agent = acme.command("codeman");
    from_agent.env("CODEMAN_RUN", acme.status()["id"].as_str().unwrap());
    Answer::from(from_agent.args(["answer", "1"]).output().unwrap())
        .assert_refused("only a person");
    acme.codeman(&["answer", "--job", "2"], "")
        .assert_refused("no job 2");
    answer_both_dialogs(&acme, |words| {
        acme.codeman(&[&["answer"], words].concat(), "")
    });
}

#[test]
#[ignore = "needs tmux"]
fn an_agent_cannot_answer_its_own_pane() {
    let acme = Acme::in_tmux();
    acme.write(
        "home/turn",
        "unset TMUX_PANE; codeman answer --tmux agent 1 2>said; touch done",
    );
    assert_eq!(acme.codeman(&["send", "--tmux", "agent", "Go"], "").code, 0);
    eventually("it has tried", || acme.path("work/done").exists());
    assert!(acme.read("work/said").contains("only a person"));
}
