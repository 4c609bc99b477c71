//! The evidence about a goal: how its checks went, and what the verifier said.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{Fingerprint, head, one_line, tail};

const MOST_DETAIL_BYTES: usize = 8000;
/// For the output of all failed checks together.
const MOST_OUTPUT_BYTES: usize = 15 << 10;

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
    /// Bounded, and empty after a pass.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Checked {
    pub results: Vec<CheckResult>,
    /// The work tree's fingerprint before the checks and after them, if it can be known.
    pub work_tree: [Option<String>; 2],
}

impl Judgement {
    pub fn error(details: impl Into<String>) -> Self {
        Self {
            verdict: Ruling::Error,
            details: details.into(),
        }
    }

    pub fn nothing_to_go_by() -> Self {
        Self::error(
            "the goal has no checks and the verifier is off, so nothing can decide it; add a check",
        )
    }

    /// Takes a reply that ends in the JSON verdict, or whose first line is `PASS` or `FAIL`. Prose is an error.
    pub fn from_reply(reply: &str) -> Self {
        #[derive(Deserialize)]
        struct Structured {
            verdict: String,
            #[serde(default)]
            details: String,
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
        let (word, details) = match &structured {
            Some(it) => (it.verdict.to_uppercase(), it.details.as_str()),
            None => reply
                .split_once(['\n', ':'])
                .map_or((reply.into(), ""), |(word, rest)| {
                    (word.trim().into(), rest)
                }),
        };
        let details = head(details.trim(), MOST_DETAIL_BYTES).to_owned();
        match word.as_str() {
            "PASS" => Self {
                verdict: Ruling::Pass,
                details,
            },
            "FAIL" => Self {
                verdict: Ruling::Fail,
                details,
            },
            _ => Self::error(format!(
                "the verifier's answer holds no verdict: {:?}",
                one_line(reply, 300)
            )),
        }
    }
}

/// What it takes to finish a goal, besides its checks.
#[derive(Clone, Copy)]
pub struct Standard {
    pub uses_verifier: bool,
    /// The agent says that it is done.
    pub is_claimed: bool,
    /// Set for a task of a backlog.
    pub task: Option<TaskRules>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRules {
    /// Checks that all tasks share were green before, so without the verifier they prove nothing alone.
    pub has_own_check: bool,
}

/// What follows from a goal's checks.
pub enum CheckFinding {
    Decided(Judgement),
    /// The checks pass, as this text says, and the verifier must agree.
    NeedsVerifier(String),
    /// Nothing speaks against the work, and nothing for it yet.
    NeedsClaim,
}

impl Checked {
    pub fn finding(&self, standard: Standard) -> CheckFinding {
        let judgement = self.judgement();
        if judgement.verdict != Ruling::Pass {
            return CheckFinding::Decided(judgement);
        }
        let has_only_shared_checks = standard.task.is_some_and(|task| !task.has_own_check);
        let needs_claim =
            self.results.is_empty() || has_only_shared_checks && !standard.uses_verifier;
        if needs_claim && !standard.is_claimed {
            CheckFinding::NeedsClaim
        } else if standard.uses_verifier {
            CheckFinding::NeedsVerifier(judgement.details)
        } else if self.results.is_empty() && standard.task.is_none() {
            CheckFinding::Decided(Judgement::nothing_to_go_by())
        } else {
            CheckFinding::Decided(judgement)
        }
    }

    fn judgement(&self) -> Judgement {
        if let Some(broken) = self.results.iter().find(|it| it.verdict == Ruling::Error) {
            return Judgement::error(format!(
                "the check `{}` could not run: {}",
                broken.command, broken.end
            ));
        }
        let failed: Vec<_> = self
            .results
            .iter()
            .filter(|it| it.verdict == Ruling::Fail)
            .collect();
        let share = MOST_OUTPUT_BYTES / failed.len().max(1);
        let account = |it: &&CheckResult| {
            let cut = if it.output.len() > share { "…\n" } else { "" };
            format!(
                "$ {}\n{cut}{}\n[{}]",
                it.command,
                tail(&it.output, share).trim_end(),
                it.end
            )
        };
        match failed.len() {
            0 if self.results.is_empty() => Judgement {
                verdict: Ruling::Pass,
                details: "there are no checks".into(),
            },
            0 => Judgement {
                verdict: Ruling::Pass,
                details: format!("{0} of {0} checks pass", self.results.len()),
            },
            _ => Judgement {
                verdict: Ruling::Fail,
                details: failed.iter().map(account).collect::<Vec<_>>().join("\n\n"),
            },
        }
    }

    /// As the turn left things, and as the next one finds them, so that what a check writes is not progress.
    /// A check's output is left out, because its timings differ each time.
    pub fn fingerprints(&self) -> [Option<String>; 2] {
        let ends: Vec<_> = self.results.iter().map(|it| it.end.as_str()).collect();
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
            assert_eq!(Judgement::from_reply(reply).verdict, verdict, "{reply}");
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
        let details = Checked {
            results: vec![result; 4],
            work_tree: [None, None],
        }
        .judgement()
        .details;
        assert!(details.len() < 16_000 && details.matches("the end").count() == 4);
    }
}
