//! Shaping text so that an agent's input box takes it as text.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use crate::detect::Typing;
use crate::text::{escaped, is_invisible, printable, quotes, tail};

/// Beyond this, pasting in pieces makes an agent redraw for too long.
const MOST_BYTES_IN_PIECES: usize = 32 << 10;

/// The start of a cluster on whose width all agree: one long-known character, and marks that take no column.
static SURE_WIDTH: LazyLock<Regex> = LazyLock::new(|| {
    let base = r"[\p{Age=11.0}--[\p{Mark}\p{Format}\p{Regional_Indicator}\p{Emoji_Modifier}]]";
    let mark = r"[\p{Age=11.0}&&\p{Nonspacing_Mark}--\p{Variation_Selector}]";
    Regex::new(&format!(r"\A{base}(?:{mark}*\z)?")).expect("it is valid")
});

/// The parts of a text that an agent would count otherwise than its terminal draws them.
fn of_unsure_width(text: &str, keeps_clusters: bool) -> impl Iterator<Item = Range<usize>> {
    text.grapheme_indices(true)
        // Some vowel signs, as in Burmese, are clusters of their own, which no terminal can help with.
        .filter(move |(_, cluster)| !keeps_clusters || cluster.starts_with(is_combining_mark))
        .map(|(at, cluster)| {
            let sure = SURE_WIDTH.find(cluster).map_or(0, |found| found.end());
            at + sure..at + cluster.len()
        })
}

/// The text as it is pasted. `keeps_clusters` is that of the pane.
pub fn prepared(text: &str, typing: &Typing, keeps_clusters: bool) -> String {
    let text = printable(text.trim_end_matches(['\r', '\n']));
    let mut risky = Vec::new();
    if typing.escape_clusters {
        risky.extend(of_unsure_width(&text, keeps_clusters));
    }
    if let Some(mentions) = &typing.mentions {
        for quote in quotes(&text) {
            let spans = mentions.spans(&text[quote.clone()]);
            risky.extend(spans.map(|span| quote.start + span.start..quote.start + span.end));
        }
    }
    let mut text = escaped(&text, risky);
    if !typing.multiline {
        text = text.replace(['\n', '\t'], " ");
    }
    let visible = text.trim_start_matches(is_invisible);
    if visible.starts_with(|first| typing.mode_prefixes.contains(first)) {
        text.insert(0, ' ');
    }
    // A file picker would take the Enter, and a backslash would make it a newline.
    let last_word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    if last_word.ends_with('\\') || typing.pad_end && last_word.contains('@') {
        text.push(' ');
    }
    text
}

/// Splits a text into short pastes. An agent may hide one long paste behind a placeholder, and tell the model that
/// the user did not write it.
pub fn pieces(text: &str, most_chars: usize) -> Vec<String> {
    if most_chars == 0 || text.len() > MOST_BYTES_IN_PIECES {
        return vec![text.to_owned()];
    }
    let (mut pieces, mut piece, mut length) = (Vec::new(), String::new(), 0);
    let starts: HashSet<usize> = text.grapheme_indices(true).map(|(at, _)| at).collect();
    for (at, c) in text.char_indices() {
        let is_full = length >= most_chars && starts.contains(&at)
            || c == '\n' && piece.contains('\n')
            || completes_image_name(&piece, c);
        // A blank paste can mean "look in the clipboard".
        if is_full && !piece.trim().is_empty() && !text[at..].trim_start().is_empty() {
            pieces.push(std::mem::take(&mut piece));
            length = 0;
        }
        piece.push(c);
        length += 1;
    }
    pieces.push(piece);
    pieces
}

/// An agent may show an image in place of a paste that holds its whole path, and that would be no echo of the text.
fn completes_image_name(piece: &str, next: char) -> bool {
    let name = format!("{}{next}", tail(piece, 4)).to_ascii_lowercase();
    [".png", ".jpg", ".jpeg", ".gif", ".webp"]
        .iter()
        .any(|extension| name.ends_with(extension))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::Profiles;

    #[test]
    fn text_cannot_act() {
        let profile = Profiles::built_in().get("claude").unwrap();
        for (text, pasted) in [
            ("!rm -r x", " !rm -r x"),
            ("\u{feff}!rm", " \u{feff}!rm"),
            ("see @a", "see @a "),
            ("c:\\", "c:\\ "),
            ("a\x1b[201~\rb\n", "a␛[201~␍b"),
        ] {
            assert_eq!(prepared(text, &profile.typing, false), pasted);
        }
    }

    fn pasted(agent: &str, text: &str, keeps_clusters: bool) -> String {
        let profile = Profiles::built_in().get(agent).unwrap();
        prepared(text, &profile.typing, keeps_clusters)
    }

    #[test]
    fn what_an_agent_cannot_draw_is_escaped_and_nothing_else() {
        let safe = "Grüße cafe\u{301} 日本語 한글 שָׁלוֹם ที่ 👍\n\tok";
        for agent in ["copilot", "vibe"] {
            assert_eq!(pasted(agent, safe, false), safe);
            assert_eq!(
                pasted(agent, "की 👍🏽 🇩🇪", false),
                "क&#x940; 👍&#x1F3FD; &#x1F1E9;&#x1F1EA;"
            );
            assert_eq!(pasted(agent, "की မာ", true), "की မ&#x102C;");
        }
        assert_eq!(pasted("claude", "की မာ", false), "की မာ");
    }

    #[test]
    fn aider_finds_no_file_or_url_in_quoted_text() {
        let data = "Fix `src/a.rs`, b.py and Makefile (see.http://x). Done.";
        let text = format!("Read a.md\n{}\nand c.md", crate::text::tagged("task", data));
        assert_eq!(
            pasted("aider", &text, false),
            "Read a.md\n<task>\nFix `src&#x2F;a.rs`, b&#x2E;py and &#x4D;akefile (see&#x2E;http&#x3A;//x). Done.\n</task>\nand c.md"
        );
        assert_eq!(pasted("claude", &text, false), text);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaping_loses_nothing(text in r"a[\p{Devanagari}\p{Myanmar}\p{Thai}\p{Emoji_Presentation}\u{200d}\u{fe0f} ]{0,20}z") {
            let escaped = pasted("copilot", &text, false);
            proptest::prop_assert_eq!(crate::text::unescaped(&escaped), text.as_str());
            proptest::prop_assert!(crate::machine::is_typed_form_of(&escaped, &text));
        }
    }

    #[test]
    fn pieces_are_short_never_blank_and_lose_nothing() {
        assert_eq!(
            pieces("abcdefg\n\nh\ni\n\n\nj \n ", 5),
            ["abcde", "fg\n", "\nh", "\ni", "\n\n\nj \n "]
        );
        assert_eq!(
            pieces("日本語का👩\u{200d}💻", 2),
            ["日本", "語का", "👩\u{200d}💻"]
        );
        assert_eq!(pieces("/a.PNG b", 400), ["/a.PN", "G b"]);
    }
}
