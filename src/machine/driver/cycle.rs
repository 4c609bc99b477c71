//! The cycle: hand-off, clear, init, kickstart. Each step has a phase that sends it and one that waits for its end.

use super::Driver;
use crate::machine::action::Step;
use crate::machine::agenda::Cycle;
use crate::machine::echo::begins_as;
use crate::machine::notice::Notice;
use crate::machine::phase::Phase;
use crate::machine::policy::{Memory, Point};
use crate::machine::reasons::{Attention, StopReason};
use crate::machine::stillness::shows_a_turn;
use crate::machine::timer::Timer;
use crate::time::Period;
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

    pub(super) fn enter_sending(&mut self, step: Step) {
        self.enter(match step {
            Step::Update => Phase::SendingUpdate,
            Step::Clear => Phase::SendingClear,
            Step::Init => Phase::SendingInit,
            _ => Phase::SendingKickstart,
        });
    }

    pub(super) fn enter_waiting(&mut self, step: Step) {
        self.state.agenda.set_step_spoiled(false);
        self.enter(match step {
            Step::Update => Phase::WaitingUpdate,
            Step::Clear => Phase::WaitingClear,
            Step::Init => Phase::WaitingInit,
            _ => Phase::WaitingKickstart,
        });
    }

    /// No keys, recovery or restart of the machine's own are still open.
    fn is_undisturbed(&self) -> bool {
        self.state.deliveries.are_settled()
            && !self.state.recovery.has_trouble()
            && !self.state.presence.is_restarting()
    }

    pub(super) fn settle_cycle(&mut self) {
        let turn_is_over = self.is_free() && self.is_undisturbed();
        let needs_new_hand_off =
            self.state.phase == Phase::SendingClear && self.needs_new_hand_off();
        match self.state.phase {
            Phase::Watching | Phase::ConfirmingIdle => self.settle_detecting(turn_is_over),
            Phase::AiChecking if self.state.idle_check.ticket.is_none() => {
                self.enter(Phase::Watching)
            }
            Phase::SendingClear if needs_new_hand_off => self.enter(Phase::SendingUpdate),
            Phase::SendingUpdate
            | Phase::SendingClear
            | Phase::SendingInit
            | Phase::SendingKickstart => self.settle_sending(),
            Phase::WaitingClear if turn_is_over => self.finish_step(),
            Phase::WaitingClear => {
                let screen = &self.state.screen;
                let is_held = self.state.deliveries.awaits_proof(screen)
                    || matches!(screen.state, AgentState::Blocked | AgentState::Working);
                self.keep(
                    Timer::ClearFallback,
                    (!is_held).then(|| self.now + self.config.clear_fallback),
                );
            }
            Phase::WaitingUpdate | Phase::WaitingInit | Phase::WaitingKickstart => {
                self.keep(
                    Timer::StepConfirm,
                    turn_is_over.then(|| self.confirmed_at()),
                );
            }
            Phase::MonitoringInit
                if shows_a_turn(&self.state.screen) && self.policy.lets_init_stand_in() =>
            {
                self.notice(Notice::StepCompleted { step: Step::Init });
                self.notice(Notice::StepSkipped {
                    step: Step::Kickstart,
                    reason: "init set the agent to work".into(),
                });
                self.end_cycle();
            }
            Phase::MonitoringInit => {
                let quiet_at = self.confirmed_at().max(self.now + self.config.init_grace);
                self.keep(Timer::InitMonitor, turn_is_over.then_some(quiet_at));
            }
            Phase::AiChecking | Phase::Stopped => {}
        }
    }

    fn reason_to_stop(&self, point: Point) -> Option<StopReason> {
        self.policy.reason_to_stop(point, &self.state.tally())
    }

    /// Whether the hand-off file should have been written, and was not.
    fn lacks_proof(&self) -> bool {
        self.host.watches_files
            && self.config.names_hand_off_file()
            && !self.state.hand_off.is_proved()
    }

    fn needs_new_hand_off(&mut self) -> bool {
        if self.state.agenda.skips_hand_off() {
            return false;
        }
        let screen = &self.state.screen;
        if screen.is_at_prompt() || self.is_free() {
            let request = self.config.filled(&self.config.update_prompt);
            let request_is_newest = screen
                .last_prompt
                .as_ref()
                .is_some_and(|it| begins_as(it, &request));
            self.state.hand_off.resolve_absence(request_is_newest);
        }
        self.state.hand_off.is_outdated() || self.lacks_proof()
    }

    pub(super) fn begin_cycle(&mut self, skips_hand_off: bool) {
        if let Some(reason) = self.reason_to_stop(Point::BeforeCycle) {
            return self.stop(reason);
        }
        self.state.cycles = self.state.cycles.saturating_add(1);
        self.state.agenda.begin_cycle(Cycle {
            started_at: self.now,
            skips_hand_off,
            is_fresh_start: false,
        });
        self.notice(Notice::CycleStarted {
            cycle: self.state.cycles,
        });
        self.enter_sending(if skips_hand_off {
            Step::Clear
        } else {
            Step::Update
        });
    }

    /// The context is full, so the agent cannot write a hand-off.
    pub(super) fn rescue_context(&mut self) {
        self.state.agenda.set_step_spoiled(false);
        self.state.awaiting_direction = None;
        match self.state.current_step() {
            Some(Step::Kickstart) => return self.end_cycle(),
            Some(Step::Prompt) if self.state.phase == Phase::WaitingKickstart => {
                self.state.agenda.finish_prompt()
            }
            _ => {}
        }
        match self.state.agenda.cycle() {
            Some(cycle) => {
                self.state.agenda.begin_cycle(Cycle {
                    skips_hand_off: true,
                    ..cycle
                });
                self.enter(Phase::SendingClear);
            }
            None => self.begin_cycle(true),
        }
    }

    fn settle_sending(&mut self) {
        let screen = &self.state.screen;
        let is_clear = self.state.phase == Phase::SendingClear;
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
            return self.move_past(step);
        };
        if step == Step::Update {
            self.state.hand_off.on_requested();
        }
        self.type_text(step, text);
        self.enter_waiting(step);
    }

    /// Clearing a screen that is empty already changes nothing on it, so after a while the clear counts as done.
    pub(super) fn on_clear_fallback(&mut self) {
        self.state.deliveries.assume_cleared();
        self.finish_step();
    }

    pub(super) fn finish_step(&mut self) {
        let Some(step) = self.state.current_step() else {
            return;
        };
        self.overrule_stale_signal();
        // A person may cut any other step short, but a clear without its hand-off costs the context.
        let is_cut_short = step == Step::Update && self.state.screen.interrupted;
        if self.state.agenda.take_step_spoiled() || is_cut_short {
            return self.enter_sending(step);
        }
        if step == Step::Update && self.lacks_proof() {
            return self.on_missing_hand_off();
        }
        if step == Step::Clear {
            self.state.hand_off.on_context_emptied();
        }
        if step == Step::Init && self.text_of(Step::Kickstart).is_some() {
            return self.enter(Phase::MonitoringInit);
        }
        self.notice(Notice::StepCompleted { step });
        match self.reason_to_stop(Point::AfterStep) {
            Some(reason) if step != Step::Clear => {
                if step == Step::Kickstart {
                    self.complete_cycle();
                }
                self.stop(reason);
            }
            _ => self.move_past(step),
        }
    }

    fn on_missing_hand_off(&mut self) {
        if self.state.hand_off.count_miss() {
            return self.enter(Phase::SendingUpdate);
        }
        let file = &self.config.handoff_file;
        let state = if self.state.files().hand_off.is_some() {
            "has not changed"
        } else {
            "is missing or empty"
        };
        self.tell_person(
            Attention::NoHandOff,
            &format!("after two requests {file} {state}; the agent needs permission to write it"),
        );
        self.notice(Notice::StepSkipped {
            step: Step::Clear,
            reason: "there is no new hand-off".into(),
        });
        self.state.hand_off.on_context_kept();
        match self.reason_to_stop(Point::AfterStep) {
            Some(reason) => self.stop(reason),
            None => self.move_past(Step::Init),
        }
    }

    pub(super) fn on_init_quiet(&mut self) {
        self.notice(Notice::StepCompleted { step: Step::Init });
        self.move_past(Step::Init);
    }

    fn sends_init(&self) -> bool {
        let has_memory = self.state.files().has_memory;
        self.config.send_init
            && self.host.init_command.is_some()
            && !has_memory
            && !self.state.agenda.skips_init()
    }

    pub(super) fn move_past(&mut self, step: Step) {
        let low_context = self
            .state
            .context_percent()
            .filter(|used| *used < u64::from(self.config.skip_clear_below));
        match (step, low_context) {
            (Step::Update, Some(used)) if self.config.send_clear => {
                self.notice(Notice::StepSkipped {
                    step: Step::Clear,
                    reason: format!("the context is {used}% full"),
                });
                self.move_past(Step::Init);
            }
            (Step::Update, _) if self.config.send_clear => self.enter(Phase::SendingClear),
            (Step::Update | Step::Clear, _) if self.sends_init() => self.enter(Phase::SendingInit),
            (Step::Update | Step::Clear | Step::Init, _)
                if self.text_of(Step::Kickstart).is_some() =>
            {
                self.enter(Phase::SendingKickstart);
            }
            (Step::Prompt, _) => {
                self.state.agenda.finish_prompt();
                self.enter(Phase::Watching);
            }
            _ => self.end_cycle(),
        }
    }

    /// Returns the cycle, if it is one that counts.
    fn leave_cycle(&mut self) -> Option<Cycle> {
        self.state.hand_off.forget_attempt();
        self.state
            .agenda
            .end_cycle()
            .filter(|cycle| !cycle.is_fresh_start)
    }

    fn complete_cycle(&mut self) {
        self.state.recovery.forget_interrupts();
        if let Some(cycle) = self.leave_cycle() {
            self.state.cycles_completed = self.state.cycles_completed.saturating_add(1);
            let duration = Period::between(cycle.started_at, self.now);
            self.notice(Notice::CycleCompleted {
                cycle: self.state.cycles,
                duration,
            });
        }
    }

    fn end_cycle(&mut self) {
        self.complete_cycle();
        self.enter(Phase::Watching);
        match self.reason_to_stop(Point::AfterCycle) {
            Some(reason) => self.stop(reason),
            None => self.keep(Timer::CycleGap, Some(self.now)),
        }
    }

    pub(super) fn owe_kickstart(&mut self) {
        if let Some(text) = self.text_of(Step::Kickstart) {
            self.state.agenda.queue_first(text);
        }
    }

    /// Gives up on a cycle whose keys do not get through.
    pub(super) fn abandon_cycle(&mut self) {
        // An agent with an empty context would write an empty hand-off, and one with new work has not heard of it.
        let is_fresh_start = self
            .state
            .agenda
            .cycle()
            .is_some_and(|cycle| cycle.is_fresh_start);
        if is_fresh_start
            || matches!(
                self.state.current_step(),
                Some(Step::Init | Step::Kickstart)
            )
        {
            self.owe_kickstart();
        }
        if self.leave_cycle().is_some() {
            self.notice(Notice::CycleAbandoned {
                cycle: self.state.cycles,
            });
        }
        self.enter(Phase::Watching);
    }
}
