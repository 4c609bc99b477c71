//! A world of its own for each test, so that nothing can reach a real agent, tmux server or home folder.

pub mod acme;
pub mod background;
pub mod rig;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_codeman");

/// The only programs on a test's PATH, besides codeman and its own scripts.
const TOOLS: &[&str] = &[
    "sh", "bash", "cat", "sleep", "head", "tail", "yes", "seq", "env", "printf", "test", "touch",
    "grep", "git", "tmux",
];

pub struct World {
    dir: tempfile::TempDir,
}

impl World {
    pub fn new() -> Self {
        let world = Self {
            dir: tempfile::tempdir().unwrap(),
        };
        for dir in ["bin", "home", "work", "tmp"] {
            std::fs::create_dir(world.path(dir)).unwrap();
        }
        std::os::unix::fs::symlink(BINARY, world.path("bin/codeman")).unwrap();
        TOOLS.iter().for_each(|tool| world.allow(tool));
        world
    }

    /// Puts one more of the system's programs on the PATH. `TEST_TMUX` names another build of tmux.
    pub fn allow(&self, tool: &str) {
        let dirs = ["/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin"];
        let chosen = std::env::var_os("TEST_TMUX")
            .filter(|_| tool == "tmux")
            .map(PathBuf::from);
        if let Some(found) = chosen.or(dirs
            .iter()
            .map(|dir| Path::new(dir).join(tool))
            .find(|path| path.exists()))
        {
            std::os::unix::fs::symlink(found, self.path("bin").join(tool)).unwrap();
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Puts a shell script on the PATH.
    pub fn script(&self, name: &str, body: &str) {
        // Written by a child: a file that this process has open for writing, in any thread, cannot be run.
        let path = self.path("bin").join(name);
        let copy = Command::new("/bin/cp")
            .arg(self.write("tmp/script", format!("#!/bin/sh\n{body}\n")))
            .arg(&path)
            .status();
        assert!(copy.unwrap().success());
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// A program from the world's PATH, started in its `work` folder.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.path("bin").join(program));
        command.env_clear().current_dir(self.path("work"));
        command
            .env("PATH", self.path("bin"))
            .env("HOME", self.path("home"))
            .env("TZ", "UTC")
            .env("LANG", "C.UTF-8");
        command
            .env("TMUX_TMPDIR", self.path("tmp"))
            .env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn codeman(&self, arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Answer {
        let mut command = assert_cmd::Command::from_std(self.command("codeman"));
        command
            .args(arguments)
            .write_stdin(stdin)
            .timeout(std::time::Duration::from_secs(120))
            .output()
            .unwrap()
            .into()
    }
}

#[derive(Debug)]
pub struct Answer {
    /// -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Answer {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert!(
            self.code == 2 && self.stderr.contains(cause),
            "expected exit 2 with {cause:?}: {self:?}"
        );
    }
}

/// A file or folder of this repository.
pub fn repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{text}"))
            .1;
    }
}

/// The text of a file in `tests/recordings`.
pub fn recording(name: &str) -> String {
    std::fs::read_to_string(repository("tests/recordings").join(name)).unwrap()
}

/// The first command in the README's shell blocks that starts with these words, with all of its lines.
pub fn readme_command(start: &str) -> String {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let mut lines = readme.lines().skip_while(|line| !line.starts_with(start));
    let first = lines
        .next()
        .unwrap_or_else(|| panic!("the README has no {start:?}"));
    let rest = lines.take_while(|line| line.starts_with(' ') || line.starts_with("do "));
    [first]
        .into_iter()
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
}
