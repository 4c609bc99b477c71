//! Between cycles: confirming that a turn is over, asking the host what follows, and holding new work back.

use super::Driver;
use crate::machine::action::{Action, Check, Step};
use crate::machine::agenda::MAX_PROMPTS;
use crate::machine::cycle::{Cycle, CycleStep, Position};
use crate::machine::event::Direction;
use crate::machine::host::Hold;
use crate::machine::notice::Notice;
use crate::machine::reasons::{Attention, StopReason};
use crate::machine::timer::Timer;
use crate::settings::AiMode;
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

/// A turn that is still running this long after the deadline is reported.
const OVERRUN: Period = Period::minutes(15);

impl Driver<'_> {
    fn must_ask_ai(&self) -> bool {
        self.config.ai_idle_check == AiMode::Always
            && !self.state.testimony.has_turn_ended()
            && !self.state.stillness.is_presumed_idle()
    }

    pub(super) fn settle_detecting(&mut self, turn_is_over: bool) {
        let is_held = self.state.timers.contains_key(&Timer::CycleGap)
            || self.state.awaiting_direction.is_some()
            || self.must_ask_ai() && self.state.idle_check.cooldown_until.is_some()
            || self.state.agenda.next_prompt().is_none()
                && self.state.background.holds(&self.state.screen);
        if !turn_is_over || is_held {
            return self.advance(Cycle::watch);
        }
        let mut confirmed_at = self.confirmed_at();
        if self.must_ask_ai() && !self.can_check(Check::Idle) {
            confirmed_at =
                confirmed_at.max(self.state.stillness.since() + self.config.no_output_timeout);
        }
        self.advance(Cycle::confirm_idle);
        self.keep(Timer::CompletionConfirm, Some(confirmed_at));
    }

    pub(super) fn on_completion_confirmed(&mut self) {
        self.overrule_stale_signal();
        if self.must_ask_ai() && self.can_check(Check::Idle) {
            self.start_check(Check::Idle);
        } else {
            self.on_turn_over();
        }
    }

    /// The one way from a finished turn to what follows it.
    pub(super) fn on_turn_over(&mut self) {
        if self.state.agenda.next_prompt().is_some() {
            return self.advance(Cycle::send_prompt);
        }
        let ticket = self.state.new_turn_ticket();
        self.state.awaiting_direction = Some(ticket);
        self.output.actions.push(Action::TurnEnded { ticket });
    }

    pub(super) fn on_direction(&mut self, ticket: u64, direction: &Direction) {
        if self
            .state
            .awaiting_direction
            .take_if(|awaited| *awaited == ticket)
            .is_none()
        {
            return self.notice(Notice::StaleReply { ticket });
        }
        match direction {
            Direction::Prompt(text) if self.hold().is_none() => {
                self.queue_prompt(text);
                self.advance(Cycle::send_prompt);
            }
            // Under a hold the hand-off comes first, and the kickstart later says what the prompt would have.
            Direction::Prompt(_) => self.advance(Cycle::begin),
            Direction::Cycle => self.advance(Cycle::begin_unless_blank),
            Direction::FreshStart { may_be_persons } => self.start_afresh(*may_be_persons),
            Direction::Stop(reason) => self.stop(*reason),
        }
        self.state.stillness.note_disturbance();
    }

    fn start_afresh(&mut self, may_be_persons: bool) {
        let screen = &self.state.screen;
        let shows_conversation = screen.last_prompt.is_some()
            || screen.last_reply.is_some()
            || screen.completion_seconds.is_some();
        self.state.presence.forget_restarts();
        self.advance(|cycle, situation| {
            cycle.start_afresh(situation, may_be_persons, shows_conversation)
        });
    }

    pub(super) fn queue_prompt(&mut self, text: &str) {
        if !self.state.agenda.queue(text) {
            let reason = format!("{MAX_PROMPTS} prompts are waiting already");
            self.notice(Notice::StepSkipped {
                step: Step::Prompt,
                reason,
            });
        }
    }

    pub(super) fn settle_background(&mut self) {
        self.state.background.observe(&self.state.screen, self.now);
        self.keep(
            Timer::Background,
            self.state
                .background
                .since()
                .map(|since| since + self.config.background_wait),
        );
    }

    pub(super) fn deadline(&self) -> Option<(Timestamp, StopReason)> {
        self.host.deadline(self.config, self.state.started_at)
    }

    pub(super) fn hold(&self) -> Option<Hold> {
        match (self.deadline(), self.supply.hold) {
            (Some((at, reason)), _) if at <= self.now => Some(Hold::Stop(reason)),
            (_, Some(Hold::Until(at))) if at <= self.now => None,
            (_, hold) => hold,
        }
    }

    fn needs_last_hand_off(&self, hold: Hold) -> bool {
        let is_wanted = matches!(hold, Hold::Until(_)) || self.policy.wants_last_hand_off();
        is_wanted && !self.state.hand_off.context_is_blank()
    }

    /// Whether a hold keeps the step of this phase from being sent. Only a hand-off that is needed gets through.
    pub(super) fn step_is_held(&self) -> bool {
        self.hold()
            .is_some_and(|hold| match self.state.cycle.position() {
                Position::Sending(CycleStep::HandOff) => {
                    self.supply.is_used_up || !self.needs_last_hand_off(hold)
                }
                Position::Sending(_) => true,
                _ => false,
            })
    }

    pub(super) fn settle_hold(&mut self) {
        let deadline = self.deadline().map(|(at, _)| at);
        self.set(Timer::Deadline, deadline.filter(|at| *at > self.now));
        let is_working = self.state.screen.state == AgentState::Working;
        let may_overrun =
            deadline.filter(|at| *at <= self.now && is_working && !self.state.overrun_reported);
        self.keep(Timer::Overrun, may_overrun.map(|at| at + OVERRUN));

        let Some(hold) = self.hold() else {
            return self.cancel(Timer::Hold);
        };
        if self.state.cycle.is_sending_prompt()
            && !self.supply.is_used_up
            && self.needs_last_hand_off(hold)
        {
            return self.advance(Cycle::begin);
        }
        let rests =
            (self.step_is_held() || self.state.recovery.next_try().is_some()) && !is_working;
        match hold {
            // The turn in progress and its hand-off are waited for, but a person, a reset or a retry is not.
            Hold::Stop(reason) if rests || self.state.attention.is_some() => {
                if self.needs_last_hand_off(hold) && !self.state.cycle.is_past_hand_off() {
                    let detail = format!("the agent's state is {}", self.state.screen);
                    self.tell_person(Attention::NoLastHandOff, &detail);
                }
                self.stop(reason);
            }
            Hold::Stop(_) => {}
            Hold::Until(until) => {
                let is_new = self.state.timers.get(&Timer::Hold) != Some(&until);
                if rests && is_new && !self.supply.is_used_up {
                    self.notice(Notice::Holding { until });
                }
                self.set(Timer::Hold, rests.then_some(until));
            }
        }
    }

    pub(super) fn on_overrun(&mut self) {
        self.state.overrun_reported = true;
        self.tell_person(Attention::Overrun, "");
    }
}
