//! Which process group gets a terminal's keys.

use super::job::Job;
use crate::time::Period;

/// The foreground group on the terminal of `pid`.
pub fn foreground_group(pid: u32) -> Option<u32> {
    #[cfg(target_os = "linux")]
    if let Some(group) = super::linux::foreground_group(pid) {
        return Some(group);
    }
    let outcome = Job::new(&["ps", "-o", "tpgid=", "-p", &pid.to_string()].map(String::from))
        .timeout(Period::seconds(5))
        .run();
    outcome.output.trim().parse().ok()
}
