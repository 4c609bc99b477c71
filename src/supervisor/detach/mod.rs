//! A run in a tmux session of its own, so that it outlives the terminal that started it.
//!
//! A new tmux session gets the environment of the tmux server, which may be days old, and its command line is visible
//! to every user. So the *caller* writes its arguments, folder and environment to a private file, and the session
//! starts `codeman --detached FILE`. That process removes the file and replaces itself with the real command. The
//! run's pid is therefore the pid of the pane.
//!
//! The state folder's `detached` holds two entries for each such pid: `PID.log` is the run's stderr, and `PID.socket`
//! is a link to the socket of its tmux server.

mod viewer;

pub use viewer::TmuxViewer;

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use self::viewer::tmux;
use crate::os::files;
use crate::os::process::own_program;
use crate::pane::Server;
use crate::report::status::RunStatus;
use crate::terminal::Size;

/// The first argument of the process that tmux starts.
pub const FLAG: &str = "--detached";

const NO_TMUX: &str = "--detach needs tmux, which is not on the PATH; install it with `apt install tmux`, \
    `dnf install tmux` or `brew install tmux`";
/// These describe the terminal, so they come from the new pane and not from the caller.
const TERMINAL_VARIABLES: [&str; 7] = [
    "TERM",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "COLUMNS",
    "LINES",
    "TMUX",
    "TMUX_PANE",
];
const LOGS_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_SESSIONS_PER_NAME: u32 = 100;

/// What the caller passes to the process in the new session.
#[derive(Serialize, Deserialize)]
struct Invocation {
    arguments: Vec<OsString>,
    dir: OsString,
    env: Vec<(OsString, OsString)>,
}

/// The tmux session of a detached run.
pub struct DetachedSession {
    server: Server,
    /// Like `$3`.
    id: String,
    pub name: String,
    /// The run's process.
    pub pid: u32,
}

impl DetachedSession {
    /// Starts codeman with these arguments. `watched` is the target of `run --tmux`.
    pub fn start(
        server: &Server,
        arguments: Vec<OsString>,
        watched: Option<&str>,
        size: Size,
    ) -> Result<Self> {
        server.version().map_err(|_| anyhow!(NO_TMUX))?;
        let here = std::env::current_dir().context("the current folder is gone")?;
        let invocation = Invocation {
            arguments,
            dir: here.clone().into(),
            env: environment(server, watched)?,
        };
        let folder = files::state_dir("detached")?;
        remove_old_entries(&folder);
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&serde_json::to_vec(&invocation)?)
            .with_context(|| format!("cannot write in {}", folder.display()))?;

