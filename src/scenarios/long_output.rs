//! Memory. A screen takes the place of the original's buffer.

use super::prelude::*;
use crate::terminal::Size;

fn megabyte() -> String {
    format!("{:<62}\r\n", "one of very many lines").repeat(1 << 14)
}

#[test]
fn bm_001_past_a_megabyte_only_the_newest_output_is_kept() {
    let mut pane = Pane::new(None, &[]);
    pane.write(megabyte());
    let kept = pane.stream.screen().rows.len();
    pane.write("x");
    let rows = pane.stream.screen().rows;
    assert_eq!((rows.len(), &*rows.last().unwrap().text), (kept + 1, "x"));
    assert!(rows.len() <= Size::MOST.into());
}

#[test]
fn bm_002_a_flood_leaves_the_state_small_and_the_reading_right() {
    let (mut pane, flood) = (Pane::new(None, &[]), megabyte());
    for _ in 0..10 {
        pane.write(&flood);
        pane.sim.does_nothing_for("1s");
        assert!(pane.stream.screen().rows.len() <= Size::MOST.into());
        assert!(serde_json::to_vec(&pane.sim.state).unwrap().len() < 2000);
    }
    pane.write("Worked for 10s\r\n");
    assert_eq!(pane.sim.types(Step::Update), 3500);
}

#[test]
fn bm_003_text_from_before_a_clear_never_counts_after_it() {
    let mut pane = Pane::new(None, &[]);
    assert!(pane.write("Worked for 3s\r\n").is_free());
    let after = pane.write("\x1b[2J\x1b[Hsomething new\r\n");
    assert_eq!(
        (after.state, after.completion_seconds),
        (AgentState::Unknown, None)
    );
    pane.sim.does_nothing_for("1h");
}

#[test]
fn bm_004_the_twenty_newest_actions_are_kept() {
    let mut sim = Sim::new(&[]);
    for _ in 0..25 {
        sim.finish_cycle();
    }
    let kept: Vec<_> = sim
        .state
        .recent_actions
        .iter()
        .map(|it| it.action.clone())
        .collect();
    assert_eq!(sim.actions.len(), 100);
    assert_eq!(
        kept,
        sim.actions
            .iter()
            .rev()
            .take(20)
            .map(Action::to_string)
            .collect::<Vec<_>>()
    );
    assert!(sim.state.recent_actions[0].at + Period::seconds(10) > sim.now);
}
