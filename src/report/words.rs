//! Numbers, times and figures as people read them. The text, the page and the live view all use these.

use jiff::tz::TimeZone;

use super::status::{JobStatus, QuotaShare, Spending, TaskCounts};
use crate::policy::goal::Flag;
use crate::text::{counted, one_line};
use crate::time::{Period, Timestamp};

/// Says times as they are said at one moment and in one place.
pub struct WallClock {
    pub zone: TimeZone,
    pub now: Timestamp,
}

impl WallClock {
    pub fn here() -> Self {
        Self {
            zone: TimeZone::system(),
            now: Timestamp::now(),
        }
    }

    /// Like `07:00`. A time that is not today has its date.
    pub fn time(&self, at: Timestamp) -> String {
        if self.zone.to_datetime(at).date() == self.zone.to_datetime(self.now).date() {
            self.zone.to_datetime(at).strftime("%H:%M").to_string()
        } else {
            self.dated(at)
        }
    }

    /// Like `2026-12-25 23:10`.
    pub fn dated(&self, at: Timestamp) -> String {
        self.zone
            .to_datetime(at)
            .strftime("%Y-%m-%d %H:%M")
            .to_string()
    }

    /// Like `6h12m left`.
    pub fn left(&self, deadline: Timestamp) -> String {
        if deadline > self.now {
            format!("{} left", length(Period::between(self.now, deadline)))
        } else {
            "past its deadline".into()
        }
    }

    /// Like `the usage limit to reset, until 03:10`.
    pub fn wait(&self, job: &JobStatus) -> String {
        match job.waiting_until {
            Some(until) => format!("{}, until {}", job.waiting_for, self.time(until)),
            None => job.waiting_for.clone(),
        }
    }
}

/// Like `1 cycle` or `2 cycles`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    counted(number.try_into().unwrap_or(u64::MAX), noun)
}

/// To the second, or from ten minutes on to the minute.
pub fn length(period: Period) -> String {
    if period < Period::minutes(10) {
        period.rounded().to_string()
    } else {
        Period::minutes((period.as_millis() + 30_000) / 60_000).to_string()
    }
}

/// Like `950`, `12k` or `1.4M`.
pub fn amount(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..9950 => format!("{:.1}k", number as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// The tokens and the cost, each if it is known.
pub fn spent(spent: Spending) -> Vec<String> {
    let tokens = spent
        .tokens
        .map(|tokens| format!("{} tokens", amount(tokens)));
    let cost = spent.cost.map(|cost| match cost {
        0.0 => "$0.00".into(),
        ..0.005 => "under $0.01".into(),
        _ => format!("${cost:.2}"),
    });
    tokens.into_iter().chain(cost).collect()
}

/// Like `5h`, or `codex week` in a run with a fallback.
pub fn window(share: &QuotaShare) -> String {
    let name = match share.window.as_str() {
        "five_hour" => "5h",
        "weekly" => "week",
        other => other,
    };
    match &share.agent {
        Some(command) => format!("{} {name}", one_line(command, 12)),
        None => name.into(),
    }
}

/// Like `5h 82%`.
pub fn quota(share: &QuotaShare) -> String {
    format!("{} {:.0}%", window(share), share.used_percent)
}

/// Like `4 of 5 tasks done, 1 failed`.
pub fn tasks(counts: TaskCounts) -> String {
    let mut text = format!("{} of {} done", counts.done, count(counts.total, "task"));
    for (number, word) in [
        (counts.held, "held"),
        (counts.asked, "asked"),
        (counts.failed, "failed"),
        (counts.skipped, "skipped"),
        (counts.running, "begun"),
        (counts.open, "open"),
    ] {
        if number > 0 {
            text += &format!(", {number} {word}");
        }
    }
    text
}

/// Its kind and its message, and the files that the message does not name.
pub fn flag(flag: &Flag) -> String {
    let line = one_line(&flag.to_string(), 600);
    let mut unnamed = flag.paths.clone();
    unnamed.retain(|path| !line.contains(path));
    if unnamed.is_empty() {
        return line;
    }
    format!("{line} (in {})", one_line(&unnamed.join(", "), 600))
}

/// The end of a text on one line, since an agent's conclusion comes last.
pub fn ending(text: &str, limit: usize) -> String {
    let line = one_line(text, usize::MAX);
    match line.char_indices().rev().nth(limit) {
        Some((cut, _)) => match line[cut..].split_once(' ') {
            Some((_, rest)) => format!("… {rest}"),
            None => format!("…{}", &line[cut..]),
        },
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_is_not_today_has_its_date() {
        let clock = WallClock {
            zone: TimeZone::get("Europe/Berlin").unwrap(),
            now: "2026-12-26T06:00:00Z".parse().unwrap(),
        };
        let time = |text: &str| clock.time(text.parse().unwrap());
        assert_eq!(time("2026-12-25T23:30:00Z"), "00:30");
        assert_eq!(time("2026-12-25T22:30:00Z"), "2026-12-25 23:30");
    }

    #[test]
    fn figures_are_rounded_for_reading() {
        assert_eq!(
            [count(1, "cycle"), count(0, "cycle")],
            ["1 cycle", "0 cycles"]
        );
        assert_eq!(
            [999, 1000, 9960, 999_600].map(amount),
            ["999", "1.0k", "10k", "1.0M"]
        );
        assert_eq!(
            [111, 3599].map(|seconds| length(Period::seconds(seconds))),
            ["1m51s", "1h"]
        );
        assert_eq!(
            ending("First words.\nAll tests pass.", 18),
            "… All tests pass."
        );
    }
}
