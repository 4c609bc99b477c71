//! Taking in what the screen, the agent's signals and a person's keys say.

use super::Driver;
use crate::agent::signal::Signal;
use crate::machine::action::Step;
use crate::machine::echo::begins_as;
use crate::machine::notice::Notice;
use crate::machine::person::OwnPrompts;
use crate::machine::phase::Phase;
use crate::machine::reasons::Attention;
use crate::machine::stillness::{only_moves, shows_a_turn};
use crate::machine::timer::Timer;
use crate::text::one_line;
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, Verdict};

/// How long a live host waits for a turn that has shown neither its work nor its end.
const TURN_BEGINS_WITHIN: Period = Period::seconds(10);

impl Driver<'_> {
    pub(super) fn observe(&mut self, new: &Verdict) {
        let old = std::mem::replace(&mut self.state.screen, new.clone());
        if self.state.phase() == Phase::Stopped {
            return;
        }
        self.state.deliveries.on_screen(new);
        self.state.presence.observe(new);
        let change = self.state.stillness.observe(&old, new, self.now);
        if let Some(length) = change.left_state_after {
            self.notice(Notice::AgentChanged {
                state: new.state,
                kind: new.kind,
            });
            if old.state == AgentState::Working {
                self.state.recovery.on_turn_left(length);
            }
        }
        if change.progressed {
            self.state
                .attention
                .take_if(|reason| *reason == Attention::Hung);
        }
        if change.moved {
            self.state
                .testimony
                .on_movement(new, shows_a_turn(new), self.now);
            self.state.idle_check.refusals = 0;
            self.state.plan_check.refusals = 0;
            self.cancel_quiet_timers();
            self.cancel_checks();
        }
        if shows_a_turn(new) || only_moves(new) && old.fingerprint != new.fingerprint {
            self.state.awaiting_direction = None;
            self.state.presence.note_work();
        }
        self.watch_for_interrupt(&old, new);
        self.learn_delivery_from_screen();
        self.watch_for_persons_prompt(&old, new);
    }

    fn watch_for_interrupt(&mut self, old: &Verdict, new: &Verdict) {
        if shows_a_turn(new) && !shows_a_turn(old) {
            self.state.person.end_hold();
        }
        // A spinner alone may be an agent that is starting, but under a prompt it is someone's work.
        if shows_a_turn(new) && new.last_prompt.is_some() && self.state.phase().is_detecting() {
            self.state.hand_off.on_work_began();
        }
        if old.state == AgentState::Blocked && new.state != AgentState::Blocked {
            self.state.person.on_dialog_closed(self.now);
        }
        if new.interrupted && !old.interrupted && old.state != AgentState::Unknown {
            self.on_interrupt_seen();
        }
    }

    /// Agents also call it an interrupt when a dialog is refused, but that is an answer, after which the night goes on.
    fn on_interrupt_seen(&mut self) {
        let state = &mut *self.state;
        let is_our_key = matches!(
            state.deliveries.pending_step(),
            Some(Step::Interrupt | Step::Decline)
        ) || state.recovery.ended_the_turn();
        let is_an_answer = state.screen.state == AgentState::Blocked
            || state.person.has_just_closed_dialog(self.now);
        // An agent that resumes its conversation marks the turn in which it died as interrupted.
        let is_from_its_death = state.presence.resume_is_untried();
        if !is_our_key && !is_an_answer && !is_from_its_death {
            state
                .person
                .on_interrupt(self.now + self.config.interrupt_hold);
        }
    }

    fn watch_for_persons_prompt(&mut self, old: &Verdict, new: &Verdict) {
        let ours = self.own_prompts();
        if self.state.person.observe(old, new, &ours) {
            self.state
                .cycle
                .outdate_hand_off(self.state.person.was_seen());
        }
        if self.shows_persons_draft() {
            self.state.person.set_seen(true);
        }
    }

    fn own_prompts(&self) -> OwnPrompts {
        let config = self.config;
        OwnPrompts {
            hand_off: config.filled(&config.update_prompt),
            others: [&config.continue_prompt, &config.decline_prompt]
                .map(|prompt| config.filled(prompt)),
        }
    }

    pub(super) fn on_typing(&mut self, is_interrupt: bool) {
        if is_interrupt
            && matches!(
                self.state.screen.state,
                AgentState::Working | AgentState::Blocked
            )
        {
            self.state
                .person
                .on_interrupt(self.now + self.config.interrupt_hold);
        }
        self.state
            .deliveries
            .hold(self.now + self.config.typing_hold);
        self.state.deliveries.doubt();
        self.state.presence.set_resume_untried(false);
        self.state.stillness.on_persons_key(self.now);
        self.state.person.set_seen(true);
        self.cancel_quiet_timers();
    }

    pub(super) fn on_signal(&mut self, signal: &Signal) {
        match signal {
            Signal::TurnBegan => self.on_turn_signalled(),
            Signal::PromptSubmitted(prompt) => self.on_prompt_submitted(prompt),
            Signal::TurnEnded => self.on_turn_end_signalled(self.config.hook_confirm),
            Signal::IdlePrompt if self.is_free() => self.on_turn_end_signalled(Period::ZERO),
            Signal::TurnFailed { kind, message } => {
                self.state.testimony.on_turn_failed(self.now, *kind);
                self.cancel_quiet_timers();
                if self.state.screen.state == AgentState::Idle {
                    let message = format!(
                        "the screen looks idle, but the agent says that its turn failed: {}",
                        one_line(message, 200)
                    );
                    self.notice(Notice::WitnessesDisagree { message });
                }
            }
            Signal::TurnInterrupted => {
                self.state.testimony.forget_turn();
                self.on_interrupt_seen();
                self.cancel_quiet_timers();
            }
            Signal::DialogOpened => {
                self.on_turn_signalled();
                self.state.testimony.on_dialog_opened();
            }
            Signal::Cleared => {
                self.state.testimony.forget_turn();
                if self.state.deliveries.pending_step() == Some(Step::Clear) {
                    self.on_delivered();
                }
            }
            Signal::Usage(usage) if usage.context_percent.is_some() => {
                self.state
                    .testimony
                    .set_context_percent(usage.context_percent);
            }
            Signal::IdlePrompt | Signal::Usage(_) | Signal::Reply(_) | Signal::Conversation(_) => {}
        }
    }

    fn on_turn_signalled(&mut self) {
        self.state.testimony.on_turn_began(self.now);
        self.cancel_turn_end_timers();
    }

    fn on_prompt_submitted(&mut self, prompt: &str) {
        self.on_turn_signalled();
        self.state.testimony.set_context_percent(None);
        self.state.person.end_hold();
        let pending = self
            .state
            .deliveries
            .pending()
            .filter(|delivery| !delivery.text.is_empty());
        if pending.is_some_and(|delivery| begins_as(prompt, &delivery.text)) {
            self.on_delivered();
        } else if self.own_prompts().exclude(prompt) {
            self.state.deliveries.doubt();
            self.state.hand_off.on_work_began();
            self.state
                .cycle
                .outdate_hand_off(self.state.person.was_seen());
        }
    }

    fn on_turn_end_signalled(&mut self, confirm: Period) {
        let was_forbidden = self.forbidden_until().is_some();
        self.state.testimony.on_turn_ended(self.now, confirm);
        self.cancel(Timer::CompletionConfirm);
        self.cancel(Timer::StepConfirm);
        if was_forbidden {
            self.cancel_turn_end_timers();
        }
        if self.is_free() {
            self.cancel_checks();
        }
    }

    fn cancel_turn_end_timers(&mut self) {
        use Timer::*;
        for timer in [
            CompletionConfirm,
            StepConfirm,
            StepDelay,
            InitMonitor,
            Recovery,
        ] {
            self.cancel(timer);
        }
    }

    /// The wait for a turn's end is over, so a signal that still says otherwise was stale.
    pub(super) fn overrule_stale_signal(&mut self) {
        let was_forbidden = self.forbidden_until().is_some();
        if self.state.testimony.overrule_turn() && was_forbidden {
            let message = format!(
                "the agent signalled a running turn, but its screen has been idle for {}; going by the screen",
                self.config.signal_timeout
            );
            self.notice(Notice::WitnessesDisagree { message });
        }
    }

    fn shows_persons_draft(&self) -> bool {
        self.state.screen.draft == Some(true) && !self.draft_is_ours()
    }

    /// A person's draft is at the prompt, or a menu is open that no turn has opened.
    pub(super) fn person_has_the_keys(&self) -> bool {
        let screen = &self.state.screen;
        let is_in_menu = screen.state == AgentState::Blocked
            && screen.kind == Some(Kind::Menu)
            && !screen.dismissible;
        is_in_menu || screen.is_at_prompt() && self.shows_persons_draft()
    }

    /// The prompt is empty after a turn that ended well. Silence can stand in for that only under the generic
    /// profile, where there is no frame to look for.
    pub(super) fn is_free(&self) -> bool {
        let screen = &self.state.screen;
        let is_presumed = self.state.stillness.is_presumed_idle()
            && screen.is_named_generic()
            && screen.draft == Some(false);
        screen.is_free() && self.state.condition().0 == AgentState::Idle || is_presumed
    }

    fn forbidden_until(&self) -> Option<Timestamp> {
        self.state.testimony.forbids_until(
            &self.state.screen,
            self.state.stillness.since(),
            self.config.signal_timeout,
        )
    }

    /// No key goes out before this, because of a back-off, a person or a signal.
    pub(super) fn keys_held_until(&self) -> Timestamp {
        let holds = [
            self.state.person.interrupted_until(),
            self.forbidden_until(),
        ];
        holds
            .into_iter()
            .flatten()
            .fold(self.state.deliveries.hold_until(), Timestamp::max)
    }

    /// When the screen will have been still for long enough to act on.
    pub(super) fn confirmed_at(&self) -> Timestamp {
        let still_since = self.state.stillness.since();
        let mut confirm = self.config.completion_confirm;
        if self.host.is_live && self.state.deliveries.turn_may_yet_begin(&self.state.screen) {
            confirm = confirm.max(TURN_BEGINS_WITHIN);
        }
        let by_silence = still_since + confirm;
        let by_signal = self
            .state
            .testimony
            .confirms_at(still_since)
            .unwrap_or(by_silence);
        by_silence.min(by_signal).max(self.keys_held_until())
    }
}
