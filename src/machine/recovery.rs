//! Getting the work going again after its turn was cut short by a usage limit, an error or the machine's own key.
//! Such work is called *trouble*, and it is resumed with the continue prompt.

use serde::{Deserialize, Serialize};

use super::action::Step;
use super::delivery::Delivery;
use super::echo::{begins_as, is_typed_form_of};
use super::stillness::{Stillness, shows_a_turn};
use crate::settings::Config;
use crate::time::{Period, Timestamp};
use crate::verdict::{Kind, Verdict, is_default};

/// A turn this long shows that the errors before it were over.
const HEALTHY_TURN: Period = Period::minutes(5);
/// A transcript that moves for longer than this is not merely being drawn again.
const REDRAW: Period = Period::seconds(2);

/// Why an agent cannot work, for a run that has other agents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outage {
    Limit {
        until: Timestamp,
    },
    /// A login or billing error.
    Account,
    /// The API errors have outlasted their retries.
    ApiErrors,
}

pub enum Schedule {
    Unchanged,
    RetryAt { at: Timestamp, is_first: bool },
    RetriesAreSpent,
}

/// Work that was cut short, and that the machine means to continue. It lasts until a turn ends well.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Trouble {
    /// `None` if the machine's own key ended the turn.
    kind: Option<Kind>,
    attempts: u32,
    due: Option<Timestamp>,
    /// A banner's reset time is read only once, because later the same clock time would mean tomorrow.
    banner_is_read: bool,
    /// The fingerprint of the banner that the last attempt answered.
    answered: Option<String>,
    /// When the machine's own keys may have left the screen looking idle.
    hidden_at: Option<Timestamp>,
    /// The prompt of an interrupted turn, which some agents put back into the box.
    prompt: Option<String>,
    /// The box as it first held that prompt. Any change to it is a person's.
    given_back: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recovery {
    trouble: Option<Trouble>,
    /// The prompt of the turn that the machine is interrupting.
    interrupted_prompt: Option<String>,
    /// Interrupts of hung turns in this cycle.
    #[serde(rename = "hung_recoveries")]
    interrupts: u32,
    /// A dialog was declined, and the agent has not been told why.
    #[serde(skip_serializing_if = "is_default")]
    owes_decline_note: bool,
}

impl Recovery {
    pub fn has_trouble(&self) -> bool {
        self.trouble.is_some()
    }

    /// The kind of the trouble, and when it is tried again.
    pub fn next_try(&self) -> Option<(Option<Kind>, Timestamp)> {
        let trouble = self.trouble.as_ref()?;
        Some((trouble.kind, trouble.due?))
    }

