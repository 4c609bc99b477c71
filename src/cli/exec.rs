//! `codeman exec`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::output;
use super::settings::SettingsArgs;
use crate::os::dir_lock::{self, DirLock, LockRequest};
use crate::os::process::{self, Cancel, End, Job, Outcome};
use crate::settings::allowlist::command_text;
use crate::time::{Period, Timestamp};

const EXAMPLES: &str = "\
Examples:
  codeman exec --timeout 10m -- cargo test
  codeman exec --lock . --shell -- 'make && make check'
  codeman exec --json -- ./deploy | jq -r .end

Exit status: the command's own; 124 after a time-out; 128 + N after signal N;
126 if it cannot run; 127 if it is not found; 2 if it is denied or the lock stays taken.";

/// Run a command with bounded time and output, as codeman runs its own checks
///
/// The command gets no terminal, no input and no pager. When it has ended, its stdout and stderr are printed together,
/// without escapes: at most 15 KiB, which include the end. The `allow` setting may refuse it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// After this long, send TERM to all that it started, and KILL 2s later
    #[arg(long, value_name = "DURATION", default_value_t = Job::DEFAULT_TIMEOUT, value_parser = above_zero)]
    timeout: Period,
    /// Run it in this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Hold this folder, with all above and below it, against other runs and commands
    #[arg(long, value_name = "DIR")]
    lock: Option<PathBuf>,
    /// How long to wait for the lock; 0 tries once
    #[arg(long, value_name = "DURATION", default_value = "1h", requires = "lock")]
    lock_wait: Period,
    /// Take COMMAND as one line for sh
    #[arg(long)]
    shell: bool,
    /// Spare the processes that it leaves behind when it ends by itself
    #[arg(long)]
    keep_background: bool,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

fn above_zero(text: &str) -> Result<Period, String> {
    match text.parse()? {
        Period::ZERO => {
            Err("that leaves no time to run; for no real limit, give a long one such as 30d".into())
        }
        period => Ok(period),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let settings = args.settings.load()?;
    let cancel = process::cancel_on_signals()?;
    let mut job = args
        .job()?
        .allow(settings.allow.as_ref())
        .cancel(cancel.clone());
    let _lock = match &args.lock {
        // A command that will be refused has no need to queue.
        Some(dir) if job.is_admitted() => {
            let owner = format!(
                "exec-{}-{}",
                std::process::id(),
                Timestamp::now().as_millisecond()
            );
            job = job.env(dir_lock::VARIABLE, dir_lock::variable_with(&owner));
            args.take_lock(dir, &owner, &cancel)?
        }
        _ => None,
    };
    let outcome = job.run();
    output::answer(args.print(&outcome), true)?;
    Ok(outcome.exit_code.into())
}

impl Args {
    fn job(&self) -> Result<Job> {
        let mut job = match (self.shell, self.command.as_slice()) {
            (false, argv) => Job::new(argv),
            (true, [line]) => Job::shell(line),
            (true, _) => bail!("--shell takes the command as one argument; put it in quotes"),
        };
        if let Some(dir) = &self.dir {
            job = job.dir(dir);
        }
        if self.keep_background {
            job = job.keep_background();
        }
        Ok(job.timeout(self.timeout).ends_with_codeman())
    }

    /// `None` if the wait was cancelled, in which case the job will not start.
    fn take_lock(&self, dir: &Path, owner: &str, cancel: &Cancel) -> Result<Option<DirLock>> {
        let acquire = |patience| {
            let request = LockRequest {
                owner: owner.into(),
                label: format!("exec {}", command_text(&self.command)),
            };
            dir_lock::acquire(dir, request, &dir_lock::entered_owners(), patience, cancel)
        };
        let mut attempt = acquire(Period::ZERO)?;
        if let Err(holder) = &attempt
            && self.lock_wait > Period::ZERO
        {
            output::note(format_args!("{holder}; waiting up to {}", self.lock_wait));
            attempt = acquire(self.lock_wait)?;
        }
        match attempt {
            Err(holder) if !cancel.is_cancelled() => {
                bail!(
                    "{holder}; raise --lock-wait, or take the lock away with `codeman locks --force DIR`"
                )
            }
            attempt => Ok(attempt.ok()),
        }
    }

    fn print(&self, outcome: &Outcome) -> Result<()> {
        let printed = if self.json {
            output::json(outcome)
        } else {
            output::trusted(&outcome.output)
        };
        match &outcome.end {
            End::Exit(_) => {}
            End::Timeout => output::note(format_args!(
                "timed out after {}; --timeout allows longer",
                self.timeout
            )),
            End::NotStarted(_) if !self.shell && self.command[0].contains(' ') => {
                output::note(format_args!(
                    "{}; a line for the shell needs --shell",
                    outcome.end
                ));
            }
            end => output::note(end),
        }
        printed
    }
}
