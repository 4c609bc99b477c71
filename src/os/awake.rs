//! Keeps the machine from going to sleep, with the system's own tool: `systemd-inhibit` or `caffeinate`.
//!
//! Both tools hold their lock for as long as a command runs. That command is `cat`, which reads a pipe of ours.
//! The pipe closes when codeman ends, even by `kill -9`, so the lock never outlives the run.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

const WHO: &str = "--who=codeman";
const WHY: &str = "--why=A coding agent is at work";

/// Tried in this order. A login over ssh is often refused the locks on sleep and on the lid.
const TOOLS: &[&[&str]] = &[
    &["caffeinate", "-i", "-s"],
    &[
        "systemd-inhibit",
        "--what=idle:sleep:handle-lid-switch",
        WHO,
        WHY,
    ],
    &["systemd-inhibit", "--what=idle:sleep", WHO, WHY],
    &["systemd-inhibit", "--what=idle", WHO, WHY],
];

/// How long a tool may take to get its lock.
const PATIENCE: Timespec = Timespec {
    tv_sec: 2,
    tv_nsec: 0,
};

/// The machine stays awake until this is dropped.
pub struct Awake(Child);

impl Awake {
    /// `None` if the system has no such tool, or refuses the lock.
    pub fn hold() -> Option<Self> {
        TOOLS.iter().find_map(|tool| Self::with(tool))
    }

    fn with(tool: &[&str]) -> Option<Self> {
        let mut command = Command::new(tool[0]);
        command
            .args(&tool[1..])
            .arg("cat")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // Without a controlling terminal, the tool cannot ask for a password on the user's screen.
        let wrap = CommandWrap::with_new("", |_| {});
        ProcessSession.pre_spawn(&mut command, &wrap).ok()?;
        let mut awake = Self(command.spawn().ok()?);
        awake.await_echo().map(|()| awake)
    }

    /// A tool starts `cat` only once it has the lock, so an echo proves that it has.
    fn await_echo(&mut self) -> Option<()> {
        self.0.stdin.as_mut()?.write_all(b"\n").ok()?;
        let stdout = self.0.stdout.as_mut()?;
        let ready = poll(&mut [PollFd::new(stdout, PollFlags::IN)], Some(&PATIENCE)).ok()?;
        (ready > 0 && stdout.read_exact(&mut [0]).is_ok()).then_some(())
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        // Both calls fail only if the tool has ended already. `wait` also closes the pipe, which ends `cat`.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_is_held_only_if_the_tool_starts_its_command() {
        assert!(Awake::with(&["/bin/sh", "-c", "exec /bin/cat"]).is_some());
        assert!(Awake::with(&["/bin/sh", "-c", "exit 1"]).is_none());
        assert!(Awake::with(&["/no/such/tool"]).is_none());
    }
}
