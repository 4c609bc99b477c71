//! A session whose keys go nowhere, and are taken to have arrived.

use super::moment::Moment;
use crate::machine::{Action, Event, Notice, SendOutcome, Step, Timer};
use crate::session::setup::Setup;
use crate::session::state::Session;
use crate::settings::AiMode;
use crate::time::Timestamp;
use crate::verdict::Verdict;

pub struct Rehearsal {
    pub setup: Setup,
    session: Session,
    /// The screen has not changed since the last keys.
    unanswered: bool,
    /// The agent cannot react to keys that it never got, so going on would only repeat them.
    resting: bool,
}

impl Rehearsal {
    pub fn new(mut setup: Setup) -> Self {
        let config = &mut setup.settings.machine;
        config.ai_idle_check = AiMode::Off;
        config.ai_plan_check = AiMode::Off;
        // Keys that go nowhere start no turn and get no hand-off written, so a rehearsal waits for neither.
        setup.host.watches_files = false;
        setup.host.is_live = false;
        Self {
            setup,
            session: Session::new(None),
            unanswered: false,
            resting: false,
        }
    }

    pub fn screen(&self) -> &Verdict {
        &self.session.first().machine.screen
    }

    pub fn has_stopped(&self) -> bool {
        self.session.has_stopped()
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        if self.resting {
            self.deadline()
        } else {
            self.session.wake_at(0)
        }
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.session
            .first()
            .machine
            .timers
            .get(&Timer::Deadline)
            .copied()
    }

    pub fn feed(&mut self, now: Timestamp, event: Event) -> Vec<Moment> {
        let known = self.screen();
        if matches!(&event, Event::Screen(new) if (new.state, &new.fingerprint) != (known.state, &known.fingerprint))
        {
            self.unanswered = false;
            self.resting = false;
        }
        let mut next = match self.session.deadline(&self.setup) {
            _ if !self.resting => Some(event),
            Some((at, reason)) if at <= now => Some(Event::Stop { reason }),
            _ => None,
        };
        let mut moments = Vec::new();
        while let Some(event) = next.take() {
            let (effects, moment) = self
                .session
                .step_and_tell(&self.setup, now, 0, &event.into());
            moments.extend(moment);
            if let Some(action) = effects.actions.iter().find(|action| action.sends_keys()) {
                // Only a cycle goes on over a screen that has not reacted. Any other keys would repeat at once.
                let goes_on = matches!(action, Action::Type { step, .. } if is_of_a_cycle(*step));
                let screen = goes_on.then(|| Box::new(self.screen().clone()));
                next = Some(Event::Sent {
                    ticket: Some(action.ticket()),
                    outcome: SendOutcome::Delivered,
                    reason: String::new(),
                    screen,
                });
                self.unanswered = true;
            }
            let ends_a_round = |notice: &Notice| match notice {
                Notice::StepDelivered { step } => !is_of_a_cycle(*step),
                notice => matches!(notice, Notice::CycleCompleted { .. }),
            };
            self.resting |= self.unanswered && effects.events.iter().any(ends_a_round);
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
