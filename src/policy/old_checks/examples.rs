//! Examples in documentation, which Rust and Python can run as tests.

use std::ops::Range;

use super::source::{Language, replaced};

/// The new file with the old documentation of each item that has lost or changed an example.
pub fn with_old_examples(language: Language, old: &str, new: &str) -> String {
    let mut new_docs = docs(language, new);
    let mut edits = Vec::new();
    for (name, range) in docs(language, old) {
        let doc = &old[range];
        let Some(at) = new_docs.iter().position(|(other, _)| *other == name) else {
            continue;
        };
        let (_, range) = new_docs.remove(at);
        let kept = examples(&new[range.clone()]);
        // Items of the same name may have been paired wrongly.
        if !new.contains(doc) && examples(doc).iter().any(|example| !kept.contains(example)) {
            edits.push((range, doc));
        }
    }
    replaced(new, edits)
}

fn examples(text: &str) -> Vec<&str> {
    let example = regex!(r#"(?s)```.*?```|>>> [^\n]*(?:\n[ \t]*[^\s>"][^\n]*)*"#);
    example
        .find_iter(text)
        .map(|found| found.as_str())
        .collect()
}

/// Each item's name, and the place of its documentation, which may be empty.
fn docs(language: Language, text: &str) -> Vec<(&str, Range<usize>)> {
    let item = match language {
        Language::Rust => regex!(
            r"(?m)^(?<doc>(?:[ \t]*///.*\n)*)(?:[ \t]*#\[.*\n)*[ \t]*pub (?:\w+ )*(?:fn|struct|enum|trait|mod|type) (?<name>\w+)|\A(?<top>(?://!.*\n)*)"
        ),
        Language::Python => regex!(
            r#"(?m)^[ \t]*(?:async )?(?:def|class) (?<name>\w+)(?s:.*?):[ \t\r]*\n(?<doc>(?:[ \t]*r?"""(?s:.*?)"""[ \t\r]*\n)?)|\A(?<top>(?:r?"""(?s:.*?)"""[ \t\r]*\n)?)"#
        ),
        _ => return Vec::new(),
    };
    let docs = item.captures_iter(text).filter_map(|found| {
        let name = found.name("name").map_or("", |name| name.as_str());
        Some((name, found.name("doc").or(found.name("top"))?.range()))
    });
    docs.collect()
}
