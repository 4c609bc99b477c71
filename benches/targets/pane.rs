//! A world with a tmux server of its own.

use anyhow::{Context, Result, ensure};

use crate::meter;
use crate::support::{World, repository};

pub struct Pane(pub World);

impl Pane {
    /// The session is called `agent`.
    pub fn running(world: World, command: &str) -> Result<Self> {
        let start = [
            "-u",
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-s",
            "agent",
            "-x",
            "100",
            "-y",
            "31",
            command,
        ];
        ensure!(
            world
                .command("tmux")
                .args(start)
                .status()
                .context("these rows need tmux")?
                .success(),
            "tmux failed"
        );
        Ok(Self(world))
    }

    pub fn showing(agent: &str, screen: &str) -> Result<Self> {
        Self::running(world_with_screen(agent, screen)?, "cat screen -")
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        let _ = self.0.command("tmux").arg("kill-server").status();
    }
}

/// The recorded screen is in the file `screen`.
pub fn world_with_screen(agent: &str, screen: &str) -> Result<World> {
    let world = meter::world()?;
    std::fs::copy(
        repository(&format!("tests/recordings/{agent}/{screen}.ansi")),
        world.path("work/screen"),
    )?;
    Ok(world)
}
