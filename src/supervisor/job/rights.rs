//! Which setup a job's verifier and AI checks follow.

use anyhow::Result;

use super::{JobLoop, LiveAgent};
use crate::pane::Pane;
use crate::settings::AiMode;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::ai::print_profile;
use crate::verdict::{AgentState, GENERIC};

impl<P: Pane> JobLoop<'_, P> {
    pub(super) fn worker_setup(&self, agent: &LiveAgent<P>) -> AgentSetup {
        let (name, pid) = (
            &agent.watcher.latest.verdict.agent,
            agent.watcher.agent_pid(),
        );
        let profile = print_profile(&agent.watcher.reader, name);
        // The flags of an unknown program mean nothing to the default agent.
        let command = if profile.name == *name {
            self.command()
        } else {
            None
        };
        let mut setup = AgentSetup::of_worker(profile, command, pid, &agent.folder.path);
        setup.transcript = self.witness.transcript().map(Into::into);
        // Until its process is found, a wrapper hides which settings the agent has.
        let unseen = if pid.is_some() { "" } else { "-unseen" };
        let label = format!("{}{unseen}", self.job().agent + 1);
        setup.in_run(&self.run.run_dir.path, label)
    }

    pub(super) fn verifier_setup(&self, agent: &LiveAgent<P>) -> AgentSetup {
        let worker = self.worker_setup(agent);
        // The start of a run refuses a wrong name, so this one was set during the night.
        let verifier = worker
            .clone()
            .verifier(self.settings(), self.reader.profiles());
        verifier.unwrap_or_else(|error| {
            self.run
                .printer
                .note(format!("{error:#}; the worker's own print mode verifies"));
            worker
        })
    }

    /// To be called before a prompt. A run whose work could never be judged ends before its first one.
    pub(super) fn ensure_model_is_known(&mut self) -> Result<()> {
        let at_work = Some(self.job().agent);
        let checked = std::mem::replace(&mut self.model_checked_for, at_work);
        if checked == at_work {
            return Ok(());
        }
        match self.check_model() {
            // A fallback's work is still worth having, and the first agent may come back.
            Err(error) if checked.is_some() => self.run.printer.note(format!("{error:#}")),
            result => result?,
        }
        Ok(())
    }

    fn check_model(&self) -> Result<()> {
        let Some(agent) = &self.agent else {
            return Ok(());
        };
        let (settings, job) = (self.settings(), self.job());
        let has_goal = job.has_tasks() || job.work.as_ref().is_some_and(|work| work.goal.is_some());
        if has_goal && settings.verifier.trim().is_empty() {
            self.verifier_setup(agent).ensure_verifier_can_follow()?;
        }
        let checks = [
            settings.machine.ai_idle_check,
            settings.machine.ai_plan_check,
        ];
        if checks != [AiMode::Off; 2] && settings.ai_command.trim().is_empty() {
            self.worker_setup(agent).ensure_check_can_follow()?;
        }
        Ok(())
    }

    /// Keeps the settings of every agent of the run as they are, before a worker has had a prompt and could change them.
    pub(super) fn record_agents_settings(&mut self) {
        let Some(agent) = &self.agent else { return };
        let verdict = &agent.watcher.latest.verdict;
        // An agent that is still starting may be about to rewrite its settings for a new version.
        if verdict.agent == GENERIC || verdict.state == AgentState::Unknown {
            return;
        }
        let seen = Some((verdict.agent.clone(), agent.watcher.agent_pid()));
        if self.recorded_agent == seen {
            return;
        }
        self.recorded_agent = seen;
        let run_dir = &self.run.run_dir.path;
        let mut setups = vec![self.worker_setup(agent), self.verifier_setup(agent)];
        for (index, command) in self.run.commands.iter().enumerate() {
            if let Some(profile) = command.profile.clone()
                && index != self.job().agent
            {
                let setup = AgentSetup::of_worker(profile, Some(command), None, &agent.folder.path);
                setups.push(setup.in_run(run_dir, index + 1));
            }
        }
        for setup in setups {
            if let Err(error) = setup.settings_at_start() {
                self.run.printer.note(format!(
                    "a verifier cannot be given the agent's settings: {error:#}"
                ));
            }
        }
    }
}
