//! Edge cases of the patterns.

use super::prelude::*;

fn read(text: &str) -> Verdict {
    Pane::new(None, &[]).write(text)
}

#[test]
fn pd_001_a_duration_alone_is_no_completion() {
    let mut pane = Pane::new(None, &[]);
    assert_eq!(
        pane.write("Waiting for 5s before retry").completion_seconds,
        None
    );
    pane.sim.does_nothing_for("1h");
}

#[test]
fn pd_002_a_quoted_word_is_no_work() {
    let text = "The 'Thinking' file was created";
    assert_eq!(
        (read(text).state, read("Thinking...").state),
        (AgentState::Unknown, AgentState::Working)
    );
    assert!(
        Pane::new(None, &[])
            .paint_claude(&format!("● {text}"))
            .is_free()
    );
}

#[test]
fn pd_003_three_glyphs_are_prompts_under_the_named_generic_profile() {
    for (glyph, is_prompt) in [
        ("❯", true),
        (">", true),
        ("⏵", true),
        ("＞", false),
        ("»", false),
    ] {
        let text = format!("some output\r\n{glyph} ");
        assert_eq!(
            Pane::new(Some("generic"), &[]).write(&text).is_free(),
            is_prompt,
            "{glyph}"
        );
        assert!(!read(&text).is_free(), "{glyph} could be a shell's");
    }
}

#[test]
fn pd_004_colours_inside_a_word_hide_nothing() {
    let mut pane = Pane::new(None, &[]);
    assert_eq!(
        pane.write("Wor\x1b[32mked\x1b[0m for 2m 46s")
            .completion_seconds,
        Some(166)
    );
    pane.sim.types(Step::Update);
}

#[test]
fn pd_005_token_counts_take_their_suffix() {
    let mut pane = Pane::new(None, &[]);
    assert_eq!(pane.write("999.9k tokens\r\n").tokens, Some(999_900));
    assert_eq!(pane.write("1.0M tokens\r\n").tokens, Some(1_000_000));
}

#[test]
fn pd_006_a_malformed_count_is_none() {
    for text in ["tokens", " tokens", ".k tokens"] {
        assert_eq!(read(text).tokens, None, "{text}");
    }
}

#[test]
fn pd_007_two_completion_lines_start_one_timer() {
    let mut pane = Pane::new(None, &[]);
    assert!(pane.write("Worked for 1s... Worked for 2m 30s").is_free());
    let confirms = |it: &&Notice| {
        matches!(
            it,
            Notice::TimerStarted {
                timer: Timer::CompletionConfirm,
                ..
            }
        )
    };
    assert_eq!(pane.sim.events.iter().filter(confirms).count(), 1);
}

#[test]
fn pd_008_a_spinner_in_text_is_work_only_outside_an_agents_frame() {
    let text = "The sequence is: ⠋ ⠙ ⠹";
    assert_eq!(read(text).state, AgentState::Working);
    assert!(
        Pane::new(None, &[])
            .paint_claude(&format!("● {text}"))
            .is_free()
    );
}

#[test]
fn the_machine_and_the_reader_agree_on_what_movement_is() {
    let mut pane = Pane::new(None, &[]);
    pane.paint_claude("● One");
    assert_eq!(
        pane.paint_claude("● One\n\n● Two").state,
        AgentState::Working
    );
    let start = pane.sim.now;
    pane.sim.now = pane.reader.recheck_at().unwrap();
    pane.write("");
    pane.sim.types(Step::Update);
    assert_eq!(Period::between(start, pane.sim.now), Period::millis(3500));
}
