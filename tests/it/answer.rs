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
