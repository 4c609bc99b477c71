//! The gates that work must pass, in order. A new one is a file in this folder, and a line in `GATES`.

mod checks;
mod verifier;

use super::examiner::Examiner;
use crate::agent::print_reply::Spent;
use crate::policy::goal::{Evidence, Goal, Judged, Judgement, Retry, Round, Ruling};

const GATES: &[Gate] = &[checks::GATE, verifier::GATE];

struct Gate {
    /// What a verdict of this gate is said to be by.
    name: &'static str,
    round: Round,
    judge: fn(&Examiner, &mut Case) -> Judgement,
}

/// The work that is being judged, and what the gates have made of it so far.
pub struct Case<'a> {
    goal: &'a Goal,
    /// The worker's own account.
    claim: Option<&'a str>,
    evidence: Evidence,
    /// Set by a gate whose error may not last.
    retry: Option<Retry>,
    pub spent: Spent,
}

impl<'a> Case<'a> {
    pub fn new(goal: &'a Goal, claim: Option<&'a str>, evidence: Evidence) -> Self {
        Self {
            goal,
            claim,
            evidence,
            retry: None,
            spent: Spent::default(),
        }
    }

    /// Runs the round's gates until one does not pass.
    pub fn judge(&mut self, examiner: &Examiner, round: Round) -> Judged {
        let (mut by, mut judgement) = ("", Judgement::error("no gate has run"));
        for gate in GATES.iter().filter(|gate| gate.round == round) {
            (by, judgement) = (gate.name, (gate.judge)(examiner, self));
            log::debug!("the gate {by} says {judgement:?}");
            if judgement.verdict != Ruling::Pass {
                break;
            }
        }
        Judged {
            by: by.into(),
            judgement,
            retry: self.retry.take(),
            evidence: self.evidence.clone(),
        }
    }
}
