//! Reading about processes on macOS and other systems without Linux's `/proc`.

use std::ffi::OsString;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::info::ProcessInfo;

fn load(which: ProcessesToUpdate, details: ProcessRefreshKind) -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(which, true, details.without_tasks());
    system
}

fn ask<T>(
    pid: u32,
    details: ProcessRefreshKind,
    question: impl FnOnce(&sysinfo::Process) -> T,
) -> Option<T> {
    let pid = Pid::from_u32(pid);
    let system = load(ProcessesToUpdate::Some(&[pid]), details);
    system.process(pid).map(question)
}

fn describe(process: &sysinfo::Process) -> Option<ProcessInfo> {
    if process.status() == ProcessStatus::Zombie {
        return None;
    }
    let pid = process.pid().as_u32();
    // To the system, the pid 0 means the caller, although macOS lists its kernel under it.
    let listed = i32::try_from(pid).ok().filter(|pid| *pid != 0)?;
    // A group or a session is 0 if it began outside the container. `rustix` cannot hold that number, and `nix` can.
    let group = nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(listed))).ok()?;
    Some(ProcessInfo {
        pid,
        parent: process.parent().map_or(0, Pid::as_u32),
        group: group.as_raw().try_into().ok()?,
        session: process.session_id()?.as_u32(),
        started: process.start_time(),
        is_stopped: process.status() == ProcessStatus::Stop,
    })
}

fn texts(words: &[OsString]) -> Vec<String> {
    let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
    texts.collect()
}

pub fn get(pid: u32) -> Option<ProcessInfo> {
    ask(pid, ProcessRefreshKind::nothing(), describe).flatten()
}

pub fn all() -> Vec<ProcessInfo> {
    let system = load(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
    system.processes().values().filter_map(describe).collect()
}

pub fn arguments(pid: u32) -> Vec<String> {
    let details = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    ask(pid, details, |process| texts(process.cmd())).unwrap_or_default()
}

pub fn environment(pid: u32) -> Vec<String> {
    let details = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    ask(pid, details, |process| texts(process.environ())).unwrap_or_default()
}

/// These systems keep no list of children, so the caller has to go through `all`.
#[cfg(not(target_os = "linux"))]
pub fn children(_pid: u32) -> Option<Vec<ProcessInfo>> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn open_files(_pid: u32) -> Option<Vec<std::path::PathBuf>> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn standard_input(_pid: u32) -> Option<std::path::PathBuf> {
    None
}

pub fn folder(pid: u32) -> Option<std::path::PathBuf> {
    let details = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    ask(pid, details, |process| process.cwd().map(Into::into)).flatten()
}
