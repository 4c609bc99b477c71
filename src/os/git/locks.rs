//! The lock files that git leaves behind when it is killed.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Git;
use crate::os::process::Cancel;

/// Editors that have git built in hold a lock for less than this.
const STALE_AFTER: Duration = Duration::from_secs(5);
/// A person's `git commit` holds its lock for as long as they write the message.
const PATIENCE: Duration = Duration::from_secs(300);

/// Waits until the index, HEAD and these branches are not locked. An old lock is removed if no git runs in the tree.
pub fn await_locks(git: &Git, branches: &[&str], cancel: &Cancel) -> Result<()> {
    let own = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE", "packed-refs"].map(String::from);
    let branches = branches.iter().map(|name| format!("refs/heads/{name}"));
    let names: Vec<_> = own.into_iter().chain(branches).collect();
    let mut arguments = vec!["rev-parse"];
    arguments.extend(names.iter().flat_map(|name| ["--git-path", name]));
    let began = Instant::now();
    for path in git.text(&arguments)?.lines() {
        let lock = git.dir().join(format!("{path}.lock"));
        while let Ok(modified) = lock.metadata().and_then(|it| it.modified()) {
            let age = modified.elapsed().unwrap_or(began.elapsed());
            if age > STALE_AFTER && !git_runs_in(git.dir()) {
                std::fs::remove_file(&lock)
                    .with_context(|| format!("cannot remove {}", lock.display()))?;
            } else {
                let is_patient = began.elapsed() < PATIENCE && !cancel.is_cancelled();
                ensure!(is_patient, "another git command holds {}", lock.display());
                std::thread::sleep(Duration::from_millis(250));
            }
        }
    }
    Ok(())
}

fn git_runs_in(tree: &Path) -> bool {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    system.processes().values().any(|process| {
        process.name() == "git"
            && process.status() != ProcessStatus::Zombie
            && process.cwd().is_some_and(|dir| dir.starts_with(tree))
    })
}
