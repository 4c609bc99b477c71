//! The gates that work must pass, in order. A new one is a file in this folder, and a line in `GATES`.

mod change;
mod checks;
mod contents;
mod old_checks;
mod verifier;

pub use change::change_since;

use super::examiner::Examiner;
use crate::agent::print_reply::Spent;
use crate::policy::goal::{Evidence, Flag, Goal, Judged, Judgement, Retry, Round, Ruling};

const GATES: &[Gate] = &[
    contents::GATE,
    checks::GATE,
    old_checks::GATE,
    verifier::GATE,
];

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

    fn flag(&mut self, flag: Flag) {
        self.evidence.flags.push(flag);
    }

    /// Takes the evidence of an earlier round of checks, if that has passed this very change.
    pub fn passed_before(&self, earlier: &Evidence) -> Option<Judged> {
        let is_same = earlier.change.is_some() && earlier.change == self.evidence.change;
        let has_no_news = self
            .evidence
            .flags
            .iter()
            .all(|flag| earlier.flags.contains(flag));
        (is_same && has_no_news).then(|| Judged {
            by: checks::GATE.name.into(),
            judgement: Judgement::pass("nothing has changed since the checks passed"),
            retry: None,
            evidence: Evidence {
                work_tree: [(); 2].map(|()| earlier.work_tree[1].clone()),
                ..earlier.clone()
            },
        })
    }

    /// Runs the round's gates until one does not pass.
    pub fn judge(&mut self, examiner: &Examiner, round: Round) -> Judged {
        let (mut by, mut judgement) = ("", Judgement::error("no gate has run"));
        for gate in GATES.iter().filter(|gate| gate.round == round) {
            let said = (gate.judge)(examiner, self);
            log::debug!("the gate {} says {said:?}", gate.name);
            // A gate that passes with nothing to say leaves the word to the one before.
            if said.verdict != Ruling::Pass || !said.details.is_empty() || by.is_empty() {
                (by, judgement) = (gate.name, said);
            }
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
