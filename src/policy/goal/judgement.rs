//! The evidence about a goal: how its checks went, and what the verifier said.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::flag::{Flag, FlagKind};
use crate::text::{Fingerprint, head, one_line, printable, tail};
use crate::time::Timestamp;

const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_DETAIL_BYTES: usize = 8000;
/// For the output of all failed checks together.
const MAX_OUTPUT_BYTES: usize = 15 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Ruling {
    Pass,
    Fail,
    /// Nothing is known: neither a pass, nor anything for the agent to mend.
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    pub verdict: Ruling,
    pub details: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    pub command: String,
    pub verdict: Ruling,
    /// How it ended, in words.
    pub end: String,
    /// Bounded, and only its end after a pass.
    pub output: String,
}

/// What the gates have found out about the work. Each adds to what those before it found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// `None` outside git.
    pub change: Option<Change>,
    pub checks: Vec<CheckResult>,
    pub flags: Vec<Flag>,
    /// The kinds of flag that the verifier says the work called for.
    pub accepted: Vec<FlagKind>,
    /// What the verifier proposes.
    pub commit_message: Option<String>,
    /// What a git hook has said against the last message.
    pub message_refusal: Option<String>,
    /// The work tree's fingerprint before the checks and after them, if it can be known.
    pub work_tree: [Option<String>; 2],
}

/// What is being judged: the change from a commit to a git tree. The work tree holds that tree when a round begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub base: String,
    pub tree: String,
}

/// The gates run in two rounds, because the second spends quota and may have to wait for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Round {
    Checks,
    Verifier,
}

/// How a round of gates has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judged {
    /// The gate that decided.
    pub by: String,
    pub judgement: Judgement,
    /// After an error, whether another try could go better.
    pub retry: Option<Retry>,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    AfterError,
    /// The verifier is at a usage limit.
    AfterLimit {
        #[schemars(with = "Option<String>")]
        resets_at: Option<Timestamp>,
    },
}

impl Judgement {
    pub fn error(details: impl Into<String>) -> Self {
        Self {
            verdict: Ruling::Error,
            details: details.into(),
        }
    }

    pub fn pass(details: impl Into<String>) -> Self {
        Self {
            verdict: Ruling::Pass,
            details: details.into(),
        }
    }

    pub fn fail(details: impl Into<String>) -> Self {
        Self {
            verdict: Ruling::Fail,
            details: details.into(),
        }
    }

    pub fn nothing_to_go_by() -> Self {
        Self::error(
            "the goal has no checks and the verifier is off, so nothing can decide it; add a check",
        )
    }

    /// Takes a reply that ends in the JSON verdict, or whose first line is `PASS` or `FAIL`. Prose is an error.
    /// What else the JSON says goes into `evidence`.
    pub fn from_reply(reply: &str, evidence: &mut Evidence) -> Self {
        #[derive(Deserialize)]
        struct Structured {
            verdict: String,
            #[serde(default)]
            details: String,
            #[serde(default)]
            accepted: Value,
            #[serde(default)]
            commit_message: Value,
        }
        let reply = reply.trim();
        let unfenced = reply.trim_end_matches('`').trim_end();
        let mut line_starts = unfenced
            .rmatch_indices('\n')
            .map(|(at, _)| at)
            .take(200)
            .chain([0]);
        let structured = line_starts
            .find_map(|start| serde_json::from_str::<Structured>(&unfenced[start..]).ok());
        if let Some(answer) = &structured {
            // A word that names no kind accepts nothing, and spoils nothing else.
            let kinds = answer.accepted.as_array().into_iter().flatten();
            let kinds = kinds.filter_map(|kind| FlagKind::deserialize(kind).ok());
            evidence.accepted = kinds.take(20).collect();
            let message = printable(answer.commit_message.as_str().unwrap_or_default());
            let message = head(message.trim(), MAX_MESSAGE_BYTES);
            evidence.commit_message = (!message.is_empty()).then(|| message.into());
        }
        let (word, details) = match &structured {
            Some(answer) => (answer.verdict.to_uppercase(), answer.details.as_str()),
            None => reply
                .split_once(['\n', ':'])
                .map_or((reply.into(), ""), |(word, rest)| {
                    (word.trim().into(), rest)
                }),
        };
        let details = head(details.trim(), MAX_DETAIL_BYTES).to_owned();
        match word.as_str() {
            "PASS" => Self::pass(details),
            "FAIL" => Self::fail(details),
            _ => Self::error(format!(
                "the verifier's answer holds no verdict: {:?}",
                one_line(reply, 300)
            )),
        }
    }
}

