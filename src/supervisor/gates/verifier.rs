//! The verifier: a fresh agent that has not seen the conversation, and judges the work by the goal and the diff.

use super::change::in_words;
use super::{Case, Gate};
use crate::agent::print_mode::Shell;
use crate::os::withheld;
use crate::policy::goal::prompts::{ChangeInWords, Dossier};
use crate::policy::goal::{Evidence, Judgement, Retry, Round};
use crate::policy::secrets;
use crate::supervisor::examiner::Examiner;

pub(super) const GATE: Gate = Gate {
    name: "verifier",
    round: Round::Verifier,
    judge,
};

fn judge(examiner: &Examiner, case: &mut Case) -> Judgement {
    let change = case.evidence.change.as_ref();
    let change = change.map(|change| in_words(&examiner.work_tree.root, change));
    let change: ChangeInWords = match change.transpose() {
        Ok(change) => change.unwrap_or_default(),
        Err(error) => return Judgement::error(format!("the change cannot be shown: {error:#}")),
    };
    let dossier = Dossier {
        goal: case.goal,
        claim: case.claim,
        evidence: &case.evidence,
        change: &change,
    };
    // Its answer goes into a prompt and a commit, and it can read any file, so that is redacted too.
    let known_values = withheld::known_values(&[&examiner.work_tree.root]);
    let redact = |text: String| secrets::redact_with(&text, &known_values);
    let prompt = |shell: Shell| match &case.evidence.message_refusal {
        Some(refusal) => redact(dossier.rewording(refusal)),
        None => redact(dossier.verification(shell.described())),
    };
    let (reply, changed_tree) = examiner.ask_without_changes(&examiner.settings.verifier, prompt);
    case.spent.add(reply.spent);
    case.retry = match reply.limit {
        // A second try would judge the tree that the first one has changed.
        _ if changed_tree => None,
        Some(limit) => Some(Retry::AfterLimit {
            resets_at: limit.resets_at,
        }),
        None => Some(Retry::AfterError),
    };
    match reply.text.map(redact).map_err(redact) {
        Err(reason) => Judgement::error(format!("the verifier gave no verdict: {reason}")),
        // The work has passed already, so only the new message is taken from this answer.
        Ok(text) if case.evidence.message_refusal.take().is_some() => {
            let mut answer = Evidence::default();
            Judgement::from_reply(&text, &mut answer);
            case.evidence.commit_message = answer.commit_message;
            Judgement::pass("the commit message is written anew")
        }
        Ok(text) => Judgement::from_reply(&text, &mut case.evidence),
    }
}
