//! Things that happen at once.

use super::ai_idle_check::checking;
use super::prelude::*;

#[test]
fn co_001_a_start_right_after_a_stop_is_clean() {
    let mut sim = checking();
    sim.stop();
    sim.feed(Event::Start {});
    assert_eq!(sim.feed(Event::Start {}).events, []);
    assert_some!(
        sim.answer(AiVerdict::Idle).events,
        Notice::StaleReply { .. }
    );
    assert!(sim.phases().ends_with(&[Stopped, Watching, ConfirmingIdle]));
    assert_eq!(
        (sim.timers(), sim.left(Timer::CompletionConfirm)),
        (vec![Timer::CompletionConfirm], Some(3000))
    );
}

#[test]
fn co_002_events_of_one_instant_apply_in_order() {
    let mut sim = Sim::new(&[]);
    for screen in [idle(), working(), plan(), idle(), plan(), working(), idle()] {
        sim.show(screen);
    }
    assert_eq!(sim.phases(), [Watching, ConfirmingIdle].repeat(3));
    assert_eq!(sim.timers(), [Timer::CompletionConfirm]);
    assert_eq!(sim.types(Step::Update), 3500);
}

#[test]
fn co_003_a_running_check_outlives_its_setting() {
    let mut sim = checking();
    sim.set("ai_idle_check=off");
    sim.answer(AiVerdict::Idle);
    assert_eq!(sim.state.phase(), SendingUpdate);
    sim.actions.clear();
    sim.play_until(|sim| sim.state.cycles() == 2);
    assert_none!(sim.actions, Action::AiCheck { .. });
}

#[test]
fn co_004_a_pause_cancels_the_check() {
    let mut sim = checking();
    sim.feed(Event::Pause {});
    sim.answer(AiVerdict::Idle);
    assert_eq!((sim.wake_at, sim.state.cycles()), (None, 0));
    sim.feed(Event::Resume {});
    assert!(matches!(sim.next(), (Action::AiCheck { .. }, 3000)));
}

#[test]
fn co_005_where_the_output_is_cut_changes_nothing() {
    let lines: String = (0..3000)
        .map(|number| format!("\x1b[32m✻\x1b[0m line {number}\r\n"))
        .collect();
    let output = lines + "✻ Worked for 2m 46s\r\n";
    let ending = |chunk_size| {
        let mut pane = Pane::new(None, &[]);
        output
            .as_bytes()
            .chunks(chunk_size)
            .for_each(|chunk| pane.stream.push(chunk).unwrap());
        (pane.stream.screen().rows, pane.write(""))
    };
    let whole = ending(output.len());
    assert_eq!(whole.1.completion_seconds, Some(166));
    for chunk_size in [1, 7, 4096] {
        assert_eq!(ending(chunk_size), whole);
    }
}
