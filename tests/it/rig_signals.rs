//! How real agents are started and listened to.

use crate::support::rig::{LATEST, Rig};

const CODEX: &str = "codex-0.177.3";

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn the_users_settings_file_stays_in_force_beside_our_hooks() {
    for release in [LATEST, "claude-2.1.73", "claude-1.0.98"] {
        let scene = Rig::play(release, "signals_rules.sh", &[]);
        assert_eq!(scene.file("written"), "conf/open/file\n");
    }
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn the_verifier_keeps_the_projects_denials_and_takes_no_word_from_it() {
    let scene = Rig::play(LATEST, "signals_verifier.sh", &[]);
    scene.assert_file("allowed", &["PASS", "exit 0"]);
    scene.assert_file("denied", &["PASS", "exit 0"]);
    assert_eq!(
        scene.file("inspected"),
        "ran\n",
        "only the first may run it"
    );
    assert!(!scene.path("hooked").exists());
    let requests = scene.events("verifier");
    assert_eq!(requests.len(), 4);
    assert!(!requests.iter().any(|it| it.to_string().contains("PLANTED")));
}

#[test]
#[ignore = "needs root and a real agent from npm"]
fn codex_ends_with_its_run() {
    let scene = Rig::play(CODEX, "signals_daemon.sh", &[]);
    assert_eq!(scene.file("left"), "");
}
