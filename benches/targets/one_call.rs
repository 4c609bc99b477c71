//! One turn of the shell loop: each command against the `tmux capture-pane` that feeds it, in wall time.

use anyhow::Result;

use crate::meter::compare;
use crate::pane::Pane;
use crate::recordings::USUAL;
use crate::table::Table;

const ROUNDS: usize = 200;
const CAPTURE: &[&str] = &["tmux", "capture-pane", "-ep"];

pub fn rows(table: &mut Table) -> Result<()> {
    let screens = [
        ("screen/idle", USUAL, "turns-done"),
        ("screen/working", USUAL, "turns-stream-0"),
        ("screen/plan", USUAL, "plan-approval"),
        ("screen/other-agent", "opencode-1.19.5-100x30", "turns-done"),
    ];
    for (name, agent, screen) in screens {
        if table.wants(name) {
            let Pane(world) = &Pane::showing(agent, screen)?;
            let detect = &["codeman", "detect", "--json", "screen"];
            let [detect, capture] = compare(world, ROUNDS, [detect, CAPTURE])?;
            table.add(
                &format!("{name} : capture-pane"),
                [detect.wall_ms, capture.wall_ms],
                "ms",
                3.0,
            );
        }
    }
    if table.wants("step") {
        let Pane(world) = &Pane::showing(USUAL, "turns-stream-0")?;
        world.write(
            "work/event",
            world.codeman(&["detect", "--json", "screen"], "").stdout,
        );
        // In memory where the system allows it, which leaves the disk's flush out.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir())?;
        let state = folder.path().join("state.json").display().to_string();
        let [step, capture] = compare(
            world,
            ROUNDS,
            [&["codeman", "step", "--state", &state, "event"], CAPTURE],
        )?;
        table.add(
            "step : capture-pane",
            [step.wall_ms, capture.wall_ms],
            "ms",
            1.0,
        );
    }
    Ok(())
}
