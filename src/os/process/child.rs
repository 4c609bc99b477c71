//! Starting a child away from our terminal, and learning how it ended.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};

use super::outcome::End;

/// The child gets a whole session, and so has no controlling terminal. A password prompt then fails at once.
/// In a mere background group it could write over the user's screen, and would stop at its first read.
pub fn spawn_in_new_session(mut command: Command) -> io::Result<Child> {
    ProcessSession.pre_spawn(&mut command, &CommandWrap::with_new("", |_| {}))?;
    command.spawn()
}

/// How the child ended, once it has.
pub fn end_of(child: &mut Child) -> Option<End> {
    match child.try_wait() {
        Ok(status) => {
            let status = status?;
            let signal = status.signal().map(End::Signal);
            status.code().map(End::Exit).or(signal)
        }
        Err(error) => Some(End::NotStarted(format!(
            "its exit status was lost; is SIGCHLD ignored? {error}"
        ))),
    }
}
