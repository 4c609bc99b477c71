use super::{assert_refused, read, read_sized, size, text};
use crate::terminal::{Colour, Stream, capture_screen};

#[test]
fn text_with_only_colours_and_links_is_a_capture() {
    let screen =
        read("Wor\x1b[32mked\x1b[0m for 2m 46s\n\x1b[2mone\n\x1b]8;;x\x1b\\two\x1b]8;;\x1b\\\n");
    assert_eq!(text(&screen), "Worked for 2m 46s\none\ntwo");
    assert_eq!(screen.rows[0].style_at(3).foreground, Colour::Indexed(2));
    assert!(screen.has_styles && screen.rows[2].style_at(0).dim);
}

#[test]
fn only_a_capture_without_colours_lacks_styles() {
    assert!(!capture_screen(b"a\r\n\x1b]8;;x\x1b\\b\n").has_styles);
    assert!(capture_screen(b"\x1b[39ma\n").has_styles);
    assert!(read("\x1b[2Ka\r\n").has_styles);
}

#[test]
fn text_that_starts_like_json_is_still_a_capture() {
    for start in [
        "{",
        "{\"version\": 2}",
        "[1] 4242",
        "[user@host ~]$ ls",
        "{\"stdout\": []}",
        "[1, 2, 3]",
    ] {
        assert_eq!(
            text(&read(format!("{start}\nend\n"))),
            format!("{start}\nend")
        );
    }
}

#[test]
fn a_size_binds_a_raw_stream_but_not_a_capture() {
    let sized = |log| text(&read_sized(log, Some(size("4x2"))).unwrap());
    assert_eq!(sized("a\nb\n123456\n"), "a\nb\n123456");
    assert_eq!(sized("a\r\nb\r\n\x1b[K123456"), "1234\n56");
}

#[test]
fn a_bare_line_feed_returns_unless_the_log_came_through_a_terminal() {
    assert_eq!(text(&read("busy\r\x1b[Kdone\nnext")), "done\nnext");
    assert_eq!(text(&read("\x1b[Kone\r\ntwo\nnext")), "one\ntwo\n   next");
    assert_eq!(text(&read("one\r\ntwo\nnext")), "one\ntwo\nnext");
}

#[test]
fn scrollback_is_cut_and_blank_rows_push_nothing_out() {
    let log: String = (1..=5000).map(|line| format!("{line}\n")).collect();
    assert_eq!(read(&log).rows.len(), 299);
    assert!(text(&read(log + &"   \r\n".repeat(5000))).ends_with("4999\n5000"));
    assert_eq!(text(&read(format!("short{}", "\n".repeat(5000)))), "short");
    assert_eq!(
        text(&read(format!("{}x", "\n\x1b[A".repeat(500) + "\n"))),
        "\nx"
    );
}

#[test]
fn joined_rules_are_taken_apart() {
    let rule = "─".repeat(30);
    let clean = read(format!(
        "text\n{rule}\n❯ \x1b[2m日本\x1b[0m\n{rule}\n  footer\n"
    ));
    assert_eq!(
        read(format!(
            "text\n{rule}❯ \x1b[2m日本\x1b[0m\n{rule}  footer\n"
        )),
        clean
    );
    assert_eq!(
        read(format!(
            "{:30}{rule}❯ \x1b[2m日本\x1b[0m{:24}{rule}  footer\n",
            "text", ""
        )),
        clean
    );
    let rows = [
        format!("╭{rule}╮"),
        format!("│{:30}│", " >"),
        format!("╰{rule}╯"),
    ];
    assert_eq!(read(rows.concat()), read(rows.join("\n")));
}

#[test]
fn a_rule_with_a_title_or_an_indent_is_left_whole() {
    let rule = "─".repeat(30);
    for row in [
        format!("{rule} name ──"),
        format!("─ Worked for 2m {rule}"),
        format!("  {rule} quoted"),
    ] {
        assert_eq!(text(&read(&row)), row);
    }
}

