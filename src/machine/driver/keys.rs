//! Asking for keys, and acting on how they went.

use super::Driver;
use crate::machine::action::{Action, Step};
use crate::machine::cycle::Cycle;
use crate::machine::delivery::{Arrival, Circumstances, Delivery};
use crate::machine::event::SendOutcome;
use crate::machine::notice::Notice;
use crate::machine::reasons::Attention;
use crate::machine::timer::Timer;
use crate::text::one_line;
use crate::verdict::AgentState;

impl Driver<'_> {
    /// The step whose text would be typed next.
    fn owed_step(&self) -> Option<Step> {
        if self.state.recovery.has_trouble() {
            Some(Step::Continue)
        } else {
            self.state.current_step()
        }
    }

    /// The text in the box, if the machine has already tried to send it, so that only an Enter is missing.
    fn own_draft(&self) -> Option<&String> {
        let screen = &self.state.screen;
        if screen.draft == Some(false) {
            return None;
        }
        let input = screen.input.as_ref()?;
        let tried = self.state.deliveries.text_in_box(input, self.owed_step());
        tried.or_else(|| self.state.recovery.gave_back(input).then_some(input))
    }

    pub(super) fn draft_is_ours(&self) -> bool {
        self.own_draft().is_some()
    }

    /// The box is empty, or holds the machine's own text.
    pub(super) fn box_is_ours(&self) -> bool {
        self.state.screen.draft == Some(false) || self.draft_is_ours()
    }

    pub(super) fn type_text(&mut self, step: Step, text: String) {
        let screen = &self.state.screen;
        let (on, fingerprint, typed) = (
            screen.state,
            screen.fingerprint.clone(),
            self.draft_is_ours(),
        );
        let text = self.own_draft().cloned().unwrap_or(text);
        self.overrule_stale_signal();
        self.state.testimony.set_context_percent(None);
        self.state.person.set_seen(false);
        self.state.person.end_hold();
        self.send_keys(step, text.clone(), |ticket| Action::Type {
            ticket,
            step,
            text,
            on,
            fingerprint,
            typed,
        });
    }

    /// `text` is empty for a key or a menu row.
    pub(super) fn send_keys(
        &mut self,
        step: Step,
        text: String,
        action: impl FnOnce(u64) -> Action,
    ) {
        let ticket = self.state.new_ticket();
        self.state.deliveries.begin(Delivery {
            ticket,
            step,
            text,
            before: self.state.screen.fingerprint.clone(),
            prompt_before: self.state.person.newest_prompt(),
            doubted: false,
        });
        self.state.testimony.forget_turn_end();
        self.state.presence.set_resume_untried(false);
        self.state.stillness.on_keys_sent(self.now);
        self.cancel(Timer::Delivery);
        self.cancel_checks();
        self.notice(Notice::StepSent { step });
        self.act(action(ticket));
    }

    pub(super) fn on_outcome(&mut self, ticket: Option<u64>, outcome: SendOutcome, reason: &str) {
        let Some(ticket) = ticket else { return };
        if self
            .state
            .deliveries
            .pending()
            .is_none_or(|delivery| delivery.ticket != ticket)
        {
            self.notice(Notice::StaleReply { ticket });
        } else if outcome == SendOutcome::Delivered {
            self.on_delivered();
        } else {
            self.on_setback(outcome, reason);
        }
    }

    pub(super) fn learn_delivery_from_screen(&mut self) {
        let screen = &self.state.screen;
        if matches!(screen.state, AgentState::Unknown | AgentState::Exited)
            && !screen.is_named_generic()
        {
            return;
        }
        let (owed, draft_is_ours) = (self.owed_step(), self.draft_is_ours());
        if self.state.deliveries.pending().is_none() {
            if let Some(step) =
                self.state
                    .deliveries
                    .learn_late_arrival(&self.state.screen, owed, draft_is_ours)
            {
                if self.state.current_step() == Some(step) {
                    self.advance(Cycle::await_step);
                }
                self.on_delivered();
            }
            return;
        }
        let circumstances = Circumstances {
            draft_is_ours,
            person_has_the_keys: self.person_has_the_keys(),
            person_was_seen: self.state.person.was_seen(),
        };
        match self
            .state
            .deliveries
            .learn_from(&self.state.screen, &circumstances)
        {
            Arrival::NoSign => {}
            Arrival::Obstructed => self.state.deliveries.doubt(),
            Arrival::AnotherPrompt => {
                self.on_setback(SendOutcome::Refused, "another prompt was sent instead")
            }
            Arrival::Arrived => self.on_delivered(),
        }
    }

    pub(super) fn on_delivered(&mut self) {
        let Some(delivery) = self.state.deliveries.succeed() else {
            return;
        };
        self.state.stillness.on_keys_delivered(self.now);
        self.cancel_quiet_timers();
        self.notice(Notice::StepDelivered {
            step: delivery.step,
        });
        self.state.recovery.on_delivered(&delivery, self.now);
        match delivery.step {
            Step::Init | Step::Kickstart | Step::Prompt => self.state.hand_off.on_work_began(),
            Step::Continue => self.state.cycle.mend_step(),
            Step::Interrupt => self.state.stillness.note_progress(self.now),
            // No signal need follow the end of such a turn.
            Step::Decline => self.state.testimony.forget_turn(),
            _ => {}
        }
    }

    pub(super) fn settle_delivery(&mut self) {
        let is_waiting = self.state.deliveries.awaits_proof(&self.state.screen);
        // While the screen proves nothing either way, the text must not go out twice.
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
            (is_waiting && is_readable).then(|| self.state.stillness.since() + patience),
        );

        // Text that is left in the box would hold every later cycle, so its Enter is tried for as long as it takes.
        let step = self.state.current_step();
        if !self.draft_is_ours() && self.state.deliveries.gives_up_on(step) {
            self.advance(Cycle::abandon);
        }
    }

    pub(super) fn on_delivery_timeout(&mut self) {
        self.on_setback(SendOutcome::Failed, "the screen did not react");
    }

    fn on_setback(&mut self, outcome: SendOutcome, reason: &str) {
        let Some(step) = self.state.deliveries.set_back(outcome, self.now) else {
            return;
        };
        self.notice(Notice::SendFailed {
            step,
            reason: one_line(reason, 200),
        });
        self.cancel_quiet_timers();
        if self.state.deliveries.needs_person() && self.state.attention.is_none() {
            self.state.attention = Some(Attention::Undelivered);
            self.tell_person(Attention::Undelivered, &one_line(reason, 200));
        }
        if step == Step::Interrupt && outcome == SendOutcome::Failed {
            self.state.recovery.count_interrupt();
        } else if self.state.current_step() == Some(step) {
            self.advance(Cycle::send_again);
        }
    }
}
