//! What one more task costs in a repository of 100,000 files, against a plain add, commit and status of the same change.
//! Both are in CPU time, git's included.

use anyhow::{Result, ensure};

use crate::meter;
use crate::support::acme::Acme;
use crate::table::Table;

const NAME: &str = "large-repository/task : add, commit, status";
const FOLDERS: usize = 1000;
const FILES_IN_EACH: usize = 100;
/// How many more tasks the long run has than the short one.
const MORE_TASKS: usize = 5;
const ROUNDS: usize = 3;
const CHANGE: &str = "echo Words >>pages";

pub fn rows(table: &mut Table) -> Result<()> {
    if !table.wants(NAME) {
        return Ok(());
    }
    let acme = repository()?;
    let plain = format!("{CHANGE} && git add -A && git commit -m Plain && git status");
    let mut ids = 1..;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        // Both runs have the same start and end, so the difference is that of the tasks alone.
        let short = run_ms(&acme, ids.by_ref().take(1))?;
        let long = run_ms(&acme, ids.by_ref().take(1 + MORE_TASKS))?;
        let [plain] = meter::compare(&acme, 3, [&["sh", "-c", &plain]])?;
        rounds.push([(long - short) / MORE_TASKS as f64, plain.cpu_ms]);
    }
    rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    table.add(NAME, rounds[ROUNDS / 2], "ms", 6.0);
    Ok(())
}

fn repository() -> Result<Acme> {
    let acme = Acme::new();
    meter::install(&acme)?;
    for folder in 0..FOLDERS {
        let path = acme.path(&format!("work/part-{folder}"));
        std::fs::create_dir(&path)?;
        for file in 0..FILES_IN_EACH {
            // Files that share their content make the first commit quick, and cost later commands the same.
            std::fs::write(path.join(format!("{file}.txt")), format!("{file}\n"))?;
        }
    }
    let task = |number| format!("- [ ] Write page {number}\n  - check: `true`\n");
    let count = ROUNDS * (2 + MORE_TASKS);
    acme.write("work/TODO.md", (1..=count).map(task).collect::<String>());
    let turn = format!("case $1 in *'Write page'*) {CHANGE} ;; esac");
    acme.write("home/turn", turn);
    acme.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n",
    );
    // git reads a file again for as long as it is as new as the index.
    let start = "git init -q && sleep 2 && git add -A && git commit -qm Start";
    ensure!(acme.command("sh").args(["-c", start]).status()?.success());
    Ok(acme)
}

fn run_ms(acme: &Acme, ids: impl Iterator<Item = usize>) -> Result<f64> {
    let ids = Vec::from_iter(ids.map(|id| id.to_string()));
    let done = || acme.read("work/TODO.md").matches("[x]").count();
    let (before, only) = (done(), format!("--only={}", ids.join(",")));
    let run = [
        "codeman",
        "run",
        "--tasks=TODO.md",
        &only,
        "--set=verifier=off",
        "--",
        "acme",
    ];
    let [cost] = meter::compare(acme, 1, [&run])?;
    ensure!(
        done() == before + ids.len(),
        "not all of the tasks {ids:?} were done"
    );
    Ok(cost.cpu_ms)
}
