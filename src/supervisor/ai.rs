//! Starting a model: for a second opinion on a screen, or as a verifier.

use std::path::Path;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::agent::failure::is_usage_limit;
use crate::agent::print_mode::PrintCommand;
use crate::agent::print_reply::{PrintReply, Spent, StreamLine, UsageLimit};
use crate::detect::{Profile, Profiles, Reader, Reset};
use crate::machine::opinion;
use crate::machine::{AiVerdict, Check};
use crate::os::process::{Cancel, End, Job, LineFate, Outcome};
use crate::os::{files, run_id};
use crate::settings::Settings;
use crate::supervisor::agent_setup::AgentSetup;
use crate::supervisor::hook;
use crate::supervisor::redirect::Redirect;
use crate::terminal::Screen;
use crate::text::{one_line, tail};
use crate::time::{Period, Timestamp};
use crate::verdict::GENERIC;

/// The profile whose print mode speaks for this agent. Text with no agent's frame gets the default agent's.
pub fn print_profile(reader: &Reader, agent: &str) -> Arc<Profile> {
    reader
        .profile(agent)
        .ok()
        .filter(|_| agent != GENERIC)
        .unwrap_or_else(|| Profiles::built_in().first())
}

/// Runs commands for codeman, in one folder and under the user's allowlist.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub settings: &'a Settings,
    pub dir: &'a Path,
    /// The run that the command works for: it re-enters that run's lock, and may not speak as a person.
    pub run_id: Option<&'a str>,
    pub cancel: &'a Cancel,
}

/// What came of one question to a model.
pub struct ModelReply {
    /// `Err` says why there is no answer.
    pub text: Result<String, String>,
    pub limit: Option<UsageLimit>,
    pub spent: Spent,
}

pub struct SecondOpinion {
    pub verdict: AiVerdict,
    pub reason: String,
    pub spent: Spent,
}

impl Runner<'_> {
    pub fn prepare(&self, mut job: Job) -> Job {
        if let Some(id) = self.run_id {
            job = job.env(run_id::VARIABLE, id);
        }
        for (name, value) in Redirect::variables_in(self.dir) {
            job = job.env(name, value);
        }
        // Another agent's hooks must not pass for those of the supervised one.
        job.dir(self.dir)
            .allow(self.settings.allow.as_ref())
            .cancel(self.cancel.clone())
            .ends_with_codeman()
            .env(hook::MUTE, "1")
    }

    /// Asks the user's own shell command.
    pub fn ask_command(&self, command: &str, prompt: String, timeout: Period) -> ModelReply {
        self.ask(Job::shell(command.trim()), prompt, timeout)
    }

    /// Asks an agent's print mode, with the variables that choose the agent's account and provider.
    pub fn ask_agent(
        &self,
        agent: &AgentSetup,
        command: PrintCommand,
        prompt: String,
        timeout: Period,
    ) -> ModelReply {
        let mut argv = command.argv;
        if argv.is_empty() {
            return ModelReply::none(
                "this agent's profile has no print mode; set ai_command or verifier",
            );
        }
        // The file is removed when this is dropped, so it must outlive the command.
        let file = match command.settings.as_ref().map(settings_file).transpose() {
            Ok(file) => file,
            Err(error) => return ModelReply::unprepared(&error),
        };
        if let Some(file) = &file {
            argv.push(format!("--settings={}", file.path().display()));
        }
        let mut job = Job::new(&argv).without_own_env();
        if argv.iter().any(|word| word.ends_with("stream-json")) {
            job = with_stream_sieved(job, self.settings.paid_usage);
        }
        for (name, value) in agent.environment.clone().into_iter().chain(command.env) {
            job = job.env(name, value);
        }
        self.ask(job, prompt, timeout)
    }

    fn ask(&self, job: Job, prompt: String, timeout: Period) -> ModelReply {
        let job = self.prepare(job).stdin(prompt).timeout(timeout);
        let outcome = job.separate_stdout().run();
        ModelReply::of(&outcome, self.settings.paid_usage, Timestamp::now())
    }

    pub fn second_opinion(
        &self,
        check: Check,
        screen: &Screen,
        agent: &AgentSetup,
    ) -> SecondOpinion {
        let settings = self.settings;
        let timeout = if check == Check::Idle {
            settings.machine.ai_idle_timeout
        } else {
            settings.machine.ai_plan_timeout
        };
        let question = opinion::question(check, screen, settings.ai_context);
        let reply = if settings.ai_command.trim().is_empty() {
            match agent.check_command(&settings.ai_model) {
                Ok(command) => self.ask_agent(agent, command, question, timeout),
                Err(error) => ModelReply::unprepared(&error),
            }
        } else {
            self.ask_command(&settings.ai_command, question, timeout)
        };
        let (verdict, reason) = match reply.text {
            Ok(text) => opinion::answer(check, &text),
            Err(reason) => (AiVerdict::Error, reason),
        };
        SecondOpinion {
            verdict,
            reason,
            spent: reply.spent,
        }
    }
}

/// A stream holds the output of every tool, which is far more than is kept of an answer.
fn with_stream_sieved(job: Job, may_pay: bool) -> Job {
    fn fate(line: &[u8], on_credits: LineFate) -> LineFate {
        match StreamLine::of(line) {
            StreamLine::Progress => LineFate::Dropped,
            StreamLine::OnCredits => on_credits,
            StreamLine::Other => LineFate::Kept,
        }
    }
    if may_pay {
        job.sieve(|line| fate(line, LineFate::Kept))
    } else {
        job.sieve(|line| fate(line, LineFate::Last))
    }
}

