//! What cuts a turn short, in any phase: a usage limit, an error, an interrupt.

use serde::{Deserialize, Serialize};

use super::delivery::Delivery;
use super::echo::{begins_as, is_echo_of};
use super::screen::shows_a_turn;
use super::{Config, Machine, Notice, Phase, Step, StopReason, Timer};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

/// A turn this long shows that the errors before it were over.
const HEALTHY_TURN: Period = Period::minutes(5);
/// A transcript that moves for longer than this is not merely drawn again.
const REDRAW: Period = Period::seconds(2);

/// Interrupted work that the machine means to continue. It lasts until a turn ends well.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trouble {
    /// `None` for a turn that the machine interrupted.
    pub kind: Option<Kind>,
    pub attempts: u32,
    pub due: Option<Timestamp>,
    /// A banner's reset is read once: later its clock time would mean tomorrow.
    pub banner_is_read: bool,
    /// The banner that the last attempt answered.
    pub answered: Option<String>,
    /// When the machine's own keys may have left the screen looking idle.
    pub hidden_at: Option<Timestamp>,
    /// The prompt of an interrupted turn, which some agents put back into the box.
    pub prompt: Option<String>,
    /// The box as it first held that prompt. Any change to it is a person's.
    pub given_back: Option<String>,
}

impl Trouble {
    fn is_hopeless(&self, config: &Config) -> bool {
        self.kind == Some(Kind::Api) && self.attempts >= config.max_error_retries
    }

    pub fn gave_back(&self, input: &str) -> bool {
        // Only the start of a long prompt is known.
        let is_longer = |prompt: &str| {
            prompt.len() >= 40 && input.len() * 2 >= prompt.len() && begins_as(input, prompt)
        };
        let restores = self
            .prompt
            .as_deref()
            .is_some_and(|prompt| is_echo_of(input, prompt) || is_longer(prompt));
        restores && self.given_back.as_ref().is_none_or(|first| first == input)
    }
}

