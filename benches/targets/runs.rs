//! What `run` costs beside an agent, and how punctual fifty runs are on one tmux server.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use crate::meter::compare;
use crate::pane::{Pane, world_with_screen};
use crate::recordings::{USUAL, outputs_of};
use crate::support::acme::Acme;
use crate::support::{Answer, repository};
use crate::table::Table;

pub const PLAY: &str = "--play";

const MAX_MB: f64 = 15.0;
const RUNS: usize = 50;
/// The default `completion_confirm` and `inter_step_delay`.
const TIMERS_MS: f64 = 3500.0;

/// The busy agent: a minute of recorded turns, at their own pace.
pub fn play() -> Result<()> {
    for (delay, data) in outputs_of(&repository(&format!("tests/recordings/{USUAL}/turns.cast")))? {
        std::thread::sleep(Duration::from_secs_f64(delay));
        std::io::stdout()
            .write_all(data.as_bytes())
            .and_then(|()| std::io::stdout().flush())?;
    }
    Ok(())
}

pub fn rows(table: &mut Table) -> Result<()> {
    // The turn never counts as over, so nothing is typed at a recording, and only Ctrl-C ends the run.
    let run = [
        "timeout",
        "--foreground",
        "--preserve-status",
        "--signal=INT",
        "1m",
        "codeman",
        "run",
        "--set",
        "completion_confirm=1h",
    ];
    let agents = [
        ("quiet", &["cat", "screen", "-"][..], 0.2),
        ("busy", &["meter", PLAY], 2.0),
    ];
    for ((mood, agent, most_percent), place) in agents
        .into_iter()
        .flat_map(|it| [(it, "tmux"), (it, "pty")])
    {
        let name = format!("run/{mood}-{place}");
        if !table.wants(&name) {
            continue;
        }
        let world = world_with_screen(USUAL, "turns-done")?;
        world.allow("timeout");
        let [cost] = match place {
            "tmux" => compare(
                &Pane::running(world, &agent.join(" "))?.0,
                1,
                [&[&run[..], &["--tmux", "agent"]].concat()],
            ),
            _ => compare(
                &world,
                1,
                [&[&run[..], &["--size", "100x31", "--"], agent].concat()],
            ),
        }?;
        ensure!(
            cost.wall_ms > 59_000.0,
            "{name} ended after {} ms",
            cost.wall_ms
        );
        let percent = 100.0 * cost.cpu_ms / cost.wall_ms;
        table.add(
            &format!("{name} : share of a core"),
            [percent, most_percent],
            "%",
            1.0,
        );
        table.add(
            &format!("{name} : memory cap"),
            [cost.peak_mb, MAX_MB],
            "MB",
            1.0,
        );
    }
    if table.wants("run/fifty") {
        table.add(
            "run/fifty : latest after its timers",
            [worst_of_fifty()?, 1000.0],
            "ms",
            1.0,
        );
    }
    Ok(())
}

fn worst_of_fifty() -> Result<f64> {
    let acme = Acme::in_tmux();
    acme.write(
        "home/.config/codeman/config.toml",
        "max_cycles = 3\nsend_init = false\nlock_work_tree = false\nupdate_prompt = 'Hand off'",
    );
    (1..RUNS).for_each(|_| drop(acme.tmux(&["new-window", "-d", "acme"])));
    let start = |pane| acme.start(&["run", "--json", "--tmux", &format!("%{pane}")]);
    let runs: Vec<_> = (0..RUNS).map(start).collect();
    let delays = runs
        .into_iter()
        .map(|run| delays(&run.finish()))
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        acme.prompts().len() == RUNS * 9,
        "a prompt was lost or repeated"
    );
    Ok(delays.concat().into_iter().fold(0.0, f64::max))
}

/// This agent's turn ends as its prompt arrives, so each next step is due `TIMERS_MS` after that.
fn delays(run: &Answer) -> Result<Vec<f64>> {
    let (mut delays, mut turn_ended) = (Vec::new(), None::<Timestamp>);
    for moment in run.json_lines() {
        let at: Timestamp = moment["at"].as_str().context("no time")?.parse()?;
        for event in moment["events"].as_array().context("no events")? {
            if event["type"] == "step_sent" {
                delays.extend(
                    turn_ended
                        .take()
                        .map(|end| at.duration_since(end).as_millis_f64() - TIMERS_MS),
                );
            } else if event["type"] == "step_delivered" && event["step"] != "clear" {
                turn_ended = Some(at);
            }
        }
    }
    ensure!(
        run.code == 0 && delays.len() == 5,
        "a run went wrong: {run:?}"
    );
    Ok(delays)
}
