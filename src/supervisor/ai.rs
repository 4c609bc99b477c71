//! Starting a model: for a second opinion on a screen, or as a verifier.

use std::path::Path;
use std::sync::Arc;

use crate::detect::{Profile, Profiles, Reader};
use crate::machine::opinion;
use crate::machine::{AiVerdict, Check};
use crate::os::process::{Cancel, Job, Outcome};
use crate::os::run_id;
use crate::settings::Settings;
use crate::supervisor::hook;
use crate::terminal::Screen;
use crate::text::{one_line, tail};
use crate::time::Period;
use crate::verdict::GENERIC;

/// The profile whose print mode speaks for this agent. Text with no agent's frame gets the default agent's.
pub fn print_profile(reader: &Reader, agent: &str) -> Arc<Profile> {
    reader
        .profile(agent)
        .ok()
        .filter(|_| agent != GENERIC)
        .unwrap_or_else(|| Profiles::built_in().first())
}

/// Where, and under which rules, codeman runs a command.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub settings: &'a Settings,
    pub dir: &'a Path,
    /// The run that the command works for: it re-enters that run's lock, and may not speak as a person.
    pub run_id: Option<&'a str>,
    pub cancel: &'a Cancel,
}

impl Site<'_> {
    pub fn prepare(&self, job: Job) -> Job {
        let job = self
            .run_id
            .into_iter()
            .fold(job, |job, id| job.env(run_id::VARIABLE, id));
        // Another agent's hooks must not pass for those of the supervised one.
        job.dir(self.dir)
            .allow(self.settings.allow.as_ref())
            .cancel(self.cancel.clone())
            .env(hook::MUTE, "1")
    }

    /// The reply of the user's `command`, or of `print_mode` if that is empty. `Err` says why there is none.
    pub fn ask(
        &self,
        command: &str,
        print_mode: &[String],
        prompt: String,
        timeout: Period,
    ) -> Result<String, String> {
        let job = match (command.trim(), print_mode) {
            ("", []) => {
                return Err(
                    "this agent's profile has no print mode; set ai_command or verifier".into(),
                );
            }
            ("", argv) => Job::new(argv),
            (command, _) => Job::shell(command),
        };
        let outcome = self
            .prepare(job)
            .stdin(prompt)
            .timeout(timeout)
            .separate_stdout()
            .run();
        match &outcome {
            Outcome {
                stdout_truncated: true,
                ..
            } => Err("the answer is too long".into()),
            _ if outcome.succeeded() => Ok(outcome.stdout),
            Outcome {
                end,
                stdout,
                output,
                ..
            } => Err(one_line(
                &format!("{end} {} {}", tail(output, 200), tail(stdout, 200)),
                500,
            )),
        }
    }

    pub fn second_opinion(
        &self,
        check: Check,
        screen: &Screen,
        profile: &Profile,
    ) -> (AiVerdict, String) {
        let settings = self.settings;
        let model = profile
            .print
            .model_flag
            .iter()
            .filter(|_| !settings.ai_model.is_empty());
        let argv: Vec<_> = profile
            .print
            .check
            .iter()
            .chain(model.flat_map(|flag| [flag, &settings.ai_model]))
            .cloned()
            .collect();
        let timeout = if check == Check::Idle {
            settings.machine.ai_idle_timeout
        } else {
            settings.machine.ai_plan_timeout
        };
        match self.ask(
            &settings.ai_command,
            &argv,
            opinion::question(check, screen, settings.ai_context),
            timeout,
        ) {
            Ok(reply) => opinion::answer(check, &reply),
            Err(reason) => (AiVerdict::Error, reason),
        }
    }
}
