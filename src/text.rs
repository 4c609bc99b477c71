//! Keeping untrusted text as text: in a terminal, in a prompt, in a comparison.

mod quote;

use std::sync::LazyLock;

use regex::Regex;

pub use self::quote::{escaped, quotes, tagged, unescaped};

static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Default_Ignorable_Code_Point}").expect("it is valid"));

/// Whether a character has no shape of its own, like a byte-order mark, a joiner or a variation selector.
pub fn is_invisible(character: char) -> bool {
    !character.is_ascii() && INVISIBLE.is_match(character.encode_utf8(&mut [0; 4]))
}

/// Replaces each control character but newline and tab with a visible stand-in, so that it cannot act.
pub fn printable(text: &str) -> String {
    let visible = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '␡',
        '\u{80}'..='\u{9f}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// Printable, on one line, and at most `most` characters.
pub fn one_line(text: &str, most: usize) -> String {
    let words = printable(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    if words.chars().count() <= most {
        return words;
    }
    words
        .chars()
        .take(most.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// Like `1 cycle` or `2 cycles`.
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// At most the first `most` bytes, cut between characters.
pub fn head(text: &str, most: usize) -> &str {
    let end = (0..=most.min(text.len()))
        .rev()
        .find(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}

/// At most the last `most` bytes, cut between characters.
pub fn tail(text: &str, most: usize) -> &str {
    let start =
        (text.len().saturating_sub(most)..=text.len()).find(|&at| text.is_char_boundary(at));
    &text[start.unwrap_or(text.len())..]
}

/// The number, from 1, of the line that holds this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    head(text, offset).matches('\n').count() + 1
}

/// FNV-1a. Fingerprints are saved, so they cannot use std's hasher, which may change between releases.
pub struct Fingerprint(u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Fingerprint {
    pub fn of(bytes: impl AsRef<[u8]>) -> String {
        let mut fingerprint = Self::default();
        fingerprint.add(bytes);
        fingerprint.hex()
    }

    pub fn add(&mut self, bytes: impl AsRef<[u8]>) {
        for &byte in bytes.as_ref() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    pub fn hex(&self) -> String {
        format!("{:016x}", self.0)
    }
}

/// The last lines of a text that are not blank.
pub fn last_lines(text: &str, limit: usize) -> Vec<&str> {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = filled.rev().take(limit).collect();
    lines.reverse();
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(
            printable("a\x1b[201~\x03\r\nb\r\u{9b}\t"),
            "a␛[201~␃\nb␍\u{fffd}\t"
        );
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!((head("aéé", 4), tail("ééa", 4)), ("aé", "éa"));
        assert_eq!(one_line("one\n two   three", 8), "one two…");
    }
}
