//! Knowing whether keys arrived: from the driver's word, from a hook, or from the screen alone.

use serde::{Deserialize, Serialize};

use super::echo::{begins_as, is_echo_of, is_other_than};
use super::screen::shows_a_turn;
use super::{Action, Attention, Machine, Notice, Outcome, Step, Timer};
use crate::text::{Fingerprint, one_line};
use crate::time::Period;
use crate::verdict::{AgentState, Kind, Verdict};

/// Failures in a row after which a person is told, and a cycle is abandoned.
const PATIENCE: u32 = 3;
const ECHOED_TEXTS: usize = 4;

/// Keys that were asked for and are not known to have arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub ticket: u64,
    pub step: Step,
    /// Empty for a key or a menu row.
    pub text: String,
    /// The fingerprint before the keys.
    pub before: String,
    /// The newest prompt before the keys.
    pub prompt_before: Option<String>,
    /// There is reason to think that the keys did not go out, so a changed screen is no proof.
    pub doubted: bool,
}

impl Delivery {
    /// The transcript shows the text, and did not before.
    fn is_newly_shown(&self, screen: &Verdict) -> bool {
        let is_text =
            |prompt: &Option<String>| prompt.as_ref().is_some_and(|it| begins_as(it, &self.text));
        is_text(&screen.last_prompt)
            && !is_text(&self.prompt_before)
            && screen.fingerprint != self.before
    }

    /// For a key or a menu row: what it was to end is gone.
    fn has_had_its_effect(&self, screen: &Verdict) -> bool {
        match self.step {
            Step::AutoAccept => screen.kind != Some(Kind::Plan),
            Step::LeaveLimitMenu => screen.menu.is_none() || screen.state != AgentState::Limited,
            Step::Dismiss => !screen.dismissible,
            Step::Interrupt => screen.state != AgentState::Working,
            _ => false,
        }
    }
}

enum Evidence {
    None,
    /// Something else has the keys, so they may have been refused.
    Obstructed,
    Arrived,
    AnotherPrompt,
}

