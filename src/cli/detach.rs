//! `codeman run --detach`: starts the same command in a tmux session, and waits until its agent is up.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::output;
use super::reader::SocketArgs;
use crate::report::overview::Run;
use crate::report::status::Health;
use crate::store::inbox::Message;
use crate::supervisor::detach::DetachedSession;
use crate::terminal::Size;
use crate::time::Timestamp;
use crate::verdict::AgentState;

const DEFAULT_SIZE: Size = Size {
    cols: 120,
    rows: 40,
};
const POLL: Duration = Duration::from_millis(100);
const EXPLAIN_WAIT_AFTER: Duration = Duration::from_secs(15);
/// A backlog's checks run before its first agent starts, and may be a whole test suite.
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// `watched` is the target of `--tmux`.
pub fn start(socket: &SocketArgs, watched: Option<&str>, size: Option<Size>) -> Result<ExitCode> {
    let arguments = without_detach(std::env::args_os().collect())?;
    let (size, started_at) = (size.unwrap_or(DEFAULT_SIZE), Timestamp::now());
    let session = DetachedSession::start(&socket.server(), arguments, watched, size)?;
    let mut log = BufReader::new(File::open(session.log()?).context("the run has left no log")?);
    let (began, mut has_explained) = (Instant::now(), false);
    while began.elapsed() < PATIENCE {
        // In this order, a run that has ended has also written its record and its last line.
        let is_open = session.is_open();
        let run = Run::with_pid(session.pid, started_at)?;
        copy_new_lines(&mut log)?;
        let status = run.as_ref().map(Run::status);
        match (run, status) {
            (_, status) if !is_open => {
                return Ok(ExitCode::from(match status.map(|it| it.health) {
                    Some(Health::Finished) => 0,
                    Some(Health::GaveUp) => 1,
                    _ => 2,
                }));
            }
            (Some(run), Some(status)) if status.stop_reason.is_none() => {
                if status.foremost.state == AgentState::Exited && watched.is_none() {
                    return give_up(&session, &run);
                }
                let needs_person = status.health == Health::NeedsPerson;
                if needs_person
                    || !matches!(
                        status.foremost.state,
                        AgentState::Unknown | AgentState::Exited
                    )
                {
                    return announce(&session, &run);
                }
            }
            _ => {}
        }
        if !has_explained && began.elapsed() > EXPLAIN_WAIT_AFTER {
            output::note("the run is still starting; Ctrl-C ends this wait, but not the run");
            has_explained = true;
        }
        std::thread::sleep(POLL);
    }
    bail!(
        "no agent is up after 30 minutes; the run goes on in the tmux session {}",
        session.name
    )
}

/// The arguments after the program's name. The word may also be a prompt or the agent's flag, so the parser decides.
fn without_detach(command_line: Vec<OsString>) -> Result<Vec<OsString>> {
    for at in (0..command_line.len()).filter(|at| command_line[*at] == "--detach") {
        let mut rest = command_line.clone();
        rest.remove(at);
        if let Ok(matches) = super::whole_command().try_get_matches_from(&rest)
            && matches
                .subcommand()
                .is_some_and(|(_, run)| !run.get_flag("detach"))
        {
            return Ok(rest.split_off(1));
        }
    }
    bail!("give --detach once")
}

fn copy_new_lines(log: &mut impl BufRead) -> Result<()> {
    let mut text = Vec::new();
    while log.read_until(b'\n', &mut text)? > 0 {}
    output::relay(&String::from_utf8_lossy(&text));
    Ok(())
}

/// An agent that exits before it has shown a prompt was given a wrong flag, or lacks something. Restarts will not help.
fn give_up(session: &DetachedSession, run: &Run) -> Result<ExitCode> {
    let screen = match run.record.session.jobs.len() {
        1 => session.screen().unwrap_or_default(),
        // The session of several jobs shows none of their agents.
        _ => run.screen(1).unwrap_or_default(),
    };
    run.dir.inbox().post(&Message::Stop)?;
    bail!(
        "the agent exited as it started, so the run is stopped. It showed:\n{}",
        screen.trim()
    )
}

fn announce(session: &DetachedSession, run: &Run) -> Result<ExitCode> {
    let status = run.status();
    session.show_in_status_line(&["attach", "--line", "--run", &status.key])?;
    output::note(format_args!(
        "run {} goes on in the tmux session {}; `codeman attach` shows it, and `codeman ctl stop` ends it",
        status.key, session.name
    ));
    let job = &status.foremost;
    let state = job.state.with_kind(job.kind);
    if job.dialog.is_some() {
        let flags = status.flags_for(job);
        output::note(format_args!(
            "the agent has a dialog open ({state}); `codeman answer {flags}` shows it"
        ));
    } else if job.needs_person || !matches!(job.state, AgentState::Idle | AgentState::Working) {
        output::note(format_args!(
            "the agent's state is {state}; have a look before you leave"
        ));
    }
    Ok(ExitCode::SUCCESS)
}
