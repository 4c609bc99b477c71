//! When a step of the cycle is sent, and when it is over. What follows it is for [`Cycle`] to say.

use super::Driver;
use crate::machine::action::Step;
use crate::machine::cycle::{Consequence, Cycle, CycleStep, Position, Situation};
use crate::machine::echo::begins_as;
use crate::machine::notice::Notice;
use crate::machine::policy::Memory;
use crate::machine::stillness::shows_a_turn;
use crate::machine::timer::Timer;
use crate::verdict::{AgentState, Kind};

/// Added to the second request for a hand-off.
const NOT_WRITTEN: &str =
    " {handoff_file} has not been written yet. Write that file now, even if little has changed.";

impl Driver<'_> {
    /// It is read at the last moment, so that a changed setting counts. `None` if there is nothing to type.
    pub(super) fn text_of(&self, step: Step) -> Option<String> {
        let config = self.config;
        let text = match step {
            Step::Update if self.state.hand_off.was_missed() => {
                Some(config.filled(&format!("{}{NOT_WRITTEN}", config.update_prompt)))
            }
            Step::Update => Some(config.filled(&config.update_prompt)),
            Step::Clear => Some(self.host.clear_command.clone()),
            Step::Init => self.host.init_command.clone(),
            Step::Kickstart => self.policy.kickstart(self.state.hand_off.memory()),
            Step::Prompt => self.state.agenda.next_prompt().cloned(),
            Step::Continue if self.state.recovery.owes_decline_note() => {
                Some(config.filled(&config.decline_prompt))
            }
            Step::Continue => Some(config.filled(&config.continue_prompt)),
            Step::AutoAccept
            | Step::LeaveLimitMenu
            | Step::Dismiss
            | Step::Interrupt
            | Step::Decline => None,
        };
        text.filter(|text| !text.trim().is_empty())
    }

    /// Lets the cycle make a transition, and carries out its consequences.
    pub(super) fn advance<T>(
        &mut self,
        transition: impl FnOnce(&mut Cycle, &mut Situation) -> T,
    ) -> T {
        let mut situation = Situation {
            config: self.config,
            host: self.host,
            policy: self.policy,
            now: self.now,
            tally: self.state.tally(),
            context_percent: self.state.context_percent(),
            hand_off: &mut self.state.hand_off,
            agenda: &mut self.state.agenda,
            consequences: Vec::new(),
        };
        let answer = transition(&mut self.state.cycle, &mut situation);
        for consequence in situation.consequences {
            match consequence {
                Consequence::Moved { from, to } => {
                    self.notice(Notice::StateChanged { from, to });
                    self.state.stillness.on_phase_began();
                    self.cancel_phase_timers();
                }
                Consequence::Notice(notice) => self.notice(notice),
                Consequence::TellPerson(reason, detail) => self.tell_person(reason, &detail),
                Consequence::Completed => self.state.recovery.forget_interrupts(),
                Consequence::Gap => self.keep(Timer::CycleGap, Some(self.now)),
                Consequence::Stop(reason) => self.stop(reason),
            }
        }
        answer
    }

    /// No keys, recovery or restart of the machine's own are still open.
    fn is_undisturbed(&self) -> bool {
        self.state.deliveries.are_settled()
            && !self.state.recovery.has_trouble()
            && !self.state.presence.is_restarting()
    }

    pub(super) fn settle_cycle(&mut self) {
        let turn_is_over = self.is_free() && self.is_undisturbed();
        match self.state.cycle.position() {
            Position::Watching | Position::ConfirmingIdle => self.settle_detecting(turn_is_over),
            Position::AiChecking if self.state.idle_check.ticket.is_none() => {
                self.advance(Cycle::watch)
            }
            Position::Sending(CycleStep::Clear) => {
                let is_newest = self.request_is_newest();
                if !self.advance(|cycle, situation| cycle.renew_hand_off(situation, is_newest)) {
                    self.settle_sending();
                }
            }
            Position::Sending(_) => self.settle_sending(),
            Position::Waiting(CycleStep::Clear) if turn_is_over => self.finish_step(),
            Position::Waiting(CycleStep::Clear) => {
                let screen = &self.state.screen;
                let is_held = self.state.deliveries.awaits_proof(screen)
                    || matches!(screen.state, AgentState::Blocked | AgentState::Working);
                self.keep(
                    Timer::ClearFallback,
                    (!is_held).then(|| self.now + self.config.clear_fallback),
                );
            }
            Position::Waiting(_) => {
                self.keep(
                    Timer::StepConfirm,
                    turn_is_over.then(|| self.confirmed_at()),
                );
            }
            Position::MonitoringInit
                if shows_a_turn(&self.state.screen) && self.policy.lets_init_stand_in() =>
            {
                self.advance(Cycle::on_init_began_work);
            }
            Position::MonitoringInit => {
                let quiet_at = self.confirmed_at().max(self.now + self.config.init_grace);
                self.keep(Timer::InitMonitor, turn_is_over.then_some(quiet_at));
            }
            Position::AiChecking | Position::Stopped => {}
        }
    }

    /// Whether the newest prompt is the request for a hand-off. `None` if this screen cannot tell.
    fn request_is_newest(&self) -> Option<bool> {
        let screen = &self.state.screen;
        (screen.is_at_prompt() || self.is_free()).then(|| {
            let request = self.config.filled(&self.config.update_prompt);
            screen
                .last_prompt
                .as_ref()
                .is_some_and(|prompt| begins_as(prompt, &request))
        })
    }

    fn settle_sending(&mut self) {
        let screen = &self.state.screen;
        let is_clear = self.state.current_step() == Some(Step::Clear);
        let takes_step = match self.state.condition() {
            (AgentState::Idle, _) => true,
            (AgentState::Error, Some(Kind::Context)) => is_clear && screen.menu.is_none(),
            _ => false,
        };
        let is_ready = (self.is_free() || takes_step && self.box_is_ours())
            && self.is_undisturbed()
            && !self.step_is_held()
            && !(is_clear && self.state.background.holds(screen));
        let stillness = &self.state.stillness;
        let earliest = if stillness.is_disturbed() {
            self.confirmed_at()
        } else {
            self.keys_held_until()
        };
        let counts_stillness = self.host.is_live && self.state.testimony.has_turn_ended();
        let delayed = if counts_stillness {
            stillness.since()
        } else {
            self.now
        } + self.config.inter_step_delay;
        self.keep(Timer::StepDelay, is_ready.then(|| earliest.max(delayed)));
    }

    pub(super) fn send_step(&mut self) {
        let Some(step) = self.state.current_step() else {
            return;
        };
        let context_is_spent = step == Step::Clear
            || step == Step::Kickstart && self.state.hand_off.memory() == Memory::HandOff;
        if self.supply.wants_switch && context_is_spent {
            return self.switch_agent();
        }
        let Some(text) = self.text_of(step) else {
            return self.advance(Cycle::skip_step);
        };
        self.type_text(step, text);
        self.advance(Cycle::on_sent);
    }

    /// Clearing a screen that is empty already changes nothing on it, so after a while the clear counts as done.
    pub(super) fn on_clear_fallback(&mut self) {
        self.state.deliveries.assume_cleared();
        self.finish_step();
    }

    pub(super) fn finish_step(&mut self) {
        if self.state.current_step().is_some() {
            self.overrule_stale_signal();
            let was_interrupted = self.state.screen.interrupted;
            self.advance(|cycle, situation| cycle.finish_step(situation, was_interrupted));
        }
    }
}
