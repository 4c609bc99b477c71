//! Rewriting the paths in a shell command, or in any other text, that name the project.

use std::path::Path;

use super::{PYTHON_PATH, Redirect};

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || "._-+@~".contains(c)
}

/// The quote that is open at the end of this start of a shell command.
fn open_quote(start: &str) -> Option<char> {
    let (mut open, mut chars) = (None, start.chars());
    while let Some(c) = chars.next() {
        match (open, c) {
            (None | Some('"'), '\\') => _ = chars.next(),
            (None, '"' | '\'') => open = Some(c),
            (Some(quote), _) if quote == c => open = None,
            _ => {}
        }
    }
    open
}

/// Adds a path to the start of a shell command, so that it stays part of one word.
fn push_quoted(script: &mut String, path: &Path) {
    let path = path.to_string_lossy();
    if path.chars().all(|c| c == '/' || is_in_a_name(c)) {
        return script.push_str(&path);
    }
    let quote = String::from_iter(open_quote(script));
    script.push_str(&format!("{quote}'{}'{quote}", path.replace('\'', r"'\''")));
}

impl Redirect {
    /// The check as it must be run in the worktree.
    pub(super) fn script(&self, check: &str, home: Option<&Path>) -> String {
        let project = self.project.to_string_lossy();
        let mut spellings = vec![project.to_string(), project.replace(' ', "\\ ")];
        let real_home = home.and_then(|home| home.canonicalize().ok());
        if let (Some(home), Some(real_home)) = (home, real_home)
            && let Ok(below) = self.project.strip_prefix(real_home)
            && !below.as_os_str().is_empty()
        {
            let homes = ["~", "$HOME", "${HOME}", &home.to_string_lossy()].map(String::from);
            spellings.extend(homes.map(|home| format!("{home}/{}", below.display())));
        }
        let mut script = check.to_owned();
        for spelling in spellings {
            script = self.replace(&script, &spelling, push_quoted);
        }
        self.with_python_path(&script)
    }

    pub(super) fn in_text(&self, text: &str) -> String {
        let push = |text: &mut String, path: &Path| text.push_str(&path.to_string_lossy());
        self.replace(text, &self.project.to_string_lossy(), push)
    }

    /// `spelling` is one way to write the project's top.
    fn replace(&self, text: &str, spelling: &str, push: fn(&mut String, &Path)) -> String {
        let (mut result, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices(spelling) {
            let (before, after) = (&text[..at], &text[at + spelling.len()..]);
            let mut word = before.rsplit(|c| c != '/' && !is_in_a_name(c));
            let lead = word.next().unwrap_or_default();
            // A short option can have its path attached, and a URL has two slashes before it.
            let starts_here = matches!(lead.as_bytes(), [] | [b'-', _] | [b'/', b'/']);
            let mut rest = after.split(|c| c != '/' && !is_in_a_name(c));
            let rest = rest.next().unwrap_or_default();
            let below = Path::new(rest.trim_start_matches('/'));
            let is_meant = starts_here
                && (rest.is_empty() || rest.starts_with('/'))
                && !below.starts_with("..")
                && !self.project.join(below).starts_with(&self.worktree)
                && !self.is_shared(below);
            if is_meant {
                result.push_str(&text[copied..at]);
                push(&mut result, &self.worktree);
                copied = at + spelling.len();
            }
        }
        result + &text[copied..]
    }

    /// A check that sets the variable itself would drop the folder that redirects Python.
    fn with_python_path(&self, script: &str) -> String {
        let mut result = String::new();
        let assignment = format!("{PYTHON_PATH}=");
        for piece in script.split_inclusive(&assignment) {
            result.push_str(piece);
            let before = piece.strip_suffix(&assignment);
            if before.is_some_and(|before| !before.ends_with(is_in_a_name)) {
                push_quoted(&mut result, &self.own_folder());
                result.push(':');
            }
        }
        result
    }
}
