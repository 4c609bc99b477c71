//! A whole night's log of each agent, in CPU time.

use anyhow::Result;

use crate::meter::{self, compare};
use crate::recordings::{Agent, write_raw};
use crate::table::Table;

const ROUNDS: usize = 3;
const NIGHT_SECONDS: f64 = 8.0 * 3600.0;
/// Strips escapes, which is what people do without an emulator.
const SED: &[&str] = &[
    "env",
    "LC_ALL=C",
    "sed",
    "s/\x1b\\[[0-9;?]*[a-zA-Z]//g",
    "raw",
];

/// Copilot CLI draws so little that the emulator needs a third of its usual time, while a replay takes as long as any.
fn replay_limit(recording: &str) -> f64 {
    if recording.starts_with("copilot-") {
        35.0
    } else {
        15.0
    }
}

pub fn rows(table: &mut Table) -> Result<()> {
    let world = meter::world()?;
    world.allow("sed");
    let agents = Agent::all()?;
    for agent in &agents {
        let name = format!("raw-log/{}", agent.name);
        if table.wants(&name) {
            write_raw(&world.path("work/raw"), agent.first_megabytes(50))?;
            let [detect, sed] = compare(&world, ROUNDS, [&["codeman", "detect", "raw"], SED])?;
            table.add(
                &format!("{name} : sed"),
                [detect.cpu_ms, sed.cpu_ms],
                "ms",
                1.0,
            );
        }
    }
    for agent in &agents {
        let name = format!("replay/{}", agent.name);
        if table.wants(&name) {
            let night = || {
                agent
                    .endless()
                    .take_while(|(time, _)| *time < NIGHT_SECONDS)
            };
            agent.write_cast(&world.path("work/cast"), night())?;
            write_raw(&world.path("work/raw"), night())?;
            // On a raw stream, detect is the emulator and one verdict.
            let bare = &["codeman", "detect", "--size", agent.size(), "raw"];
            let [replay, bare] = compare(&world, ROUNDS, [&["codeman", "replay", "cast"], bare])?;
            table.add(
                &format!("{name} : emulator"),
                [replay.cpu_ms, bare.cpu_ms],
                "ms",
                replay_limit(&agent.name),
            );
        }
    }
    Ok(())
}