        let session = Self::create(server, &session_name(&here), file.path(), size)?;
        // The new process removes the file once it has read it. It holds secrets, so it goes in any case.
        let deadline = std::time::Instant::now() + Duration::from_secs(60);
        while file.path().exists() {
            if !session.is_open() && file.path().exists() || std::time::Instant::now() > deadline {
                bail!(
                    "tmux made the session {}, but did not start codeman in it",
                    session.name
                );
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(session)
    }

    fn create(server: &Server, stem: &str, invocation: &Path, size: Size) -> Result<Self> {
        let program = own_program()?;
        let (program, invocation) = (utf8(&program)?, utf8(invocation)?);
        let (cols, rows) = (size.cols.to_string(), size.rows.to_string());
        for number in 1..=MAX_SESSIONS_PER_NAME {
            let name = match number {
                1 => stem.to_owned(),
                _ => format!("{stem}-{number}"),
            };
            let format = "#{pane_pid} #{session_id} #{socket_path}";
            let mut command = vec!["new-session", "-d", "-s", &name, "-x", &cols, "-y", &rows];
            command.extend(["-P", "-F", format, program, FLAG, invocation]);
            // The user's own options could end the session at once, or keep it after the run.
            let target = format!("={name}:");
            command.extend([
                ";",
                "set-option",
                "-t",
                &target,
                "destroy-unattached",
                "off",
            ]);
            command.extend([
                ";",
                "set-option",
                "-w",
                "-t",
                &target,
                "remain-on-exit",
                "off",
            ]);
            let answer = match server.run(&command)? {
                Ok(answer) => String::from_utf8_lossy(&answer).into_owned(),
                Err(complaint) if complaint.starts_with("duplicate session") => continue,
                Err(complaint) => bail!("tmux cannot make a session: {complaint}"),
            };
            let [pid, id, socket] = answer.trim_end().splitn(3, ' ').collect::<Vec<_>>()[..] else {
                bail!("tmux cannot make a session: it answered {answer:?}");
            };
            let (pid, socket) = (pid.parse()?, std::path::absolute(socket)?);
            let link = entry(pid, "socket")?;
            // An earlier run may have had the same pid.
            let _ = std::fs::remove_file(&link);
            std::os::unix::fs::symlink(&socket, &link)
                .with_context(|| format!("cannot write {}", link.display()))?;
            return Ok(Self {
                server: Server {
                    socket: Some(socket.into()),
                },
                id: id.into(),
                name,
                pid,
            });
        }
        bail!("there are {MAX_SESSIONS_PER_NAME} tmux sessions named {stem} already")
    }

    /// The session of the live run with this pid, if that run was detached.
    fn of(pid: u32) -> Option<Self> {
        let socket = entry(pid, "socket").ok()?.read_link().ok()?;
        let server = Server {
            socket: Some(socket.into()),
        };
        let format = "#{pane_pid} #{session_id} #{session_name}";
        let panes = tmux(&server, &["list-panes", "-a", "-F", format]).ok()?;
        let prefix = format!("{pid} ");
        let found = panes.lines().find_map(|line| line.strip_prefix(&prefix))?;
        let (id, name) = found.split_once(' ')?;
        Some(Self {
            server,
            id: id.into(),
            name: name.into(),
            pid,
        })
    }

    /// The session closes when the run's process ends.
    pub fn is_open(&self) -> bool {
        tmux(&self.server, &["has-session", "-t", &self.id]).is_ok()
    }

    /// The file that holds the run's stderr.
    pub fn log(&self) -> Result<PathBuf> {
        entry(self.pid, "log")
    }

    /// What the session shows now.
    pub fn screen(&self) -> Result<String> {
        tmux(&self.server, &["capture-pane", "-p", "-J", "-t", &self.id])
    }

    /// Makes the session's status line show what codeman prints for these arguments, and the keys that leave it.
    pub fn show_in_status_line(&self, arguments: &[&str]) -> Result<()> {
        // tmux runs the command with the server's environment, in which the run's state might not be found.
        let mut words = vec!["env".to_owned()];
        for name in ["HOME", "XDG_STATE_HOME", "TZ"] {
            match std::env::var(name) {
                Ok(value) => words.push(format!("{name}={value}")),
                Err(_) => words.insert(1, format!("-u{name}")),
            }
        }
        words.push(utf8(&own_program()?)?.into());
        words.extend(arguments.iter().map(|word| word.to_string()));
        let command = shlex::try_join(words.iter().map(String::as_str))?;
        let leave = "#{?client_last_session,#{prefix} L,#{prefix} d} leaves";
        let line = format!(" {leave} | #(#{{@codeman-line}})");
        // The command is in an option of its own, so that tmux takes no character of a path for a format.
        for (name, value) in [
            ("@codeman-line", command.as_str()),
            ("status", "on"),
            ("status-interval", "2"),
            ("status-format[0]", &line),
        ] {
            tmux(&self.server, &["set-option", "-t", &self.id, name, value])?;
        }
        Ok(())
    }
}

/// The tmux pane that shows a live run's agent, if there is one. The agents of several jobs have none.
pub fn viewer_of(run: &RunStatus, server: &Server) -> Option<TmuxViewer> {
    let session = DetachedSession::of(run.pid);
    let server = session.as_ref().map_or(server, |it| &it.server);
    TmuxViewer::of_watched_pane(server, &run.id).or_else(|| {
        let session = session.as_ref().filter(|_| run.jobs.len() == 1)?;
        Some(TmuxViewer::of_own_session(&session.server, &session.id))
    })
}

/// The part of the process that tmux starts. It returns only if it could not become the run.
pub fn become_run(invocation: &Path) -> Result<std::convert::Infallible> {
    let Invocation {
        arguments,
        dir,
        env,
    } = serde_json::from_slice(&std::fs::read(invocation)?)?;
    let log = invocation.with_file_name(format!("{}.log", std::process::id()));
    rustix::stdio::dup2_stderr(files::private().truncate(true).open(log)?)?;
    std::fs::remove_file(invocation)?;
    let terminal = TERMINAL_VARIABLES
        .iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    let error = Command::new(own_program()?)
        .args(arguments)
        .current_dir(dir)
        .env_clear()
        .envs(terminal)
        .envs(env)
        .exec();
    Err(anyhow!(error).context("cannot start the run"))
}

fn environment(server: &Server, watched: Option<&str>) -> Result<Vec<(OsString, OsString)>> {
    let mut env: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| !TERMINAL_VARIABLES.iter().any(|it| name == it))
        .collect();
    // tmux reads a target such as `0` or `:1` relative to the current pane, which must not become the new one.
    if let Some(target) = watched {
        let pane = match std::env::var("TMUX_PANE") {
            Ok(pane) => pane,
            Err(_) => tmux(
                server,
                &["display-message", "-p", "-t", target, "#{pane_id}"],
            )?,
        };
        env.push(("TMUX_PANE".into(), pane.trim_end().into()));
    }
    Ok(env)
}

/// Like `codeman-shop`, for a run in the folder `shop`.
fn session_name(dir: &Path) -> String {
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name: String = folder.chars().take(30).map(plain).collect();
    format!("codeman-{name}").trim_end_matches('-').into()
}

fn entry(pid: u32, extension: &str) -> Result<PathBuf> {
    Ok(files::state_dir("detached")?.join(format!("{pid}.{extension}")))
}

fn remove_old_entries(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        let age = entry
            .metadata()
            .ok()
            .and_then(|it| it.modified().ok()?.elapsed().ok());
        let pid = path.file_stem().and_then(|it| it.to_str()?.parse().ok());
        if age.is_some_and(|age| age > LOGS_KEPT_FOR) && pid.and_then(DetachedSession::of).is_none()
        {
            // What cannot be removed now is tried again at the next start.
            let _ = std::fs::remove_file(path);
        }
    }
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        format!(
            "tmux cannot be given {}, which is not UTF-8",
            path.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_named_after_its_folder_in_characters_that_tmux_keeps() {
        assert_eq!(
            session_name(Path::new("/src/my.shop: #1")),
            "codeman-my-shop---1"
        );
        assert_eq!(session_name(Path::new("/")), "codeman");
    }
}
