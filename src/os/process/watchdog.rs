//! Ending a child and all that it started, even if codeman itself is killed and gets no chance to.
//!
//! The watchdog is a shell that waits on a pipe from codeman. A line on that pipe tells it to exit. If the pipe closes
//! without one, codeman has died, and the shell starts codeman once more, with `FLAG`, to end the processes.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};

use super::child::spawn_in_new_session;
use super::own_program;
use super::terminate::ProcessFamily;
use crate::time::Timestamp;

/// The first argument of the codeman that a watchdog starts. The leader's pid and the mark follow it.
pub const FLAG: &str = "--end-processes";

/// The variable by which a child's processes are known, wherever they go.
pub const MARK: &str = "CODEMAN_PROCESS_MARK";

/// A value for `MARK` that no other child gets.
pub fn new_mark() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let (now, count) = (Timestamp::now(), COUNT.fetch_add(1, Ordering::Relaxed));
    format!("{}-{}-{count}", std::process::id(), now.as_second())
}

pub struct Watchdog(Child);

impl Watchdog {
    /// `mark` is the value of `MARK` in the leader's environment.
    pub fn start(leader: u32, mark: &str) -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", r#"read -r line || exec "$@""#, "watchdog"])
            .arg(own_program()?)
            .args([FLAG, &leader.to_string(), mark])
            // If this codeman works for an outer run, the watchdog has to outlive the end of that run's agent.
            .env_remove(MARK)
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let shell = spawn_in_new_session(shell).context("cannot start /bin/sh")?;
        Ok(Self(shell))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(mut pipe) = self.0.stdin.take() {
            // This fails only if the shell has been killed already.
            let _ = pipe.write_all(b"\n");
        }
        ProcessFamily::group(self.0.id()).terminate();
        let _ = self.0.try_wait();
    }
}

pub fn end_processes(leader: u32, mark: &str) {
    ProcessFamily::marked(leader, &format!("{MARK}={mark}")).hang_up_and_terminate();
}

/// What codeman does when it is started with `FLAG`.
pub fn run(leader: &OsStr, mark: &OsStr) -> Result<()> {
    let leader = leader.to_string_lossy().parse().context("not a pid")?;
    end_processes(leader, &mark.to_string_lossy());
    Ok(())
}
