//! The tests inside a Rust source file.

use std::collections::BTreeSet;

use super::source::{Block, Kind, Language, Source, replaced};

pub fn is_for_tests(source: &Source, block: &Block) -> bool {
    let only_in_tests = regex!(r"#\[cfg\(\s*(?:test\s*\)|all\((?:[^\]]*,)?\s*test\s*[,)])");
    block.kind == Kind::Test || only_in_tests.is_match(source.header(block))
}

fn is_module(block: &Block) -> bool {
    matches!(block.kind, Kind::Group | Kind::Declaration)
}

/// The test modules, and the tests and test helpers that stand outside them.
fn test_parts<'a>(source: &'a Source) -> Vec<&'a Block> {
    let mut parts: Vec<&Block> = Vec::new();
    for block in &source.blocks {
        let before = &source.code[..block.range.start];
        let is_member = block.kind == Kind::Item && before.ends_with([' ', '\t']);
        if is_for_tests(source, block)
            && !is_member
            && !parts.last().is_some_and(|outer| outer.holds(block))
        {
            parts.push(block);
        }
    }
    parts
}

/// Only the file's test code.
pub fn test_code(text: &str) -> String {
    let source = Source::new(Language::Rust, text);
    let parts = test_parts(&source).into_iter();
    parts
        .map(|part| format!("{}\n", &text[part.range.clone()]))
        .collect()
}

/// The new file with the old one's tests in place of its own, apart from those that have `moved` to another file.
pub fn with_old_tests(old: &str, new: &str, moved: &BTreeSet<&str>) -> String {
    let old = without_tests(old, moved);
    let (old, new) = (
        Source::new(Language::Rust, &old),
        Source::new(Language::Rust, new),
    );
    let mut new_parts = test_parts(&new);
    let (mut edits, mut missing) = (Vec::new(), String::new());
    for part in test_parts(&old) {
        let text = &old.text[part.range.clone()];
        let is_same =
            |other: &Block| other.name == part.name && is_module(other) == is_module(part);
        if let Some(at) = new_parts.iter().position(|other| is_same(other)) {
            edits.push((new_parts.remove(at).range.clone(), text));
            continue;
        }
        let is_outermost = |block: &Block| !new.blocks.iter().any(|outer| outer.holds(block));
        match new
            .blocks
            .iter()
            .find(|other| is_same(other) && is_outermost(other))
        {
            // A helper that has become part of the product stays so.
            Some(_) if part.kind == Kind::Item => {}
            Some(unmarked) => edits.push((unmarked.range.clone(), text)),
            None => missing.extend(["\n", text, "\n"]),
        }
    }
    // A new helper stays, unless the old tests would get it in place of what they have always used.
    let count = |source: &Source, name: &str| {
        source
            .of_kind(Kind::Item)
            .filter(|item| item.name == name)
            .count()
    };
    let old_tests = test_code(old.text);
    let is_used = |name: &str| {
        regex!(r"\w+")
            .find_iter(&old_tests)
            .any(|word| word.as_str() == name)
    };
    new_parts.retain(|part| {
        part.kind != Kind::Item
            || is_used(&part.name) && count(&new, &part.name) > count(&old, &part.name)
    });
    edits.extend(new_parts.iter().map(|part| (new.with_lead(part), "")));
    replaced(new.text, edits) + &missing
}

/// A module goes too if all of its tests do.
fn without_tests(text: &str, names: &BTreeSet<&str>) -> String {
    let source = Source::new(Language::Rust, text);
    let (gone, kept): (Vec<_>, Vec<_>) = source
        .of_kind(Kind::Test)
        .partition(|test| names.contains(test.name.as_str()));
    let emptied = source.of_kind(Kind::Group).filter(|module| {
        gone.iter().any(|test| module.holds(test)) && !kept.iter().any(|test| module.holds(test))
    });
    let cuts = emptied.chain(gone.iter().copied());
    replaced(
        text,
        cuts.map(|block| (source.with_lead(block), "")).collect(),
    )
}
