//! The share of a quota window that an agent's warning says is used, and its word that it has turned to paid credits.

use std::sync::LazyLock;

use super::pattern::Pattern;
use crate::verdict::QuotaWindow;

static PERCENT: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"([0-9]+(?:\.[0-9]+)?) ?%"));
static WINDOW: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"of (?:your|the) (.+?) (?:usage )?(?:limit|quota)"));

/// Reads a phrase like `used 92% of your 5-hour limit` or `weekly 8% left`.
pub fn read(phrase: &str) -> Option<QuotaWindow> {
    let phrase = phrase.to_lowercase();
    let percent: f64 = phrase[PERCENT.span(&phrase)?].parse().ok()?;
    let is_what_remains = phrase.contains(" left") || phrase.contains("remaining");
    (percent <= 100.0).then_some(QuotaWindow {
        name: window_name(&phrase),
        used_percent: if is_what_remains {
            100.0 - percent
        } else {
            percent
        },
        resets_at: None,
        paid: false,
    })
}

/// The window behind a phrase like `now using usage credits · Your weekly limit resets 9am`.
pub fn paid(phrase: &str) -> QuotaWindow {
    QuotaWindow {
        name: window_name(&phrase.to_lowercase()),
        used_percent: 100.0,
        resets_at: None,
        paid: true,
    }
}

fn window_name(phrase: &str) -> String {
    let says = |words: &[&str]| words.iter().any(|word| phrase.contains(word));
    if says(&["5-hour", "5 hour", "five-hour", "5h", "session"]) {
        "five_hour".to_owned()
    } else if says(&["week", "7-day", "7d"]) {
        "weekly".to_owned()
    } else {
        let words = WINDOW.span(phrase).map_or("usage", |span| &phrase[span]);
        words.replace([' ', '-'], "_")
    }
}