fn settings_file(settings: &Value) -> anyhow::Result<NamedTempFile> {
    // A sandboxed worker can write in the system's folder for temporary files.
    let file = NamedTempFile::with_suffix_in(".json", files::state_dir("print")?)?;
    serde_json::to_writer(&file, settings)?;
    Ok(file)
}

impl ModelReply {
    pub fn unprepared(error: &anyhow::Error) -> Self {
        Self::none(format!(
            "it cannot be given the agent's settings: {error:#}"
        ))
    }

    pub fn none(reason: impl Into<String>) -> Self {
        Self {
            text: Err(reason.into()),
            limit: None,
            spent: Spent::default(),
        }
    }

    fn of(outcome: &Outcome, may_pay: bool, now: Timestamp) -> Self {
        if outcome.stdout_truncated {
            return Self::none("the answer is too long");
        }
        let (end, stderr) = (&outcome.end, &outcome.output);
        let reply = PrintReply::read(&outcome.stdout, stderr);
        if reply.spent.paid_past.is_some() && !may_pay {
            let reason = "the usage limit is reached, and only paid_usage allows paid credits";
            return Self {
                text: Err(reason.into()),
                limit: reply.spent.paid_past,
                spent: reply.spent,
            };
        }
        if outcome.succeeded() && !reply.is_error {
            return Self {
                text: Ok(reply.text),
                limit: None,
                spent: reply.spent,
            };
        }
        // Earlier lines can echo the prompt or a tool's output, which may speak of limits too.
        let last_lines = [&reply.text, stderr].map(|it| it.trim_end().lines().rev().take(3));
        let mut last_lines = last_lines.into_iter().flatten();
        let banner = last_lines.find(|it| is_usage_limit(it) && matches!(end, End::Exit(_)));
        let reason = match banner {
            Some(banner) => banner.into(),
            None => format!("{end} {} {}", tail(stderr, 200), tail(&reply.text, 200)),
        };
        Self {
            text: Err(one_line(&reason, 500)),
            limit: banner.map(|banner| UsageLimit {
                resets_at: Reset::find(banner).and_then(|it| it.instant(now, &TimeZone::system())),
            }),
            spent: reply.spent,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(script: &str) -> ModelReply {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        ModelReply::of(&Job::shell(script).separate_stdout().run(), false, now)
    }

    fn streamed(script: &str, may_pay: bool) -> (End, ModelReply) {
        let job = with_stream_sieved(Job::shell(script), may_pay);
        let outcome = job.separate_stdout().run();
        let reply = ModelReply::of(&outcome, may_pay, Timestamp::UNIX_EPOCH);
        (outcome.end, reply)
    }

    const RESULT: &str = r#"printf '{"type": "result", "result": "PASS"}'"#;

    fn limit_event(is_paid: bool) -> String {
        let limit = serde_json::json!({"resetsAt": 3600, "isUsingOverage": is_paid});
        format!(r#"echo '{{"type": "rate_limit_event", "rate_limit_info": {limit}}}'"#)
    }

    #[test]
    fn a_model_on_paid_credits_is_ended_at_once_unless_they_are_allowed() {
        let resets_at = Some(Timestamp::UNIX_EPOCH + Period::minutes(60));
        let limit = Some(UsageLimit { resets_at });
        let (end, reply) = streamed(&format!("{}; exec /bin/sleep 60", limit_event(true)), false);
        assert_eq!(end, End::Cancelled);
        assert!(reply.text.unwrap_err().contains("paid_usage"));
        assert_eq!((reply.limit, reply.spent.paid_past), (limit, limit));

        for (is_paid, paid_past) in [(true, limit), (false, None)] {
            let (_, reply) = streamed(&format!("{}; {RESULT}", limit_event(is_paid)), is_paid);
            assert_eq!(reply.text.unwrap(), "PASS");
            assert_eq!((reply.limit, reply.spent.paid_past), (None, paid_past));
        }
    }

    #[test]
    fn the_answer_is_found_after_any_amount_of_tool_output() {
        let output = r#"printf '{"type": "user", "content": "%0200000d"}\n%0400000d\n' 1 1"#;
        let (_, reply) = streamed(&format!("{output}; {output}; {RESULT}"), false);
        assert_eq!(reply.text.unwrap(), "PASS");
    }

    #[test]
    fn a_usage_limit_is_told_from_another_error() {
        let json = r#"{"type": "result", "is_error": true, "result": "You have hit your limit, resets 3pm (UTC)"}"#;
        let resets_at = "2026-03-01T15:00:00Z".parse().ok();
        let limit = reply(&format!("echo '{json}'; exit 1")).limit;
        assert_eq!(limit, Some(UsageLimit { resets_at }));
        let limit = reply("echo 'ERROR: You hit your usage limit.' >&2; exit 1").limit;
        assert_eq!(limit, Some(UsageLimit { resets_at: None }));

        for script in [
            "echo 'API Error: 500'; exit 1",
            "echo 'FAIL: the usage limit is not handled'",
            "printf 'Goal: handle the usage limit\\n.\\n.\\nERROR: 401\\n' >&2; exit 1",
        ] {
            assert_eq!(reply(script).limit, None, "{script}");
        }
    }
}
