//! Knowing whether keys arrived: from the host's word, from a signal, or from the screen alone.
//!
//! Keys are *pending* until something shows how they went. A *setback* is keys that did not get through. It is a
//! *refusal* if nothing was submitted, which is tried again for as long as it takes, and otherwise a *failure*.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::action::Step;
use super::echo::{begins_as, is_other_than, is_typed_form_of};
use super::event::SendOutcome;
use super::stillness::shows_a_turn;
use crate::text::Fingerprint;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, Verdict, is_default};

/// After this many setbacks in a row a person is told, and after this many failures a cycle is abandoned.
const PATIENCE: u32 = 3;
const ECHOED_TEXTS: usize = 4;

/// What a screen says about the pending keys.
pub enum Arrival {
    NoSign,
    /// A draft or a menu has the keyboard, so the keys may have been refused.
    Obstructed,
    Arrived,
    AnotherPrompt,
}

/// What else is known when a screen is weighed.
pub struct Circumstances {
    pub draft_is_ours: bool,
    pub person_has_the_keys: bool,
    pub person_was_seen: bool,
}

/// Keys that were asked for and are not known to have arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub ticket: u64,
    pub step: Step,
    /// Empty for a key or a menu row.
    pub text: String,
    /// The screen's fingerprint before the keys.
    pub before: String,
    /// The newest prompt before the keys.
    pub prompt_before: Option<String>,
    /// There is reason to think that the keys did not go out, so a changed screen is no proof.
    pub doubted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Deliveries {
    #[serde(rename = "delivery")]
    pending: Option<Delivery>,
    /// The last keys, if they were refused or failed.
    unsent: Option<Delivery>,
    /// No screen has been seen since the last keys.
    screen_is_old: bool,
    /// Fingerprints of the newest texts that the transcript was seen to show.
    echoed: VecDeque<String>,
    setbacks: u32,
    failures: u32,
    /// How many setbacks found another prompt in their place, with no sign of a person.
    displacements: u32,
    /// No keys go out before this, because of a back-off or a person at the keyboard.
    hold_until: Timestamp,
    /// A prompt was typed, and no screen has shown the turn that it should start.
    #[serde(skip_serializing_if = "is_default")]
    turn_is_unseen: bool,
}

impl Deliveries {
    pub fn pending(&self) -> Option<&Delivery> {
        self.pending.as_ref()
    }

    pub fn pending_step(&self) -> Option<Step> {
        self.pending.as_ref().map(|delivery| delivery.step)
    }

    /// The last keys have arrived or failed, and the screen has been seen since.
    pub fn are_settled(&self) -> bool {
        self.pending.is_none() && !self.screen_is_old
    }

    /// The screen may still show what the last text was meant to answer.
    pub fn awaits_reaction(&self) -> bool {
        self.screen_is_old
            || self
                .pending
                .as_ref()
                .is_some_and(|delivery| !delivery.text.is_empty())
    }

    /// A clear may leave no sign, so it needs proof only if it is doubted or has an error to remove.
    pub fn awaits_proof(&self, screen: &Verdict) -> bool {
        let shows_error = screen.state == AgentState::Error;
        self.pending
            .as_ref()
            .is_some_and(|delivery| delivery.step != Step::Clear || delivery.doubted || shows_error)
    }

    pub fn has_setbacks(&self) -> bool {
        self.setbacks > 0
    }

    pub fn needs_person(&self) -> bool {
        self.setbacks >= PATIENCE
    }

    pub fn hold_until(&self) -> Timestamp {
        self.hold_until
    }

    pub fn hold(&mut self, until: Timestamp) {
        self.hold_until = self.hold_until.max(until);
    }

    /// The text that was tried for the step that is `owed`, if the box holds it.
    pub fn text_in_box(&self, input: &str, owed: Option<Step>) -> Option<&String> {
        let unsent = self
            .unsent
            .as_ref()
            .filter(|unsent| Some(unsent.step) == owed);
        self.pending
            .as_ref()
            .or(unsent)
            .map(|delivery| &delivery.text)
            .filter(|text| is_typed_form_of(input, text))
    }

    pub fn begin(&mut self, delivery: Delivery) {
        if self
            .unsent
            .take()
            .is_some_and(|unsent| unsent.step != delivery.step)
        {
            self.forget_setbacks();
        }
        self.turn_is_unseen = !delivery.text.is_empty() && delivery.step != Step::Clear;
        self.pending = Some(delivery);
        self.screen_is_old = true;
    }

    pub fn on_screen(&mut self, screen: &Verdict) {
        self.screen_is_old = false;
        self.turn_is_unseen &= !shows_a_turn(screen);
    }

    /// Some agents show an ordinary empty prompt for a few seconds after Enter, before their turn begins.
    pub fn turn_may_yet_begin(&self, screen: &Verdict) -> bool {
        self.turn_is_unseen
            && screen.completion_seconds.is_none()
            && screen.last_reply.is_none()
            && screen.state == AgentState::Idle
    }

    pub fn doubt(&mut self) {
        if let Some(delivery) = &mut self.pending {
            delivery.doubted = true;
        }
    }

    pub fn succeed(&mut self) -> Option<Delivery> {
        let delivery = self.pending.take()?;
        self.forget_setbacks();
        Some(delivery)
    }

