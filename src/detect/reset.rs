//! When a usage limit ends, from the words of its banner.

use std::sync::LazyLock;

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, ToSpan};

use super::pattern::Pattern;
use crate::time::{Period, Timestamp};

/// A clock time that passed no longer ago than this is due now, not tomorrow.
const JUST_PASSED: SignedDuration = SignedDuration::from_mins(30);
/// A date that passed no longer ago than this is over, not next year's.
const DATE_PASSED: SignedDuration = SignedDuration::from_hours(180 * 24);

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// What comes just before a time.
static LEAD: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(
        r"[Rr]esets?|[Tt]ry again|[Rr]etry(?:ing)?|automatically|until|regain access|reached\|",
    )
});

/// A reset as it is written, before it is tied to the moment of reading.
#[derive(Clone, Debug, PartialEq)]
pub enum Reset {
    At(Timestamp),
    In(Period),
    Calendar(Calendar),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calendar {
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
    weekday: Option<Weekday>,
    tomorrow: bool,
    time: Option<Time>,
    zone: WrittenZone,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum WrittenZone {
    #[default]
    Unstated,
    Known(TimeZone),
    /// Letters like `CST` or `IST`, which stand for different zones in different countries.
    Ambiguous(String),
}

impl Reset {
    pub fn find(banner: &str) -> Option<Self> {
        LEAD.spans(banner).find_map(|lead| {
            let text = crate::text::head(&banner[lead.end..], 160);
            match Self::read(text)? {
                Self::In(length) if banner[lead].ends_with("etrying") => {
                    Some(Self::In(length + rounded_off(length)))
                }
                reset => Some(reset),
            }
        })
    }

    fn read(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let words = words(&lower);
        match words[..] {
            [epoch, ..] if epoch.len() == 10 && is_number(epoch) => {
                Timestamp::from_second(epoch.parse().ok()?)
                    .ok()
                    .map(Self::At)
            }
            ["in" | "after", ..] => length(&words[1..]).map(Self::In),
            _ => {
                let instant = text
                    .split_whitespace()
                    .take(2)
                    .find_map(|word| word.trim_end_matches('.').parse().ok());
                instant
                    .map(Self::At)
                    .or_else(|| Calendar::read(&words, text).map(Self::Calendar))
            }
        }
    }

    /// `local` is the zone of a time that names none.
    pub fn instant(&self, now: Timestamp, local: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::At(instant) => Some(*instant),
            Self::In(length) => Some(now + *length),
            Self::Calendar(calendar) => match &calendar.zone {
                WrittenZone::Known(zone) => calendar.instant(now, zone),
                WrittenZone::Ambiguous(name)
                    if local.to_offset_info(now).abbreviation() != name =>
                {
                    None
                }
                _ => calendar.instant(now, local),
            },
        }
    }
}

/// The most that an agent's own countdown can have dropped: it says `1h` for anything up to two hours.
/// Counting that in keeps codeman from cutting the agent's wait short.
fn rounded_off(length: Period) -> Period {
    let mut units = [7 * 24, 24, 1]
        .map(|hours| Period::minutes(60 * hours))
        .into_iter();
    let unit =
        units.find(|unit| length >= *unit && length.as_millis().is_multiple_of(unit.as_millis()));
    unit.unwrap_or(Period::ZERO)
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// Runs of letters and runs of digits, with `7:30` and `1.5` kept whole. It ends at a bracket or a separator.
fn words(text: &str) -> Vec<&str> {
    let mut rest = text
        .split(['(', '[', ']', '·', '∙', '•', '\n'])
        .next()
        .unwrap_or_default();
    let mut words = Vec::new();
    while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric()) {
        rest = &rest[start..];
        let belongs = |c: char| {
            if is_number(rest) {
                c.is_ascii_digit() || ":.".contains(c)
            } else {
                c.is_ascii_alphabetic()
            }
        };
        let (word, after) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
        words.push(word.trim_end_matches([':', '.']));
        rest = after;
    }
    words
}

/// A length of time at the start of a text, like `2m 46s` or `about 5 hours and 3 minutes`.
pub fn length_of(text: &str) -> Option<Period> {
    length(&words(&text.to_ascii_lowercase()))
}

/// The longest run of counts and units at the start that `Period` can read.
fn length(words: &[&str]) -> Option<Period> {
    let words: Vec<&str> = (words.iter())
        .filter(|word| !["about", "and"].contains(word))
        .map(|&word| {
            if ["a", "an"].contains(&word) {
                "1"
            } else {
                word
            }
        })
        .collect();
    let pairs = words.chunks_exact(2).take_while(|pair| is_number(pair[0]));
    let mut counts = (1..=pairs.count()).rev();
    counts.find_map(|count| words[..2 * count].join(" ").parse().ok())
}

impl Calendar {
    fn read(mut words: &[&str], text: &str) -> Option<Self> {
        let place = |names: &[&str], word: &str| {
            names
                .iter()
                .position(|name| word.len() >= 3 && name.starts_with(word))
                .map(|place| place as i8)
        };
        let mut own = Self::default();
        loop {
            words = match *words {
                ["at" | "on" | "today" | "st" | "nd" | "rd" | "th", ..] => &words[1..],
                ["tomorrow", ..] => {
                    own.tomorrow = true;
                    &words[1..]
                }
                [clock, half @ ("am" | "pm" | "a" | "p"), ..]
                    if own.time.is_none() && is_number(clock) =>
                {
                    own.time = Some(time(clock, Some(half.starts_with('p')))?);
                    &words[2..]
                }
                [word, ..] => {
                    if let Some(month) = place(&MONTHS, word) {
                        own.month = Some(month + 1);
                    } else if let Some(day) = place(&WEEKDAYS, word) {
                        own.weekday = Weekday::from_monday_zero_offset(day).ok();
                    } else if own.time.is_none()
                        && (word.contains(':') || ["noon", "midnight"].contains(&word))
                    {
                        own.time = Some(time(word, None)?);
                    } else if own.year.is_none() && word.len() == 4 && is_number(word) {
                        own.year = word.parse().ok();
                    } else if own.year.is_some() && own.month.is_none() && is_number(word) {
                        own.month = word.parse().ok();
                    } else if own.day.is_none() && is_number(word) {
                        own.day = word.parse().ok();
                    } else {
                        break;
                    }
                    &words[1..]
                }
                [] => break,
            };
        }
        own.day = own.day.filter(|_| own.month.is_some());
        own.month = own.month.filter(|_| own.day.is_some());
        own.zone = zone(text, words.first().copied())?;
        (own.time.is_some() || own.day.is_some() || own.weekday.is_some() || own.tomorrow)
            .then_some(own)
    }

