//! What one more task of a backlog costs with a long list and with a short one, in CPU time, git's included.
//!
//! Marking a task reads the whole file again, since anybody may have edited it. The limit guards against worse.

use anyhow::{Result, ensure};

use crate::meter;
use crate::support::acme::Acme;
use crate::table::Table;

const NAME: &str = "backlog/task of 5,000 : of 25";
const TASKS: usize = 25;

pub fn rows(table: &mut Table) -> Result<()> {
    if table.wants(NAME) {
        table.add(NAME, [each_task_ms(5000)?, each_task_ms(TASKS)?], "ms", 2.5);
    }
    Ok(())
}

/// The run with one task has the same start and end, so the difference is that of the tasks alone.
fn each_task_ms(listed: usize) -> Result<f64> {
    Ok((run_ms(listed, TASKS)? - run_ms(listed, 1)?) / (TASKS - 1) as f64)
}

fn run_ms(listed: usize, taken: usize) -> Result<f64> {
    let acme = Acme::new();
    meter::install(&acme)?;
    let task = |number| format!("- [ ] Write page {number}\n  - check: `true`\n");
    acme.write("work/TODO.md", (1..=listed).map(task).collect::<String>());
    acme.write("home/turn", "echo Words >>pages");
    acme.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n",
    );
    let start = "git init -q && git add -A && git commit -qm Start";
    ensure!(acme.command("sh").args(["-c", start]).status()?.success());

    let ids = Vec::from_iter((1..=taken).map(|id| id.to_string())).join(",");
    let run = [
        "codeman",
        "run",
        "--tasks=TODO.md",
        "--only",
        &ids,
        "--set=verifier=off",
        "--",
        "acme",
    ];
    let [cost] = meter::compare(&acme, 1, [&run])?;
    let done = acme.read("work/TODO.md").matches("[x]").count();
    ensure!(done == taken, "only {done} of {taken} tasks were done");
    Ok(cost.cpu_ms)
}
