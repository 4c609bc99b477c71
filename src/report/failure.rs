//! Says in words why a task failed.

use std::sync::LazyLock;

use regex::Regex;

#[expect(clippy::expect_used, reason = "a test uses the pattern")]
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" \(max_\w+\)").expect("a valid pattern"));

/// A reason names the setting whose bound was reached, which helps in a log and not over breakfast.
pub fn in_words(reason: &str) -> String {
    let words = SETTING.replace(reason, "");
    if words != reason && words.starts_with(|first: char| first.is_ascii_digit()) {
        format!("it was given up after {words}")
    } else {
        words.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_names_no_setting() {
        assert_eq!(
            [
                "25 automatic turns (max_turns)",
                "it keeps asking (max_declines)"
            ]
            .map(in_words),
            [
                "it was given up after 25 automatic turns",
                "it keeps asking"
            ]
        );
    }
}
