//! Prompts from the driver: a first task, and a goal's turns.

use super::prelude::*;
use crate::verdict::Claim;

fn prompt(sim: &mut Sim, text: &str) {
    sim.feed(Event::Prompt { text: text.into() });
}

fn turn_ended(settings: &[&str]) -> Sim {
    let mut sim = Sim::new(settings);
    sim.set_goal("the brief");
    sim.turn(Verdict {
        signal: Some(Claim::Done),
        ..idle()
    });
    assert!(matches!(sim.next(), (Action::TurnEnded { .. }, 3000)));
    sim
}

fn direct(sim: &mut Sim, direction: Direction) -> Output {
    sim.feed(Event::Direct {
        ticket: sim.ticket(),
        direction,
    })
}

#[test]
fn a_first_task_waits_for_a_free_prompt_and_comes_before_any_cycle() {
    let mut sim = Sim::new(&[]);
    prompt(&mut sim, "the task");
    sim.show(dialog(Kind::Trust));
    sim.does_nothing_for("1m");
    sim.show(idle());
    sim.types(Step::Prompt);
    assert_eq!((&*sim.text(), sim.state.cycles()), ("the task", 0));
    sim.turn(idle());
    assert_eq!(sim.types(Step::Update), 3500);
}

#[test]
fn prompts_queue_behind_a_cycle_and_each_other() {
    let mut sim = Sim::at(WaitingClear, &[]);
    prompt(&mut sim, " ");
    prompt(&mut sim, "one");
    sim.finish_cycle();
    sim.types(Step::Prompt);
    assert_eq!(sim.text(), "one");
    prompt(&mut sim, "two");
    sim.turn(idle());
    sim.types(Step::Prompt);
    assert_eq!(sim.text(), "two");
}

#[test]
fn a_goal_is_asked_once_what_follows_each_turn() {
    let mut sim = turn_ended(&[]);
    sim.does_nothing_for("1h");
    direct(&mut sim, Direction::Prompt("fix the test".into()));
    assert_eq!(
        (sim.types(Step::Prompt), &*sim.text()),
        (500, "fix the test")
    );
    sim.turn(idle());
    assert!(matches!(sim.next(), (Action::TurnEnded { .. }, 3000)));
}

#[test]
fn a_goals_cycle_always_ends_with_its_brief_and_its_checks() {
    let mut sim = turn_ended(&["max_cycles=1"]);
    direct(&mut sim, Direction::Cycle);
    sim.reach(MonitoringInit);
    sim.turn(idle());
    sim.finish_cycle();
    assert_eq!(sim.steps_sent(), CYCLE);
    assert!(sim.text().contains("the brief"));
    assert!(matches!(sim.next().0, Action::TurnEnded { .. }));
    direct(&mut sim, Direction::Cycle);
    assert_eq!(sim.state.stop_reason, Some(StopReason::MaxCycles));
}

#[test]
fn new_work_or_a_kill_voids_the_question() {
    for event in [Event::Screen(working().into()), Event::Reattached {}] {
        let mut sim = turn_ended(&[]);
        sim.feed(event);
        assert_some!(
            direct(&mut sim, Direction::Cycle).events,
            Notice::StaleReply { .. }
        );
        sim.show(idle());
        assert!(matches!(sim.next().0, Action::TurnEnded { .. }));
    }
}

#[test]
fn a_direction_waits_for_a_draft_and_for_a_resume() {
    let mut sim = turn_ended(&[]);
    sim.show(idle().with_draft("hm"));
    direct(&mut sim, Direction::Prompt("go on".into()));
    sim.does_nothing_for("1m");
    sim.feed(Event::Pause {});
    sim.show(idle());
    sim.does_nothing_for("1m");
    sim.feed(Event::Resume {});
    sim.types(Step::Prompt);
}

#[test]
fn a_restarted_agent_gets_the_brief_and_not_the_last_feedback() {
    let mut sim = turn_ended(&[]);
    direct(&mut sim, Direction::Prompt("fix the test".into()));
    sim.types(Step::Prompt);
    sim.feed(Event::AgentRestarted { resumed: false });
    sim.show(idle());
    sim.types(Step::Prompt);
    assert!(sim.text().contains("the brief") && !sim.text().contains("fix the test"));
}
