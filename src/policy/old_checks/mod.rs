//! What a change does to the tests that were there before it.
//!
//! `examine` says which of them are lost, and what must be put back to run them as they were over the new code.

/// A pattern that is compiled once.
macro_rules! regex {
    ($pattern:literal) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*COMPILED
    }};
}

mod additions;
mod commands;
mod examples;
mod layout;
mod losses;
mod manifest;
mod rust;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use additions::Addition;
use commands::{Command, file_name};
pub use layout::Layout;
use layout::Role;
pub use losses::Loss;
use source::Language;

/// The project before the change.
pub struct Base<'a> {
    pub paths: BTreeSet<String>,
    pub read: &'a dyn Fn(&str) -> String,
    /// The files that hold a text.
    pub search: &'a dyn Fn(&str) -> Vec<String>,
}

/// A side is `None` if the file does not exist there, and need not be its text unless `Layout::needs_text`.
pub struct ChangedFile {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl ChangedFile {
    fn old_text(&self) -> &str {
        self.old.as_deref().unwrap_or_default()
    }

    fn new_text(&self) -> &str {
        self.new.as_deref().unwrap_or_default()
    }
}

/// What a file is while the old checks run.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    /// As in the base, which may mean that there is no such file.
    Base,
    Mixed(String),
}

#[derive(Debug)]
pub struct Findings {
    pub losses: Vec<Loss>,
    /// Each with its place among the changed files.
    pub versions: Vec<(usize, Version)>,
    /// The checks to run with those versions. Empty if that could show nothing.
    pub checks: Vec<String>,
}

pub fn examine(layout: &Layout, files: &[ChangedFile]) -> Findings {
    let comparison = losses::compare(layout, files);
    let mut touched = Vec::new();
    for (at, file) in files.iter().enumerate() {
        let moved = comparison
            .moved
            .iter()
            .filter(|(path, _)| *path == file.path);
        let moved = moved.map(|(_, name)| name.as_str()).collect();
        if let Some(version) = old_version(layout, file, &moved, files) {
            touched.push((at, version, Addition::to(file, layout.role(&file.path))));
        }
    }
    let additions: Vec<_> = touched.iter().map(|(_, _, addition)| addition).collect();
    let mut checks = layout.checks.to_vec();
    checks.retain(|check| additions::runs_old_tests(layout, check, &additions));

    // New tests go as well, since they may need what is put back. But a check must still find what it asks for.
    let commands: Vec<_> = checks
        .iter()
        .flat_map(|check| Command::all_in(check))
        .collect();
    touched.retain(|(at, _, addition)| {
        let is_new = files[*at].old.is_none();
        let is_needed = commands
            .iter()
            .any(|command| addition.is_needed_by(layout, command))
            || is_new && layout.reach.scripts_name(&files[*at].path);
        !(is_needed && (is_new || addition.is_harmless))
    });
    if touched.iter().all(|(_, _, addition)| addition.is_harmless) {
        touched.clear();
        checks.clear();
    }
    Findings {
        losses: comparison.losses,
        versions: touched
            .into_iter()
            .map(|(at, version, _)| (at, version))
            .collect(),
        checks,
    }
}

/// `None` if the file stays as it is.
fn old_version(
    layout: &Layout,
    file: &ChangedFile,
    moved: &BTreeSet<&str>,
    files: &[ChangedFile],
) -> Option<Version> {
    let (path, old, new) = (file.path.as_str(), file.old_text(), file.new_text());
    let language = Language::of(path);
    match layout.role(path) {
        Role::Script => old_script(layout, file, files),
        Role::Test | Role::Loaded(_) if file.old.is_some() => Some(Version::Base),
        Role::Loaded(language) => language
            .is_none_or(|language| layout.has_tests(language))
            .then_some(Version::Base),
        // Below `src`, a Rust file is left out by taking its `mod` line away.
        Role::Test if language == Some(Language::Rust) && path.contains("src/") => None,
        Role::Test => layout.has_tests(language?).then_some(Version::Base),
        // A package or a module that is gone has no code for its tests to run on.
        Role::Manifest | Role::Product if file.new.is_none() => None,
        Role::Manifest => manifest::with_old_settings(layout, file, files).map(Version::Mixed),
        Role::Product => {
            let mut mixed = examples::with_old_examples(language?, old, new);
            if language == Some(Language::Rust) {
                mixed = rust::with_old_tests(old, &mixed, moved);
            }
            (mixed != new).then_some(Version::Mixed(mixed))
        }
    }
}

fn old_script(layout: &Layout, file: &ChangedFile, files: &[ChangedFile]) -> Option<Version> {
    let (old, new) = (file.old_text(), file.new_text());
    // A build needs to be told of new sources, and that leaves the tests as they were.
    let source_name = |word: &str| {
        Some(
            regex!(r"^(.+)\.(?:[cho]|cc|[ch]pp|go|java)$").captures(file_name(word))?[1].to_owned(),
        )
    };
    let added = files
        .iter()
        .filter(|other| other.old.is_none() && layout.role(&other.path) == Role::Product);
    let added: BTreeSet<_> = added.filter_map(|other| source_name(&other.path)).collect();
    let other_words = new
        .split_whitespace()
        .filter(|word| !source_name(word).is_some_and(|name| added.contains(&name)));
    if !added.is_empty() && other_words.eq(old.split_whitespace()) {
        return None;
    }
    // A check may ask for a target that the change was to add. It then has nothing to do.
    let targets = |text| {
        regex!(r"(?m)^([\w-]+)\s*:(?:[^=]|$)")
            .captures_iter(text)
            .map(|found| found[1].to_owned())
    };
    let old_targets: BTreeSet<_> = targets(old).collect();
    let is_asked_for = |target: &String| {
        layout
            .checks
            .iter()
            .any(|check| check.split_whitespace().any(|word| word == target))
    };
    let stubs = targets(new).filter(|target| is_asked_for(target) && !old_targets.contains(target));
    let stubs: String = stubs.map(|target| format!("\n{target}:\n")).collect();
    if stubs.is_empty() || !regex!(r"(?i)(?:make|just)file$").is_match(&file.path) {
        return Some(Version::Base);
    }
    Some(Version::Mixed(format!("{old}{stubs}")))
}
