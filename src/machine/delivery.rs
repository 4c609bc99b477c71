//! Knowing whether keys arrived: from the driver's word, from a hook, or from the screen alone.

use serde::{Deserialize, Serialize};

use super::{Action, Attention, Machine, Notice, Outcome, Step, Timer};
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::AgentState;

/// Failures in a row after which a person is told, and a cycle is abandoned.
const PATIENCE: u32 = 3;

/// Keys that were asked for and are not yet known to have arrived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub ticket: u64,
    pub step: Step,
    /// Empty for a key or a menu row.
    pub text: String,
    /// The fingerprint before the keys.
    pub before: String,
    /// A person was seen at the prompt since, so a new turn may be theirs.
    pub doubted: bool,
}

fn squashed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}

/// Whether an input box that shows `input` holds `text`. A box wraps anywhere, and a tall one shows only a part.
pub fn is_echo_of(input: &str, text: &str) -> bool {
    let (shown, whole) = (squashed(input), squashed(text));
    let is_scrolled = input.lines().count() >= 3 && shown.len() >= 20;
    !shown.is_empty()
        && (shown == whole || is_scrolled && whole.ends_with(&shown) || input.len() >= 3900 && whole.contains(&shown))
}

/// Whether two prompts begin alike, though one may be cut short or rendered as Markdown.
pub(super) fn begin_alike(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(24).collect::<String>();
    let (one, other) = (letters(one), letters(other));
    one.starts_with(&other) || other.starts_with(&one)
}

impl Machine<'_> {
    /// The box holds the text that the machine has already tried to send, so only an Enter is missing.
    pub(super) fn draft_is_ours(&self) -> bool {
        let Some(input) = &self.state.screen.input else { return false };
        let ours = match (&self.state.delivery, &self.state.trouble) {
            (Some(delivery), _) => Some(delivery.text.clone()),
            (None, Some(trouble)) if trouble.gave_back(input) => return true,
            _ if self.state.setbacks == 0 => None,
            (None, Some(_)) => self.text_of(Step::Continue),
            (None, None) => self.current_step().and_then(|step| self.text_of(step)),
        };
        ours.is_some_and(|text| is_echo_of(input, &text))
    }

    pub(super) fn type_text(&mut self, step: Step, text: String) {
        let screen = &self.state.screen;
        let (on, fingerprint, typed) = (screen.state, screen.fingerprint.clone(), self.draft_is_ours());
        self.state.context_percent = None;
        self.send_keys(step, text.clone(), |ticket| Action::Type { ticket, step, text, on, fingerprint, typed });
    }

    pub(super) fn send_keys(&mut self, step: Step, text: String, action: impl FnOnce(u64) -> Action) {
        let ticket = self.new_ticket();
        let before = self.state.screen.fingerprint.clone();
        self.state.delivery = Some(Delivery { ticket, step, text, before, doubted: false });
        self.state.turn_end_hook = None;
        self.state.quiet_since = self.now;
        self.state.silence_handled = false;
        self.cancel(Timer::Delivery);
        self.cancel_checks();
        self.notice(Notice::StepSent { step });
        self.act(action(ticket));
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
        let draft_is_ours = self.draft_is_ours();
        let Some(delivery) = &mut self.state.delivery else { return };
        let screen = &self.state.screen;
        let is_readable =
            !matches!(screen.state, AgentState::Unknown | AgentState::Exited) || screen.is_named_generic();
        let arrived = match delivery.step {
            _ if !is_readable => false,
            Step::AutoAccept | Step::LeaveLimitMenu => screen.menu.is_none(),
            Step::Dismiss => !screen.dismissible,
            Step::Interrupt => screen.state != AgentState::Working,
            _ if screen.is_at_prompt() && screen.draft == Some(true) => {
                delivery.doubted = true;
                let shows_ours = screen.last_prompt.as_ref().is_some_and(|it| begin_alike(it, &delivery.text));
                !draft_is_ours && screen.fingerprint != delivery.before && shows_ours
            }
            _ if screen.state != AgentState::Working && screen.fingerprint == delivery.before => false,
            _ => {
                let is_anothers = |prompt: &String| !prompt.starts_with('[') && !begin_alike(prompt, &delivery.text);
                let cut_short = matches!(screen.state, AgentState::Limited | AgentState::Error);
                if delivery.doubted && !cut_short && screen.last_prompt.as_ref().is_some_and(is_anothers) {
                    return self.on_setback(Outcome::Refused, "another prompt was sent instead");
                }
                true
            }
        };
        if arrived {
            self.on_delivered();
        }
    }

    pub(super) fn on_delivered(&mut self) {
        let Some(delivery) = self.state.delivery.take() else { return };
        (self.state.setbacks, self.state.failures) = (0, 0);
        self.state.quiet_since = self.now;
        self.state.vouched = false;
        self.cancel_quiet_timers();
        self.notice(Notice::StepDelivered { step: delivery.step });
        self.on_recovery_step_delivered(&delivery);
    }

    pub(super) fn settle_delivery(&mut self) {
        // The clear has its own fallback, unless there is reason to think that it never arrived.
        let is_timed = |delivery: &Delivery| delivery.step != Step::Clear || delivery.doubted;
        let waiting = self.state.delivery.as_ref().is_some_and(is_timed);
        // On an unknown screen nothing is proved either way, and the text must not go out twice.
        let is_readable = self.state.screen.state != AgentState::Unknown || self.is_free();
        let patience = if self.draft_is_ours() { self.config.completion_confirm } else { self.config.delivery_timeout };
        self.keep(Timer::Delivery, (waiting && is_readable).then(|| self.state.quiet_since + patience));
    }

    pub(super) fn on_delivery_timeout(&mut self) {
        self.on_setback(Outcome::Failed, "the screen did not react");
    }

    /// A refusal typed nothing, so it is tried again for as long as it takes. A failure is not.
    fn on_setback(&mut self, outcome: Outcome, reason: &str) {
        let Some(Delivery { step, .. }) = self.state.delivery.take() else { return };
        self.notice(Notice::SendFailed { step, reason: one_line(reason, 200) });
        let longest = Period::minutes(if outcome == Outcome::Failed { 10 } else { 1 });
        let back_off = Period::seconds(2).doubled(self.state.setbacks, longest);
        self.state.hold_until = self.state.hold_until.max(self.now + back_off);
        self.state.setbacks = self.state.setbacks.saturating_add(1);
        self.state.failures = self.state.failures.saturating_add(u32::from(outcome == Outcome::Failed));
        self.cancel_quiet_timers();
        if self.state.setbacks >= PATIENCE {
            self.call_person(Attention::Undelivered);
        }
        if self.current_step() == Some(step) {
            if self.state.failures >= PATIENCE {
                self.state.failures = 0;
                self.abandon_cycle();
            } else {
                self.enter_sending(step);
            }
        }
    }
}
