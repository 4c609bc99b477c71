//! A child and everything that it starts, as one thing to watch and to end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::outcome::End;
use super::table;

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
            Ok(status) => status.and_then(|status| {
                status
                    .code()
                    .map(End::Exit)
                    .or(status.signal().map(End::Signal))
            }),
            Err(error) => Some(End::NotStarted(format!(
                "its exit status was lost; is SIGCHLD ignored? {error}"
            ))),
        }
    }

    pub fn is_gone(&mut self) -> bool {
        self.end().is_some() && test_kill_process_group(Pid::from_child(&self.0)).is_err()
    }

    /// Like `is_gone`, but on Linux it does not count zombies, which a container may collect late or never.
    pub fn is_dead(&mut self) -> bool {
        self.is_gone()
            || self.end().is_some() && !table::all().iter().any(|it| it.group == self.0.id())
    }

    pub fn signal(&self, signal: Signal) {
        // It fails only if nobody is left whom we may signal.
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}
