//! Instants and lengths of time as data that can be saved.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

pub use jiff::Timestamp;
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A length of time in whole milliseconds, written like `1m30s`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(u64);

impl Period {
    pub const ZERO: Self = Self(0);
    const LONGEST: Self = Self::minutes(60 * 24 * 3650);

    pub const fn millis(count: u64) -> Self {
        Self(count)
    }

    pub const fn seconds(count: u64) -> Self {
        Self(count.saturating_mul(1000))
    }

    pub const fn minutes(count: u64) -> Self {
        Self(count.saturating_mul(60_000))
    }

    /// Zero when `end` is not after `start`.
    pub fn between(start: Timestamp, end: Timestamp) -> Self {
        Self(u64::try_from(end.duration_since(start).as_millis()).unwrap_or(0))
    }

    pub const fn as_millis(self) -> u64 {
        self.0
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// Exponential back-off: this period doubled `times` times, up to `cap`.
    pub fn doubled(self, times: u32, cap: Self) -> Self {
        Self(self.0.saturating_mul(1 << times.min(32))).min(cap.max(self))
    }

    /// To the nearest second, for people to read.
    pub fn rounded(self) -> Self {
        Self::seconds(self.0.saturating_add(500) / 1000)
    }
}

impl From<Period> for Duration {
    fn from(period: Period) -> Self {
        Duration::from_millis(period.0)
    }
}

impl Add for Period {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Add<Period> for Timestamp {
    type Output = Timestamp;

    fn add(self, period: Period) -> Timestamp {
        self.checked_add(Duration::from(period))
            .unwrap_or(Timestamp::MAX)
    }
}

impl Sub<Period> for Timestamp {
    type Output = Timestamp;

    fn sub(self, period: Period) -> Timestamp {
        self.checked_sub(Duration::from(period))
            .unwrap_or(Timestamp::MIN)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.0 / 3_600_000, "h"),
            (self.0 / 60_000 % 60, "m"),
            (self.0 / 1000 % 60, "s"),
            (self.0 % 1000, "ms"),
        ];
        let text: String = parts
            .iter()
            .filter(|part| part.0 > 0)
            .map(|(count, unit)| format!("{count}{unit}"))
            .collect();
        out.pad(if text.is_empty() { "0s" } else { &text })
    }
}

impl FromStr for Period {
    type Err = String;

    /// Takes `90s`, `1h 30m`, `1.5 hours`, `2d`, `01:30:00`, `PT90M`, and a bare number as seconds.
    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || {
            format!(
                "{text:?} is not a duration of up to ten years; write it like \"500ms\", \"3s\" or \"1h30m\""
            )
        };
        let spelling = text.trim().to_lowercase();
        let length = match spelling.parse::<f64>() {
            Ok(seconds) => SignedDuration::try_from_secs_f64(seconds).ok(),
            Err(_) => spelling
                .parse::<Span>()
                .and_then(|s| s.to_duration(SpanRelativeTo::days_are_24_hours()))
                .ok(),
        };
        let millis = length
            .and_then(|length| u64::try_from((length.as_micros() + 500).div_euclid(1000)).ok());
        millis
            .map(Self)
            .filter(|period| *period <= Self::LONGEST)
            .ok_or_else(wrong)
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse().map_err(de::Error::custom),
            other => other.to_string().parse().map_err(de::Error::custom),
        }
    }
}

impl schemars::JsonSchema for Period {
    fn schema_name() -> Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "number"], "description": "Like \"1m30s\", or a number of seconds."})
    }
}

/// The time of day, with its date unless that is the date of `today`.
pub fn clock_time(at: Timestamp, today: Timestamp, zone: &jiff::tz::TimeZone) -> String {
    let at = zone.to_datetime(at);
    let is_today = at.date() == zone.to_datetime(today).date();
    at.strftime(if is_today {
        "%H:%M:%S"
    } else {
        "%Y-%m-%d %H:%M:%S"
    })
    .to_string()
}

/// The next time that the clock shows `07:00`, `7am` or `7:30 pm`; or a time in RFC 3339 that is still to come.
pub fn next_occurrence(
    text: &str,
    now: Timestamp,
    zone: &jiff::tz::TimeZone,
) -> Result<Timestamp, String> {
    if let Ok(instant) = text.parse::<Timestamp>() {
        return if instant > now {
            Ok(instant)
        } else {
            Err("that time has passed".into())
        };
    }
    let spelling = text.replace(' ', "").to_uppercase();
    let time = ["%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"]
        .iter()
        .find_map(|format| jiff::civil::Time::strptime(format, &spelling).ok());
    let days = zone
        .to_datetime(now)
        .date()
        .series(Span::new().days(1))
        .take(3);
    let mut instants = days.filter_map(|day| zone.to_timestamp(day.to_datetime(time?)).ok());
    instants
        .find(|instant| *instant > now)
        .ok_or_else(|| "write a time like 07:00, 7am or 2026-01-15T07:00:00Z".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_read() {
        for text in [
            "90m",
            "1h30m",
            "1h 30m",
            "1.5h",
            "1.5 Hours",
            "90 min",
            "5400",
            " 5400s ",
            "01:30:00",
            "PT1H30M",
        ] {
            assert_eq!(text.parse(), Ok(Period::minutes(90)), "{text}");
        }
        assert_eq!("2d".parse(), Ok(Period::minutes(48 * 60)));
        assert_eq!("0.3".parse(), Ok(Period::millis(300)));
    }

    #[test]
    fn a_time_of_day_is_its_next_occurrence() {
        let (zone, now) = (
            jiff::tz::TimeZone::get("Europe/Berlin").unwrap(),
            "2026-03-28T22:00:00Z".parse().unwrap(),
        );
        let next = |text| next_occurrence(text, now, &zone).map(|at| at.to_string());
        for text in [
            "07:00",
            "7:00",
            "7am",
            "7:00 AM",
            "2026-03-29T07:00:00+02:00",
        ] {
            assert_eq!(next(text).as_deref(), Ok("2026-03-29T05:00:00Z"), "{text}");
        }
        assert_eq!(next("11:30pm").as_deref(), Ok("2026-03-28T22:30:00Z"));
        assert!(
            ["7", "25:00", "2020-01-01T00:00:00Z"]
                .iter()
                .all(|text| next(text).is_err())
        );
    }

    #[test]
    fn a_time_that_is_not_today_has_its_date() {
        let (zone, now) = (
            jiff::tz::TimeZone::get("Europe/Berlin").unwrap(),
            "2026-03-28T22:00:00Z".parse().unwrap(),
        );
        assert_eq!(
            clock_time(now + Period::minutes(59), now, &zone),
            "23:59:00"
        );
        assert_eq!(
            clock_time(now + Period::minutes(60), now, &zone),
            "2026-03-29 00:00:00"
        );
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "soon",
            "-3s",
            "-1",
            "nan",
            "inf",
            "1e30",
            "3 months",
            "99999999h",
        ] {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }

    #[test]
    fn what_is_written_is_read_back() {
        for millis in [0, 1, 999, 61_001, 3_600_000, 200_000_000] {
            assert_eq!(Period(millis).to_string().parse(), Ok(Period(millis)));
        }
    }
}