#[test]
fn a_wipe_of_the_true_screen_leaves_no_old_frame_below() {
    let (old, wipe) = ("old\r\n".repeat(50), "\x1b[2K\x1b[1B".repeat(24));
    assert_eq!(text(&read(format!("{old}\x1b[H{wipe}\x1b[Hnew"))), "new");
}

#[test]
fn naming_a_row_after_long_scrollback_leaves_no_old_text_below() {
    let old = "old\r\n".repeat(1000);
    assert_eq!(text(&read(format!("{old}\x1b[2;1Hnew"))), "\nnew");
    assert_eq!(
        text(&read(format!("{old}\x1b[1;9r\x1b[r\x1b[2;1Hnew"))),
        "\nnew"
    );
    assert!(text(&read(format!("{old}\x1b7\x1b[999;999H\x1b[6n\x1b8new"))).ends_with("old\nnew"));
}

#[test]
fn naming_a_row_of_a_frame_erases_nothing() {
    let frame = "row\r\n".repeat(40);
    assert_eq!(
        read(format!("{frame}\x1b[H\x1b[2Knew\x1b[H")).rows.len(),
        40
    );
}

#[test]
fn only_a_frame_that_stays_inside_its_block_is_a_whole_screen() {
    let paint = |rows, text: &str| {
        (1..=rows)
            .map(|row| format!("\x1b[{row};1H{text}"))
            .collect::<String>()
    };
    let (old, new) = (paint(20, &"o".repeat(40)), paint(10, &"n".repeat(30)));
    let parked_at = |row| read(format!("{old}\x1b[?2026h{new}\x1b[{row};3H\x1b[?2026l"));
    assert_eq!(parked_at(9).rows, read(&new).rows);
    assert_eq!(parked_at(19).rows, read(format!("{old}{new}")).rows);
}

#[test]
fn a_log_cut_off_inside_a_frame_shows_the_frame_before() {
    let torn = "\x1b[?2026hbusy\x1b[?2026l\x1b[?2026h\r\x1b[Kdo";
    assert_eq!(text(&read(torn)), "busy");
    assert_eq!(text(&read(format!("{torn}ne\x1b[?202"))), "done");
    assert_eq!(
        text(&read(format!("{torn}\r\nKilled\r\n\x1b[?2004h$"))),
        "do\nKilled\n$"
    );
}

#[test]
fn the_lines_that_script_adds_are_left_out() {
    for (header, footer) in [
        (
            "2026-01-02 03:04:05+00:00 [COMMAND=\"sh\"]",
            "Script done on 2026-01-02 03:04:06+00:00 [COMMAND_EXIT_CODE=\"0\"]",
        ),
        (
            "Fri Jan  2 03:04:05 2026",
            "Command exit status: 0\nScript done on Fri Jan  2 03:04:06 2026",
        ),
    ] {
        let log = format!("Script started on {header}\nab\r\ncd\x1b[A\n{footer}\n");
        assert_eq!(text(&read(&log)), "ab\ncd");
        assert_eq!(text(&read(log.replace('\n', "\r\n"))), "ab\ncd");
    }
    assert_eq!(
        text(&read("a\nScript done on time\nb")),
        "a\nScript done on time\nb"
    );
}

#[test]
fn packed_files_are_refused_with_the_cure() {
    assert_refused(b"\x1f\x8b\x08\0", "gzip -dc");
    assert_refused(b"\x28\xb5\x2f\xfd\x04", "zstd -dc");
    assert_refused(b"\xfd7zXZ\0\0", "xz -dc");
}

#[test]
fn a_stream_shows_what_has_come_without_waiting() {
    for start in ["x", "{\"a", "Thinking...", "\x1b[?2026hx"] {
        let mut stream = Stream::new(None);
        stream.push(start.as_bytes()).unwrap();
        assert_eq!(
            text(&stream.screen()),
            start.trim_start_matches("\x1b[?2026h")
        );
    }
}
