//! Usage limits.

use super::prelude::*;

const MINUTE: u64 = 60_000;

fn resetting_in(sim: &Sim, minutes: u64) -> Verdict {
    Verdict {
        resets_at: Some(sim.now + Period::minutes(minutes)),
        ..limited()
    }
}

fn hit_limit(sim: &mut Sim, minutes: u64) {
    sim.show(working());
    sim.show(resetting_in(sim, minutes));
}

#[test]
fn a_limit_is_waited_out_and_the_work_continued_in_any_step() {
    for (phase, next) in [
        (Watching, Step::Update),
        (WaitingUpdate, Step::Clear),
        (WaitingInit, Step::Kickstart),
    ] {
        let mut sim = Sim::at(phase, &[]);
        hit_limit(&mut sim, 120);
        assert_eq!(sim.types(Step::Continue), 121 * MINUTE);
        sim.turn(idle());
        sim.types(next);
    }
}

#[test]
fn the_menu_is_left_by_its_wait_row_and_the_limit_is_not_forgotten() {
    let (mut sim, after) = (Sim::new(&[]), idle());
    sim.show(Verdict {
        resets_at: Some(sim.now + Period::minutes(60)),
        ..limit_menu()
    });
    assert!(matches!(sim.next().0, Action::Choose { label, .. } if label == WAIT_ROW));
    sim.show(after.clone().just_moved());
    sim.wait("1s");
    sim.show(after);
    assert_eq!(sim.types(Step::Continue), 61 * MINUTE - 4000);
}

#[test]
fn a_person_who_carries_on_after_the_menu_ends_the_wait() {
    let mut sim = Sim::new(&[]);
    sim.show(limit_menu());
    sim.next();
    sim.show(idle());
    sim.wait("1m");
    sim.turn(idle());
    assert_eq!(sim.types(Step::Update), 3500);
}

#[test]
fn a_menu_without_a_free_row_needs_a_person() {
    let mut sim = Sim::new(&[]);
    sim.show(Verdict {
        menu: menu(&[("Upgrade your plan", &[])]),
        ..limited()
    });
    sim.does_nothing_for("6h");
    assert_eq!(sim.calls(), [Attention::Menu]);
}

#[test]
fn the_agents_own_wait_is_left_alone_unless_it_fails() {
    let mut sim = Sim::new(&[]);
    sim.show(Verdict {
        auto_resume: true,
        ..resetting_in(&sim, 60)
    });
    assert_eq!(sim.clone().types(Step::Continue), 65 * MINUTE);
    sim.does_nothing_for("62m");
    sim.turn(idle());
    sim.types(Step::Update);
}

#[test]
fn without_a_reset_time_probes_back_off_up_to_an_hour() {
    let mut sim = Sim::new(&[]);
    for minutes in [5, 10, 20, 40, 60, 60] {
        sim.show(limited());
        assert_eq!(sim.types(Step::Continue), minutes * MINUTE);
    }
}

#[test]
fn a_banner_that_comes_to_read_as_tomorrow_costs_no_day() {
    let mut sim = Sim::new(&[]);
    hit_limit(&mut sim, 60);
    let (reset, tomorrow) = (
        sim.state.screen.resets_at,
        Some(sim.now + Period::minutes(25 * 60)),
    );
    for (read_as, minutes) in [(reset, 61), (reset, 10), (tomorrow, 20)] {
        if minutes < 61 {
            sim.show(Verdict {
                resets_at: read_as,
                ..limited()
            });
        }
        sim.show(Verdict {
            resets_at: tomorrow,
            ..sim.state.screen.clone()
        });
        assert_eq!(sim.types(Step::Continue), minutes * MINUTE);
    }
}

#[test]
fn a_second_limit_is_waited_out_by_its_own_reset() {
    let mut sim = Sim::new(&[]);
    for minutes in [10, 300] {
        hit_limit(&mut sim, minutes);
        assert_eq!(sim.types(Step::Continue), (minutes + 1) * MINUTE);
    }
}

#[test]
fn a_continue_that_does_not_resume_the_work_is_tried_again() {
    let mut sim = Sim::new(&[]);
    hit_limit(&mut sim, 1);
    sim.types(Step::Continue);
    assert_eq!(sim.types(Step::Continue), 17_000);
}

#[test]
fn a_draft_holds_the_continue() {
    let mut sim = Sim::new(&[]);
    sim.show(resetting_in(&sim, 1).with_draft("later"));
    sim.does_nothing_for("1h");
    assert_eq!(sim.calls(), [Attention::Draft]);
}
