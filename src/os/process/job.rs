//! Describing a command, and seeing it through to its end.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::cancel::Cancel;
use super::capture::{Capture, plain_text};
use super::child::{end_of, spawn_in_new_session};
use super::outcome::{End, Outcome};
use super::pipes::{OutputPipe, Pipes};
use super::terminate::ProcessFamily;
use super::watchdog::{self, Watchdog};
use crate::os::files;
use crate::os::folder::canonical_dir;
use crate::settings::allowlist::{Allowlist, command_text};
use crate::time::Period;

const PAGERS: [&str; 5] = [
    "PAGER",
    "GIT_PAGER",
    "GH_PAGER",
    "JJ_PAGER",
    "SYSTEMD_PAGER",
];
const MAX_STDOUT_BYTES: usize = 256 << 10;

/// The longest time before an exit, a deadline or a cancellation is noticed.
const TICK: Duration = Duration::from_millis(25);
/// For a filter that the command left behind, as in `exec > >(tee log)`, to pass on what it holds.
const LINGER: Duration = Duration::from_millis(200);

const DENIED: u8 = 2;
const TIMED_OUT: u8 = 124;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// What becomes of a line of a separate stdout.
pub enum LineFate {
    Dropped,
    Kept,
    /// It is kept, and the command is ended as if it had been cancelled.
    Last,
}

type Sieve = fn(&[u8]) -> LineFate;

/// The part of a separate stdout that is kept.
#[derive(Default)]
struct KeptStdout {
    bytes: Vec<u8>,
    open_line: Vec<u8>,
    has_last_line: bool,
}

impl KeptStdout {
    fn add(&mut self, bytes: &[u8], sieve: Option<Sieve>) {
        let Some(sieve) = sieve else {
            return add_bounded(&mut self.bytes, bytes);
        };
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            add_bounded(&mut self.open_line, part);
            if part.ends_with(b"\n") {
                self.close_line(sieve);
            }
        }
    }

    fn close_line(&mut self, sieve: Sieve) {
        let line = std::mem::take(&mut self.open_line);
        if line.len() > MAX_STDOUT_BYTES {
            return;
        }
        match sieve(&line) {
            LineFate::Dropped => return,
            LineFate::Kept => {}
            LineFate::Last => self.has_last_line = true,
        }
        add_bounded(&mut self.bytes, &line);
    }
}

