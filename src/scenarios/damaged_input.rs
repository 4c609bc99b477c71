//! Damaged lines of `step`'s input and of a journal: refused or obeyed, but never a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::prelude::*;
use crate::seeded;
use crate::session::replay::replay_journal;

/// The JSON pointer of every value in this one.
fn places(value: &Value, prefix: &str) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten();
    fields
        .flat_map(|(key, value)| places(value, &format!("{prefix}/{key}")))
        .chain([prefix.to_owned()])
        .collect()
}

fn good_lines() -> impl Strategy<Value = Value> {
    let line = |phase| {
        let sim = Sim::at(phase, &[]);
        json!({"state": sim.state, "event": Event::Screen(limit_menu().into()), "at": sim.now})
    };
    select(
        [
            Watching,
            SendingUpdate,
            WaitingUpdate,
            WaitingClear,
            MonitoringInit,
        ]
        .map(line)
        .to_vec(),
    )
}

fn odd_values() -> impl Strategy<Value = Value> {
    select(vec![
        json!(null),
        json!(true),
        json!(-1),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(""),
        json!("stopped"),
        json!([]),
        json!({}),
        json!("9999-12-30T22:00:00Z"),
        json!("-009999-01-02T02:00:00Z"),
        json!("waiting_init"),
    ])
}

fn obey(text: &str) {
    let Ok(StepLine {
        state,
        at,
        request: StepRequest::Event(event),
    }) = text.parse()
    else {
        return;
    };
    let mut sim = Sim::new(&[]);
    (sim.state, sim.now) = (state.unwrap_or(sim.state), at.unwrap_or(sim.now));
    for event in [
        event,
        Event::Screen(idle().just_moved().into()),
        Event::Screen(idle().into()),
        Event::Tick {},
    ] {
        assert!(sim.feed(event).wake_at.is_none_or(|at| at >= sim.now));
    }
    assert_eq!(State::from_json(json!(sim.state)).unwrap(), sim.state);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_value_in_any_place(line in good_lines(), value in odd_values(), chosen in vec(any::<Index>(), 20)) {
        let places = places(&line, "");
        for place in chosen {
            let mut line = line.clone();
            *line.pointer_mut(place.get(&places).as_str()).unwrap() = value.clone();
            obey(&line.to_string());
        }
    }

    #[test]
    fn any_bytes_in_any_place(line in good_lines(), changes in vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = line.to_string().into_bytes();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        obey(&String::from_utf8_lossy(&bytes));
    }

    #[test]
    fn any_value_in_a_journal(is_old: bool, value in odd_values(), chosen in vec(any::<(bool, Index, Index)>(), 1..3)) {
        let journal = if is_old {
            include_str!("../../tests/formats/journal-v1.jsonl")
        } else {
            include_str!("../../tests/formats/release-0.2/killed-backlog/journal.jsonl")
        };
        let mut lines: Vec<Value> = journal.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let snapshot = lines.iter().rposition(|line| line.get("journal").is_some()).unwrap();
        let first = chosen.iter().map(|(in_snapshot, line, place)| {
            let at = if *in_snapshot { snapshot } else { line.index(lines.len()) };
            let places = places(&lines[at], "");
            *lines[at].pointer_mut(place.get(&places).as_str()).unwrap() = value.clone();
            at + 1
        }).min().unwrap();
        let numbered = lines.iter().zip(1..).map(|(line, number)| Ok((number, line.to_string())));
        match replay_journal(numbered, &mut |_| Ok(())) {
            Ok(differing) => prop_assert!(differing.iter().all(|line| *line >= first)),
            Err(error) => prop_assert!(error.to_string().starts_with("line "), "{error}"),
        }
    }
}
