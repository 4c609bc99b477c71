//! Starting, restarting and ending a job's agent.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{JobLoop, LiveAgent};
use crate::detect::{Profile, Reader};
use crate::machine::Event;
use crate::os::run_id;
use crate::os::withheld;
use crate::pane::{Launch, Pane};
use crate::policy::secrets;
use crate::session::{Input, Takeover};
use crate::store::inbox::JOB_VARIABLE;
use crate::store::screen_copy::ScreenCopy;
use crate::supervisor::agent_command::AgentCommand;
use crate::supervisor::chores::agents_identity;
use crate::supervisor::folder::Folder;
use crate::supervisor::redirect::Redirect;
use crate::supervisor::witness::{AgentStart, WiringRequest, wire};
use crate::supervisor::workers::Ticket;
use crate::time::Timestamp;

impl<P: Pane> LiveAgent<P> {
    pub(super) fn profile(&self) -> Option<Arc<Profile>> {
        self.watcher
            .reader
            .profile(&self.watcher.latest.verdict.agent)
            .ok()
    }
}

impl<P: Pane> JobLoop<'_, P> {
    /// The command of the agent that this job uses now. `None` for an agent in tmux.
    pub(super) fn command(&self) -> Option<&AgentCommand> {
        let commands = &self.run.commands;
        // A resumed run may have been given fewer fallbacks.
        commands.get(self.job().agent).or(commands.first())
    }

    pub(super) fn start_or_end_agent(&mut self) -> Result<()> {
        if self.link.view.needs_agent {
            return match self.agent {
                None => self.open_agent(),
                Some(_) => Ok(()),
            };
        }
        self.workers
            .cancel(|ticket| matches!(ticket, Ticket::AiCheck(_)));
        self.agent = None;
        if self.link.view.awaits_agents_end {
            self.feed(Input::AgentEnded)?;
        }
        Ok(())
    }

    fn open_agent(&mut self) -> Result<()> {
        let path = self.job().folder.as_ref().unwrap_or(&self.run.dir);
        let profiles = self.reader.profiles();
        let folder = Folder::new(path, self.settings(), &self.run.own_files, profiles);
        let was_running = self.job().machine.started_at.is_some();
        let (launch, resumed) = self.launch(&folder.path, self.link.index == 0 && !was_running)?;
        let reader = self.reader_for_agent()?;
        if self.command().is_some() {
            // The agent that we start has said nothing yet, so any signal that waits is from one before it.
            self.earlier_messages = self.inbox().waiting();
        }
        let watcher = (self.open_pane)(launch, reader)?;
        let progress = (!was_running).then(|| folder.work_tree.progress());
        self.agent = Some(LiveAgent {
            watcher,
            folder,
            screen_fed_at: Timestamp::MIN,
            screen_copy: ScreenCopy::of(&self.run.run_dir, self.link.index + 1),
        });
        let events = match progress {
            Some(fingerprint) => vec![
                self.run.opening.clone().into(),
                Event::WorkTree { fingerprint }.into(),
            ],
            // An agent in our PTY died with the supervisor before this one.
            None if self.command().is_some() => self.news_of_restart(resumed),
            None => vec![Event::Reattached {}.into()],
        };
        events.into_iter().try_for_each(|event| self.feed(event))
    }

    /// Ends the agent, starts the one that the job uses now, and returns what the session must hear of it.
    pub(super) fn restart_agent(&mut self) -> Result<Vec<Input>> {
        let Some(dir) = self.agent.as_ref().map(|agent| agent.folder.path.clone()) else {
            return Ok(Vec::new());
        };
        let ((launch, resumed), reader) = (self.launch(&dir, false)?, self.reader_for_agent()?);
        let inbox = self.inbox();
        let mut inputs = Vec::new();
        if let Some(agent) = &mut self.agent {
            agent.watcher.pane.end_agent();
            // Nothing of the old agent runs now, so all that it has said is in the inbox or in its files.
            self.earlier_messages = inbox.waiting();
            let last_figures = self.witness.stop_listening();
            inputs.extend(last_figures.map(|hook| Input::from(Event::Hook { hook })));
            agent.watcher.relaunch(launch, reader)?;
        }
        inputs.extend(self.news_of_restart(resumed));
        Ok(inputs)
    }

    fn news_of_restart(&self, resumed: bool) -> Vec<Input> {
        let (job, mut inputs) = (self.job(), Vec::new());
        if let (Some(Takeover::NeedsBriefing), Some(agent)) = (&job.takeover, &self.agent) {
            // With no task of its own, a run carries on with whatever hand-off it found.
            let with_hand_off =
                job.has_hand_off || job.goal().is_none() && self.link.view.setup.task.is_none();
            let since = self.run.first_head.as_deref();
            let mut briefing = agent.folder.briefing(self.settings(), with_hand_off, since);
            let known_values = withheld::known_values(&[&agent.folder.path]);
            let redact = |reply: &str| secrets::redact_with(reply, &known_values);
            briefing.last_reply = job.last_reply.as_deref().map(redact);
            inputs.push(Input::Briefing(briefing));
        }
        inputs.push(Event::AgentRestarted { resumed }.into());
        inputs
    }

    /// `--agent` names the profile of the first command only.
    fn reader_for_agent(&self) -> Result<Reader> {
        if self.job().agent == 0 {
            return Ok(self.reader.clone());
        }
        Reader::new(
            self.reader.profiles().clone(),
            None,
            jiff::tz::TimeZone::system(),
        )
    }

    /// How to start the job's agent, and whether it resumes its conversation then.
    fn launch(&self, dir: &Path, is_first: bool) -> Result<(Launch, bool)> {
        let Some(command) = self.command() else {
            return Ok((Launch::default(), false));
        };
        let (number, conversation) = (self.link.index + 1, &self.job().conversation);
        let (hooks, figures) = (self.settings().hooks, self.settings().needs_figures());
        let private_dir = self.run.run_dir.path.join(format!("job-{number}"));
        let mut env = vec![
            (run_id::VARIABLE, self.run.id.clone().into()),
            (JOB_VARIABLE, number.to_string().into()),
        ];
        let mut redirected = Redirect::variables_in(dir);
        let path = redirected.extract_if(.., |(name, _)| name == "PATH").next();
        env.push(("PATH", path_with_codeman(path.map(|(_, path)| path))));
        // These are a few names, for each start of an agent.
        env.extend(
            redirected
                .into_iter()
                .map(|(name, value)| (&*name.leak(), value)),
        );
        if self.job().has_tasks() {
            env.extend(agents_identity(dir).map(|(name, value)| (name, value.into())));
        }

        let mut launch = Launch {
            argv: command.argv.clone(),
            env,
            dir: Some(dir.into()),
            ..Launch::default()
        };
        let mut more_env = command.env.clone();
        let mut resumed = false;
        if let Some(profile) = &command.profile {
            let start = if is_first {
                AgentStart::First
            } else {
                AgentStart::Again(conversation.as_deref())
            };
            let wiring = wire(&WiringRequest {
                argv: &command.argv,
                env: &command.env,
                profile,
                dir,
                private_dir: &private_dir,
                hooks,
                figures,
                has_tasks: self.job().has_tasks(),
                start,
            })?;
            (launch.argv, resumed) = (wiring.argv, wiring.resumed);
            more_env.extend(wiring.env);
        }
        // A path like `./agent` is relative to where the run was started, and not to a job's worktree.
        if let Some(program) = launch
            .argv
            .first_mut()
            .filter(|program| program.contains('/'))
        {
            *program = std::path::absolute(&program)?
                .to_string_lossy()
                .into_owned();
        }
        launch.env.extend(
            more_env
                .into_iter()
                .map(|(name, value)| (name, value.into())),
        );
        Ok((launch, resumed))
    }
}

/// The agent may call `codeman goal submit`.
fn path_with_codeman(path: Option<OsString>) -> OsString {
    let path = path.or(std::env::var_os("PATH")).unwrap_or_default();
    let own = std::env::current_exe()
        .ok()
        .and_then(|exe| Some(exe.parent()?.to_owned()));
    std::env::join_paths(std::env::split_paths(&path).chain(own)).unwrap_or(path)
}
