//! A child and everything that it starts, as one thing to watch and to end.

use std::fs::DirEntry;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::End;

pub struct Group(Child);

impl Group {
    /// A whole session, not just a group: with no controlling terminal, a password prompt fails at once,
    /// where a background group could write over the user's screen and would stop at its first read.
    pub fn start(mut command: Command) -> io::Result<Self> {
        ProcessSession.pre_spawn(&mut command, &CommandWrap::with_new("", |_| {}))?;
        command.spawn().map(Self)
    }

    /// How the command itself ended, once it has.
    pub fn end(&mut self) -> Option<End> {
        match self.0.try_wait() {
            Ok(status) => status.and_then(|status| status.code().map(End::Exit).or(status.signal().map(End::Signal))),
            Err(error) => Some(End::NotStarted(format!("its exit status was lost; is SIGCHLD ignored? {error}"))),
        }
    }

    pub fn is_gone(&mut self) -> bool {
        self.end().is_some() && test_kill_process_group(Pid::from_child(&self.0)).is_err()
    }

    /// Like `is_gone`, but on Linux it does not count zombies, which a container may collect late or never.
    pub fn is_dead(&mut self) -> bool {
        let group = self.0.id().to_string();
        let is_member = |process: DirEntry| {
            std::fs::read(process.path().join("stat"))
                .is_ok_and(|stat| lives_in(&String::from_utf8_lossy(&stat), &group))
        };
        let none_lives = || std::fs::read_dir("/proc").is_ok_and(|all| !all.flatten().any(is_member));
        self.is_gone() || (cfg!(target_os = "linux") && self.end().is_some() && none_lives())
    }

    pub fn signal(&self, signal: Signal) {
        // It fails only if nobody is left whom we may signal.
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}

/// `stat` is `PID (NAME) STATE PARENT GROUP ...`, and a name may hold anything.
fn lives_in(stat: &str, group: &str) -> bool {
    let mut fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.next() != Some("Z") && fields.nth(1) == Some(group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_member_counts() {
        assert!(lives_in("12 (a) Z 1 7) S 1 40 40", "40"));
        assert!(!lives_in("12 (sleep) Z 1 40 40", "40") && !lives_in("12 (sleep) S 40 41 40", "40"));
    }
}
