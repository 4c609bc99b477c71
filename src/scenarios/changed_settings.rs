//! Settings that change during a run.

use super::prelude::*;

#[test]
fn cc_001_enabled_is_read_only_by_a_start() {
    for phase in [Watching, WaitingUpdate] {
        let mut sim = Sim::at(phase, &[]);
        sim.set("enabled=false");
        sim.finish_cycle();
        sim.stop();
        sim.feed(Event::Start {});
        assert_eq!(
            (sim.steps_sent(), sim.state.phase()),
            (CYCLE.into(), Stopped)
        );
    }
}

#[test]
fn cc_002_a_new_hand_off_prompt_is_for_the_next_cycle() {
    let mut sim = Sim::at(WaitingUpdate, &["update_prompt=old"]);
    sim.set("update_prompt=new");
    assert_eq!(sim.text(), "old");
    sim.finish_cycle();
    assert_eq!(sim.steps_sent(), CYCLE);
    sim.types(Step::Update);
    assert_eq!(sim.text(), "new");
}

#[test]
fn cc_003_send_clear_is_read_at_the_branch() {
    let mut sim = Sim::at(WaitingUpdate, &[]);
    sim.set("send_clear=false");
    sim.finish_cycle();
    assert_eq!(
        sim.steps_sent(),
        [Step::Update, Step::Init, Step::Kickstart]
    );
}

#[test]
fn cc_004_a_running_timer_keeps_its_length() {
    let mut sim = Sim::at(ConfirmingIdle, &["completion_confirm=10s"]);
    sim.set("completion_confirm=1s");
    assert_eq!(sim.types(Step::Update), 10_500);
    sim.turn(idle());
    assert_eq!(sim.types(Step::Clear), 1500);
}

#[test]
fn cc_005_a_kickstart_that_is_taken_away_ends_the_cycle() {
    for phase in [MonitoringInit, SendingKickstart] {
        let mut sim = Sim::at(phase, &[]);
        sim.set("kickstart_prompt=");
        sim.finish_cycle();
        assert_eq!(sim.steps_sent(), CYCLE[..3]);
    }
}
