//! The goal's checks, which are shell commands that must exit 0.

use anyhow::Result;

use super::{Case, Gate};
use crate::policy::goal::{Judgement, Round};
use crate::supervisor::checking::Suites;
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
    if let Err(error) = run(examiner, case) {
        return Judgement::error(format!("the record of the tests cannot be used: {error:#}"));
    }
    if let Some(before) = before {
        case.evidence.work_tree = [before, examiner.work_tree.fingerprint()];
    }
    case.evidence.judgement_of_checks()
}

fn run(examiner: &Examiner, case: &mut Case) -> Result<()> {
    let base = match &case.evidence.change {
        Some(change) => examiner.tests_at(&change.base)?,
        None => Suites::default(),
    };
    let checked = examiner.run_checks(&case.goal.checks, &base);
    if let Some((records, branch)) = &examiner.test_records {
        records.save_task(branch, &checked, &base)?;
    }
    for flag in [checked.flaky_flag(), checked.vanished_flag()]
        .into_iter()
        .flatten()
    {
        case.flag(flag);
    }
    case.evidence.checks = checked.results;
    Ok(())
}