    fn instant(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let today = zone.to_datetime(now).date();
        let (dates, passed): (Vec<Date>, _) = match self.month.zip(self.day) {
            Some((month, day)) => {
                let years = self
                    .year
                    .map_or(today.year() - 1..=today.year() + 1, |year| year..=year);
                let passed = if self.year.is_some() {
                    SignedDuration::MAX
                } else {
                    DATE_PASSED
                };
                (
                    years
                        .filter_map(|year| Date::new(year, month, day).ok())
                        .collect(),
                    passed,
                )
            }
            None => {
                let days = (if self.tomorrow { 1 } else { -1 }..=8)
                    .filter_map(|n| today.checked_add(n.days()).ok());
                (
                    days.filter(|date| self.weekday.is_none_or(|day| day == date.weekday()))
                        .collect(),
                    JUST_PASSED,
                )
            }
        };
        let instants = dates.into_iter().flat_map(|date| {
            let written =
                zone.to_ambiguous_timestamp(date.to_datetime(self.time.unwrap_or(Time::MIN)));
            // When the clocks go back a time comes twice: the first is tried first.
            let twice = matches!(written.offset(), AmbiguousOffset::Fold { .. });
            [
                written.compatible().ok(),
                written.later().ok().filter(|_| twice),
            ]
        });
        instants
            .flatten()
            .find(|&instant| now.duration_since(instant) <= passed)
    }
}

fn time(clock: &str, afternoon: Option<bool>) -> Option<Time> {
    let clock = match clock {
        "noon" => "12",
        "midnight" => "0",
        digits => digits,
    };
    let mut parts = clock.split([':', '.']).map(str::parse::<i8>);
    let (hour, minute) = (parts.next()?.ok()?, parts.next().unwrap_or(Ok(0)).ok()?);
    let hour = match afternoon {
        Some(afternoon) if (1..=12).contains(&hour) => hour % 12 + 12 * i8::from(afternoon),
        Some(_) => return None,
        None => hour,
    };
    Time::new(hour, minute, parts.next().unwrap_or(Ok(0)).ok()?, 0).ok()
}

/// The zone in brackets or in the word after the time. `None` is for a name that is not known:
/// no answer is better than one that is hours out.
fn zone(text: &str, next_word: Option<&str>) -> Option<WrittenZone> {
    let name = match next_word.filter(|word| *word != "m") {
        Some(word) => {
            let start = text
                .to_ascii_lowercase()
                .find(&format!(" {word}"))
                .map_or(text.len(), |at| at + 1);
            text[start..]
                .split(' ')
                .next()
                .unwrap_or_default()
                .trim_end_matches(['.', ',', ']'])
                .to_owned()
        }
        // A narrow screen may have wrapped it anywhere.
        None => {
            let clause = text.split(['·', '∙', '•', '\n']).next().unwrap_or_default();
            clause
                .split(['(', ')'])
                .nth(1)
                .unwrap_or_default()
                .replace(' ', "")
        }
    };
    let hours = match name.as_str() {
        "PST" => Some(-8),
        "PDT" | "MST" => Some(-7),
        "MDT" => Some(-6),
        "CDT" | "EST" => Some(-5),
        "EDT" => Some(-4),
        "CET" | "BST" => Some(1),
        "CEST" => Some(2),
        "MSK" | "EEST" => Some(3),
        "SGT" | "HKT" | "AWST" => Some(8),
        "JST" | "KST" => Some(9),
        "AEST" => Some(10),
        "AEDT" => Some(11),
        "NZST" => Some(12),
        "NZDT" => Some(13),
        _ => None,
    };
    let offset = name
        .strip_prefix("UTC")
        .or(name.strip_prefix("GMT"))
        .and_then(|offset| {
            let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
            let seconds = i32::from(hours.parse::<i8>().ok()?).abs() * 3600
                + i32::from(minutes.parse::<u8>().ok()?) * 60;
            Offset::from_seconds(if hours.starts_with('-') {
                -seconds
            } else {
                seconds
            })
            .ok()
        });
    let fixed = hours.map(Offset::constant).or(offset).map(TimeZone::fixed);
    let known = fixed.or_else(|| TimeZoneDatabase::bundled().get(&name).ok());
    let is_a_name = name.starts_with(|c: char| c.is_ascii_uppercase()) && name.contains('/');
    let is_abbreviation =
        (2..=5).contains(&name.len()) && name.bytes().all(|c| c.is_ascii_uppercase());
    match known {
        Some(zone) => Some(WrittenZone::Known(zone)),
        None if is_abbreviation => Some(WrittenZone::Ambiguous(name)),
        None => (!is_a_name).then_some(WrittenZone::Unstated),
    }
}

#[cfg(test)]
mod tests;
