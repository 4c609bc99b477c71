//! What a command costs, as a whole process.
//!
//! A fresh copy of the benchmark starts each command: the system keeps one peak of memory for all of a process's
//! children, and counts the parent's own in it.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

use crate::support::World;

pub const FLAG: &str = "--meter";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub peak_mb: f64,
}

impl Cost {
    const WORST: Self = Self {
        wall_ms: f64::MAX,
        cpu_ms: f64::MAX,
        peak_mb: f64::MAX,
    };

    fn best(self, other: Self) -> Self {
        Self {
            wall_ms: self.wall_ms.min(other.wall_ms),
            cpu_ms: self.cpu_ms.min(other.cpu_ms),
            peak_mb: self.peak_mb.min(other.peak_mb),
        }
    }
}

/// A world whose PATH has the meter too.
pub fn world() -> Result<World> {
    let world = World::new();
    install(&world)?;
    Ok(world)
}

pub fn install(world: &World) -> Result<()> {
    Ok(std::os::unix::fs::symlink(
        std::env::current_exe()?,
        world.path("bin/meter"),
    )?)
}

/// The best of `rounds` for each command. They take turns, so that a busy moment of the machine hits all alike.
pub fn compare<const N: usize>(
    world: &World,
    rounds: usize,
    commands: [&[&str]; N],
) -> Result<[Cost; N]> {
    let mut costs = [Cost::WORST; N];
    for _ in 0..rounds {
        for (command, cost) in commands.iter().zip(&mut costs) {
            let output = world.command("meter").arg(FLAG).args(*command).output()?;
            ensure!(
                output.status.success(),
                "{command:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            *cost = cost.best(serde_json::from_slice(&output.stdout)?);
        }
    }
    Ok(costs)
}

/// Like `compare`, but the CPU times are those of the round whose ratio is the median. This is for long commands: a
/// shared machine changes its speed between their rounds, so the best of each may come from different speeds.
pub fn compare_long(world: &World, rounds: usize, commands: [&[&str]; 2]) -> Result<[Cost; 2]> {
    let (mut best, mut times) = ([Cost::WORST; 2], Vec::new());
    for _ in 0..rounds {
        let [first, second] = compare(world, 1, commands)?;
        best = [best[0].best(first), best[1].best(second)];
        times.push([first.cpu_ms, second.cpu_ms]);
    }
    times.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    [best[0].cpu_ms, best[1].cpu_ms] = times[rounds / 2];
    Ok(best)
}

/// The meter's side: runs the command once and prints its cost.
pub fn run(command: &[String]) -> Result<()> {
    let (program, arguments) = command.split_first().context("no command to measure")?;
    let start = Instant::now();
    // Into a pipe, as in real use: some tools skip their work when they see /dev/null.
    let mut child = Command::new(program)
        .args(arguments)
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start it")?;
    let printed = std::io::copy(
        &mut child.stdout.take().context("no pipe")?,
        &mut std::io::sink(),
    )?;
    let status = child.wait()?;
    let wall_ms = start.elapsed().as_secs_f64() * 1e3;
    // Exit 1 is an answer of classify and check-plan.
    ensure!(
        printed > 0 && matches!(status.code(), Some(0 | 1)),
        "it printed {printed} bytes and ended with {status}"
    );
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu_ms = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3;
    let unit = if cfg!(target_os = "macos") {
        1.0
    } else {
        1024.0
    };
    println!(
        "{}",
        serde_json::to_string(&Cost {
            wall_ms,
            cpu_ms,
            peak_mb: usage.max_rss() as f64 * unit / 1e6
        })?
    );
    Ok(())
}
