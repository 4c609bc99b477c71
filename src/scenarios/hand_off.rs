//! No clear without proof of a hand-off.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::prelude::*;

fn file(sim: &mut Sim, stamp: Option<&str>) {
    sim.feed(Event::Files(Files {
        hand_off: stamp.map(String::from),
        has_memory: false,
    }));
}

/// The hand-off has just been asked for, and the file had this stamp.
fn asked(stamp: Option<&str>, settings: &[&str]) -> Sim {
    let mut sim = Sim::new(settings);
    sim.host.watches_files = true;
    sim.task = Some("Port the parser".into());
    file(&mut sim, stamp);
    sim.reach(WaitingUpdate);
    sim
}

#[test]
fn a_hand_off_that_is_written_at_the_first_or_the_second_request_earns_the_clear() {
    for misses in 0..2 {
        let mut sim = asked(Some("last week"), &[]);
        for _ in 0..misses {
            sim.turn(idle());
            sim.types(Step::Update);
            assert!(sim.text().contains("HANDOFF.md has not been written"));
        }
        file(&mut sim, Some("tonight"));
        sim.turn(idle());
        sim.types(Step::Clear);
        assert_eq!(sim.calls(), []);
    }
}

#[test]
fn without_one_the_context_is_kept_and_the_agent_is_not_sent_to_the_old_file() {
    for (before, after) in [
        (None, None),
        (Some("last week"), Some("last week")),
        (Some("last week"), None),
    ] {
        let mut sim = asked(before, &[]);
        file(&mut sim, after);
        sim.finish_cycle();
        assert_eq!(
            sim.steps_sent(),
            [Step::Update, Step::Update, Step::Kickstart]
        );
        assert_eq!(sim.calls(), [Attention::NoHandOff]);
        assert!(sim.text().contains("Port the parser") && !sim.text().contains("HANDOFF.md"));
    }
}

#[test]
fn the_breaker_bounds_cycles_that_get_no_hand_off() {
    let mut sim = asked(None, &[]);
    for _ in 0..3 {
        sim.feed(Event::WorkTree {
            fingerprint: Some("same".into()),
        });
        sim.finish_cycle();
    }
    sim.feed(Event::WorkTree {
        fingerprint: Some("same".into()),
    });
    assert_eq!(sim.state.stop_reason, Some(StopReason::NoProgress));
}

#[test]
fn a_file_that_is_emptied_before_the_clear_is_asked_for_again() {
    let mut sim = asked(None, &[]);
    file(&mut sim, Some("tonight"));
    sim.reach(SendingClear);
    file(&mut sim, None);
    sim.types(Step::Update);
}

#[test]
fn a_prompt_that_names_no_file_and_a_full_context_need_no_proof() {
    let mut sim = asked(None, &["update_prompt=Commit your work."]);
    sim.turn(idle());
    sim.types(Step::Clear);
    let mut sim = asked(None, &[]);
    sim.turn(error(Kind::Context));
    sim.types(Step::Clear);
}

#[test]
fn a_hand_off_from_before_the_host_was_away_is_outdated() {
    for phase in [WaitingUpdate, SendingClear] {
        for screen in [
            idle(),
            idle().after_prompt("a person's task"),
            idle().after_prompt("/review"),
        ] {
            let mut sim = asked(None, &[]);
            file(&mut sim, Some("tonight"));
            sim.sent(SendOutcome::Delivered, Some(working()));
            sim.reach(phase);
            sim.feed(Event::Reattached {});
            sim.show(screen);
            sim.types(Step::Update);
        }
    }
}

#[test]
fn an_agent_that_was_just_started_reads_a_hand_off_and_does_not_overwrite_it() {
    for kickstart in ["kickstart_prompt=Read HANDOFF.md", "kickstart_prompt="] {
        let mut sim = Sim::new(&[kickstart]);
        sim.stop();
        (sim.host.owns_agent, sim.host.watches_files) = (true, true);
        file(&mut sim, Some("last night"));
        sim.feed(Event::Start {});
        // A spinner while the agent starts is not work.
        sim.turn(idle());
        sim.types(Step::Prompt);
        assert!(sim.text().starts_with("Read HANDOFF.md"));
        sim.turn(idle());
        sim.types(Step::Update);
    }
}

#[test]
fn init_is_skipped_while_the_memory_file_exists() {
    let mut sim = Sim::new(&[]);
    sim.feed(Event::Files(Files {
        hand_off: None,
        has_memory: true,
    }));
    sim.finish_cycle();
    assert_eq!(
        sim.steps_sent(),
        [Step::Update, Step::Clear, Step::Kickstart]
    );
}

#[derive(Clone, Copy, Debug)]
enum Incident {
    /// The machine's next timer ends.
    Wake,
    Write,
    Empty,
    TurnEnds,
    TurnFails,
    PersonPrompts,
    /// A person works, and their prompt scrolls off, while the host is away.
    Away,
    KeysFail,
    Restart,
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// The test keeps its own account of whether the file holds what the context does.
    #[test]
    fn no_clear_is_typed_without_its_proof(incidents in vec(prop_oneof![
        6 => Just(Incident::Wake),
        3 => Just(Incident::TurnEnds),
        2 => Just(Incident::Write),
        2 => select(vec![Incident::Empty, Incident::TurnFails, Incident::PersonPrompts, Incident::Away, Incident::KeysFail, Incident::Restart]),
    ], 200)) {
        let mut sim = asked(Some("last week"), &["max_duration=0", "max_error_retries=1000"]);
        let (mut was_asked, mut is_saved) = (true, false);
        for (number, incident) in incidents.into_iter().enumerate() {
            let seen = sim.actions.len();
            match incident {
                Incident::Wake => {
                    sim.now = sim.wake_at.unwrap_or(sim.now);
                    sim.feed(Event::Tick {});
                }
                Incident::Write => {
                    is_saved = was_asked;
                    file(&mut sim, Some(&number.to_string()));
                }
                Incident::Empty => {
                    is_saved = false;
                    file(&mut sim, None);
                }
                Incident::TurnEnds | Incident::TurnFails => {
                    sim.show(working());
                    sim.show(if matches!(incident, Incident::TurnEnds) { idle() } else { error(Kind::Api) });
                }
                Incident::PersonPrompts => {
                    (was_asked, is_saved) = (false, false);
                    sim.feed(Event::Typing { interrupt: false });
                    sim.show(working().after_prompt(&format!("a person's task {number}")));
                    sim.show(idle());
                }
                Incident::Away | Incident::Restart => {
                    (was_asked, is_saved) = (false, false);
                    sim.feed(if matches!(incident, Incident::Away) { Event::Reattached {} } else { Event::AgentRestarted { resumed: false } });
                    sim.show(idle());
                }
                Incident::KeysFail => {
                    sim.sent(SendOutcome::Failed, None);
                }
            }
            for action in &sim.actions[seen..] {
                match action {
                    Action::Type { step: Step::Update, .. } => (was_asked, is_saved) = (true, false),
                    Action::Type { step: Step::Clear, .. } => prop_assert!(is_saved, "at incident {number}"),
                    Action::Type { step: Step::Continue, .. } => {}
                    _ => (was_asked, is_saved) = (false, false),
                }
            }
        }
    }
}
