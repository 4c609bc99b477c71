//! What the system says about one process.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessInfo {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    pub session: u32,
    /// In a unit of the system's own. It tells a process from a later one that got the same pid.
    pub started: u64,
    /// Suspended, as by Ctrl-Z.
    pub is_stopped: bool,
}

impl ProcessInfo {
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.pid, self.started) == (other.pid, other.started)
    }
}
