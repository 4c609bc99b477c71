//! Scenes with a real agent, played in the sandbox of `tests/rig`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Answer, BINARY, repository};

const SCENE_SECONDS: u64 = 420;
const INSTALL_SECONDS: u64 = 900;

pub const LATEST: &str = "claude-2.1.358";

pub struct Rig;

impl Rig {
    /// Like `run`, for a scene that must end well. `claude-X+codex-Y` names two agents.
    pub fn play(agent_release: &str, script: &str, arguments: &[&str]) -> Scene {
        let scene = Self::run(agent_release, script, arguments);
        assert_eq!(scene.code, 0);
        scene
    }

    /// Plays `tests/rig/scenes/SCRIPT` under `bash -euo pipefail`, with codeman and the agent on its PATH.
    /// A scene that outlasts its deadline has the code 124.
    fn run(agent_release: &str, script: &str, arguments: &[&str]) -> Scene {
        // npm needs the caller's settings. This step starts neither codeman nor an agent.
        let mut install = sandbox(agent_release);
        install.arg("--install");
        let installed = finish(install, INSTALL_SECONDS);
        assert_eq!(
            installed.code, 0,
            "cannot install {agent_release}: {}",
            installed.stderr
        );

        let dir = tempfile::tempdir().unwrap();
        let mut command = sandbox(agent_release);
        command
            .env_clear()
            .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
            .env("HOME", dir.path());
        command.env("CODEMAN_RIG_CACHE", installed.stdout.trim_end());
        command
            .args(["--bin", BINARY, "--out"])
            .arg(dir.path().join("out"));
        command
            .args([
                "bash",
                "/home/dev/rig/play",
                &SCENE_SECONDS.to_string(),
                script,
            ])
            .args(arguments);
        // The margin is for another test's first install, which holds up every sandbox.
        let Answer {
            code,
            stdout,
            stderr,
        } = finish(command, SCENE_SECONDS + INSTALL_SECONDS);
        Scene {
            code,
            output: stdout + &stderr,
            title: format!("{script} {arguments:?} with {agent_release}"),
            dir,
        }
    }
}

fn sandbox(agent_release: &str) -> Command {
    let mut command = Command::new("/bin/bash");
    command.arg(repository("tests/rig/sandbox"));
    for release in agent_release.split('+') {
        command.args(["--agent", release]);
    }
    command
}

fn finish(command: Command, seconds: u64) -> Answer {
    assert_cmd::Command::from_std(command)
        .timeout(Duration::from_secs(seconds))
        .output()
        .unwrap()
        .into()
}

/// A scene that has ended. If the test fails while this exists, it prints what happened and keeps its files.
pub struct Scene {
    pub code: i32,
    /// Stdout and stderr together.
    pub output: String,
    title: String,
    dir: tempfile::TempDir,
}

/// Something that was typed at the agent and reached the model.
#[derive(Debug, Deserialize)]
pub struct Prompt {
    /// Who asked, such as `codex`.
    pub agent: String,
    pub prompt: String,
    /// The length of the conversation, which drops after a `/clear`.
    pub messages: usize,
    /// Seconds since 1970.
    pub time: f64,
}

impl Scene {
    /// Where a file that the scene wrote to `~/out` is now.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join("out").join(name)
    }

    #[track_caller]
    pub fn file(&self, name: &str) -> String {
        let Some(text) = self.read(name) else {
            panic!("the scene wrote no ~/out/{name}")
        };
        text
    }

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read(self.path(name))
            .ok()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The model's log. The end of the sandbox may have cut its last line short.
    pub fn log(&self) -> Vec<Value> {
        let log = self.read("model.jsonl").unwrap_or_default();
        let lines = log
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'));
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The lines of the log with this `event`, such as `request` or `verifier`.
    pub fn events(&self, event: &str) -> Vec<Value> {
        self.log()
            .into_iter()
            .filter(|line| line["event"] == event)
            .collect()
    }

    /// The first request of each turn. An agent that retries sends it more than once.
    pub fn prompts(&self) -> Vec<Prompt> {
        let first = self
            .events("request")
            .into_iter()
            .filter(|line| line["round"] == 0);
        first
            .map(|line| serde_json::from_value(line).unwrap())
            .collect()
    }

    /// Exactly these prompts arrived, each known by a part of its text.
    #[track_caller]
    pub fn assert_prompts(&self, expected: &[&str]) {
        let prompts: Vec<_> = self.prompts().into_iter().map(|it| it.prompt).collect();
        let are_expected = prompts.len() == expected.len()
            && prompts
                .iter()
                .zip(expected)
                .all(|(it, part)| it.contains(part));
        assert!(are_expected, "expected {expected:?}, got {prompts:.70?}");
    }

    /// The file has these texts, in this order.
    #[track_caller]
    pub fn assert_file(&self, name: &str, parts: &[&str]) {
        super::assert_in_order(&self.file(name), parts);
    }

    pub fn json_lines(&self, name: &str) -> Vec<Value> {
        self.file(name)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn account(&self) -> String {
        let mut account = format!(
            "=== {} ended with {}\n{}",
            self.title,
            self.code,
            last_lines(&self.output)
        );
        let mut files: Vec<_> = self
            .path("")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        files.sort_by_key(|file| file.file_name());
        for name in files
            .iter()
            .map(|file| file.file_name().to_string_lossy().into_owned())
        {
            let _ = write!(
                account,
                "=== ~/out/{name}\n{}",
                last_lines(&self.read(&name).unwrap_or_default())
            );
        }
        account
    }
}

fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.trim_end().lines().collect();
    let shown = |line: &&str| {
        line.chars()
            .take(300)
            .filter(|c| !c.is_control())
            .chain(['\n'])
            .collect::<String>()
    };
    lines[lines.len().saturating_sub(100)..]
        .iter()
        .map(shown)
        .collect()
}

impl Drop for Scene {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.dir.disable_cleanup(true);
            eprintln!(
                "{}=== the files are kept in {}",
                self.account(),
                self.path("").display()
            );
        }
    }
}

#[test]
#[ignore = "needs root, tmux and a real agent from npm"]
fn a_real_agent_works_with_the_scripted_model() {
    let scene = Rig::play(LATEST, "smoke.sh", &["Do it %%run:task"]);
    assert_eq!(scene.output.trim(), "All is well.");
    assert!(scene.file("version").starts_with("codeman "));
    assert!(scene.file("panes.txt").contains("That step is finished."));

    let [first, second] = &scene.prompts()[..] else {
        panic!("expected two prompts")
    };
    assert_eq!(
        (first.prompt.as_str(), second.prompt.as_str()),
        ("Do it %%run:task", "Once more")
    );
    assert!(first.time < second.time && first.messages > 0);
    let requests = scene.events("request");
    let offers =
        |line: &Value, tool: &str| line["tools"].as_array().unwrap().contains(&tool.into());
    assert!(offers(&requests[0], "Edit"));
    assert!(requests[0].get("body").is_none() && requests.last().unwrap()["body"].is_object());

    let verifier = &scene.events("verifier")[0];
    assert!(offers(verifier, "Bash") && !offers(verifier, "Edit"));
    assert!(verifier["body"].to_string().contains("Judge this"));
    assert_eq!(scene.file("inspection"), "inspected\n");
}
