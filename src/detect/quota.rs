//! The share of a quota window that an agent's warning says is used.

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
    let says = |words: &[&str]| words.iter().any(|word| phrase.contains(word));
    let name = if says(&["5-hour", "5 hour", "five-hour", "5h", "session"]) {
        "five_hour".to_owned()
    } else if says(&["week", "7-day", "7d"]) {
        "weekly".to_owned()
    } else {
        let words = WINDOW.span(&phrase).map_or("usage", |span| &phrase[span]);
        words.replace([' ', '-'], "_")
    };
    let is_what_remains = says(&[" left", "remaining"]);
    (percent <= 100.0).then_some(QuotaWindow {
        name,
        used_percent: if is_what_remains {
            100.0 - percent
        } else {
            percent
        },
        resets_at: None,
    })
}
