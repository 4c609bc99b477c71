//! Running commands on the user's tmux server.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use crate::os::process::ProcessFamily;
use crate::text::one_line;

const PATIENCE: Duration = Duration::from_secs(20);

pub struct Listed {
    pub id: String,
    /// Like `agent:0.1`.
    pub target: String,
    /// The name of the foreground process.
    pub program: String,
}

/// Which tmux server to talk to. By default tmux decides, by `$TMUX`.
#[derive(Clone, Debug, Default)]
pub struct Server {
    /// A name as for `tmux -L`, or with a slash in it a path as for `tmux -S`.
    pub socket: Option<OsString>,
}

impl Server {
    pub fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        // Its own group keeps a Ctrl-C that is meant for codeman from cutting a paste short.
        command.arg("-u").process_group(0);
        if let Some(socket) = &self.socket {
            command
                .arg(if socket.as_encoded_bytes().contains(&b'/') {
                    "-S"
                } else {
                    "-L"
                })
                .arg(socket)
                .env_remove("TMUX");
        }
        command
    }

    /// `Ok(Err)` is tmux's own complaint. This bypasses the guarded runner, which would strip a capture's colours.
    pub fn run(&self, arguments: &[&str]) -> Result<Result<Vec<u8>, String>> {
        log::debug!("tmux {arguments:?}");
        let spawned = self
            .command()
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let client = spawned.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("tmux is not on the PATH; install it, or use `codeman run -- COMMAND`")
            }
            _ => anyhow!("cannot start tmux: {error}"),
        })?;
        let processes = ProcessFamily::group(client.id());
        let (sender, done) = mpsc::channel();
        std::thread::spawn(move || sender.send(client.wait_with_output()));
        let Ok(output) = done.recv_timeout(PATIENCE) else {
            processes.terminate();
            bail!(
                "the tmux server has not answered for {} s; is it stopped?",
                PATIENCE.as_secs()
            );
        };
        let output = output.context("cannot read from tmux")?;
        let complaint = || one_line(&String::from_utf8_lossy(&output.stderr), 300);
        Ok(if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(complaint())
        })
    }

    pub fn version(&self) -> Result<String> {
        let answer = self
            .run(&["-V"])?
            .map_err(|complaint| anyhow!("tmux does not start: {complaint}"))?;
        Ok(one_line(&String::from_utf8_lossy(&answer), 40))
    }

    pub fn panes(&self) -> Result<Result<Vec<Listed>, String>> {
        // A session's name cannot hold a colon.
        let format =
            "#{pane_id}:#{session_name}:#{window_index}.#{pane_index}:#{pane_current_command}";
        let listed = |line: &str| {
            let [id, session, place, program] = line.splitn(4, ':').collect::<Vec<_>>()[..] else {
                return None;
            };
            Some(Listed {
                id: id.into(),
                target: format!("{session}:{place}"),
                program: program.into(),
            })
        };
        let answer = self.run(&["list-panes", "-a", "-F", format])?;
        Ok(answer.map(|lines| {
            String::from_utf8_lossy(&lines)
                .lines()
                .filter_map(listed)
                .collect()
        }))
    }
}
