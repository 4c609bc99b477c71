use super::{size, text};
use crate::terminal::{Colour, Emulator, Style};

fn play(bytes: &str) -> Emulator {
    let mut emulator = Emulator::new(size("10x4"));
    emulator.feed(bytes.as_bytes());
    emulator
}

#[test]
fn sequences_do_what_they_do_in_a_terminal() {
    for (bytes, expected) in [
        ("0123456789\r\nx", "0123456789\nx"),
        ("0123456789x", "0123456789\nx"),
        ("\x1b[?7l0123456789xy", "012345678y"),
        ("a\x1bDb\x1bEc", "a\n b\nc"),
        ("a\x1b[s\r\nbbb\x1b[uc\x1b[>1u\x1b[<ud", "acd\nbbb"),
        ("shell\x1b[?1049hagent", "agent"),
        ("shell\x1b[?1049hagent\x1b[?1049l$", "shell$"),
        ("old\x1b[?1049h\x1bcnew\x1b[?1049l", "new"),
        ("x\x1b[65535b", "xxxxxxxxxx"),
        ("\x1bkvim\x1b\\$ ls", "$ ls"),
        ("\x1bknever ended\r\n$", "\n$"),
        (
            "a\x1bP=1s\x1b\\b\x1b]8;;file:///c\x07c\x1b]8;;\x1b\\",
            "abc",
        ),
        ("a\u{a0}b\u{a0}\x7f\u{85}", "a b"),
        ("e\u{301}\u{302}\u{303}x\x1b[2Gy", "e\u{301}\u{302}\u{303}y"),
        ("👩🏽\u{200d}💻x\x1b[3Gy", "👩🏽\u{200d}💻y"),
        ("क्षिx\ry", "y  x"),
        ("🇯🇵🇮🇳\ry", "y 🇮🇳"),
        ("किकि01234567x", "किकि01234567\nx"),
        ("किकि01234567\r0123456789", "0123456789"),
        ("⚠\u{fe0f}x\x1b[3Gy", "⚠\u{fe0f}y"),
        ("日本語\x1b[4Gx", "日 x語"),
        ("012345678日", "012345678\n日"),
    ] {
        assert_eq!(text(&play(bytes).screen()), expected, "{bytes:?}");
    }
}

#[test]
fn every_spelling_of_a_colour_is_read() {
    let style = |codes: &str| play(&format!("\x1b[{codes}mx")).screen().rows[0].style_at(0);
    for codes in [
        "38;2;1;2;7",
        "38:2:1:2:7",
        "38:2::1:2:7",
        "1;2;22;58;5;2;38;2;1;2;7;4:3",
    ] {
        assert_eq!(
            style(codes),
            Style {
                foreground: Colour::Rgb(1, 2, 7),
                ..Style::default()
            },
            "{codes}"
        );
    }
    for codes in ["101", "48;5;9", "48:5:9", "7;31;;101"] {
        assert_eq!(
            style(codes),
            Style {
                background: Colour::Indexed(9),
                ..Style::default()
            },
            "{codes}"
        );
    }
    assert_eq!(
        style("2;1;7"),
        Style {
            dim: true,
            inverse: true,
            ..Style::default()
        }
    );
    assert_eq!(style(">4;2"), Style::default());
}

#[test]
fn erased_cells_keep_the_background() {
    let row = &play("\x1b[3G\x1b[41m\x1b[K\x1b[m\x1b[5Gx").screen().rows[0];
    let red = Style {
        background: Colour::Indexed(1),
        ..Style::default()
    };
    assert_eq!(row.styles, [(2, red), (4, Style::default())]);
}

#[test]
fn the_title_and_modes_are_tracked() {
    let mut emulator = play("\x1b]0;✳ a;b\x07\x1b]1;icon\x07\x1b[?1;2004;2026h");
    assert_eq!(emulator.screen().title.as_deref(), Some("✳ a;b"));
    assert!(emulator.application_cursor() && emulator.bracketed_paste() && emulator.mid_frame());
    emulator.feed(b"\x1b]2;\x1b\\\x1b[?1;2004;2026l");
    assert_eq!(emulator.screen().title, None);
    assert!(!emulator.application_cursor() && !emulator.bracketed_paste() && !emulator.mid_frame());
}

#[test]
fn queries_are_answered_only_on_request_and_within_a_bound() {
    let mut emulator = play("\x1b[c");
    assert_eq!(emulator.take_replies(), b"");
    emulator.answer_queries();
    emulator.feed(b"\r\nab\x1b[6n\x1b[5n\x1b[c\x1b[18t\x1b[21t");
    assert_eq!(
        emulator.take_replies(),
        b"\x1b[2;3R\x1b[0n\x1b[?1;2c\x1b[8;4;10t"
    );
    emulator.feed(&b"\x1b[5n".repeat(10_000));
    assert_eq!(emulator.take_replies(), b"\x1b[0n".repeat(1024));
}

#[test]
fn shrinking_keeps_the_rows_at_the_cursor() {
    let mut emulator = play("1\r\n2\r\n33日\r\n4\x1b[A");
    emulator.resize(size("3x2"));
    assert_eq!(text(&emulator.screen()), "2\n33");
}

#[test]
fn a_character_fed_in_pieces_loses_nothing_after_it() {
    let mut emulator = play("");
    emulator.feed(b"\xc2");
    emulator.feed("·a─".as_bytes().split_at(1).1);
    assert_eq!(text(&emulator.screen()), "·a─");
}
