use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::terminal::{Emulator, Size};

#[test]
fn a_wrapped_or_scrolled_box_holds_the_text_but_a_part_or_an_addition_does_not() {
    let text = "one two three four five six seven eight nine";
    assert!(is_echo_of(
        "one two three fo\nur five six seven eight nine",
        text
    ));
    assert!(is_echo_of("four five\nsix seven\neight nine", text));
    for input in [
        "",
        "one two three",
        "nine",
        &format!("{text} ten"),
        &format!("zero {text}"),
    ] {
        assert!(!is_echo_of(input, text), "{input}");
    }
}

#[test]
fn a_short_prompt_is_not_taken_for_a_long_one() {
    let text = "**Your** context is about to be cleared.";
    assert!(begins_as("Your context is ab…", text) && begins_as("Goal", "# Goal\nShip it"));
    assert!(begins_as("/init is analyzing", "/init") && begins_as("...", "..."));
    assert!(!begins_as("", "") && !begins_as("clear the cache", "/clear"));
    assert!(!begins_as("Y", text) && !begins_as("?", text) && !begins_as("anything", "..."));
}

#[test]
fn what_real_agents_draw_is_an_echo() {
    for (text, shown) in [
        ("लॉगिन पृष्ठ जोड़ें स्क्रिप्ट", "लगन पृष्ठ जड़े स्क्रप्ट"),
        (
            "cafe\u{301} \u{1112}\u{1161}\u{11ab} น้ำ",
            "café 한 น้\u{e4d}า",
        ),
        (
            "a 👨\u{200d}👩\u{200d}👧 👍🏽 1\u{fe0f}\u{20e3} 🫨 b",
            "a 👨\u{200d} 👍   b",
        ),
        ("\u{feff}name,\u{202e}price\u{378}", "name,\u{fffd}price"),
        ("लॉगिन पृष्ठ जोड़ें a 👩\u{200d}💻 b", "लॉगिन पृ जोड़ें a    b"),
        ("a\x1b[m", "a␛[m"),
    ] {
        assert!(is_echo_of(shown, text), "{shown}");
    }
}

#[test]
fn another_accent_vowel_or_emoji_is_a_draft() {
    for (text, shown) in [
        ("café", "cafe"),
        ("cafe", "café"),
        ("किताब", "कुताब"),
        ("जोड़ें स्क्रिप्ट", "जोड़ें स्क्रिप्"),
        ("go 👍", "go 👎"),
        ("go 👍", "go"),
        ("की one two three", "की one e"),
        ("की\none two", "की\non two"),
        ("go 👍", "go 👍🏽"),
        ("日本語", "日本"),
        ("\u{feff}", "\u{200b}"),
    ] {
        assert!(!is_echo_of(shown, text), "{shown}");
    }
}

/// Words in many scripts, with any other character now and then. The Greek letters are left for a person to type.
fn any_text() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        4 => "[a-z0-9,. ]{1,6}",
        3 => r"([क-ह](्[क-ह])?[ािीुेो]?ं?){1,3} ?",
        1 => r"[ก-ฮ][ัิี]?[่้]?ำ?",
        1 => r"[aeiou][\u{300}-\u{304}]{1,4}",
        1 => r"[א-ת][\u{5b0}-\u{5b9}]?|[ا-ي][\u{64b}-\u{652}\u{200c}]?",
        1 => r"[一-龥가-힣ぁ-ゖ]|[\u{1100}-\u{1112}][\u{1161}-\u{1175}]",
        2 => r"[👦-👩][🏻-🏿]?(\u{200d}[👦-👩💻]){0,3}|[❤⚠]\u{fe0f}|[0-9]\u{fe0f}\u{20e3}|[🇦-🇿]{2}",
        1 => r"[\u{feff}\u{ad}\u{200b}-\u{200f}\u{202a}-\u{202e}\u{2060}\u{fffd}\n\t]",
        1 => r"[\p{Any}--\p{Greek}--[µ𝚨-𝟋㎂-㏁]]",
    ];
    vec(part, 1..12).prop_map(|parts| format!("Do {} Z", parts.concat()))
}

/// What a box shows of a text, by way of our own terminal, for an agent with some of the habits that real ones have.
fn drawn(text: &str, [composes, hides, drops_marks]: [bool; 3], cols: u16) -> String {
    let mut text = printable(text);
    if composes {
        text = text.nfc().collect();
    }
    if drops_marks {
        text.retain(|c| !matches!(c, 'ा'..='ौ' | '🏻'..='🏿'));
    }
    if hides {
        text.retain(|c| !is_invisible(c));
    }
    let mut terminal = Emulator::new(Size { cols, rows: 200 });
    terminal.feed(text.replace('\n', "\r\n").as_bytes());
    terminal.screen().text()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_known_by_its_echo(text in any_text(), habits: [bool; 3], cols in 10..100_u16) {
        let shown = drawn(&text, habits, cols);
        prop_assert!(is_echo_of(&shown, &text), "{:?}", shown);
    }

    #[test]
    fn a_letter_that_a_person_adds_anywhere_makes_a_draft(
        text in any_text(), habits: [bool; 3], cols in 10..100_u16, place: Index, letter in "[αβγδ]",
    ) {
        let mut shown = Vec::from_iter(drawn(&text, habits, cols).chars());
        let at = place.index(shown.len() + 1);
        shown.splice(at..at, letter.chars());
        prop_assert!(!is_echo_of(&String::from_iter(shown), &text));
    }

    #[test]
    fn a_text_that_a_person_goes_on_with_or_cuts_short_is_a_draft(
        text in any_text(), habits: [bool; 3], more in "[a-yक-हा👍日]{1,3}",
    ) {
        let shown = drawn(&text, habits, 1000).replace('\n', " ");
        let shown = shown.trim_end();
        let longer = format!("{shown}{more}");
        prop_assert!(!is_echo_of(&longer, &text));
        prop_assert!(!is_echo_of(&shown[..shown.len() - 1], &text));
    }
}

#[test]
fn a_text_is_known_with_parts_written_as_references_but_not_with_a_persons_addition() {
    let text = "की see &#x40;a.rs and then carry on";
    let shown = "क&#x9\n40; see &#x40;a&#x2E;rs and then carry on";
    assert!(is_typed_form_of(shown, text) && !is_echo_of(shown, text));
    assert!(!is_typed_form_of(&format!("{shown} ok"), text));
    assert!(begins_as("क&#x940; see &#x40;a&#x2E;rs and then&#x2", text));
}
