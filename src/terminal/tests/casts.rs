use super::{assert_refused, read, read_sized, size, text};
use crate::terminal::Log;
use crate::time::Period;

const HEADER: &str = r#"{"version": 2, "width": 4, "height": 3, "timestamp": 86400}"#;

fn cast(events: &[&str]) -> String {
    format!("{HEADER}\n{}\n", events.join("\n"))
}

fn timeline(cast: &str) -> Vec<(u64, String)> {
    let mut log = Log::open(cast.as_bytes(), None).unwrap();
    assert!(log.is_timed());
    let mut seen = Vec::new();
    while let Some(time) = log.next_time().unwrap() {
        log.apply_next().unwrap();
        seen.push((time.as_millis(), text(&log.screen())));
    }
    seen
}

fn ending(cast: &str, seconds: u64) -> Vec<(u64, String)> {
    let samples = Log::open(cast.as_bytes(), None)
        .unwrap()
        .ending(Period::seconds(seconds))
        .unwrap();
    samples
        .iter()
        .map(|(time, screen)| (time.as_millis(), text(screen)))
        .collect()
}

fn owned(samples: &[(u64, &str)]) -> Vec<(u64, String)> {
    samples
        .iter()
        .map(|&(time, text)| (time, text.into()))
        .collect()
}

#[test]
fn the_three_versions_play_alike() {
    let one = r#"{"version": 1, "width": 4, "height": 3, "title": "\"stdout\": [", "env": {"stdout": []},
        "stdout": [ [0.5, "a]\\"],
        [ 1.0,
          "\"cd" ] ], "duration": 1.5}"#;
    let two = cast(&[r#"[0.5, "o", "a]\\"]"#, r#"[1.5, "o", "\"cd"]"#]);
    let three = r#"{"version": 3, "term": {"cols": 4, "rows": 3}}
        # a comment [
        [0.5, "o", "a]\\"]

        [1, "o", "\"cd"]"#;
    for cast in [one, &two, three] {
        assert_eq!(
            timeline(cast),
            owned(&[(500, "a]\\"), (1500, "a]\\\"\ncd")]),
            "{cast}"
        );
    }
    let sorted = r#"{"height": 3, "stdout": [[0.5, "a"]], "version": 1, "width": 4}"#;
    assert_eq!(timeline(sorted), owned(&[(500, "a")]));
}

#[test]
fn the_header_gives_the_start() {
    assert_eq!(
        Log::open(HEADER.as_bytes(), None).unwrap().started_at(),
        "1970-01-02T00:00:00Z".parse().ok()
    );
    let untimed = Log::open(&b"text"[..], None).unwrap();
    assert_eq!((untimed.started_at(), untimed.is_timed()), (None, false));
}

#[test]
fn other_events_count_only_for_their_time_which_never_runs_back() {
    let events = [
        r#"[1, "i", "k"]"#,
        r#"[3, "m", "idle"]"#,
        r#"[2, "x", 0]"#,
        r#"[4, "new", {"a": [1]}]"#,
    ];
    assert_eq!(
        timeline(&cast(&events)),
        owned(&[(1000, ""), (3000, ""), (3000, ""), (4000, "")])
    );
}

#[test]
fn resizes_apply_and_absurd_sizes_do_not() {
    let events = [
        r#"[1, "r", "6x3"]"#,
        r#"[1, "r", "0x0"]"#,
        r#"[1, "r", "1000x1000"]"#,
        r#"[2, "o", "1234567"]"#,
    ];
    assert_eq!(text(&read(cast(&events))), "123456\n7");
    for side in ["0", "-1", "60000", "1e99"] {
        let cast = format!(
            "{{\"version\": 2, \"width\": {side}, \"height\": {side}}}\n[1, \"o\", \"1234567\"]"
        );
        assert_eq!(text(&read(cast)), "1234567");
    }
    assert_eq!(
        text(&read_sized(cast(&[r#"[1, "o", "123"]"#]), Some(size("2x2"))).unwrap()),
        "12\n3"
    );
}

#[test]
fn a_last_line_that_is_cut_off_is_left_out() {
    let (whole, last) = (cast(&[r#"[1, "o", "a"]"#]), r#"[2.5, "o", "\u001b[2J]"]"#);
    for length in 0..last.len() {
        for end in ["", "\n"] {
            assert_eq!(text(&read(format!("{whole}{}{end}", &last[..length]))), "a");
        }
    }
}

#[test]
fn damage_before_the_end_is_an_error_and_not_an_old_screen() {
    for broken in [
        r#"[2, "o", "cut"#,
        "[2,",
        "junk",
        r#"[2, "o"]"#,
        r#"[2, "o", 5]"#,
        r#"["2", "o", "a"]"#,
        HEADER,
    ] {
        assert_refused(
            cast(&[r#"[1, "o", "a"]"#, broken, r#"[3, "o", "b"]"#]),
            "event 2 of the asciicast",
        );
    }
    assert_refused(
        cast(&[&format!(r#"[1, "o", "{}"]"#, "x".repeat(4 << 20))]),
        "longer than 4 MB",
    );
    assert_refused(r#"[1.5, "o", "Worked for 2m 46s"]"#, "no header");
    assert_refused(
        r#"{"version": 4, "term": {"cols": 80, "rows": 24}}"#,
        "version 4",
    );
}

#[test]
fn broken_characters_do_not_spoil_an_event() {
    assert_eq!(text(&read(cast(&[r#"[1, "o", "a\ud83db"]"#]))), "ab");
    assert_eq!(
        text(&read(
            [
                HEADER.as_bytes(),
                b"\n[1, \"o\", \"\xc3\"]\n[2, \"o\", \"\xa9\"]"
            ]
            .concat()
        )),
        "é"
    );
}

#[test]
fn the_ending_starts_before_the_window_and_ends_at_the_last_event() {
    let log = cast(&[
        r#"[1, "o", "a"]"#,
        r#"[2, "o", "b"]"#,
        r#"[3, "i", "k"]"#,
        r#"[9, "o", "c"]"#,
        r#"[10, "m", ""]"#,
    ]);
    assert_eq!(
        ending(&log, 4),
        owned(&[(2000, "ab"), (9000, "abc"), (10_000, "abc")])
    );
    assert_eq!(ending(&log, 1), owned(&[(9000, "abc"), (10_000, "abc")]));
    assert_eq!(
        ending(&log, 60),
        owned(&[(1000, "a"), (2000, "ab"), (9000, "abc"), (10_000, "abc")])
    );
    assert_eq!(ending(&"line\n".repeat(100_000), 4).len(), 1);
    assert_eq!(ending("", 4), owned(&[(0, "")]));
}

#[test]
fn a_frame_left_open_is_shown_only_once_time_has_passed() {
    let torn = cast(&[
        r#"[1, "o", "busy"]"#,
        r#"[2, "o", "\u001b[?2026h\r"]"#,
        r#"[2.01, "o", "\u001b[Kdo"]"#,
    ]);
    assert_eq!(text(&read(&torn)), "busy");
    assert_eq!(text(&read(torn + r#"[3, "m", ""]"#)), "do");
}

#[test]
fn the_ending_passes_over_a_half_painted_frame() {
    let log = cast(&[
        r#"[1, "o", "ab"]"#,
        r#"[8.99, "o", "\u001b[?2026h\r\u001b[Ka"]"#,
        r#"[9.01, "o", "b\u001b[?2026l"]"#,
        r#"[10, "m", ""]"#,
    ]);
    assert_eq!(
        ending(&log, 4),
        owned(&[(1000, "ab"), (9010, "ab"), (10_000, "ab")])
    );
}
