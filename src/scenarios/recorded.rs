//! Cycles over the recorded screens of every Claude Code release, each read alone as `detect --json` would.

use std::path::Path;

use super::prelude::*;
use crate::terminal::capture_screen;

/// Some releases were recorded only in part.
fn has_all_screens(folder: &Path) -> bool {
    ["turns-init-done", "turns-think-0", "dialogs-permission"]
        .iter()
        .all(|it| folder.join(format!("{it}.ansi")).exists())
}

#[test]
fn recorded_screens_drive_two_cycles_and_only_a_free_prompt_is_typed_into() {
    let recordings = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings");
    let mut releases = 0;
    for folder in recordings
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if !folder
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("claude-")
            || !has_all_screens(&folder)
        {
            continue;
        }
        releases += 1;
        let Pane {
            mut sim, reader, ..
        } = Pane::new(None, &[]);
        let now = sim.now;
        let read = |name: &str| {
            let capture = std::fs::read(folder.join(format!("{name}.ansi"))).unwrap();
            reader.clone().read(&capture_screen(&capture), now)
        };
        let script: [(&[&str], _); 4] = [
            (&["turns-tool-0", "turns-tool-done"], Step::Update),
            (
                &["turns-think-0", "dialogs-permission", "turns-done"],
                Step::Clear,
            ),
            (&["turns-cleared"], Step::Init),
            (
                &["turns-tool-0", "turns-draft", "turns-init-done"],
                Step::Kickstart,
            ),
        ];
        for (names, step) in script.repeat(2) {
            for name in names {
                assert_eq!(sim.show(read(name)).actions, []);
                if Some(name) != names.last() {
                    sim.does_nothing_for("1m");
                }
            }
            sim.types(step);
        }
        assert_eq!(sim.steps_sent(), CYCLE.repeat(2), "{folder:?}");
    }
    assert!(releases >= 6);
}
