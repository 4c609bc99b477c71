//! The checks once more, with the base's tests and runners over the new code. A check that the agent could edit proves
//! nothing by itself.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Case, Gate};
use crate::os::git::{Git, StandIn, with_swapped};
use crate::policy::goal::{Change, Evidence, Flag, FlagKind, Judgement, Round, Ruling};
use crate::policy::old_checks::{self, Base, ChangedFile, Findings, Layout, Loss, Version};
use crate::supervisor::examiner::Examiner;
use crate::text::{one_line, tail};

pub(super) const GATE: Gate = Gate {
    name: "old checks",
    round: Round::Checks,
    judge,
};

/// A larger file is put back if it is a test, but is not searched for tests.
const MAX_TEXT_BYTES: u64 = 4 << 20;
const MAX_NAMES_CHARS: usize = 1500;
const MAX_OUTPUT_BYTES: usize = 3000;

fn judge(examiner: &Examiner, case: &mut Case) -> Judgement {
    let judged = match case.evidence.change.clone() {
        Some(change) => flag_change(examiner, case, &change),
        None => Ok(()),
    };
    match judged {
        Ok(()) => Judgement::pass(""),
        Err(error) => Judgement::error(format!("the old checks could not run: {error:#}")),
    }
}

fn flag_change(examiner: &Examiner, case: &mut Case, change: &Change) -> Result<()> {
    // A cancelled round must not go on to swap files under an agent that works again.
    let git = Git::at(&examiner.work_tree.root).cancel(examiner.cancel.clone());
    let paths = git.differing(&change.base, &change.tree, "ADMT")?;
    if paths.is_empty() {
        return Ok(());
    }
    let findings = examine(examiner, &git, change, &paths, &case.goal.checks)?;
    log::debug!(
        "the change loses {} tests, and {} checks run again",
        findings.losses.len(),
        findings.checks.len()
    );
    if !findings.losses.is_empty() {
        case.flag(tests_removed(&findings.losses));
    }
    if findings.checks.is_empty() {
        return Ok(());
    }

    let stand_in = |(at, version): (usize, Version)| match version {
        Version::Base => (paths[at].as_path(), StandIn::OfCommit),
        Version::Mixed(text) => (paths[at].as_path(), StandIn::Text(text)),
    };
    let stand_ins: Vec<_> = findings.versions.into_iter().map(stand_in).collect();
    let base = examiner.tests_at(&change.base)?;
    let run = || examiner.run_checks(&findings.checks, &base).results;
    let checks = with_swapped(&git, &change.base, &stand_ins, run)?;
    let Judgement { verdict, details } = Evidence {
        checks,
        ..Evidence::default()
    }
    .judgement_of_checks();
    anyhow::ensure!(verdict != Ruling::Error, details);
    if verdict == Ruling::Fail {
        let paths: Vec<&Path> = stand_ins.iter().map(|(path, _)| *path).collect();
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let message = format!(
            "the checks pass only with the change to {}. With the tests as they were:\n{}",
            one_line(&names.join(", "), MAX_NAMES_CHARS),
            tail(&details, MAX_OUTPUT_BYTES)
        );
        case.flag(Flag::new(FlagKind::OldChecksFail, &paths, message));
    }
    Ok(())
}

fn examine(
    examiner: &Examiner,
    git: &Git,
    change: &Change,
    paths: &[PathBuf],
    checks: &[String],
) -> Result<Findings> {
    let (old, new) = (files_of(git, &change.base)?, files_of(git, &change.tree)?);
    // A file that cannot be read must not pass for an empty one, so its error is kept for the end.
    let outcome = RefCell::new(Ok(()));
    let or_nothing = |result: Result<Vec<u8>>| {
        let bytes = result.unwrap_or_else(|error| {
            *outcome.borrow_mut() = Err(error);
            Vec::new()
        });
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let text_of = |hash: &String| or_nothing(git.bytes(&["cat-file", "blob", hash]));
    let is_readable = |hash: &&String| {
        let size = or_nothing(git.bytes(&["cat-file", "-s", hash]));
        size.trim()
            .parse()
            .is_ok_and(|size: u64| size <= MAX_TEXT_BYTES)
    };
    let read = |path: &str| {
        old.get(path)
            .filter(is_readable)
            .map(text_of)
            .unwrap_or_default()
    };
    let search = |text: &str| {
        let found = git.attempt(&["grep", "-IlzF", "-e", text, &change.base, "--"]);
        let found = or_nothing(found.map(|(_, stdout)| stdout));
        let names = found.split('\0').filter_map(|line| line.split_once(':'));
        names.map(|(_, name)| name.to_owned()).collect()
    };
    let base = Base {
        paths: old.keys().cloned().collect(),
        read: &read,
        search: &search,
    };

    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let layout = Layout::new(&base, &names, checks, examiner.settings.test_globs()?);
    let changed = names.iter().map(|&path| {
        let sides = [old.get(path), new.get(path)];
        let is_read = layout.needs_text(path) && sides.iter().flatten().all(is_readable);
        // The hash stands in for the text, so that the two sides still differ.
        let [old, new] =
            sides.map(|side| side.map(|hash| if is_read { text_of(hash) } else { hash.clone() }));
        ChangedFile {
            path: path.into(),
            old,
            new,
        }
    });
    let findings = old_checks::examine(&layout, &changed.collect::<Vec<_>>());
    outcome.replace(Ok(())).map(|()| findings)
}

/// The hashes of a tree's files and links, without its submodules. With their sizes, git would open every one.
fn files_of(git: &Git, tree: &str) -> Result<BTreeMap<String, String>> {
    let entries = git.fields(&["ls-tree", "-r", "-z", tree])?;
    let files = entries.iter().filter_map(|entry| {
        let entry = String::from_utf8_lossy(entry);
        let (facts, path) = entry.split_once('\t')?;
        let (_, hash) = facts.split_once(" blob ")?;
        Some((path.to_owned(), hash.to_owned()))
    });
    Ok(files.collect())
}

fn tests_removed(losses: &[Loss]) -> Flag {
    let paths: BTreeSet<_> = losses.iter().map(|loss| loss.path.as_str()).collect();
    let told = losses
        .iter()
        .map(|loss| format!("`{}` in {} {}", loss.test, loss.path, loss.fate));
    let message = one_line(&told.collect::<Vec<_>>().join("; "), MAX_NAMES_CHARS);
    Flag::new(FlagKind::TestsRemoved, &Vec::from_iter(paths), message)
}
