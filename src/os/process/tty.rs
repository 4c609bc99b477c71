//! Questions about a terminal that other processes use.

use std::path::Path;

use rustix::fs::{Mode, OFlags};

#[cfg(target_os = "linux")]
pub use super::linux::foreground_group;

/// The process group that gets the keys on the terminal of `pid`.
#[cfg(not(target_os = "linux"))]
pub fn foreground_group(pid: u32) -> Option<u32> {
    let ps = ["ps", "-o", "tpgid=", "-p", &pid.to_string()].map(String::from);
    let job = super::Job::new(&ps).timeout(crate::time::Period::seconds(5));
    job.run().output.trim().parse().ok()
}

/// Whether keys wait in this terminal for its program to read them. This takes none of them away.
pub fn has_unread_input(device: &Path) -> Option<bool> {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(device, flags, Mode::empty()).ok()?;
    Some(rustix::io::ioctl_fionread(terminal).ok()? > 0)
}
