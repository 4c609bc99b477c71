//! `codeman run`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;

use super::reader::{AgentArgs, SocketArgs};
use super::settings::SettingsArgs;
use super::{output, timeline};
use crate::detect::Reader;
use crate::machine::{Host, Notice};
use crate::policy::goal::Goal;
use crate::session::Setup;
use crate::settings::{MAX_JOBS, Night, Settings, Share};
use crate::store::goal_file;
use crate::supervisor::agent_command::{AgentCommand, with_home};
use crate::supervisor::agent_setup::verifier_profile;
use crate::supervisor::launch::{Place, RunPlan};
use crate::supervisor::{Progress, TaskRequest, Work};
use crate::terminal::Size;
use crate::time::{Timestamp, next_occurrence};

/// Keep an agent working through a night: on a prompt, toward a goal, or down a list of tasks
///
/// Exits 0 when it has finished, and 1 when it gave up, the goal is not met or a task is not done. After a crash,
/// the same command resumes the run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman run --tmux agent --until 07:00
  codeman run --prompt 'Make the tests pass' --check 'cargo test' -- claude --permission-mode acceptEdits
  codeman run --tasks TODO.md --check 'cargo test' --jobs 3 --detach -- claude --permission-mode acceptEdits
  codeman run --goal goal.toml --reserve 20% --fallback codex -- claude --permission-mode acceptEdits
  codeman run --config night.toml
  codeman run --tmux agent --dry-run")]
