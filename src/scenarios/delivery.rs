//! Learning from the screen alone whether keys arrived, with a person at the same terminal.

use super::prelude::*;

const THEIRS: &str = "rename the module";

#[test]
fn unrelated_recorded_screens_drive_a_cycle() {
    let mut sim = Sim::new(&[]);
    for (number, step) in CYCLE.repeat(2).into_iter().enumerate() {
        sim.show(working().after_prompt(&format!("task {number}")));
        sim.show(idle().after_prompt(&format!("job {number}")));
        sim.wait("3200ms");
        sim.show(idle().after_prompt(&format!("chore {number}")));
        if step != Step::Init {
            sim.types(step);
        }
    }
    assert_eq!(sim.steps_sent(), CYCLE.repeat(2));
}

#[test]
fn an_unchanged_screen_never_earns_a_clear() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.wait("3h");
    assert!(sim.steps_sent().iter().all(|step| *step == Step::Update) && sim.actions.len() < 30);
    assert_eq!(sim.calls(), [Attention::Undelivered]);
}

#[test]
fn a_menu_a_survey_or_a_draft_is_no_proof_of_delivery() {
    for obstacle in [dialog(Kind::Menu), survey(), idle().with_draft(THEIRS)] {
        let mut sim = Sim::at(WaitingUpdate, &[]);
        let before = sim.state.screen.clone();
        sim.show(obstacle);
        sim.wait("5s");
        sim.show(before.clone().just_moved());
        sim.wait("1s");
        sim.show(before);
        sim.types(Step::Update);
    }
}

#[test]
fn a_persons_prompt_in_place_of_the_hand_off_is_not_the_hand_off() {
    for their_turn in [
        working().after_prompt(THEIRS),
        working(),
        error(Kind::Auth).after_prompt(THEIRS),
    ] {
        let mut sim = Sim::at(WaitingUpdate, &[]);
        sim.show(idle().with_draft(THEIRS));
        sim.show(their_turn);
        sim.turn(idle());
        sim.types(Step::Update);
    }
}

#[test]
fn once_the_transcript_has_shown_a_hand_off_it_must_show_the_next() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.show(idle().after_prompt(&sim.text()));
    sim.finish_cycle();
    for attempt in 0..6 {
        sim.types(Step::Update);
        if attempt < 5 {
            sim.show(idle().with_draft(THEIRS));
        }
        sim.show(idle().after_prompt(&format!("task {attempt}")));
    }
    sim.types(Step::Update);
}

#[test]
fn a_persons_prompt_after_the_hand_off_outdates_it() {
    for delay in ["1s", "3200ms"] {
        for (draft_is_seen, prompt_is_seen) in [(true, true), (true, false), (false, true)] {
            let mut sim = Sim::at(WaitingUpdate, &[]);
            sim.turn(idle().after_prompt(&sim.text()));
            sim.wait(delay);
            if draft_is_seen {
                sim.show(sim.state.screen.clone().with_draft(THEIRS));
            }
            sim.show(if prompt_is_seen {
                idle().after_prompt(THEIRS)
            } else {
                working()
            });
            sim.turn(idle());
            sim.types(Step::Update);
            sim.turn(idle());
            sim.types(Step::Clear);
        }
    }
}

#[test]
fn an_agent_that_prompts_itself_after_each_hand_off_is_cleared_in_the_end() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    for _ in 0..20 {
        if sim.state.phase() == WaitingUpdate {
            sim.show(working().after_prompt(&sim.text()));
            sim.show(idle().after_prompt("Stop hook feedback"));
            sim.next();
        }
    }
    assert_eq!(
        sim.steps_sent(),
        [&[Step::Update; 4][..], &[Step::Clear]].concat()
    );
}

#[test]
fn a_lost_enter_is_pressed_for_as_long_as_it_takes_and_the_text_never_typed_again() {
    for draft in [Some(true), None] {
        let mut sim = Sim::at(WaitingUpdate, &[]);
        let text = sim.text();
        sim.show(Verdict {
            draft,
            ..idle().with_draft(&text)
        });
        sim.set("update_prompt=another");
        for _ in 0..8 {
            assert!(
                matches!(sim.next().0, Action::Type { typed: true, text: again, .. } if again == text)
            );
        }
        sim.turn(idle());
        sim.types(Step::Clear);
    }
}

#[test]
fn our_text_with_a_persons_addition_gets_no_enter() {
    let mut sim = Sim::at(WaitingClear, &[]);
    sim.show(idle().with_draft("/clear but first"));
    sim.does_nothing_for("1h");
    assert_eq!(sim.calls(), [Attention::Draft]);
}

#[test]
fn a_prompt_that_arrives_after_its_failure_is_not_sent_again() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    let text = sim.text();
    sim.sent(SendOutcome::Failed, Some(idle().with_draft(&text)));
    sim.show(working().after_prompt(&text));
    sim.show(idle());
    sim.types(Step::Clear);
}

#[test]
fn refusals_never_abandon_the_cycle() {
    let mut sim = Sim::at(WaitingInit, &[]);
    for _ in 0..20 {
        sim.sent(SendOutcome::Refused, None);
        assert!(sim.types(Step::Init) <= 60_000);
    }
    assert_eq!(
        (sim.state.cycles(), sim.calls()),
        (1, vec![Attention::Undelivered])
    );
}

#[test]
fn a_cleared_agent_is_owed_its_kickstart_even_if_the_cycle_is_abandoned() {
    let mut sim = Sim::at(WaitingInit, &["kickstart_prompt=go"]);
    sim.until(|sim| sim.steps_sent().ends_with(&[Step::Prompt]));
    assert_eq!(sim.text(), "go");
}

#[test]
fn no_more_keys_until_the_screen_is_seen_again() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.sent(SendOutcome::Delivered, None);
    sim.does_nothing_for("1h");
    sim.show(idle());
    sim.types(Step::Clear);
}

#[test]
fn a_pause_casts_no_doubt_on_a_delivery() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.feed(Event::Pause {});
    sim.feed(Event::Resume {});
    sim.show(idle().after_prompt("from another recording"));
    sim.types(Step::Clear);
}

#[test]
fn a_half_drawn_frame_does_not_outdate_the_hand_off() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    let text = sim.text();
    sim.show(working().after_prompt(&text));
    sim.show(unknown().after_prompt(&text[..10]));
    sim.show(idle().after_prompt(&text));
    sim.types(Step::Clear);
}
