//! Reading about processes from Linux's `/proc`, which costs far less than the portable way.

use std::io::Read;
use std::path::PathBuf;

use procfs::process::{FDInfo, FDTarget, Process, all_processes};

use super::info::ProcessInfo;

fn open(pid: u32) -> Option<Process> {
    Process::new(pid.try_into().ok()?).ok()
}

fn describe(process: Process) -> Option<ProcessInfo> {
    let stat = process.stat().ok()?;
    if matches!(stat.state, 'Z' | 'X') {
        return None;
    }
    Some(ProcessInfo {
        pid: stat.pid.try_into().ok()?,
        parent: stat.ppid.try_into().ok()?,
        group: stat.pgrp.try_into().ok()?,
        session: stat.session.try_into().ok()?,
        started: stat.starttime,
        is_stopped: stat.state == 'T',
    })
}

pub fn get(pid: u32) -> Option<ProcessInfo> {
    describe(open(pid)?)
}

pub fn all() -> Vec<ProcessInfo> {
    let processes = all_processes().into_iter().flatten().flatten();
    processes.filter_map(describe).collect()
}

/// `None` if the kernel was built without these lists.
pub fn children(pid: u32) -> Option<Vec<ProcessInfo>> {
    let threads = open(pid)?.tasks().ok()?.flatten();
    let lists: Vec<_> = threads.flat_map(|thread| thread.children()).collect();
    (!lists.is_empty()).then(|| lists.into_iter().flatten().filter_map(get).collect())
}

/// The crate's own `cmdline` drops an empty argument, as in `--tools ""`, and refuses one that is not UTF-8.
fn words(pid: u32, file: &str) -> Option<Vec<String>> {
    let (mut file, mut bytes) = (open(pid)?.open_relative(file).ok()?, Vec::new());
    file.read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.split_terminator('\0').map(String::from).collect())
}

pub fn arguments(pid: u32) -> Vec<String> {
    words(pid, "cmdline").unwrap_or_default()
}

pub fn environment(pid: u32) -> Vec<String> {
    words(pid, "environ").unwrap_or_default()
}

fn path_of(descriptor: FDInfo) -> Option<PathBuf> {
    match descriptor.target {
        FDTarget::Path(path) => Some(path),
        _ => None,
    }
}

pub fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    Some(
        open(pid)?
            .fd()
            .ok()?
            .flatten()
            .filter_map(path_of)
            .collect(),
    )
}

pub fn standard_input(pid: u32) -> Option<PathBuf> {
    path_of(open(pid)?.fd_from_fd(0).ok()?)
}

pub fn folder(pid: u32) -> Option<PathBuf> {
    open(pid)?.cwd().ok()
}

pub fn foreground_group(pid: u32) -> Option<u32> {
    open(pid)?.stat().ok()?.tpgid.try_into().ok()
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    use super::*;

    #[test]
    fn the_folder_and_the_files_of_a_process_are_read() {
        let mut child = Command::new("/bin/sh")
            .args(["-c", "echo; read line"])
            .env_clear()
            .current_dir("/dev")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::open("/dev/zero").unwrap())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        assert_eq!(folder(child.id()), Some("/dev".into()));
        assert!(
            open_files(child.id())
                .unwrap()
                .contains(&"/dev/zero".into())
        );
        assert_eq!(standard_input(child.id()), None, "a pipe has no path");
        child.wait().unwrap();
        assert_eq!(open_files(child.id()), None);
    }

    #[test]
    fn odd_arguments_keep_their_places_and_a_zombie_does_not_count() {
        let script = "echo; read line";
        let mut child = Command::new("/bin/sh")
            .args(["-c", script, ""])
            .arg(OsStr::from_bytes(b"\xff"))
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let pid = child.id();
        assert_eq!(arguments(pid), ["/bin/sh", "-c", script, "", "\u{fffd}"]);
        assert!(get(pid).is_some());

        drop(child.stdin.take());
        let leaving_a_zombie = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&child)), leaving_a_zombie).unwrap();
        assert!(open(pid).is_some() && get(pid).is_none());
        child.wait().unwrap();
    }
}