impl Machine<'_> {
    /// The step whose text would be typed next.
    fn owed_step(&self) -> Option<Step> {
        if self.state.trouble.is_some() {
            Some(Step::Continue)
        } else {
            self.current_step()
        }
    }

    /// The text in the box, if the machine has already tried to send it, so that only an Enter is missing.
    fn own_draft(&self) -> Option<&String> {
        let input = self
            .state
            .screen
            .input
            .as_ref()
            .filter(|_| self.state.screen.draft != Some(false))?;
        let unsent = self
            .state
            .unsent
            .as_ref()
            .filter(|it| Some(it.step) == self.owed_step());
        let tried = self
            .state
            .delivery
            .as_ref()
            .or(unsent)
            .map(|it| &it.text)
            .filter(|text| is_echo_of(input, text));
        tried.or_else(|| {
            self.state
                .trouble
                .as_ref()?
                .gave_back(input)
                .then_some(input)
        })
    }

    pub(super) fn draft_is_ours(&self) -> bool {
        self.own_draft().is_some()
    }

    pub(super) fn type_text(&mut self, step: Step, text: String) {
        let screen = &self.state.screen;
        let (on, fingerprint, typed) = (
            screen.state,
            screen.fingerprint.clone(),
            self.draft_is_ours(),
        );
        let text = self.own_draft().cloned().unwrap_or(text);
        self.state.context_percent = None;
        self.state.person_seen = false;
        self.send_keys(step, text.clone(), |ticket| Action::Type {
            ticket,
            step,
            text,
            on,
            fingerprint,
            typed,
        });
    }

    pub(super) fn send_keys(
        &mut self,
        step: Step,
        text: String,
        action: impl FnOnce(u64) -> Action,
    ) {
        if self
            .state
            .unsent
            .take()
            .is_some_and(|unsent| unsent.step != step)
        {
            self.forget_setbacks();
        }
        let ticket = self.new_ticket();
        let (before, prompt_before) = (
            self.state.screen.fingerprint.clone(),
            self.state.newest_prompt.clone(),
        );
        self.state.delivery = Some(Delivery {
            ticket,
            step,
            text,
            before,
            prompt_before,
            doubted: false,
        });
        self.state.screen_is_old = true;
        self.state.turn_end_hook = None;
        self.state.quiet_since = self.now;
        self.state.silence_handled = false;
        self.cancel(Timer::Delivery);
        self.cancel_checks();
        self.notice(Notice::StepSent { step });
        self.act(action(ticket));
    }

    /// The last keys have arrived or failed, and the screen has been seen since.
    pub(super) fn keys_are_settled(&self) -> bool {
        self.state.delivery.is_none() && !self.state.screen_is_old
    }

    pub(super) fn on_outcome(&mut self, ticket: Option<u64>, outcome: Outcome, reason: &str) {
        match (&self.state.delivery, ticket) {
            (Some(delivery), Some(ticket)) if delivery.ticket == ticket => match outcome {
                Outcome::Delivered => self.on_delivered(),
                _ => self.on_setback(outcome, reason),
            },
            (_, Some(ticket)) => self.notice(Notice::StaleReply { ticket }),
            (_, None) => {}
        }
    }

    pub(super) fn learn_delivery_from_screen(&mut self) {
        let screen = &self.state.screen;
        if matches!(screen.state, AgentState::Unknown | AgentState::Exited)
            && !screen.is_named_generic()
        {
            return;
        }
        let Some(delivery) = &self.state.delivery else {
            return self.learn_late_delivery();
        };
        match self.weigh(delivery) {
            Evidence::None => {}
            Evidence::Obstructed => self.doubt_delivery(),
            Evidence::AnotherPrompt => {
                self.state.displacements = self
                    .state
                    .displacements
                    .saturating_add(u32::from(!delivery.doubted));
                self.on_setback(Outcome::Refused, "another prompt was sent instead");
            }
            Evidence::Arrived => {
                if delivery.is_newly_shown(screen) && !delivery.text.starts_with('/') {
                    let text = Fingerprint::of(&delivery.text);
                    self.state.echoed.retain(|it| *it != text);
                    self.state.echoed.push_front(text);
                    self.state.echoed.truncate(ECHOED_TEXTS);
                }
                self.on_delivered();
            }
        }
    }

    fn weigh(&self, delivery: &Delivery) -> Evidence {
        let screen = &self.state.screen;
        // Another prompt on the screen counts only with a reason: a doubt, or a transcript that has shown this text.
        let would_show = || {
            self.state.displacements < PATIENCE
                && self.state.echoed.contains(&Fingerprint::of(&delivery.text))
        };
        match &screen.last_prompt {
            _ if delivery.has_had_its_effect(screen) => Evidence::Arrived,
            _ if delivery.text.is_empty() => Evidence::None,
            _ if self.draft_is_ours() => Evidence::Obstructed,
            _ if delivery.is_newly_shown(screen) => Evidence::Arrived,
            _ if self.person_has_the_keys() || screen.dismissible => Evidence::Obstructed,
            _ if !shows_a_turn(screen) && screen.fingerprint == delivery.before => Evidence::None,
            Some(prompt)
                if is_other_than(prompt, &delivery.text) && (delivery.doubted || would_show()) =>
            {
                if screen.last_prompt == delivery.prompt_before {
                    Evidence::None
                } else {
                    Evidence::AnotherPrompt
                }
            }
            // A second hand-off costs a minute, and a clear without one costs the context.
            None if delivery.step == Step::Update && self.state.person_seen => {
                Evidence::AnotherPrompt
            }
            _ => Evidence::Arrived,
        }
    }

    /// Keys that were given up on can still arrive: a slow agent, or a person's Enter on the typed text.
    fn learn_late_delivery(&mut self) {
        let Some(unsent) = &self.state.unsent else {
            return;
        };
        let (step, screen) = (unsent.step, &self.state.screen);
        let is_over = unsent.has_had_its_effect(screen);
        let is_shown = Some(step) == self.owed_step()
            && unsent.is_newly_shown(screen)
            && !self.draft_is_ours();
        if is_shown || is_over && step == Step::LeaveLimitMenu {
            self.state.delivery = self.state.unsent.take();
            if self.current_step() == Some(step) {
                self.enter_waiting(step);
            }
            self.on_delivered();
        } else if is_over {
            self.forget_setbacks();
        }
    }

    pub(super) fn doubt_delivery(&mut self) {
        if let Some(delivery) = &mut self.state.delivery {
            delivery.doubted = true;
        }
    }

    pub(super) fn forget_setbacks(&mut self) {
        self.state.unsent = None;
        (
            self.state.setbacks,
            self.state.failures,
            self.state.displacements,
        ) = (0, 0, 0);
    }

    pub(super) fn on_delivered(&mut self) {
        let Some(delivery) = self.state.delivery.take() else {
            return;
        };
        self.forget_setbacks();
        self.state.quiet_since = self.now;
        self.state.vouched = false;
        self.cancel_quiet_timers();
        self.notice(Notice::StepDelivered {
            step: delivery.step,
        });
        self.on_recovery_step_delivered(&delivery);
    }

    /// A clear may leave no sign, unless there is reason to think that it never arrived, or an error for it to remove.
    pub(super) fn awaits_proof(&self) -> bool {
        let shows_error = self.state.screen.state == AgentState::Error;
        self.state
            .delivery
            .as_ref()
            .is_some_and(|it| it.step != Step::Clear || it.doubted || shows_error)
    }

    pub(super) fn settle_delivery(&mut self) {
        let waiting = self.awaits_proof();
        // Where nothing is proved either way, the text must not go out twice.
        let is_readable = self.state.screen.state != AgentState::Unknown
            && !self.person_has_the_keys()
            || self.is_free();
        let patience = if self.draft_is_ours() {
            self.config.completion_confirm
        } else {
            self.config.delivery_timeout
        };
        self.keep(
            Timer::Delivery,
            (waiting && is_readable).then(|| self.state.quiet_since + patience),
        );

        // Text that is left in the box would hold every later cycle, so its Enter is tried for as long as it takes.
        let step_fails = self
            .state
            .unsent
            .as_ref()
            .is_some_and(|it| Some(it.step) == self.current_step());
        if step_fails && self.state.failures >= PATIENCE && !self.draft_is_ours() {
            self.state.failures = 0;
            self.abandon_cycle();
        }
    }

    pub(super) fn on_delivery_timeout(&mut self) {
        self.on_setback(Outcome::Failed, "the screen did not react");
    }

    /// A refusal typed nothing, so it is tried again for as long as it takes. A failure is not.
    fn on_setback(&mut self, outcome: Outcome, reason: &str) {
        let Some(delivery) = self.state.delivery.take() else {
            return;
        };
        let (step, failed) = (delivery.step, u32::from(outcome == Outcome::Failed));
        self.state.unsent = Some(delivery);
        self.state.screen_is_old = false;
        self.notice(Notice::SendFailed {
            step,
            reason: one_line(reason, 200),
        });
        let longest = Period::minutes(if outcome == Outcome::Failed { 10 } else { 1 });
        let back_off = Period::seconds(2).doubled(self.state.setbacks, longest);
        self.state.hold_until = self.state.hold_until.max(self.now + back_off);
        self.state.setbacks = self.state.setbacks.saturating_add(1);
        self.state.failures = self.state.failures.saturating_add(failed);
        self.cancel_quiet_timers();
        if self.state.setbacks >= PATIENCE && self.state.attention.is_none() {
            self.call_person(Attention::Undelivered);
        }
        if step == Step::Interrupt {
            self.state.hung_recoveries = self.state.hung_recoveries.saturating_add(failed);
        } else if self.current_step() == Some(step) {
            self.enter_sending(step);
        }
    }
}
