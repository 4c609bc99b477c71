//! What an agent's process says about where its files are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::agent::identity::CommandLine;
use crate::agent::program::Program;
use crate::os::process::table;

pub struct ProcessDetails {
    pub pid: u32,
    pub argv: Vec<String>,
    pub dir: PathBuf,
    /// `NAME=VALUE`, each. Empty if it cannot be read.
    pub environment: Vec<OsString>,
    pub started: SystemTime,
}

/// `dir` stands in for the process's folder where the system does not give that.
pub fn details(pid: u32, dir: &Path) -> Option<ProcessDetails> {
    let (mut system, id) = (System::new(), Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
    let process = system.process(id)?;
    Some(ProcessDetails {
        pid,
        argv: table::arguments(pid),
        dir: process.cwd().unwrap_or(dir).into(),
        environment: process.environ().to_vec(),
        started: SystemTime::UNIX_EPOCH + Duration::from_secs(process.start_time()),
    })
}

pub fn working_folder(pid: u32, dir: &Path) -> Option<PathBuf> {
    Some(details(pid, dir)?.dir)
}

/// Whether the same agent runs in the same folder on another terminal.
pub fn has_twin(agent: &ProcessDetails, program: &Program) -> bool {
    let own_terminal = table::standard_input(agent.pid);
    let own_session = table::get(agent.pid).map(|process| process.session);
    let is_elsewhere = |pid, session| match table::standard_input(pid) {
        Some(path) => path.starts_with("/dev/pts") && Some(&path) != own_terminal.as_ref(),
        // Only Linux names a process's terminal, but each terminal has a session of its own.
        None => Some(session) != own_session,
    };
    table::all().iter().any(|other| {
        table::folder(other.pid).as_ref() == Some(&agent.dir)
            && is_elsewhere(other.pid, other.session)
            && CommandLine(&table::arguments(other.pid))
                .runs(&program.names)
                .is_some()
    })
}
