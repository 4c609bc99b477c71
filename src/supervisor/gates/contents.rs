//! What the change holds: no new secret, no very large file, and more than nothing.

use anyhow::Result;

use super::{Case, Gate};
use crate::os::git::Git;
use crate::os::withheld::{self, MAX_FILE_BYTES, Withheld};
use crate::policy::goal::{Change, Flag, FlagKind, Judgement, Round};
use crate::supervisor::examiner::Examiner;
use crate::text::one_line;

pub(super) const GATE: Gate = Gate {
    name: "contents",
    round: Round::Checks,
    judge,
};

fn judge(examiner: &Examiner, case: &mut Case) -> Judgement {
    let Some(change) = case.evidence.change.clone() else {
        return Judgement::pass("outside git there is no change to look at");
    };
    look_at(examiner, case, &change)
        .unwrap_or_else(|error| Judgement::error(format!("the change cannot be read: {error:#}")))
}

fn look_at(examiner: &Examiner, case: &mut Case, change: &Change) -> Result<Judgement> {
    let git = Git::at(&examiner.work_tree.root).cancel(examiner.cancel.clone());
    let committed = withheld::in_history(&git, &change.base, "HEAD")?;
    let is_committed = !committed.is_empty();
    let mut found = withheld::in_tree(&git, &change.base, &change.tree)?;
    found.retain(|file| committed.iter().all(|other| other.path != file.path));
    found.extend(committed);
    if !found.is_empty() {
        return Ok(send_back(case, &found, is_committed));
    }

    let not_work = examiner.work_tree.names_of(&examiner.not_work);
    let mut changed = git.differing(&change.base, &change.tree, "ADMT")?;
    changed.retain(|path| !not_work.iter().any(|name| path.starts_with(name)));
    if changed.is_empty() {
        let message = "the work has changed no file";
        case.flag(Flag::new(FlagKind::NoChange, &[] as &[&str], message));
    }
    Ok(Judgement::pass(
        "the change holds no secret and no large file",
    ))
}

fn send_back(case: &mut Case, found: &[Withheld], is_committed: bool) -> Judgement {
    let too_large = format!(
        "files over {} MiB cannot be committed",
        MAX_FILE_BYTES >> 20
    );
    let mut lines = Vec::new();
    for (kind, rule) in [
        (FlagKind::Secret, "secrets cannot be committed"),
        (FlagKind::LargeFile, too_large.as_str()),
    ] {
        let (mut paths, mut names) = (Vec::new(), Vec::new());
        for file in found.iter().filter(|file| file.kind == kind) {
            paths.push(&file.path);
            names.push(format!("{} ({})", file.path.display(), file.what));
        }
        if !paths.is_empty() {
            let message = format!("{rule}: {}", one_line(&names.join(", "), 1000));
            case.flag(Flag::new(kind, &paths, &message));
            lines.push(message);
        }
    }
    lines.push(
        "Add a file that is needed only here to .gitignore, and do not delete it. Have code read a secret from \
         the environment, and give an example or a test a plain placeholder. Do not repeat a secret in your reply."
            .into(),
    );
    if is_committed {
        lines.push("Commits hold them too, so make those commits again without them.".into());
    }
    Judgement::fail(lines.join("\n"))
}
