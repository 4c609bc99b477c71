//! Questions about a terminal that other processes use.

use std::path::Path;

use rustix::fs::{Mode, OFlags};

use super::job::Job;
use crate::time::Period;

/// The process group that gets the keys on the terminal of `pid`.
pub fn foreground_group(pid: u32) -> Option<u32> {
    #[cfg(target_os = "linux")]
    if Path::new("/proc/self/stat").exists() {
        return super::linux::foreground_group(pid);
    }
    let outcome = Job::new(&["ps", "-o", "tpgid=", "-p", &pid.to_string()].map(String::from))
        .timeout(Period::seconds(5))
        .run();
    outcome.output.trim().parse().ok()
}

/// Whether keys wait in this terminal for its program to read them. This takes none of them away.
pub fn has_unread_input(device: &Path) -> Option<bool> {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(device, flags, Mode::empty()).ok()?;
    Some(rustix::io::ioctl_fionread(terminal).ok()? > 0)
}
