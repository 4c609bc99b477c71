//! Recognising the machine's own text on a screen.

fn squashed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}

/// Whether an input box that shows `input` holds `text`. A box wraps anywhere, and a tall one shows only a part.
pub fn is_echo_of(input: &str, text: &str) -> bool {
    let (shown, whole) = (squashed(input), squashed(text));
    let is_scrolled = input.lines().count() >= 3 && shown.len() >= 20;
    !shown.is_empty()
        && (shown == whole
            || is_scrolled && whole.ends_with(&shown)
            || input.len() >= 3900 && whole.contains(&shown))
}

/// Whether a prompt that starts with `shown` is `text`, though it may be cut short or rendered as Markdown.
pub fn begins_as(shown: &str, text: &str) -> bool {
    let letters = |text: &str| {
        text.chars()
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
        _ => squashed(shown) == squashed(text),
    }
}

/// Whether `shown` is surely not `text`. A placeholder for a paste could stand for anything.
pub fn is_other_than(shown: &str, text: &str) -> bool {
    !shown.starts_with('[') && !begins_as(shown, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_or_scrolled_box_holds_the_text_but_a_part_or_an_addition_does_not() {
        let text = "one two three four five six seven eight nine";
        assert!(is_echo_of(
            "one two three fo\nur five six seven eight nine",
            text
        ));
        assert!(is_echo_of("four five\nsix seven\neight nine", text));
        for input in [
            "",
            "one two three",
            "nine",
            &format!("{text} ten"),
            &format!("zero {text}"),
        ] {
            assert!(!is_echo_of(input, text), "{input}");
        }
    }

    #[test]
    fn a_short_prompt_is_not_taken_for_a_long_one() {
        let text = "**Your** context is about to be cleared.";
        assert!(begins_as("Your context is ab…", text) && begins_as("Goal", "# Goal\nShip it"));
        assert!(begins_as("/init is analyzing", "/init") && begins_as("...", "..."));
        assert!(!begins_as("", "") && !begins_as("clear the cache", "/clear"));
        assert!(!begins_as("Y", text) && !begins_as("?", text) && !begins_as("anything", "..."));
    }
}
