//! Runs the commands that the gates need: a check, or a model that must change nothing.

use std::path::PathBuf;

use crate::agent::print_mode::Shell;
use crate::os::process::{Cancel, End, Job};
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{CheckResult, Goal, Ruling, prompts};
use crate::settings::Settings;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::ai::{ModelReply, Runner};
use crate::text::tail;

/// Enough for the count of tests that a runner ends with.
const MAX_PASSING_OUTPUT_BYTES: usize = 1000;

pub struct Examiner {
    pub settings: Settings,
    /// The agent whose print mode verifies.
    pub agent: AgentSetup,
    pub dir: PathBuf,
    pub work_tree: WorkTree,
    pub run_id: Option<String>,
    pub cancel: Cancel,
}

impl Examiner {
    fn runner(&self) -> Runner<'_> {
        Runner {
            settings: &self.settings,
            dir: &self.dir,
            run_id: self.run_id.as_deref(),
            cancel: &self.cancel,
        }
    }

    pub fn run_check(&self, command: &str) -> CheckResult {
        let outcome = self
            .runner()
            .prepare(Job::shell(command))
            .timeout(self.settings.check_timeout)
            .run();
        let verdict = match outcome.end {
            End::Exit(0) => Ruling::Pass,
            End::Exit(_) | End::Signal(_) | End::Timeout => Ruling::Fail,
            End::Cancelled | End::NotStarted(_) | End::Denied(_) => Ruling::Error,
        };
        let output = if verdict == Ruling::Pass {
            tail(&outcome.output, MAX_PASSING_OUTPUT_BYTES).into()
        } else {
            outcome.output
        };
        CheckResult {
            command: command.into(),
            verdict,
            end: outcome.end.to_string(),
            output,
        }
    }

    /// The text of a better goal file, which may not be valid.
    pub fn refine(&self, draft: &Goal) -> Result<String, String> {
        let command = if self.settings.uses_verifier() {
            &self.settings.verifier
        } else {
            ""
        };
        let (reply, _) = self.ask_without_changes(command, |_| prompts::refinement(draft));
        Ok(prompts::refined(&reply.text?).to_owned())
    }

    /// The model has a shell, which can write, so its answer counts only if the work tree is the same afterwards.
    /// The flag says that it may not be.
    pub fn ask_without_changes(
        &self,
        command: &str,
        prompt: impl Fn(Shell) -> String,
    ) -> (ModelReply, bool) {
        let Some(before) = self.work_tree.fingerprint() else {
            let reason = "the work tree cannot be surveyed: too many files, or git fails";
            return (ModelReply::none(reason), true);
        };
        let mut reply = self.ask(command, prompt);
        let has_changed = self.work_tree.fingerprint() != Some(before);
        if has_changed {
            let reason = "the work tree changed while it ran; see `git status`, and ignore what builds write";
            (reply.text, reply.limit) = (Err(reason.into()), None);
        }
        (reply, has_changed)
    }

    fn ask(&self, command: &str, prompt: impl Fn(Shell) -> String) -> ModelReply {
        let (runner, timeout) = (self.runner(), self.settings.verifier_timeout);
        if !command.trim().is_empty() {
            return runner.ask_command(command, prompt(Shell::Unknown), timeout);
        }
        match self.agent.verifier_command() {
            Ok(command) => {
                let prompt = prompt(command.shell);
                runner.ask_agent(&self.agent, command, prompt, timeout)
            }
            Err(error) => ModelReply::unprepared(&error),
        }
    }
}