    pub fn retries_are_spent(&self, config: &Config) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| {
            trouble.kind == Some(Kind::Api) && trouble.attempts >= config.max_error_retries
        })
    }

    pub fn owes_decline_note(&self) -> bool {
        self.owes_decline_note
    }

    pub fn interrupts(&self) -> u32 {
        self.interrupts
    }

    /// Whether the machine's own key, and not a person's, has ended the last turn.
    pub fn ended_the_turn(&self) -> bool {
        self.owes_decline_note
            || self
                .trouble
                .as_ref()
                .is_some_and(|trouble| trouble.kind.is_none())
    }

    /// Whether the box holds the prompt of the interrupted turn, just as the agent put it back.
    pub fn gave_back(&self, input: &str) -> bool {
        let Some(Trouble {
            prompt: Some(prompt),
            given_back,
            ..
        }) = &self.trouble
        else {
            return false;
        };
        // Only the start of a long prompt is known.
        let is_longer =
            prompt.len() >= 40 && input.len() * 2 >= prompt.len() && begins_as(input, prompt);
        (is_typed_form_of(input, prompt) || is_longer)
            && given_back.as_ref().is_none_or(|first| first == input)
    }

    pub fn observe_box(&mut self, input: &str) {
        if self.gave_back(input)
            && let Some(trouble) = &mut self.trouble
        {
            trouble.given_back = Some(input.into());
        }
    }

    pub fn on_turn_left(&mut self, length: Period) {
        if let Some(trouble) = &mut self.trouble
            && length >= HEALTHY_TURN
        {
            trouble.attempts = 0;
        }
    }

    /// Returns whether the work has really gone on. Just after the machine's own keys, a redraw looks like work too.
    pub fn on_working(&mut self, screen: &Verdict, stillness: &Stillness) -> bool {
        let Some(trouble) = &mut self.trouble else {
            return false;
        };
        let moved_at = stillness.since();
        let goes_on = trouble.hidden_at.is_none_or(|at| {
            shows_a_turn(screen) && moved_at > at
                || moved_at >= at.max(stillness.state_since()) + REDRAW
        });
        if goes_on {
            *trouble = Trouble {
                kind: trouble.kind,
                attempts: trouble.attempts,
                ..Trouble::default()
            };
        }
        goes_on
    }

    /// An idle screen ends the trouble, unless the machine's own keys made it look idle.
    pub fn on_idle(&mut self, now: Timestamp) {
        self.trouble.take_if(|trouble| trouble.hidden_at.is_none());
        if self.owes_decline_note && self.trouble.is_none() {
            self.trouble = Some(ended_by_own_key(now, None));
        }
    }

    pub fn cancel_next_try(&mut self) {
        if let Some(trouble) = &mut self.trouble {
            trouble.due = None;
            trouble.answered = None;
        }
    }

    pub fn forget_trouble(&mut self) {
        self.trouble = None;
        self.owes_decline_note = false;
    }

    /// Sets the time of the next try for the limit or error on this screen.
    pub fn schedule(
        &mut self,
        kind: Kind,
        screen: &Verdict,
        is_from_before_the_run: bool,
        config: &Config,
        now: Timestamp,
    ) -> Schedule {
        self.trouble.take_if(|trouble| trouble.kind != Some(kind));
        let retries_are_spent = kind == Kind::Api
            && self.trouble.as_ref().map_or(0, |trouble| trouble.attempts)
                >= config.max_error_retries;
        let trouble = self.trouble.get_or_insert(Trouble {
            kind: Some(kind),
            ..Trouble::default()
        });
        let is_answered = trouble.answered.as_ref() == Some(&screen.fingerprint);
        if retries_are_spent && !is_answered {
            return Schedule::RetriesAreSpent;
        }
        let was_due = trouble.due;
        if let Some(reset) = screen.resets_at
            && !trouble.banner_is_read
            && !is_answered
        {
            trouble.banner_is_read = true;
            // On an old or repeated banner, a clock time that passed in the last hours reads as tomorrow's.
            let may_be_over = (Period::minutes(19 * 60)..=Period::minutes(24 * 60))
                .contains(&Period::between(now, reset));
            if trouble.attempts == 0 || reset > now && !may_be_over {
                let reset = if may_be_over && is_from_before_the_run {
                    now
                } else {
                    reset
                };
                trouble.due = Some(reset + config.limit_grace);
            }
        }
        let back_off = match kind {
            Kind::Api => config
                .error_backoff
                .doubled(trouble.attempts, Period::minutes(15)),
            _ => config
                .limit_probe
                .doubled(trouble.attempts, Period::minutes(60)),
        };
        let at = *trouble.due.get_or_insert(now + back_off);
        if was_due == Some(at) {
            Schedule::Unchanged
        } else {
            Schedule::RetryAt {
                at,
                is_first: trouble.attempts == 0,
            }
        }
    }

    pub fn begin_interrupt(&mut self, prompt: Option<String>) {
        self.interrupted_prompt = prompt;
    }

    pub fn count_interrupt(&mut self) {
        self.interrupts = self.interrupts.saturating_add(1);
    }

    pub fn forget_interrupts(&mut self) {
        self.interrupts = 0;
    }

    pub fn on_delivered(&mut self, delivery: &Delivery, now: Timestamp) {
        match (delivery.step, &mut self.trouble) {
            (Step::Continue, Some(trouble)) => {
                *trouble = Trouble {
                    kind: trouble.kind,
                    attempts: trouble.attempts.saturating_add(1),
                    answered: Some(delivery.before.clone()),
                    ..Trouble::default()
                };
                self.owes_decline_note = false;
            }
            (Step::LeaveLimitMenu, Some(trouble)) => trouble.hidden_at = Some(now),
            (Step::Interrupt, _) => {
                self.count_interrupt();
                self.trouble = Some(ended_by_own_key(now, self.interrupted_prompt.take()));
            }
            (Step::Decline, _) => self.owes_decline_note = true,
            _ => {}
        }
    }
}

fn ended_by_own_key(now: Timestamp, prompt: Option<String>) -> Trouble {
    Trouble {
        due: Some(now),
        hidden_at: Some(now),
        prompt,
        ..Trouble::default()
    }
}