pub struct Args {
    /// Watch the agent in this tmux pane, and leave it running
    #[arg(long, value_name = "TARGET", conflicts_with = "command")]
    tmux: Option<String>,
    /// Start this agent in a terminal of codeman's own, and end it with the run
    #[arg(last = true)]
    command: Vec<String>,
    /// The task; it is the first prompt, and every kickstart restates it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Work toward this goal until it is verified
    #[arg(long, value_name = "FILE")]
    goal: Option<PathBuf>,
    /// A shell command that must exit 0: with --prompt it makes a goal, and with --tasks it holds for every task
    #[arg(long = "check", value_name = "COMMAND")]
    checks: Vec<String>,
    /// Work through the tasks in this file, or folder of goal files, and commit each when it is verified
    #[arg(long, value_name = "FILE", conflicts_with_all = ["prompt", "goal", "dry_run"])]
    tasks: Option<PathBuf>,
    /// Take only the tasks with these ids
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Work on this many tasks at once, each in a git worktree [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_JOBS)))]
    jobs: Option<u8>,
    /// Leave each task on a branch of its own, and do not move yours
    #[arg(long)]
    branches: bool,
    /// Begin with the tasks even if the shared checks already fail
    #[arg(long)]
    despite_failing_checks: bool,
    /// Leave this share of each quota window unused, like 20%
    #[arg(long, value_name = "PERCENT")]
    reserve: Option<Share>,
    /// The agent to carry on with while the one before is limited; repeat it for more
    #[arg(long = "fallback", value_name = "COMMAND", conflicts_with = "tmux")]
    fallbacks: Vec<String>,
    /// Carry on in a tmux session of its own, so that closing this terminal does not end the run
    #[arg(long, conflicts_with = "dry_run")]
    detach: bool,
    /// Begin no new work after this time of day, like 07:00, or after this RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| next_occurrence(text, Timestamp::now(), &TimeZone::system()))]
    until: Option<Timestamp>,
    /// Only watch, and say what would be typed
    #[arg(long, conflicts_with = "record")]
    dry_run: bool,
    /// Start anew, even if the last run here did not finish
    #[arg(long)]
    fresh: bool,
    /// Save what the agent shows as an asciicast
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print events as lines of JSON
    #[arg(long)]
    json: bool,
    /// Ask an AI when the rules are unsure; this spends your quota
    #[arg(long)]
    ai: bool,
    /// The size of the agent's terminal when there is no real one [default: 120x40]
    #[arg(long, value_name = "COLSxROWS", conflicts_with = "tmux")]
    size: Option<Size>,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl Args {
    /// Afterwards the flags also hold what the settings say in their place.
    fn settings(&mut self) -> Result<Settings> {
        let mut settings = self.settings.load_with_ai(self.ai)?;
        ensure!(
            settings.machine.enabled,
            "the setting `enabled` is false, so there is nothing to run"
        );
        // The journal keeps the settings, and a fallback's command may hold a key.
        self.fill_in(std::mem::take(&mut settings.night))?;
        settings.reserve = self.reserve.unwrap_or(settings.reserve);
        settings.branches |= self.branches;
        if self.tasks.is_some() {
            settings.take_defaults_of_a_backlog();
        }
        if self.until.is_some() {
            settings.defer_to_explicit_deadline();
        }
        Ok(settings)
    }

    /// A flag beats its own setting, and also those that cannot go with it.
    fn fill_in(&mut self, night: Night) -> Result<()> {
        let has_work = self.tasks.is_some() || self.goal.is_some() || self.prompt.is_some();
        if !has_work && !night.tasks.is_empty() {
            self.tasks = Some(with_home(&night.tasks).into());
        }
        for (flag, is_given) in [
            ("--only", !self.only.is_empty()),
            ("--jobs", self.jobs.is_some()),
            ("--branches", self.branches),
            ("--despite-failing-checks", self.despite_failing_checks),
        ] {
            ensure!(
                !is_given || self.tasks.is_some(),
                "{flag} needs --tasks, or the setting `tasks`"
            );
        }
        if self.until.is_none() {
            self.until = night
                .deadline(Timestamp::now(), &TimeZone::system())
                .context("wrong value for the setting `until`")?;
        }
        if self.checks.is_empty() {
            self.checks = night.checks;
        }
        if self.tmux.is_some() {
            return Ok(());
        }
        if self.command.is_empty() {
            self.command = night.command.iter().map(|word| with_home(word)).collect();
        }
        ensure!(
            !self.command.is_empty(),
            "no agent is named; give --tmux TARGET, a command after --, or the setting `command`"
        );
        if self.fallbacks.is_empty() {
            self.fallbacks = night.fallback;
        }
        self.jobs = self.jobs.or(Some(night.jobs));
        Ok(())
    }

    fn work(&self, settings: &Settings) -> Result<Work> {
        ensure!(
            self.checks.iter().all(|check| !check.trim().is_empty()),
            "a --check is empty"
        );
        if let Some(file) = &self.tasks {
            let jobs = self.jobs.unwrap_or(1);
            ensure!(
                jobs == 1 || self.tmux.is_none(),
                "--jobs starts its own agents; give their command after --, in place of --tmux"
            );
            ensure!(
                jobs == 1 || self.record.is_none(),
                "--record takes one terminal, so it cannot go with --jobs"
            );
            return Ok(Work::Tasks(TaskRequest {
                file: file.clone(),
                checks: self.checks.clone(),
                only: self.only.clone(),
                jobs: jobs.into(),
                despite_failing_checks: self.despite_failing_checks,
            }));
        }
        Ok(match (&self.goal, &self.prompt) {
            (Some(path), _) => Work::Goal(goal_file::read(path, Some(settings), &self.checks)?),
            _ if self.checks.is_empty() => Work::Night,
            (None, Some(prompt)) => Work::Goal(
                Goal::draft(prompt, self.checks.clone())
                    .context("--prompt and --check do not make a goal")?,
            ),
            (None, None) => bail!(
                "--check needs work to check, and so does the setting `checks`: add --prompt, --goal or --tasks"
            ),
        })
    }

    fn place(&self, reader: &Reader) -> Result<Place> {
        if let Some(target) = &self.tmux {
            return Ok(Place::Tmux(
                self.socket.pane(target)?.into(),
                target.clone(),
            ));
        }
        let mut commands = vec![AgentCommand::new(
            self.command.clone(),
            reader,
            reader.named(),
        )?];
        for (text, number) in self.fallbacks.iter().zip(1..) {
            commands.push(
                AgentCommand::parse(text, reader)
                    .with_context(|| format!("--fallback number {number}"))?,
            );
        }
        Ok(Place::Own {
            commands,
            size: self.size,
        })
    }
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    if args.detach {
        return super::detach::start(&args.socket, args.tmux.as_deref(), args.size);
    }
    let (settings, reader) = (args.settings()?, args.agent.reader()?);
    verifier_profile(&settings, reader.profiles())?;
    let (work, place) = (args.work(&settings)?, args.place(&reader)?);
    let agents = match &place {
        Place::Own { commands, .. } => commands
            .iter()
            .map(|command| command.label.clone())
            .collect(),
        Place::Tmux(..) => Vec::new(),
    };
    let host = Host {
        owns_agent: args.tmux.is_none(),
        until: args.until,
        watches_files: true,
        is_live: true,
        ..Host::default()
    };
    let setup = Setup {
        settings,
        host,
        task: args.prompt,
        agents,
        ..Setup::default()
    };
    let plan = RunPlan {
        place,
        setup,
        reader,
        work,
        fresh: args.fresh,
        record_to: args.record,
    };

    let verb = if args.dry_run { "would " } else { "" };
    let mut printed_reason = None;
    let mut tell = |progress: Progress| match progress {
        Progress::Note(text) => output::note(text),
        // Whoever read the progress may be gone by midnight, and the run goes on.
        Progress::Moment(moment) if args.json => drop(output::json(&moment)),
        Progress::Moment(moment) => {
            let is_printed = timeline::print(&moment, verb, timeline::clock).is_ok();
            if is_printed && let Some(Notice::Stopped { reason }) = moment.events.last() {
                printed_reason = Some(reason.to_string());
            }
        }
    };
    if args.dry_run {
        return plan.rehearse(&mut tell).map(|()| ExitCode::SUCCESS);
    }
    let session = plan.supervise(&mut tell)?;
    match session.ending() {
        Some(ending) => {
            // The last line of progress has given the reason, so only what the ending adds to it is news.
            let rest =
                printed_reason.and_then(|reason| ending.strip_prefix(&reason).map(str::to_owned));
            match rest.as_deref().map(|rest| {
                rest.trim_start_matches([':', ';', ',', ' '])
                    .trim_start_matches("and ")
            }) {
                Some("") => output::note("`codeman report` has the details"),
                Some(rest) => {
                    output::note(format_args!("{rest}; `codeman report` has the details"))
                }
                None => output::note(format_args!(
                    "stopped: {ending}; `codeman report` has the details"
                )),
            }
        }
        None => output::note("interrupted; the same command resumes the run"),
    }
    output::answer(Ok(()), session.has_succeeded())
}
