//! The system's live processes. A zombie counts as gone, because a container may collect it late or never.

use super::info::ProcessInfo;
#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(not(target_os = "linux"))]
use super::portable as system;

pub use system::folder;
/// Only Linux tells these.
pub use system::{open_files, standard_input};

/// A bound for a tree that grows while it is read.
const MAX_PROCESSES: usize = 10_000;

pub fn get(pid: u32) -> Option<ProcessInfo> {
    system::get(pid)
}

pub fn all() -> Vec<ProcessInfo> {
    system::all()
}

/// Empty if the process is gone or cannot be read.
pub fn arguments(pid: u32) -> Vec<String> {
    system::arguments(pid)
}

/// The variables that the process was started with, each as `NAME=VALUE`. Empty if they cannot be read.
pub fn environment(pid: u32) -> Vec<String> {
    system::environment(pid)
}

/// Whether the process was started with this `NAME=VALUE` in its environment.
pub fn has_variable(pid: u32, assignment: &str) -> bool {
    system::environment(pid).iter().any(|own| own == assignment)
}

/// A process and all that descend from it, each parent before its children.
pub fn tree(root: u32) -> Vec<ProcessInfo> {
    let mut tree: Vec<_> = get(root).into_iter().collect();
    let mut everyone = None;
    let mut next = 0;
    while next < tree.len().min(MAX_PROCESSES) {
        let parent = tree[next].pid;
        match system::children(parent) {
            Some(children) => tree.extend(children),
            None => {
                let everyone = everyone.get_or_insert_with(all).iter();
                tree.extend(everyone.filter(|process| process.parent == parent));
            }
        }
        next += 1;
    }
    tree
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::super::portable;
    use super::*;

    #[test]
    fn the_portable_way_sees_what_this_systems_own_does() {
        let argv = ["/bin/sh", "-c", "echo; read line", "two words"];
        let mut child = Command::new(argv[0])
            .args(&argv[1..])
            .env_clear()
            .env("MARK", "a b")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let (pid, own_pid) = (child.id(), std::process::id());

        let place = |info: ProcessInfo| (info.parent, info.group, info.session, info.is_stopped);
        let group = nix::unistd::getpgrp().as_raw() as u32;
        let session = nix::unistd::getsid(None).unwrap().as_raw() as u32;
        assert_eq!(get(pid).map(place), Some((own_pid, group, session, false)));
        assert_eq!(portable::get(pid).map(place), get(pid).map(place));
        // The first process often has the group and the session 0.
        assert_eq!(portable::get(1).map(place), get(1).map(place));
        assert!(portable::all().iter().any(|process| process.pid == pid));
        assert!(tree(own_pid).iter().any(|process| process.pid == pid));
        assert!(arguments(pid) == argv && portable::arguments(pid) == argv);
        assert!(has_variable(pid, "MARK=a b") && !has_variable(pid, "MARK=a"));
        assert_eq!(portable::environment(pid), ["MARK=a b"]);
        assert_eq!(portable::folder(pid), std::env::current_dir().ok());

        child.wait().unwrap();
        assert_eq!((get(pid), portable::get(pid)), (None, None));
    }
}
