//! TOML that a person has typed or pasted.

use anyhow::{Result, anyhow};

use crate::text::{line_at, one_line};

/// An error is one line, which starts with the line's number.
pub fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let number = line_at(text, error.span().map_or(0, |span| span.start));
        let cure = match text.lines().nth(number - 1).unwrap_or_default() {
            line if line.contains(['“', '”', '‘', '’']) => "; use straight quotes",
            line if line.contains('\u{a0}') => "; the line has a no-break space, so type it again",
            line if line.starts_with("```") => "; take the code fence out",
            _ => "",
        };
        anyhow!("line {number}: {}{cure}", one_line(error.message(), 300))
    })
}
