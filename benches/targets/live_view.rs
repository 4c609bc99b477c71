//! What `status --watch` costs while fifty runs go through their cycles.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::support::acme::Acme;
use crate::support::background::{Background, eventually};
use crate::table::Table;

const NAME: &str = "watch/fifty : share of a core";
const RUNS: usize = 50;
const MAX_PERCENT: f64 = 2.0;
const LENGTH: Duration = Duration::from_secs(30);

pub fn rows(table: &mut Table) -> Result<()> {
    if !table.wants(NAME) {
        return Ok(());
    }
    let acme = Acme::in_tmux();
    // With the default timers and such short turns, each run rewrites its record every few seconds.
    acme.write(
        "home/.config/codeman/config.toml",
        "send_init = false\nupdate_prompt = 'Hand off'",
    );
    acme.write("home/turn", "sleep 2");
    let mut runs = Vec::new();
    for number in 0..RUNS {
        let dir = acme.path(&format!("project-{number}"));
        std::fs::create_dir(&dir)?;
        let mut command = acme.command("codeman");
        command
            .current_dir(dir)
            .args(["run", "--prompt", "Work", "--", "acme"]);
        runs.push(Background::start(&mut command));
    }
    let start = [
        "new-session",
        "-d",
        "-s",
        "view",
        "-x",
        "160",
        "-y",
        "60",
        "-P",
        "-F",
        "#{pane_pid}",
    ];
    let pid = acme.tmux(&[&start[..], &["codeman", "status", "--watch"]].concat());
    let pid = Pid::from_u32(pid.trim().parse()?);
    let shows_all = || {
        acme.tmux(&["capture-pane", "-p", "-t", "view"])
            .contains(&format!("{RUNS} live runs"))
    };
    eventually("the view shows every run", shows_all);

    let (began, cpu_before, prompts_before) = (Instant::now(), cpu_ms(pid)?, acme.prompts().len());
    std::thread::sleep(LENGTH);
    let percent = 100.0 * (cpu_ms(pid)? - cpu_before) as f64 / began.elapsed().as_millis() as f64;
    ensure!(
        shows_all() && acme.prompts().len() > prompts_before + RUNS,
        "the runs did not keep going"
    );
    table.add(NAME, [percent, MAX_PERCENT], "%", 1.0);
    Ok(())
}

fn cpu_ms(pid: Pid) -> Result<u64> {
    let mut system = System::new();
    let cpu = ProcessRefreshKind::nothing().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, cpu);
    Ok(system
        .process(pid)
        .context("the view has ended")?
        .accumulated_cpu_time())
}
