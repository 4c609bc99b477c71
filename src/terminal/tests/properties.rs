use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{read_sized, size, text};
use crate::terminal::{Emulator, Log, Screen, Size, Stream};
use crate::time::Period;

/// Pieces of every format, so that random input gets past the first check.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r\n", "\r", "\t", "\x08", " ", "text", "é", "·", "日", "😀", "\u{301}", "⚠\u{fe0f}", "────────────────────", "╭", "╮",
    "\x1b", "\x1b[", "\x1b]0;", "\x07", "\x1b\\", "\x1bP", "\x1bk", "\x1bM", "\x1b7", "\x1b8", "\x1bc", "\x1b[?1049h", "\x1b[?1049l",
    "\x1b[?7l", "\x1b[2m", "\x1b[41m", "\x1b[38;", "\x1b[2K\x1b[B", "{", "}", "[", "]", "\"", "\\", ",", "#", "1.5", "\"stdout\":",
    "[1,\"o\",\"a\\u001b[2J\"]\n", "[2,\"r\",\"3x2\"]\n", "[0.5,\"b\"],", "\nScript done on ", "\nCommand exit status: 0\n",
];

const OPENINGS: &[&str] = &[
    "",
    "",
    "",
    "\u{feff}",
    "Script started on Friday",
    "{\"version\":1,\"width\":9,\"height\":4,\"duration\":-1.5,\"stdout\":[",
    "{\"version\":2,\"width\":9,\"height\":4}\n",
    "{\"version\":3,\"term\":{\"cols\":0,\"rows\":0}}\n",
];

fn sequence(actions: &'static str) -> impl Strategy<Value = String> {
    let number = || prop_oneof![8 => 0..12u32, 1 => Just(999), 1 => Just(70_000)];
    (
        number(),
        number(),
        select(actions.chars().collect::<Vec<_>>()),
    )
        .prop_map(|(first, second, action)| format!("\x1b[{first};{second}{action}"))
}

fn editing(
    extra: &[&'static str],
    actions: &'static str,
) -> impl Strategy<Value = Vec<String>> + use<> {
    let fixed = [
        &["ab\x08", "0123456789ab\x08", "\r\n", "\n", "\x1b7", "\x1b8"],
        extra,
    ]
    .concat();
    vec(
        prop_oneof![select(fixed).prop_map(String::from), sequence(actions)],
        0..60,
    )
}

fn noise() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        6 => select(PIECES).prop_map(Vec::from),
        2 => sequence("@ABCDEFGHJKLMPSTXabdemnrsu").prop_map(Vec::from),
        1 => vec(any::<u8>(), 1..4),
    ];
    vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

fn any_log() -> impl Strategy<Value = Vec<u8>> {
    (select(OPENINGS), noise()).prop_map(|(opening, noise)| [opening.as_bytes(), &noise].concat())
}

fn assert_well_formed(screen: &Screen) {
    assert!(
        screen.rows.last().is_none_or(|row| !row.text.is_empty()),
        "{screen:?}"
    );
    assert!(
        !screen
            .title
            .iter()
            .any(|title| title.contains(char::is_control))
    );
    for row in &screen.rows {
        assert!(
            !row.text.ends_with(' ')
                && !row.text.contains(|c: char| c.is_control() || c == '\u{a0}'),
            "{row:?}"
        );
        assert!(
            row.styles
                .iter()
                .all(|&(at, _)| at < row.text.len() && row.text.is_char_boundary(at)),
            "{row:?}"
        );
        assert!(row.styles.is_sorted_by(|a, b| a.0 < b.0), "{row:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_log_reads_the_same_in_any_chunks(log in any_log(), chunk in 1..9usize, sized: bool) {
        let size = sized.then(|| size("7x5"));
        let mut stream = Stream::new(size);
        let streamed = log.chunks(chunk).try_for_each(|chunk| stream.push(chunk)).map(|()| stream.screen());
        streamed.iter().for_each(assert_well_formed);
        prop_assert_eq!(streamed.map_err(|e| e.to_string()), read_sized(&log, size).map_err(|e| e.to_string()));
    }

    #[test]
    fn any_output_survives_any_resizes(parts in vec((noise(), 0..9u16, 0..9u16), 1..5)) {
        let mut emulator = Emulator::new(size("5x5"));
        for (bytes, cols, rows) in parts {
            emulator.resize(Size { cols, rows });
            emulator.feed(&bytes);
            assert_well_formed(&emulator.screen());
            prop_assert!(emulator.screen().rows.len() <= rows.max(2).into());
        }
    }

    /// Avoids what terminals disagree on: the cursor past the right edge, and moves into a region from outside.
    #[test]
    fn the_emulator_agrees_with_vt100(pieces in prop_oneof![
        editing(&["\x1bM"], "@ABCDEFGHJKLMPSTXd"),
        editing(&["\x1b[2;4r\x1b[H", "\x1b[r", "\x1b[2H\x1bM"], "@CDGHJKLMPSTXd"),
    ]) {
        let (mut ours, mut theirs) = (Emulator::new(size("9x6")), vt100::Parser::new(6.try_into().unwrap(), 9.try_into().unwrap(), 0));
        for piece in &pieces {
            ours.feed(piece.as_bytes());
            theirs.process(piece.as_bytes());
            let rows: Vec<_> = theirs.screen().rows(0, 9).map(|row| row.trim_end().to_owned()).collect();
prop_assert_eq!(text(&ours.screen()), rows.join("\n").trim_end().to_owned());
        }
    }

    #[test]
    fn the_ending_holds_the_screens_that_plain_playback_shows(
        events in vec((0..900u64, prop_oneof![30 => Just(0), 1 => Just(100_000)], any::<bool>()), 1..40),
        window in 0..5000u64,
    ) {
        let mut cast = String::from("{\"version\":3,\"term\":{\"cols\":9,\"rows\":2}}\n");
        for (index, (delay, padding, is_output)) in events.iter().enumerate() {
            let (code, padding) = (if *is_output { "o" } else { "m" }, "\x7f".repeat(*padding));
            cast += &format!("[0.{delay:03},\"{code}\",\"\\u001b[{padding}G{index}\"]\n");
        }
        let mut log = Log::open(cast.as_bytes(), None).unwrap();
        let mut played = std::collections::BTreeMap::new();
        while let Some(time) = log.next_time().unwrap() {
            log.apply_next().unwrap();
            played.insert(time, log.screen());
        }
        let ending = Log::open(cast.as_bytes(), None).unwrap().ending(Period::millis(window)).unwrap();
        let (&end, _) = played.last_key_value().unwrap();
        prop_assert!(ending.len() <= 18 && ending.is_sorted_by(|a, b| a.0 < b.0) && ending.last().unwrap().0 == end);
        prop_assert!(ending.iter().all(|(time, screen)| played[time] == *screen));
        let before = played.iter().rfind(|(time, screen)| **time + Period::millis(window) <= end && !screen.rows.is_empty());
        if let Some((&time, screen)) = before {
            prop_assert!(ending[0].0 <= time && ending[0].1 == *screen);
        }
    }
}
