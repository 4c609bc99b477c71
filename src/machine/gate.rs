//! Between cycles: confirming that a turn is over, and choosing what follows it.

use super::{Action, AiMode, Check, Direction, Machine, Notice, Phase, Step, Timer};

const MOST_ERRANDS: usize = 8;

impl Machine<'_> {
    fn must_ask_ai(&self) -> bool {
        self.config.ai_idle_check == AiMode::Always
            && self.state.turn_end_hook.is_none()
            && !self.state.vouched
    }

    pub(super) fn settle_detecting(&mut self, turn_is_over: bool) {
        let check = &self.state.idle_check;
        let held = self.state.timers.contains_key(&Timer::CycleGap)
            || self.state.awaiting_direction.is_some()
            || self.must_ask_ai() && check.cooldown_until.is_some()
            || self.state.errands.is_empty() && self.waits_for_background();
        if !turn_is_over || held {
            return self.enter(Phase::Watching);
        }
        let mut confirmed_at = self.confirmed_at();
        if self.must_ask_ai() && check.disabled {
            confirmed_at = confirmed_at.max(self.state.quiet_since + self.config.no_output_timeout);
        }
        self.enter(Phase::ConfirmingIdle);
        self.keep(Timer::CompletionConfirm, Some(confirmed_at));
    }

    pub(super) fn on_completion_confirmed(&mut self) {
        if self.must_ask_ai() && !self.state.idle_check.disabled {
            self.start_check(Check::Idle);
        } else {
            self.pass_idle_gate();
        }
    }

    /// The one way from a finished turn to what follows it.
    pub(super) fn pass_idle_gate(&mut self) {
        if !self.state.errands.is_empty() {
            self.enter(Phase::SendingKickstart);
        } else if self.host.goal_brief.is_some() {
            let ticket = self.new_ticket();
            self.state.awaiting_direction = Some(ticket);
            self.enter(Phase::Watching);
            self.act(Action::TurnEnded { ticket });
        } else if let Some(reason) = self.signalled_stop() {
            self.stop(reason);
        } else {
            self.begin_cycle(false);
        }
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
            Direction::Cycle => self.begin_cycle(false),
            Direction::Prompt(text) => {
                self.queue_errand(text);
                self.enter(Phase::SendingKickstart);
            }
        }
        self.state.disturbed = true;
    }

    pub(super) fn queue_errand(&mut self, text: &str) {
        if self.state.errands.len() >= MOST_ERRANDS {
            let reason = format!("{MOST_ERRANDS} prompts are waiting already");
            self.notice(Notice::StepSkipped {
                step: Step::Prompt,
                reason,
            });
        } else if !text.trim().is_empty() {
            self.state.errands.push_back(text.into());
        }
    }
}