    /// Counts a setback, starts its back-off, and returns the step that it hit.
    pub fn set_back(&mut self, outcome: SendOutcome, now: Timestamp) -> Option<Step> {
        let delivery = self.pending.take()?;
        let has_failed = outcome == SendOutcome::Failed;
        let longest = Period::minutes(if has_failed { 10 } else { 1 });
        self.hold(now + Period::seconds(2).doubled(self.setbacks, longest));
        self.setbacks = self.setbacks.saturating_add(1);
        self.failures = self.failures.saturating_add(u32::from(has_failed));
        self.screen_is_old = false;
        Some(self.unsent.insert(delivery).step)
    }

    /// Says whether this step has failed too often, and if so starts the count again.
    pub fn gives_up_on(&mut self, step: Option<Step>) -> bool {
        let gives_up = self.failures >= PATIENCE
            && self
                .unsent
                .as_ref()
                .is_some_and(|unsent| Some(unsent.step) == step);
        if gives_up {
            self.failures = 0;
        }
        gives_up
    }

    pub fn assume_cleared(&mut self) {
        self.pending
            .take_if(|delivery| delivery.step == Step::Clear);
        self.screen_is_old = false;
        self.forget_setbacks();
    }

    /// The agent that the keys were meant for is gone.
    pub fn abandon(&mut self) {
        self.pending = None;
        self.forget_setbacks();
    }

    fn forget_setbacks(&mut self) {
        self.unsent = None;
        self.setbacks = 0;
        self.failures = 0;
        self.displacements = 0;
    }

    /// Weighs a screen against the pending keys, and remembers what it teaches about the agent's transcript.
    pub fn learn_from(&mut self, screen: &Verdict, circumstances: &Circumstances) -> Arrival {
        let Some(delivery) = &self.pending else {
            return Arrival::NoSign;
        };
        let arrival = self.weigh(delivery, screen, circumstances);
        match arrival {
            Arrival::AnotherPrompt if !delivery.doubted => {
                self.displacements = self.displacements.saturating_add(1)
            }
            Arrival::Arrived
                if is_newly_shown(delivery, screen) && !delivery.text.starts_with('/') =>
            {
                let text = Fingerprint::of(&delivery.text);
                self.echoed.retain(|known| *known != text);
                self.echoed.push_front(text);
                self.echoed.truncate(ECHOED_TEXTS);
            }
            _ => {}
        }
        arrival
    }

    fn weigh(
        &self,
        delivery: &Delivery,
        screen: &Verdict,
        circumstances: &Circumstances,
    ) -> Arrival {
        if has_had_its_effect(delivery, screen) {
            return Arrival::Arrived;
        }
        if delivery.text.is_empty() {
            return Arrival::NoSign;
        }
        if circumstances.draft_is_ours {
            return Arrival::Obstructed;
        }
        if is_newly_shown(delivery, screen) {
            return Arrival::Arrived;
        }
        if circumstances.person_has_the_keys || screen.dismissible {
            return Arrival::Obstructed;
        }
        if !shows_a_turn(screen) && screen.fingerprint == delivery.before {
            return Arrival::NoSign;
        }
        // Another prompt on the screen counts against ours only if there is a doubt already, or if this agent's
        // transcript has shown the same text before and so would show it again.
        let would_show =
            self.displacements < PATIENCE && self.echoed.contains(&Fingerprint::of(&delivery.text));
        match &screen.last_prompt {
            Some(prompt)
                if is_other_than(prompt, &delivery.text) && (delivery.doubted || would_show) =>
            {
                if screen.last_prompt == delivery.prompt_before {
                    Arrival::NoSign
                } else {
                    Arrival::AnotherPrompt
                }
            }
            // A second hand-off costs a minute, but a clear without one costs the context.
            None if delivery.step == Step::Update && circumstances.person_was_seen => {
                Arrival::AnotherPrompt
            }
            _ => Arrival::Arrived,
        }
    }

    /// Keys that were given up on can still arrive, through a slow agent or a person's Enter on the typed text.
    /// If the screen shows that, they are pending again, and their step is returned.
    pub fn learn_late_arrival(
        &mut self,
        screen: &Verdict,
        owed: Option<Step>,
        draft_is_ours: bool,
    ) -> Option<Step> {
        let unsent = self.unsent.as_ref()?;
        let (step, is_over) = (unsent.step, has_had_its_effect(unsent, screen));
        let is_shown = Some(step) == owed && is_newly_shown(unsent, screen) && !draft_is_ours;
        if is_shown || is_over && step == Step::LeaveLimitMenu {
            self.pending = self.unsent.take();
            return Some(step);
        }
        if is_over {
            self.forget_setbacks();
        }
        None
    }
}

/// The transcript shows the text, and did not before.
fn is_newly_shown(delivery: &Delivery, screen: &Verdict) -> bool {
    let is_text = |prompt: &Option<String>| {
        prompt
            .as_ref()
            .is_some_and(|prompt| begins_as(prompt, &delivery.text))
    };
    is_text(&screen.last_prompt)
        && !is_text(&delivery.prompt_before)
        && screen.fingerprint != delivery.before
}

/// For a key or a menu row: the dialog or the turn that it was to end is gone.
fn has_had_its_effect(delivery: &Delivery, screen: &Verdict) -> bool {
    match delivery.step {
        Step::AutoAccept => screen.kind != Some(Kind::Plan),
        Step::LeaveLimitMenu => screen.menu.is_none() || screen.state != AgentState::Limited,
        Step::Dismiss => !screen.dismissible,
        Step::Interrupt => screen.state != AgentState::Working,
        Step::Decline => screen.state != AgentState::Blocked,
        _ => false,
    }
}
