//! Runs the commands that the gates need: a check, or a model that must change nothing.

use std::path::PathBuf;

use crate::agent::print_mode::Shell;
use crate::os::git::Git;
use crate::os::process::Cancel;
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{Goal, prompts};
use crate::settings::Settings;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::ai::{ModelReply, Runner};
use crate::supervisor::checking::{Checked, Checker, Suites, TestRecords};

pub struct Examiner {
    pub settings: Settings,
    /// The agent whose print mode verifies.
    pub agent: AgentSetup,
    pub dir: PathBuf,
    pub work_tree: WorkTree,
    pub run_id: Option<String>,
    pub cancel: Cancel,
    /// Files and folders whose change is no work, such as the task file.
    pub not_work: Vec<PathBuf>,
    /// For a task, with its place in the list.
    pub test_records: Option<(TestRecords, String)>,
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

    /// How the tests went at this base. It is empty unless a backlog has `junit`.
    pub fn tests_at(&self, base: &str) -> anyhow::Result<Suites> {
        match &self.test_records {
            Some((records, _)) => records.at_commit(&Git::at(&self.dir), base),
            None => Ok(Suites::default()),
        }
    }

    pub fn run_checks(&self, commands: &[String], base: &Suites) -> Checked {
        let (runner, marker) = (self.runner(), None);
        Checker {
            runner,
            marker,
            base,
        }
        .run(commands)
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