impl Machine<'_> {
    pub(super) fn on_agent_state_left(&mut self, left: AgentState) {
        let worked_long =
            left == AgentState::Working && self.now >= self.state.agent_state_since + HEALTHY_TURN;
        if let Some(trouble) = self.state.trouble.as_mut().filter(|_| worked_long) {
            trouble.attempts = 0;
        }
    }

    pub(super) fn settle_trouble(&mut self) {
        let (state, kind) = (self.state.screen.state, self.state.screen.kind);
        if let Some((trouble, input)) = self
            .state
            .trouble
            .as_mut()
            .zip(self.state.screen.input.as_ref())
            && trouble.gave_back(input)
        {
            trouble.given_back = Some(input.clone());
        }
        let is_settled = self.keys_are_settled();
        let step_is_running = is_settled
            && matches!(
                self.state.phase,
                Phase::WaitingUpdate | Phase::WaitingInit | Phase::WaitingKickstart
            );
        self.state.step_spoiled |=
            step_is_running && matches!(state, AgentState::Limited | AgentState::Error);
        let awaits_reaction = self.state.screen_is_old
            || self
                .state
                .delivery
                .as_ref()
                .is_some_and(|delivery| !delivery.text.is_empty());
        match (state, kind, &mut self.state.trouble) {
            _ if awaits_reaction => {}
            (AgentState::Limited, ..) => self.schedule_recovery(Kind::Quota),
            (AgentState::Error, Some(Kind::Api) | None, _) => self.schedule_recovery(Kind::Api),
            (AgentState::Error, _, trouble) => *trouble = None,
            (AgentState::Working, _, Some(trouble)) if is_settled => {
                // Just after the machine's own keys, the redrawn transcript looks like work.
                let moved_at = self.state.quiet_since;
                let keeps_moving =
                    |at: Timestamp| moved_at >= at.max(self.state.agent_state_since) + REDRAW;
                let is_turn = shows_a_turn(&self.state.screen);
                if trouble
                    .hidden_at
                    .is_none_or(|at| is_turn && moved_at > at || keeps_moving(at))
                {
                    *trouble = Trouble {
                        kind: trouble.kind,
                        attempts: trouble.attempts,
                        ..Trouble::default()
                    };
                    self.state.step_spoiled = false;
                }
            }
            (AgentState::Idle, _, trouble) if is_settled => {
                drop(trouble.take_if(|it| it.hidden_at.is_none()))
            }
            _ => {}
        }
        self.keep(
            Timer::Recovery,
            self.recovery_due().map(|due| due.max(self.confirmed_at())),
        );
    }

    fn schedule_recovery(&mut self, kind: Kind) {
        let (screen, config) = (&self.state.screen, self.config);
        let trouble = self
            .state
            .trouble
            .take()
            .filter(|trouble| trouble.kind == Some(kind));
        let mut trouble = trouble.unwrap_or(Trouble {
            kind: Some(kind),
            ..Trouble::default()
        });
        let is_answered = trouble.answered.as_ref() == Some(&screen.fingerprint);
        if trouble.is_hopeless(config) && !is_answered {
            return self.stop(StopReason::ApiErrors);
        }
        let was_due = trouble.due;
        if let Some(reset) = screen
            .resets_at
            .filter(|_| !trouble.banner_is_read && !is_answered)
        {
            trouble.banner_is_read = true;
            // On an old or repeated banner, a clock time that passed in the last hours reads as tomorrow's.
            let may_be_over = (Period::minutes(19 * 60)..=Period::minutes(24 * 60))
                .contains(&Period::between(self.now, reset));
            let is_old = self.state.first_screen.as_ref() == Some(&screen.fingerprint);
            if trouble.attempts == 0 || reset > self.now && !may_be_over {
                trouble.due = Some(
                    if may_be_over && is_old {
                        self.now
                    } else {
                        reset
                    } + config.limit_grace,
                );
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
        let until = *trouble.due.get_or_insert(self.now + back_off);
        self.state.trouble = Some(trouble);
        if was_due != Some(until) {
            self.cancel(Timer::Recovery);
            self.notice(Notice::BackingOff { kind, until });
        }
    }

    fn context_needs_rescue(&self) -> bool {
        let screen = &self.state.screen;
        (screen.state, screen.kind) == (AgentState::Error, Some(Kind::Context))
            && self.config.send_clear
            && self.current_step() != Some(Step::Clear)
            && !self.state.timers.contains_key(&Timer::CycleGap)
    }

    fn recovery_due(&self) -> Option<Timestamp> {
        let screen = &self.state.screen;
        let box_is_ours = screen.draft == Some(false) || self.draft_is_ours();
        if !screen.is_at_prompt() || !box_is_ours || !self.keys_are_settled() {
            return None;
        }
        if self.context_needs_rescue() {
            return Some(self.now);
        }
        let own_wait = if screen.auto_resume {
            self.config.limit_armed_grace
        } else {
            Period::ZERO
        };
        Some(self.state.trouble.as_ref()?.due? + own_wait)
    }

    pub(super) fn recover(&mut self) {
        if self.context_needs_rescue() {
            return self.rescue_context();
        }
        let is_hopeless = self
            .state
            .trouble
            .as_ref()
            .is_some_and(|it| it.is_hopeless(self.config));
        match self.text_of(Step::Continue).filter(|_| !is_hopeless) {
            Some(text) => self.type_text(Step::Continue, text),
            None => self.stop(StopReason::ApiErrors),
        }
    }

    pub(super) fn on_recovery_step_delivered(&mut self, delivery: &Delivery) {
        match (delivery.step, &mut self.state.trouble) {
            (Step::Continue, Some(trouble)) => {
                let (attempts, answered) = (
                    trouble.attempts.saturating_add(1),
                    Some(delivery.before.clone()),
                );
                *trouble = Trouble {
                    kind: trouble.kind,
                    attempts,
                    answered,
                    ..Trouble::default()
                };
                self.state.step_spoiled = false;
            }
            (Step::LeaveLimitMenu, Some(trouble)) => trouble.hidden_at = Some(self.now),
            (Step::Interrupt, trouble) => {
                self.state.hung_recoveries = self.state.hung_recoveries.saturating_add(1);
                self.state.progress_at = self.now;
                let prompt = self.state.interrupted_prompt.take();
                *trouble = Some(Trouble {
                    due: Some(self.now),
                    hidden_at: Some(self.now),
                    prompt,
                    ..Trouble::default()
                });
            }
            _ => {}
        }
    }
}
