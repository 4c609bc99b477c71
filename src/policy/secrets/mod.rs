//! Telling a secret from ordinary text, by the name of its file or by its own form.
//!
//! A finding stops a task, so `find` takes only what is very likely a secret. A word too many that is hidden costs
//! little, so `redact` takes more.

mod forms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use forms::{is_placeholder, looks_made_by_a_machine, names_a_secret};

const HIDDEN: &str = "[redacted]";
/// A shorter value is too likely to be an ordinary word as well.
const MIN_KNOWN_VALUE_BYTES: usize = 6;
/// The same for a value of letters alone, which is often the project's own name.
const MIN_KNOWN_WORD_BYTES: usize = 12;

#[derive(Debug, PartialEq)]
pub struct Finding<'a> {
    /// Such as "a private key".
    pub what: &'static str,
    /// The text that gives it away, by which one can tell whether it was there before. Empty if it is the file's name.
    pub text: &'a str,
}

/// What a file's name says about the values in it.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// The file is a key, or a store of keys.
    Key,
    /// One machine's own variables, as in `.env`.
    PrivateVariables,
    /// Settings that often hold passwords, and may also be meant for everyone, as `.env.test` is.
    Credentials,
    /// A pattern for one of the above, as in `.env.example`.
    Template,
    Other,
}

fn purpose_of(path: &str) -> Purpose {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let parts: Vec<_> = name.split('.').collect();
    let holds_variables = match parts[..] {
        ["", first, ..] => first == "envrc" || first.split(['-', '_']).next() == Some("env"),
        [_, .., last] => last == "env",
        _ => false,
    };
    let is_template = name.split(['.', '-', '_']).any(|word| {
        [
            "example", "sample", "template", "tmpl", "tpl", "dist", "defaults",
        ]
        .contains(&word)
    });
    match parts[..] {
        _ if holds_variables && is_template => Purpose::Template,
        _ if is_template => Purpose::Other,
        ["", "env"] | ["", "env", .., "local"] => Purpose::PrivateVariables,
        _ if holds_variables => Purpose::Credentials,
        // Every Android project has this store, with the same public password.
        ["debug", "keystore"] => Purpose::Other,
        ["id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519"]
        | ["", "pgpass" | "git-credentials" | "netrc"]
        | ["master", "key"]
        | [_, .., "p12" | "pfx" | "jks" | "keystore" | "ppk"] => Purpose::Key,
        ["", "npmrc" | "pypirc"]
        | ["credentials"]
        | [
            "credentials" | "secrets" | "secret",
            "json" | "yml" | "yaml" | "toml" | "ini",
        ] => Purpose::Credentials,
        _ => Purpose::Other,
    }
}

/// Whether a file of this name is where a project keeps its passwords.
pub fn holds_credentials(path: &str) -> bool {
    matches!(
        purpose_of(path),
        Purpose::PrivateVariables | Purpose::Credentials
    )
}

/// The secrets in a file. One that `is_versioned` already is meant to be shared, so its name alone says less.
pub fn find<'a>(path: &str, text: &'a str, is_versioned: bool) -> Vec<Finding<'a>> {
    let mut found = Vec::new();
    for (what, place) in forms::well_known(text) {
        // Keys of one kind begin alike, so each line counts by itself.
        found.extend(text[place].lines().map(|line| Finding {
            what,
            text: line.trim(),
        }));
    }
    found.retain(|finding| !finding.text.is_empty());
    let purpose = match purpose_of(path) {
        Purpose::PrivateVariables if is_versioned => Purpose::Credentials,
        purpose => purpose,
    };
    let is_key = purpose == Purpose::Key || forms::is_key_file(text);
    if is_key && found.is_empty() && !text.trim().is_empty() {
        found.push(Finding {
            what: "a key",
            text: "",
        });
    }
    if matches!(purpose, Purpose::Key | Purpose::Other) {
        return found;
    }
    for assignment in forms::assignments(text) {
        let value = &text[assignment.value];
        let is_sensitive = names_a_secret(assignment.name) || forms::has_password(value);
        let is_secret = match purpose {
            Purpose::PrivateVariables => true,
            Purpose::Credentials => is_sensitive && !forms::is_common_word(value),
            _ => names_a_secret(assignment.name) && looks_made_by_a_machine(value),
        };
        if is_secret && !is_placeholder(value) {
            found.push(Finding {
                what: "private settings with their values",
                text: assignment.whole,
            });
        }
    }
    found
}

