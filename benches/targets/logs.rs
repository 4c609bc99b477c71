//! A whole night's log of each agent, in CPU time.

use anyhow::Result;

use crate::meter::{self, compare_long};
use crate::recordings::{Agent, write_raw};
use crate::table::Table;

const ROUNDS: usize = 5;
const NIGHT_SECONDS: f64 = 8.0 * 3600.0;
/// Strips escapes, which is what people do without an emulator.
const SED: &[&str] = &[
    "env",
    "LC_ALL=C",
    "sed",
    "s/\x1b\\[[0-9;?]*[a-zA-Z]//g",
    "raw",
];

pub fn rows(table: &mut Table) -> Result<()> {
    let world = meter::world()?;
    world.allow("sed");
    let agents = Agent::all()?;
    for agent in &agents {
        let name = format!("raw-log/{}", agent.name);
        if table.wants(&name) {
            write_raw(&world.path("work/raw"), agent.first_megabytes(50))?;
            let [detect, sed] = compare_long(&world, ROUNDS, [&["codeman", "detect", "raw"], SED])?;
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
            let [replay, bare] =
                compare_long(&world, ROUNDS, [&["codeman", "replay", "cast"], bare])?;
            table.add(
                &format!("{name} : emulator"),
                [replay.cpu_ms, bare.cpu_ms],
                "ms",
                15.0,
            );
        }
    }
    Ok(())
}
