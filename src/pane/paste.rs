//! Shaping text so that an agent's input box takes it as text.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use crate::detect::Typing;
use crate::text::{is_invisible, printable, tail};

/// Beyond this, pasting in pieces makes an agent redraw for too long.
const MOST_BYTES_IN_PIECES: usize = 32 << 10;

/// The text as it is pasted.
pub fn prepared(text: &str, typing: &Typing) -> String {
    let mut text = printable(text.trim_end_matches(['\r', '\n']));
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
            assert_eq!(prepared(text, &profile.typing), pasted);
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