/// Where a text repeats one of these passwords. One that a person has thought up may well be meant for everyone.
pub fn find_copies<'a>(text: &str, known_values: &'a [String]) -> Vec<Finding<'a>> {
    let is_copied = |value: &&String| looks_made_by_a_machine(value) && text.contains(*value);
    let finding = |value: &'a String| Finding {
        what: "a password from a file like .env",
        text: value,
    };
    known_values.iter().filter(is_copied).map(finding).collect()
}

/// The passwords in a file that `holds_credentials`, for `redact_with`.
pub fn values_in(text: &str) -> Vec<String> {
    let assigned = forms::assignments(text)
        .filter(|assignment| names_a_secret(assignment.name))
        .map(|assignment| assignment.value);
    assigned
        .chain(forms::passwords_in_addresses(text))
        .map(|place| &text[place])
        .filter(|value| value.len() >= MIN_KNOWN_VALUE_BYTES)
        .filter(|value| {
            value.len() >= MIN_KNOWN_WORD_BYTES || !value.chars().all(char::is_alphabetic)
        })
        .filter(|value| !is_placeholder(value) && !forms::is_common_word(value))
        .map(String::from)
        .collect()
}

/// In a diff, the name of a file gives away what its lines do not.
fn values_in_diffs(text: &str) -> Vec<Range<usize>> {
    let (mut places, mut start) = (Vec::new(), 0);
    let (mut purpose, mut is_in_hunk) = (Purpose::Other, false);
    for line in text.split_inclusive('\n') {
        if let Some(names) = line.strip_prefix("diff --git ") {
            (purpose, is_in_hunk) = (purpose_of(names.trim_end().trim_end_matches('"')), false);
        } else if !line.starts_with(['+', '-', ' ', '\\']) {
            is_in_hunk = line.starts_with("@@");
        } else if is_in_hunk && purpose == Purpose::Key {
            places.push(start + 1..start + line.trim_end().len().max(1));
        } else if is_in_hunk && matches!(purpose, Purpose::PrivateVariables | Purpose::Credentials)
        {
            for found in forms::assignments(&line[1..]) {
                if purpose == Purpose::PrivateVariables || names_a_secret(found.name) {
                    places.push(start + 1 + found.value.start..start + 1 + found.value.end);
                }
            }
        }
        start += line.len();
    }
    places.retain(|place| !place.is_empty());
    places
}

/// The text with `[redacted]` in place of each key, token and password that its form gives away.
pub fn redact(text: &str) -> String {
    redact_with(text, &[])
}

/// Like `redact`, and it also hides these values, wherever they stand.
pub fn redact_with(text: &str, known_values: &[String]) -> String {
    let mut places: Vec<Range<usize>> = forms::well_known(text)
        .into_iter()
        .map(|(_, place)| place)
        .chain(forms::passwords_in_addresses(text))
        .chain(forms::labelled_values(text))
        .chain(forms::ends_of_keys(text))
        .chain(values_in_diffs(text))
        .collect();
    for value in known_values {
        let matches = text.match_indices(value.as_str());
        places.extend(matches.map(|(start, _)| start..start + value.len()));
    }
    places.sort_by_key(|place| place.start);
    let (mut redacted, mut done) = (String::new(), 0);
    for place in places {
        if place.start >= done {
            redacted += &text[done..place.start];
            redacted += HIDDEN;
        }
        done = done.max(place.end);
    }
    redacted + &text[done..]
}
