use proptest::prelude::*;

use super::*;

fn zone_named(name: &str) -> TimeZone {
    TimeZoneDatabase::bundled().get(name).unwrap()
}

/// Read in New York.
fn resolve(banner: &str, now: &str) -> Option<String> {
    Some(
        Reset::find(banner)?
            .instant(now.parse().unwrap(), &zone_named("America/New_York"))?
            .to_string(),
    )
}

#[track_caller]
fn assert_resets(cases: &[(&str, &str, &str)]) {
    for (banner, now, wanted) in cases {
        assert_eq!(
            resolve(banner, now).as_deref(),
            Some(*wanted),
            "{banner} at {now}"
        );
    }
}

#[test]
fn spellings() {
    let now = "2027-01-12T12:00:00Z";
    assert_resets(&[
        ("resets 3pm", now, "2027-01-12T20:00:00Z"),
        ("resets 12pm (UTC)", now, "2027-01-12T12:00:00Z"),
        ("resets 12:30am (UTC)", now, "2027-01-13T00:30:00Z"),
        (
            "resets at 15:45 (Asia/Kathmandu)",
            now,
            "2027-01-13T10:00:00Z",
        ),
        (
            "resets 3pm (America/Argentina/Buenos_Aires) /upgrade to go on",
            now,
            "2027-01-12T18:00:00Z",
        ),
        ("resets 3 p.m. (UTC+5:30)", now, "2027-01-13T09:30:00Z"),
        (
            "resets 3pm /upgrade to go on (or wait)",
            now,
            "2027-01-12T20:00:00Z",
        ),
        ("Access resets at 3:00 PM PST.", now, "2027-01-12T23:00:00Z"),
        (
            "Access resets at 3:00 PM GMT-3.",
            now,
            "2027-01-12T18:00:00Z",
        ),
        (
            "resets Jan 15 at 8am (Europe/Berlin)",
            now,
            "2027-01-15T07:00:00Z",
        ),
        (
            "resets on Friday, 15 January at noon (UTC)",
            now,
            "2027-01-15T12:00:00Z",
        ),
        (
            "try again at Jan 15th, 2027 7:26 AM.",
            now,
            "2027-01-15T12:26:00Z",
        ),
        ("resets 2027-01-15 08:00 UTC", now, "2027-01-15T08:00:00Z"),
        (
            "resets at 2027-01-15T08:00:00+01:00.",
            now,
            "2027-01-15T07:00:00Z",
        ),
        ("resets Tuesday 9am (UTC)", now, "2027-01-19T09:00:00Z"),
        ("resets tomorrow at 1pm (UTC)", now, "2027-01-13T13:00:00Z"),
        (
            "try again in 2 days 3 hours and 5 minutes.",
            now,
            "2027-01-14T15:05:00Z",
        ),
        ("resets in about an hour", now, "2027-01-12T13:00:00Z"),
        (
            "Please try again later. [retrying in 1h 59m attempt #1]",
            now,
            "2027-01-12T13:59:00Z",
        ),
    ]);
}

#[test]
fn a_time_just_passed_is_due_now() {
    assert_resets(&[
        (
            "resets 3pm (UTC)",
            "2027-01-12T15:30:00Z",
            "2027-01-12T15:00:00Z",
        ),
        (
            "resets 3pm (UTC)",
            "2027-01-12T15:31:00Z",
            "2027-01-13T15:00:00Z",
        ),
        (
            "resets 11:50pm (UTC)",
            "2027-01-01T00:10:00Z",
            "2026-12-31T23:50:00Z",
        ),
    ]);
}

#[test]
fn nights_when_the_clocks_change() {
    assert_resets(&[
        (
            "resets 5am (Europe/Berlin)",
            "2027-03-27T22:00:00Z",
            "2027-03-28T03:00:00Z",
        ),
        (
            "resets 2:30am (Europe/Berlin)",
            "2027-03-27T22:00:00Z",
            "2027-03-28T01:30:00Z",
        ),
        (
            "resets 5am (Europe/Berlin)",
            "2027-10-30T22:00:00Z",
            "2027-10-31T04:00:00Z",
        ),
        (
            "resets 2:15am (Europe/Berlin)",
            "2027-10-30T22:00:00Z",
            "2027-10-31T00:15:00Z",
        ),
        (
            "resets 2:15am (Europe/Berlin)",
            "2027-10-31T00:50:00Z",
            "2027-10-31T01:15:00Z",
        ),
    ]);
}

#[test]
fn year_ends() {
    assert_resets(&[
        (
            "resets Jan 2, 8am (UTC)",
            "2026-12-30T12:00:00Z",
            "2027-01-02T08:00:00Z",
        ),
        (
            "resets Dec 31, 8am (UTC)",
            "2027-01-02T12:00:00Z",
            "2026-12-31T08:00:00Z",
        ),
        (
            "resets Jan 1, 9am (Pacific/Auckland)",
            "2026-12-31T12:00:00Z",
            "2026-12-31T20:00:00Z",
        ),
        (
            "resets Feb 29 (UTC)",
            "2027-12-30T12:00:00Z",
            "2028-02-29T00:00:00Z",
        ),
    ]);
}

#[test]
fn no_answer_is_better_than_a_guess() {
    for banner in [
        "resets soon",
        "resets 25:00",
        "resets 13pm",
        "resets Feb 30",
        "resets 3pm (Mars/Olympus)",
        "it may reset 3 files",
    ] {
        assert_eq!(resolve(banner, "2027-01-12T12:00:00Z"), None, "{banner}");
    }
}

const WORDS: &[&str] = &[
    "at",
    "in",
    "3",
    "31",
    "pm",
    "a",
    "99999999999",
    "9999999999",
    "9999",
    "0000",
    "Feb",
    "Dec",
    "Mon",
    "23:59:60",
    "1:",
    "1e9",
    "(",
    ")",
    "UTC",
    "GMT-128",
    "GMT+99:99",
    "é",
    "İ",
    "·",
    "tomorrow",
    "days",
    ".",
    "\n",
    " ",
    " ",
    " ",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

    #[test]
    fn a_clock_time_is_the_next_one_shown_on_that_zones_clock(
        second in 1_700_000_000i64..2_000_000_000,
        hour in 0i8..24,
        minute in 0i8..60,
        name in prop::sample::select(&["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"][..]),
    ) {
        let (now, zone) = (Timestamp::from_second(second).unwrap(), zone_named(name));
        let time = Time::new(hour, minute, 0, 0).unwrap();
        let banner = format!("resets {} ({name})", time.strftime("%-I:%M%P"));
        let instant = Reset::find(&banner).unwrap().instant(now, &TimeZone::UTC).unwrap();
        prop_assert!((-JUST_PASSED..SignedDuration::from_hours(25)).contains(&instant.duration_since(now)));
        let shown = zone.to_datetime(instant);
        let skipped = zone.to_ambiguous_timestamp(shown.date().to_datetime(time)).is_ambiguous();
        prop_assert!(shown.time() == time || skipped);
    }

    #[test]
    fn nonsense_at_any_time_does_not_panic(
        words in prop::collection::vec(prop::sample::select(WORDS), 0..10),
        now in prop::sample::select(vec![Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::MAX]),
    ) {
        let banner = format!("resets {}", words.concat());
        let instant = Reset::find(&banner).and_then(|reset| reset.instant(now, &TimeZone::UTC));
        let names_a_time = banner.contains(|c: char| c.is_ascii_digit() || "Maw".contains(c));
        prop_assert!(instant.is_none() || names_a_time);
    }
}