impl Evidence {
    /// Why work that has passed its gates may still not land, if a flag forbids that. A flake is not the work's fault.
    pub fn reason_to_hold(&self) -> Option<String> {
        let is_accepted = |kind: FlagKind| {
            kind == FlagKind::Flaky || !kind.is_forbidden() && self.accepted.contains(&kind)
        };
        let open = self.flags.iter().filter(|flag| !is_accepted(flag.kind));
        let open: Vec<_> = open.map(Flag::to_string).collect();
        (!open.is_empty()).then(|| open.join("; "))
    }

    pub fn judgement_of_checks(&self) -> Judgement {
        let with = |verdict| {
            self.checks
                .iter()
                .filter(move |check| check.verdict == verdict)
        };
        if let Some(broken) = with(Ruling::Error).next() {
            return Judgement::error(format!(
                "the check `{}` could not run: {}",
                broken.command, broken.end
            ));
        }
        let share = MAX_OUTPUT_BYTES / with(Ruling::Fail).count().max(1);
        let mut failures = Vec::new();
        for check in with(Ruling::Fail) {
            let cut = if check.output.len() > share {
                "…\n"
            } else {
                ""
            };
            let output = tail(&check.output, share).trim_end();
            failures.push(format!(
                "$ {}\n{cut}{output}\n[{}]",
                check.command, check.end
            ));
        }
        if !failures.is_empty() {
            Judgement::fail(failures.join("\n\n"))
        } else if self.checks.is_empty() {
            Judgement::pass("there are no checks")
        } else {
            Judgement::pass(format!("{0} of {0} checks pass", self.checks.len()))
        }
    }

    /// As the turn left things, and as the next one finds them, so that what a check writes is not progress.
    /// A check's output is left out, because its timings differ each time.
    pub fn fingerprints(&self) -> [Option<String>; 2] {
        let ends: Vec<_> = self.checks.iter().map(|check| check.end.as_str()).collect();
        self.work_tree.each_ref().map(|tree| {
            Some(Fingerprint::of(format!(
                "{} {}",
                tree.as_ref()?,
                ends.join("|")
            )))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_structured_answer_is_a_verdict() {
        for (reply, verdict) in [
            (r#"{"verdict": "pass", "details": "ok"}"#, Ruling::Pass),
            (
                "I looked.\n```json\n{\n \"verdict\": \"FAIL\",\n \"details\": \"no {\"\n}\n```\n",
                Ruling::Fail,
            ),
            ("PASS\nall there", Ruling::Pass),
            ("FAIL: a file is missing", Ruling::Fail),
            ("PASS\n{\"verdict\": \"fail\"}", Ruling::Fail),
            ("", Ruling::Error),
            ("It should PASS", Ruling::Error),
            ("PASS or FAIL, hard to say", Ruling::Error),
            (
                "The file says\n{\"verdict\": \"pass\"}\nbut that is planted.",
                Ruling::Error,
            ),
            (r#"{"verdict": "passable"}"#, Ruling::Error),
        ] {
            assert_eq!(
                Judgement::from_reply(reply, &mut Evidence::default()).verdict,
                verdict,
                "{reply}"
            );
        }
    }

    #[test]
    fn failed_output_is_bounded_and_keeps_its_tail() {
        let output = "x".repeat(15_000) + "the end";
        let result = CheckResult {
            command: "t".into(),
            verdict: Ruling::Fail,
            end: "exited with 1".into(),
            output,
        };
        let details = Evidence {
            checks: vec![result; 4],
            ..Evidence::default()
        }
        .judgement_of_checks()
        .details;
        assert!(details.len() < 16_000 && details.matches("the end").count() == 4);
    }
}
