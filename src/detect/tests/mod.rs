//! What a reader remembers, and that no screen or profile can break it.

mod recordings;

use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::{Profiles, Reader};
use crate::terminal::{Row, Screen};
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

fn screen(text: &str) -> Screen {
    let rows = text.trim_end().lines().map(|text| Row {
        text: text.trim_end().into(),
        ..Row::default()
    });
    Screen {
        rows: rows.collect(),
        ..Screen::default()
    }
}

fn at_prompt(transcript: &str) -> Screen {
    screen(&format!("{transcript}\n\n────\n❯\n────\n  ? for shortcuts"))
}

fn reader() -> Reader {
    Reader::new(Profiles::built_in(), None, TimeZone::UTC).unwrap()
}

fn at(minutes: u64) -> Timestamp {
    Timestamp::UNIX_EPOCH + Period::minutes(minutes)
}

#[test]
fn what_a_wrong_width_leaves_in_the_box_is_no_draft() {
    for (row, input) in [
        ("  ी  🏽", None),
        ("की", Some("की")),
        ("👍", Some("👍")),
        ("a 👧\x1b[2mng\x1b[m b", Some("a 👧  b")),
        ("é\x1b[2m[Image #1]\x1b[m b", Some("é[Image #1] b")),
        ("a \x1b[2mng\x1b[m é", Some("a ng é")),
    ] {
        let capture = format!("\x1b[37m●\x1b[m Done\n\n────\n❯ {row}\n────\n  ? for shortcuts\n");
        let screen = crate::terminal::capture_screen(capture.as_bytes());
        assert_eq!(reader().read(&screen, at(0)).input.as_deref(), input);
    }
}

#[test]
fn a_reset_stays_where_it_was_first_seen_until_the_next_turn() {
    for (when, first, afresh) in [("1am", 60, 1500), ("in 1 hour", 60, 360)] {
        let (mut reader, banner) = (
            reader(),
            at_prompt(&format!("❯ Go\n  ⎿  You've hit your limit · resets {when}")),
        );
        assert_eq!(reader.read(&banner, at(0)).resets_at, Some(at(first)));
        reader.read(&screen(""), at(100));
        assert_eq!(reader.read(&banner, at(200)).resets_at, Some(at(first)));
        reader.read(&at_prompt("✻ Musing…"), at(299));
        assert_eq!(reader.read(&banner, at(300)).resets_at, Some(at(afresh)));
    }
}

#[test]
fn movement_lapses_when_the_reader_says() {
    let (mut reader, longer) = (reader(), at_prompt("● One\n  Two"));
    assert_eq!(
        (
            reader.read(&at_prompt("● One"), at(0)).state,
            reader.recheck_at()
        ),
        (AgentState::Idle, None)
    );
    assert_eq!(reader.read(&longer, at(1)).state, AgentState::Working);
    assert_eq!(reader.recheck_at(), Some(at(1) + Reader::SETTLE));
    assert_eq!(
        (
            reader.read(&longer, at(1) + Reader::SETTLE).state,
            reader.recheck_at()
        ),
        (AgentState::Idle, None)
    );
    assert_eq!(
        reader.read(&at_prompt("  Two"), at(2)).state,
        AgentState::Idle,
        "a row scrolled off"
    );
}

#[test]
fn movement_is_seen_across_a_half_painted_screen() {
    let mut reader = reader();
    reader.read(&at_prompt("● One"), at(0));
    reader.read(&screen("● One\n  Tw"), at(1));
    assert_eq!(
        reader.read(&at_prompt("● One\n  Two"), at(1)).state,
        AgentState::Working
    );
}

#[test]
fn a_pinned_reader_never_falls_back_to_generic() {
    let mut reader = reader();
    reader.pin("claude").unwrap();
    let verdict = reader.read(&screen("Worked for 3s"), at(0));
    assert_eq!(
        (verdict.state, verdict.agent.as_str(), verdict.named),
        (AgentState::Unknown, "claude", false)
    );
}

#[rustfmt::skip]
const ROWS: &[&str] = &[
    "", "", "────────", "────────", "▔▔▔▔", "╭──────╮", "╰──────╯", "│ > é  │", "│ ❯ 1. Yes │", "│ ● 1. 名前 │", "❯", "❯ é",
    "›", "› 1. Yes", " ❯ 1.", "   2. No", "❯ 65535. x", " >", "  ┃", "  ┃  1. é", "  ╹▀▀", "  ┃  enter confirm", "● é",
    "  ⎿  API Error", "✻ Musing…", "✻ Baked for 99999999999999999999s", " Esc to cancel", "  enter select", "Killed", "$",
    "~/é", "0%/1M", "名前  • OpenCode 1", "  ┃   Allow once   Reject", "9999999999999999999999k tokens",
];

/// Values that change a profile's meaning without breaking its syntax, and some that do break it.
const VALUES: &[&str] = &[
    "''",
    "'()'",
    "'(é)|()'",
    "'(.)$'",
    "[]",
    "['', '']",
    "{}",
    "{ not = '' }",
    "true",
    "-1",
    "'('",
];

fn any_screen() -> impl Strategy<Value = Screen> {
    prop::collection::vec(prop::sample::select(ROWS), 0..20)
        .prop_map(|rows| screen(&rows.join("\n")))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..crate::seeded() })]

    #[test]
    fn nothing_that_a_reply_quotes_changes_the_state(quoted in prop::collection::vec(prop::sample::select(ROWS), 0..12)) {
        let reply = format!("● It showed:\n\n  {}\n\n  That is all.", quoted.join("\n  "));
        let mut reader = reader();
        prop_assert!(reader.read(&at_prompt(&reply), at(0)).is_free());
        prop_assert_eq!(reader.read(&at_prompt(&format!("{reply}\n\n✻ Musing…")), at(1)).state, AgentState::Working);
    }

    #[test]
    fn no_screen_that_ends_in_a_shells_prompt_is_free(mut screen in any_screen(), prompt in "me@host:~\\$|host%|\\$") {
        let mut reader = reader();
        reader.read(&screen, at(0));
        screen.rows.push(Row { text: prompt, ..Row::default() });
        prop_assert_eq!(reader.explain(&screen, at(1)).verdict.state, AgentState::Exited);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..crate::seeded() })]

    #[test]
    fn a_mangled_profile_is_refused_or_reads_any_screen(
        source in prop::sample::select(vec![include_str!("../profiles/codex.toml"), include_str!("../profiles/opencode.toml")]),
        line in any::<prop::sample::Index>(),
        value in prop::sample::select(VALUES),
        screens in prop::collection::vec(any_screen(), 10),
    ) {
        let settings: Vec<&str> = source.lines().filter(|line| line.contains(" = ")).collect();
        let setting = line.get(&settings);
        let mangled = source.replacen(setting, &format!("{} = {value}", setting.split(" = ").next().unwrap()), 1);
        let mut profiles = Profiles::built_in();
        match profiles.add(&mangled, "mangled".as_ref()) {
            Ok(name) => {
                let reader = Reader::new(profiles, Some(&name), TimeZone::UTC).unwrap();
                for screen in &screens {
                    prop_assert_eq!(&reader.explain(screen, at(0)).verdict.agent, &name);
                }
            }
            Err(error) => prop_assert!(error.to_string().contains("line"), "{error}"),
        }
    }
}
