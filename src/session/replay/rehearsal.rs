//! A session whose keys go nowhere, and are taken to have arrived.

use super::{Moment, agent_summary};
use crate::machine::{Action, AiMode, Event, Notice, Outcome, Step, Timer};
use crate::session::{Session, Setup};
use crate::time::Timestamp;

pub struct Rehearsal {
    pub setup: Setup,
    pub session: Session,
    /// The screen has not changed since the last keys.
    unanswered: bool,
    /// The agent cannot react to keys that it never got, so going on would only repeat them.
    resting: bool,
}

impl Rehearsal {
    pub fn new(mut setup: Setup, session: Session) -> Self {
        let config = &mut setup.settings.machine;
        (config.ai_idle_check, config.ai_plan_check) = (AiMode::Off, AiMode::Off);
        Self {
            setup,
            session,
            unanswered: false,
            resting: false,
        }
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        if self.resting {
            self.deadline()
        } else {
            self.session.machine.wake_at()
        }
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.session.machine.timers.get(&Timer::Deadline).copied()
    }

    pub fn feed(&mut self, now: Timestamp, event: Event) -> Vec<Moment> {
        let known = &self.session.machine.screen;
        if matches!(&event, Event::Screen(new) if (new.state, &new.fingerprint) != (known.state, &known.fingerprint))
        {
            (self.unanswered, self.resting) = (false, false);
        }
        let event = match self.resting {
            false => event,
            true if self.deadline().is_some_and(|at| at <= now) => Event::Tick {},
            true => return Vec::new(),
        };
        let (mut moments, mut next) = (Vec::new(), Some(event));
        while let Some(event) = next.take() {
            let before = agent_summary(&self.session);
            let effects = self.session.step(&self.setup, now, &event.into());
            if let Some(action) = effects.actions.iter().find(|action| action.sends_keys()) {
                let (ticket, reason) = (Some(action.ticket()), String::new());
                // Only a cycle goes on over a screen that has not reacted. Any other keys would repeat at once.
                let goes_on = matches!(action, Action::Type { step, .. } if is_of_a_cycle(*step));
                let screen = goes_on.then(|| Box::new(self.session.machine.screen.clone()));
                next = Some(Event::Sent {
                    ticket,
                    outcome: Outcome::Delivered,
                    reason,
                    screen,
                });
                self.unanswered = true;
            }
            let ends_a_round = |notice: &Notice| match notice {
                Notice::StepDelivered { step } => !is_of_a_cycle(*step),
                notice => matches!(notice, Notice::CycleCompleted { .. }),
            };
            self.resting |= self.unanswered && effects.events.iter().any(ends_a_round);
            moments.extend(Moment::of(now, &before, &self.session, &effects));
        }
        moments
    }
}

fn is_of_a_cycle(step: Step) -> bool {
    matches!(
        step,
        Step::Update | Step::Clear | Step::Init | Step::Kickstart
    )
}
