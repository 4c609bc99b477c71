//! The verifier: a fresh agent that has not seen the conversation, and judges the work by the goal.

use super::{Case, Gate};
use crate::policy::goal::{Judgement, Retry, Round};
use crate::supervisor::examiner::Examiner;

pub(super) const GATE: Gate = Gate {
    name: "verifier",
    round: Round::Verifier,
    judge,
};

fn judge(examiner: &Examiner, case: &mut Case) -> Judgement {
    let report = examiner.verify(case.goal, case.claim);
    case.spent.add(report.spent);
    case.retry = match report.limit {
        // A second try would judge the tree that the first one has changed.
        _ if report.changed_tree => None,
        Some(limit) => Some(Retry::AfterLimit {
            resets_at: limit.resets_at,
        }),
        None => Some(Retry::AfterError),
    };
    report.judgement
}
