//! Shows a tmux session or pane to the person who called `attach`, from inside tmux or from outside it.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::os::run_id;
use crate::pane::Server;

pub struct TmuxViewer {
    /// Named by the path of its socket.
    server: Server,
    target: String,
    /// codeman changes options only of a session that it has made.
    is_own_session: bool,
}

impl TmuxViewer {
    pub(super) fn of_own_session(server: &Server, id: &str) -> Self {
        Self {
            server: server.clone(),
            target: id.into(),
            is_own_session: true,
        }
    }

    /// The pane that the run with this id watches, if it is on this server.
    pub fn of_watched_pane(server: &Server, run: &str) -> Option<Self> {
        let format = "#{pane_id} #{pid} #{socket_path}";
        let panes = tmux(server, &["list-panes", "-a", "-F", format]).ok()?;
        panes.lines().find_map(|line| {
            let [pane, pid, socket] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            (run_id::for_pane(socket, pid, pane) == run).then(|| Self {
                server: Server {
                    socket: Some(socket.into()),
                },
                target: pane.into(),
                is_own_session: false,
            })
        })
    }

    /// Inside tmux on the same server, this moves the person's client and returns at once. Elsewhere it returns when
    /// they leave, or when the session ends.
    pub fn show(&self) -> Result<()> {
        let is_inside = self.shares_server_with_caller();
        if self.is_own_session {
            // When the run ends, the person gets back what they had before: another session, or their shell.
            let value = if is_inside { "off" } else { "on" };
            self.tmux("set-option", &["detach-on-destroy", value])?;
        }
        if is_inside {
            tmux(&Server::default(), &["switch-client", "-t", &self.target])?;
            return Ok(());
        }
        ensure!(std::io::stdin().is_terminal(), "attach needs a terminal");
        let status = Command::new("tmux")
            .args(["-u", "-S"])
            .args(&self.server.socket)
            .args(["attach-session", "-t", &self.target])
            .env_remove("TMUX")
            .status()
            .context("cannot start tmux")?;
        if self.tmux("has-session", &[]).is_ok() {
            ensure!(status.success(), "tmux could not attach this terminal");
            if self.is_own_session {
                self.restore_size()?;
            }
        }
        Ok(())
    }

    fn shares_server_with_caller(&self) -> bool {
        let variable = std::env::var("TMUX").unwrap_or_default();
        // `$TMUX` is `SOCKET,PID,SESSION`.
        variable.rsplitn(3, ',').nth(2).map(OsString::from) == self.server.socket
    }

    /// A window keeps the size of its last client. After a look from a phone, that is too small for a night's work.
    fn restore_size(&self) -> Result<()> {
        let answer = self.tmux(
            "display-message",
            &["-p", "#{session_attached}x#{default-size}"],
        )?;
        if let ["0", cols, rows] = answer.trim_end().split('x').collect::<Vec<_>>()[..] {
            self.tmux("resize-window", &["-x", cols, "-y", rows])?;
            // Resizing fixes the size, but the next client should get its own again.
            self.tmux("set-option", &["-wu", "window-size"])?;
        }
        Ok(())
    }

    fn tmux(&self, command: &str, arguments: &[&str]) -> Result<String> {
        tmux(
            &self.server,
            &[&[command, "-t", &self.target], arguments].concat(),
        )
    }
}

/// What a tmux command prints. Its complaint is an error.
pub(super) fn tmux(server: &Server, arguments: &[&str]) -> Result<String> {
    match server.run(arguments)? {
        Ok(answer) => Ok(String::from_utf8_lossy(&answer).into_owned()),
        Err(complaint) => bail!("tmux: {complaint}"),
    }
}