fn add_bounded(kept: &mut Vec<u8>, bytes: &[u8]) {
    if kept.len() <= MAX_STDOUT_BYTES {
        kept.extend(bytes);
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    argv: Vec<String>,
    /// What the allowlist judges.
    text: String,
    dir: Option<PathBuf>,
    env: Vec<(OsString, OsString)>,
    inherits_env: bool,
    stdin: Vec<u8>,
    timeout: Period,
    allow: Option<Allowlist>,
    cancel: Cancel,
    separate_stdout: bool,
    sieve: Option<Sieve>,
    keep_background: bool,
    ends_with_codeman: bool,
}

impl Job {
    pub const DEFAULT_TIMEOUT: Period = Period::minutes(60);

    pub fn new(argv: &[String]) -> Self {
        Self {
            argv: argv.to_vec(),
            text: command_text(argv),
            dir: None,
            env: Vec::new(),
            inherits_env: true,
            stdin: Vec::new(),
            timeout: Self::DEFAULT_TIMEOUT,
            allow: None,
            cancel: Cancel::default(),
            separate_stdout: false,
            sieve: None,
            keep_background: false,
            ends_with_codeman: false,
        }
    }

    pub fn shell(script: &str) -> Self {
        Self {
            text: script.into(),
            ..Self::new(&["/bin/sh", "-c", "--", script, "sh"].map(String::from))
        }
    }

    /// Has the allowlist judge this text, from which the command was made.
    pub fn judged_as(self, text: &str) -> Self {
        Self {
            text: text.into(),
            ..self
        }
    }

    pub fn dir(self, dir: impl AsRef<Path>) -> Self {
        Self {
            dir: Some(dir.as_ref().into()),
            ..self
        }
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// The command gets only the variables that are set with `env`.
    pub fn without_own_env(mut self) -> Self {
        self.inherits_env = false;
        self
    }

    /// What the command reads before its end of file. It need not read it.
    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            stdin: bytes.into(),
            ..self
        }
    }

    pub fn timeout(self, timeout: Period) -> Self {
        Self { timeout, ..self }
    }

    /// `None` allows everything.
    pub fn allow(self, allowlist: Option<&Allowlist>) -> Self {
        Self {
            allow: allowlist.cloned(),
            ..self
        }
    }

    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Puts the first 256 KiB of stdout in `Outcome::stdout`, and only stderr in `output`.
    pub fn separate_stdout(self) -> Self {
        Self {
            separate_stdout: true,
            ..self
        }
    }

    /// Decides on each line of a separate stdout as it comes. One that is too long to be kept is dropped.
    pub fn sieve(mut self, sieve: Sieve) -> Self {
        self.sieve = Some(sieve);
        self
    }

    /// Spares what the command leaves running when it ends by itself.
    pub fn keep_background(self) -> Self {
        Self {
            keep_background: true,
            ..self
        }
    }

    /// Ends the command even if codeman is killed, since nothing would keep its time limit any more.
    /// Git is not run like this, because it is better left to finish what it writes.
    pub fn ends_with_codeman(mut self) -> Self {
        self.ends_with_codeman = true;
        self
    }

    /// Whether `run` would get as far as starting the command.
    pub fn is_admitted(&self) -> bool {
        self.admit().is_ok()
    }

    /// Blocks until the command has ended, which is at most a few seconds after its time-out.
    pub fn run(&self) -> Outcome {
        match self.admit().and_then(|dir| self.start(&dir)) {
            Ok((child, pipes)) => self.supervise(child, pipes),
            Err((end, exit_code)) => Outcome::silent(end, exit_code),
        }
    }

    /// The canonical folder to run in, so that the one that is judged is the one that is used.
    fn admit(&self) -> Result<PathBuf, (End, u8)> {
        let dir = self.dir.as_deref().unwrap_or(Path::new("."));
        let dir = canonical_dir(dir)
            .map_err(|error| (End::NotStarted(format!("{error:#}")), CANNOT_RUN))?;
        if let Some(allowlist) = &self.allow {
            allowlist
                .check(&dir, &self.text)
                .map_err(|denial| (End::Denied(denial), DENIED))?;
        }
        if self.cancel.is_cancelled() {
            Err((End::Cancelled, self.cancel.exit_code()))
        } else {
            Ok(dir)
        }
    }

    fn start(&self, dir: &Path) -> Result<(Child, Pipes<'_>), (End, u8)> {
        let Some((program, arguments)) = self.argv.split_first() else {
            return Err((End::NotStarted("the command is empty".into()), NOT_FOUND));
        };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(dir);
        if !self.inherits_env {
            command.env_clear();
        }
        command
            .envs(self.env.clone())
            .envs(PAGERS.map(|name| (name, "cat")));
        if self.dir.is_some() {
            command.env("PWD", dir);
        }
        let pipes = Pipes::attach(&mut command, &self.stdin, self.separate_stdout);
        pipes
            .and_then(|pipes| Ok((spawn_in_new_session(command)?, pipes)))
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => (
                    End::NotStarted(format!(
                        "{program:?} was not found; check its name and PATH"
                    )),
                    NOT_FOUND,
                ),
                _ => (End::NotStarted(format!("{program:?}: {error}")), CANNOT_RUN),
            })
    }

    fn supervise(&self, mut child: Child, mut pipes: Pipes) -> Outcome {
        let started = Instant::now();
        // The command is known by its session, so it need not carry the mark.
        let _watchdog =
            (self.ends_with_codeman).then(|| Watchdog::start(child.id(), &watchdog::new_mark()));
        let mut capture = Capture::new(|| files::state_dir("output"));
        let stdout = RefCell::new(KeptStdout::default());
        let must_end = || self.cancel.is_cancelled() || stdout.borrow().has_last_line;
        let mut receive = |stream, bytes: &[u8]| match stream {
            OutputPipe::Output => capture.add(bytes),
            OutputPipe::SeparateStdout => stdout.borrow_mut().add(bytes, self.sieve),
        };
        let mut pump_until = |limit: Duration, done: &mut dyn FnMut(&Pipes) -> bool| {
            let deadline = Instant::now() + limit;
            // An exit follows its end of file closely, so look often at first.
            let mut nap = TICK / 256;
            while !done(&pipes) && Instant::now() < deadline {
                nap = if pipes.are_drained() {
                    TICK.min(nap * 2)
                } else {
                    nap
                };
                pipes.pump(if pipes.are_drained() { nap } else { TICK }, &mut receive);
            }
        };

        pump_until(self.timeout.into(), &mut |_| {
            end_of(&mut child).is_some() || must_end()
        });
        let own_end = end_of(&mut child);
        let ended_itself = own_end.is_some();
        let end = own_end.unwrap_or(if must_end() {
            End::Cancelled
        } else {
            End::Timeout
        });
        if ended_itself {
            pump_until(LINGER, &mut |pipes| pipes.are_drained());
        }
        if !(ended_itself && self.keep_background) {
            ProcessFamily::group(child.id()).terminate_with(&mut |nap| {
                pipes.pump(nap, &mut receive);
            });
            // This collects the exit status, so that no zombie is left.
            end_of(&mut child);
        }
        // Counted in reads, not in time, so that a busy machine loses nothing. No pipe holds more than these take.
        for _ in 0..32 {
            if pipes.pump(Duration::ZERO, &mut receive) == 0 {
                break;
            }
        }

        let exit_code = match end {
            End::Exit(code) => code as u8,
            End::Signal(number) => 128 | number as u8,
            End::Timeout => TIMED_OUT,
            End::Cancelled => self.cancel.exit_code(),
            End::NotStarted(_) | End::Denied(_) => CANNOT_RUN,
        };
        let mut outcome = Outcome::silent(end, exit_code);
        capture.finish(&mut outcome);
        let mut stdout = stdout.into_inner();
        if let Some(sieve) = self.sieve {
            stdout.close_line(sieve);
        }
        let stdout = stdout.bytes;
        outcome.stdout_truncated = stdout.len() > MAX_STDOUT_BYTES;
        outcome.stdout = plain_text(&stdout[..stdout.len().min(MAX_STDOUT_BYTES)]);
        outcome.duration = Period::millis(started.elapsed().as_millis() as u64);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_input_comes_back_on_a_separate_stdout() {
        let input = "line\n".repeat(40_000);
        let outcome = Job::shell("echo warning >&2; /bin/cat")
            .stdin(input.clone())
            .separate_stdout()
            .run();
        assert!(outcome.succeeded() && outcome.stdout == input && !outcome.stdout_truncated);
        assert_eq!(outcome.output, "warning\n");
    }

    #[test]
    fn a_separate_stdout_is_bounded() {
        let outcome = Job::shell("/bin/cat")
            .stdin(vec![b'x'; 4 << 20])
            .separate_stdout()
            .run();
        assert_eq!(
            (outcome.stdout.len(), outcome.stdout_truncated),
            (MAX_STDOUT_BYTES, true)
        );
    }

    #[test]
    fn input_that_is_never_read_holds_nothing_up() {
        let job = |script| Job::shell(script).stdin(vec![b'x'; 4 << 20]);
        assert_eq!(job("exit 3").run().end, End::Exit(3));
        assert_eq!(
            job("exec /bin/sleep 600")
                .timeout(Period::millis(50))
                .run()
                .end,
            End::Timeout
        );
    }

    #[test]
    fn a_cancelled_job_starts_nothing() {
        let (dir, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        cancel.cancel();
        assert_eq!(
            Job::shell(": >ran").dir(&dir).cancel(cancel).run().end,
            End::Cancelled
        );
        assert!(!dir.path().join("ran").exists());
    }

    #[test]
    fn the_last_word_on_a_variable_wins_but_pagers_stay_off() {
        let job = Job::shell("echo $B $PAGER").env("B", "2");
        assert_eq!(job.env("PAGER", "less").run().output, "2 cat\n");
    }

    #[test]
    fn an_empty_command_is_not_started() {
        assert!(matches!(Job::new(&[]).run().end, End::NotStarted(_)));
    }
}
