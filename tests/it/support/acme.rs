//! A world with the stand-in agent `acme`, its profile, and settings that wait for next to nothing.

use std::ops::Deref;

use serde_json::Value;

use super::background::{Background, eventually};
use super::{World, repository};

const DRIVING: &str = "
version = 1
extends = 'acme'
commands.init = '/init'
typing = { enter_gap = 0, multiline = false }
transcript.completion = 'took ([0-9]+s)'
";
const QUICK: &str = "
completion_confirm = '100ms'
inter_step_delay = 0
init_grace = 0
update_prompt = 'Hand off'
kickstart_prompt = 'Carry on'
";

pub const CYCLE: [&str; 4] = ["Hand off", "/reset", "/init", "Carry on"];

pub struct Acme {
    world: World,
    has_tmux: bool,
}

impl Acme {
    pub fn new() -> Self {
        let world = World::new();
        world.allow("stty");
        world.script(
            "acme",
            &format!(
                "exec bash '{}'",
                repository("tests/fixtures/acme").display()
            ),
        );
        let profile = std::fs::read(repository("tests/formats/profile-v1.toml")).unwrap();
        world.write("home/.config/codeman/profiles/acme.toml", profile);
        world.write("home/.config/codeman/profiles/driving.toml", DRIVING);
        world.write("home/.config/codeman/config.toml", QUICK);
        world.write("home/prompts", "");
        Self {
            world,
            has_tmux: false,
        }
    }

    /// With the agent in the pane `agent` of the world's own tmux server.
    pub fn in_tmux() -> Self {
        let mut acme = Self::new();
        acme.has_tmux = true;
        acme.tmux(&[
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
            "30",
            "acme",
        ]);
        assert_eq!(
            acme.codeman(&["wait", "--tmux", "agent", "--timeout", "60s"], "")
                .stdout,
            "idle\n"
        );
        acme
    }

    #[track_caller]
    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output = self
            .command("tmux")
            .args(arguments)
            .output()
            .expect("this test needs tmux");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn start(&self, arguments: &[&str]) -> Background {
        Background::start(self.command("codeman").args(arguments))
    }

    pub fn prompts(&self) -> Vec<String> {
        self.read("home/prompts")
            .lines()
            .map(String::from)
            .collect()
    }

    /// Of the only run, or null.
    pub fn status(&self) -> Value {
        self.codeman(&["status", "--json"], "").json()[0].clone()
    }

    #[track_caller]
    pub fn await_status(&self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(&format!("{key} is {value}"), || self.status()[key] == value);
    }
}

impl Deref for Acme {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Drop for Acme {
    fn drop(&mut self) {
        if self.has_tmux {
            let _ = self.command("tmux").arg("kill-server").output();
        }
    }
}
