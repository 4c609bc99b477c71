//! Recognising the machine's own text on a screen.
//!
//! An echo is not a copy. A box wraps anywhere, agents compose accents and drop invisible characters, and where an
//! agent and its terminal disagree on a width, one character is drawn over another. So an echo may lack the characters
//! that drawing can lose. It may lack no other, and may hold none that the text does not.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use crate::text::{is_invisible, printable, tail, unescaped};

/// No box shows more of a text than this.
const MAX_COMPARED_BYTES: usize = 32 << 10;

/// A terminal leaves out a character that its tables lack. The oldest tables in use are those of Unicode 11.
static MAY_BE_UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\P{Age=11.0}\p{Private_Use}\p{Unassigned}\p{Format}]").expect("it is valid")
});
static EMOJI: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\x{20E3}]")
        .expect("it is valid")
});

/// What is left of a reference where a box has scrolled, or where a prompt is cut short.
static CUT_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A\s*#?x?[0-9A-F]{0,6};|&(?:#x?[0-9A-F]{0,6})?…?\z").expect("it is valid")
});

/// A character of a text, and whether its echo may lack it.
#[derive(Clone, Copy)]
struct Expected {
    character: char,
    may_be_lost: bool,
    /// It is lost only if something is drawn over it.
    is_counted: bool,
    /// How many columns more a terminal may give to the cluster that starts here than an agent does. That shifts the
    /// rest of the line, until the agent goes to a column by its number and draws over as many.
    overhang: usize,
}

/// The characters that leave ink, in one spelling. Agents draw U+FFFD in place of what they will not show.
fn ink(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|&c| !is_invisible(c) && c != char::REPLACEMENT_CHARACTER)
        .nfkd()
        .filter(|c| !c.is_whitespace())
}

/// What is left of a text without its spaces, marks and emoji, which is much the same however it is drawn.
pub fn outline(text: &str) -> String {
    let bare: String = ink(text).filter(|&c| !is_combining_mark(c)).collect();
    if bare.is_ascii() {
        return bare;
    }
    EMOJI.replace_all(&bare, "").into_owned()
}

fn expected(text: &str) -> Vec<Expected> {
    let text: String = printable(text).nfc().collect();
    let mut clusters = text.trim_end().graphemes(true).peekable();
    let (mut all, mut is_shifted) = (Vec::new(), false);
    while let Some(cluster) = clusters.next() {
        let is_single = cluster.chars().count() == 1;
        let is_frail = !cluster.is_ascii()
            && (MAY_BE_UNKNOWN.is_match(&cluster.replace(is_invisible, ""))
                || !is_single && EMOJI.is_match(cluster));
        let widths = cluster.chars().filter_map(|c| c.width());
        let mut overhang: usize = widths.filter(|&width| width > 0).skip(1).sum();
        is_shifted = is_shifted && cluster != "\n" || overhang > 0;
        // Nothing is drawn over the end of the text, which is where a person would delete.
        let may_be_covered = is_shifted && clusters.peek().is_some();
        for character in ink(cluster) {
            let is_mark = is_combining_mark(character);
            let is_loose = is_mark && (!is_single || cluster.starts_with(character));
            all.push(Expected {
                character,
                may_be_lost: is_frail || is_loose || may_be_covered,
                is_counted: !is_frail && !is_mark,
                overhang: std::mem::take(&mut overhang),
            });
        }
    }
    all
}

/// Whether `shown` lacks no more of `text` than its overhangs can have covered.
fn is_full_enough(shown: &[char], text: &[Expected]) -> bool {
    let drawn = shown.iter().filter(|&&c| !is_combining_mark(c)).count();
    let covered: usize = text.iter().map(|one| one.overhang).sum();
    drawn + covered >= text.iter().filter(|one| one.is_counted).count()
}

/// Every number of characters at the start of `text` that could be left over when its end is drawn as `shown`.
fn rests(text: &[Expected], shown: &[char]) -> Vec<usize> {
    let mut rests = vec![text.len()];
    for &character in shown.iter().rev() {
        let mut next = Vec::new();
        for rest in rests {
            let sure = text[..rest].iter().rposition(|one| !one.may_be_lost);
            // Of equal characters that may be lost, the last leaves the most for what is shown before it.
            let frail =
                (sure.map_or(0, |at| at + 1)..rest).rfind(|&at| text[at].character == character);
            next.extend(frail);
            next.extend(sure.filter(|&at| text[at].character == character));
        }
        next.sort_unstable();
        next.dedup();
        rests = next;
    }
    rests
}

/// Whether an input box that shows `input` holds `text`. A tall box shows only a part.
pub fn is_echo_of(input: &str, text: &str) -> bool {
    let shown: Vec<char> = ink(input).collect();
    if shown.is_empty() {
        return false;
    }
    let compared = tail(text, MAX_COMPARED_BYTES);
    let end = expected(compared);
    let is_scrolled = input.lines().count() >= 3 && String::from_iter(&shown).len() >= 20;
    let is_match = |rest: usize| {
        if is_scrolled {
            return is_full_enough(&shown, &end[rest..]);
        }
        compared.len() == text.len()
            && end[..rest].iter().all(|one| one.may_be_lost)
            && is_full_enough(&shown, &end)
    };
    rests(&end, &shown).into_iter().any(is_match)
        || input.len() >= 3900 && String::from_iter(ink(text)).contains(&String::from_iter(shown))
}

/// As `is_echo_of`, for a text of which the typist may have written parts as references. Before an Enter, the typist
/// compares the box with just what it would paste.
pub fn is_typed_form_of(input: &str, text: &str) -> bool {
    is_echo_of(input, text)
        || input.contains("&#") && is_echo_of(&spelled_out(input), &unescaped(text))
}

fn spelled_out(shown: &str) -> String {
    // Few texts hold any part of a reference, and compiling the patterns would double the work of one `step`.
    let first_word = shown.split_whitespace().next().unwrap_or_default();
    if !shown.contains('&') && !first_word.contains(';') {
        return shown.to_owned();
    }
    unescaped(&CUT_REFERENCE.replace_all(shown, "")).into_owned()
}

/// Whether a prompt that starts with `shown` is `text`, though it may be cut short or rendered as Markdown.
pub fn begins_as(shown: &str, text: &str) -> bool {
    let letters = |text: &str| {
        outline(&spelled_out(text))
            .chars()
            .filter(|c| c.is_alphanumeric())
            .take(24)
            .collect::<String>()
    };
    let (start, whole) = (letters(shown), letters(text));
    let is_telling =
        start.chars().count() >= 10 || start == letters(text.lines().next().unwrap_or_default());
    match (start.is_empty(), whole.is_empty()) {
        _ if shown.trim().is_empty() || text.starts_with('/') && !shown.starts_with('/') => false,
        (false, false) => start.starts_with(&whole) || is_telling && whole.starts_with(&start),
        _ => is_typed_form_of(shown, text),
    }
}

/// Whether `shown` is surely not `text`. A placeholder for a paste could stand for anything.
pub fn is_other_than(shown: &str, text: &str) -> bool {
    !shown.starts_with('[') && !begins_as(shown, text)
}

#[cfg(test)]
mod tests;
