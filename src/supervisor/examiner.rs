//! Gathers the evidence about a goal: runs its checks and its verifier.

use std::path::PathBuf;
use std::sync::Arc;

use crate::detect::Profile;
use crate::os::process::{Cancel, End, Job};
use crate::os::work_tree::WorkTree;
use crate::policy::goal::{CheckResult, Checked, Goal, Judgement, Ruling, prompts};
use crate::settings::Settings;
use crate::supervisor::ai::Site;

pub struct Examiner {
    pub settings: Settings,
    pub profile: Arc<Profile>,
    pub dir: PathBuf,
    pub work_tree: WorkTree,
    pub run_id: Option<String>,
    pub cancel: Cancel,
}

impl Examiner {
    fn site(&self) -> Site<'_> {
        Site {
            settings: &self.settings,
            dir: &self.dir,
            run_id: self.run_id.as_deref(),
            cancel: &self.cancel,
        }
    }

    pub fn check(&self, goal: &Goal) -> Checked {
        let before = self.work_tree.fingerprint();
        let results = goal
            .checks
            .iter()
            .map(|command| self.run_check(command))
            .collect();
        Checked {
            results,
            work_tree: [before, self.work_tree.fingerprint()],
        }
    }

    fn run_check(&self, command: &str) -> CheckResult {
        let outcome = self
            .site()
            .prepare(Job::shell(command))
            .timeout(self.settings.check_timeout)
            .run();
        let verdict = match outcome.end {
            End::Exit(0) => Ruling::Pass,
            End::Exit(_) | End::Signal(_) | End::Timeout => Ruling::Fail,
            End::Cancelled | End::NotStarted(_) | End::Denied(_) => Ruling::Error,
        };
        let output = if verdict == Ruling::Pass {
            String::new()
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

    pub fn verify(&self, goal: &Goal, result: Option<&str>) -> Judgement {
        match self.ask_without_changes(&self.settings.verifier, prompts::verification(goal, result))
        {
            Ok(reply) => Judgement::from_reply(&reply),
            Err(reason) => Judgement::error(format!("the verifier gave no verdict: {reason}")),
        }
    }

    /// The text of a better goal file, which may not be valid.
    pub fn refine(&self, draft: &Goal) -> Result<String, String> {
        let command = if self.settings.uses_verifier() {
            &self.settings.verifier
        } else {
            ""
        };
        self.ask_without_changes(command, prompts::refinement(draft))
            .map(|reply| prompts::refined(&reply).to_owned())
    }

    /// A shell can write, so that the model only looked is checked and not trusted.
    fn ask_without_changes(&self, command: &str, prompt: String) -> Result<String, String> {
        let before = self
            .work_tree
            .fingerprint()
            .ok_or("the work tree cannot be surveyed: too many files, or git fails")?;
        let reply = self.site().ask(
            command,
            &self.profile.print.verify,
            prompt,
            self.settings.verifier_timeout,
        )?;
        if self.work_tree.fingerprint() != Some(before) {
            return Err("the work tree changed while it ran; see `git status`, and ignore what builds write".into());
        }
        Ok(reply)
    }
}
