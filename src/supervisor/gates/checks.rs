//! The goal's checks, which are shell commands that must exit 0.

use super::{Case, Gate};
use crate::policy::goal::{Judgement, Round};
use crate::supervisor::examiner::Examiner;

pub(super) const GATE: Gate = Gate {
    name: "checks",
    round: Round::Checks,
    judge,
};

fn judge(examiner: &Examiner, case: &mut Case) -> Judgement {
    // A task's tree is known from its candidate.
    let is_unknown = case.evidence.work_tree[0].is_none();
    let before = is_unknown.then(|| examiner.work_tree.fingerprint());
    let checks = case.goal.checks.iter();
    case.evidence.checks = checks.map(|command| examiner.run_check(command)).collect();
    if let Some(before) = before {
        case.evidence.work_tree = [before, examiner.work_tree.fingerprint()];
    }
    case.evidence.judgement_of_checks()
}
