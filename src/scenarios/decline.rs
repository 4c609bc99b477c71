//! Dialogs that nobody answers.

use super::prelude::*;

fn asking(kind: Kind) -> Verdict {
    Verdict {
        asks: Some("rm -r build".into()),
        ..dialog(kind)
    }
}

#[test]
fn a_permission_or_a_question_is_declined_and_the_agent_is_told_why() {
    for kind in [Kind::Permission, Kind::Question] {
        let mut sim = Sim::at(WaitingKickstart, &["decline_after=10m"]);
        sim.turn(asking(kind));
        assert!(matches!(sim.next(), (Action::Decline { .. }, 600_000)));
        assert_some!(sim.events, Notice::DialogDeclined { asks: Some(asks), .. } if asks == "rm -r build");
        sim.sent(
            SendOutcome::Delivered,
            Some(Verdict {
                interrupted: true,
                ..idle()
            }),
        );
        assert_eq!(sim.types(Step::Continue), 3000);
        assert!(sim.text().starts_with("Nobody is here"));
        sim.turn(idle());
        sim.types(Step::Update);
    }
}

#[test]
fn an_agent_that_works_on_after_the_decline_is_told_when_it_rests() {
    let mut sim = Sim::new(&["decline_after=1m"]);
    sim.turn(asking(Kind::Question));
    sim.next();
    sim.sent(SendOutcome::Delivered, Some(working()));
    sim.turn(idle());
    sim.types(Step::Continue);
    assert!(sim.text().starts_with("Nobody is here"));
}

#[test]
fn any_other_dialog_waits_for_a_person_and_so_do_all_by_default() {
    let others = [
        dialog(Kind::Trust),
        dialog(Kind::Menu),
        plan(),
        error(Kind::Auth),
        error(Kind::Billing),
        unknown(),
    ];
    for screen in others {
        let mut sim = Sim::new(&["decline_after=1m", "auto_accept=false"]);
        sim.turn(screen);
        sim.does_nothing_for("3h");
    }
    let mut sim = Sim::new(&[]);
    sim.turn(asking(Kind::Permission));
    sim.does_nothing_for("3h");
}

#[test]
fn a_person_at_the_dialog_restarts_the_wait() {
    let mut sim = Sim::new(&["decline_after=10m"]);
    sim.turn(asking(Kind::Permission));
    sim.wait("9m");
    sim.feed(Event::Typing { interrupt: false });
    assert_eq!(sim.next().1, 600_000);
}

#[test]
fn a_person_is_told_what_is_asked_and_the_choices() {
    let mut sim = Sim::new(&[]);
    sim.turn(asking(Kind::Permission));
    sim.wait("5s");
    assert_some!(sim.events, Notice::NeedsPerson { message, .. } if message.contains("rm -r build") && message.contains("3. No"));
}
