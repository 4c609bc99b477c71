//! The cycle: hand off, clear, init, kickstart.

use super::screen::shows_a_turn;
use super::state::Cycle;
use super::{Machine, Notice, Phase, Step, Timer};
use crate::time::Period;
use crate::verdict::{AgentState, Kind};

impl Machine<'_> {
    /// The step that the phase is sending or waiting for.
    pub(super) fn current_step(&self) -> Option<Step> {
        use Phase::*;
        match self.state.phase {
            SendingUpdate | WaitingUpdate => Some(Step::Update),
            SendingClear | WaitingClear => Some(Step::Clear),
            SendingInit | WaitingInit | MonitoringInit => Some(Step::Init),
            SendingKickstart | WaitingKickstart if self.state.cycle.is_none() => Some(Step::Prompt),
            SendingKickstart | WaitingKickstart => Some(Step::Kickstart),
            Watching | ConfirmingIdle | AiChecking | Stopped => None,
        }
    }

    /// Read at the last moment, so that a changed setting counts. `None` if there is nothing to type.
    pub(super) fn text_of(&self, step: Step) -> Option<String> {
        let config = self.config;
        let text = match step {
            Step::Update => Some(config.filled(&config.update_prompt)),
            Step::Clear => Some(self.host.clear_command.clone()),
            Step::Init => self.host.init_command.clone(),
            Step::Kickstart => self
                .host
                .goal_brief
                .clone()
                .or_else(|| Some(config.filled(&config.kickstart_prompt))),
            Step::Prompt => self.state.errands.front().cloned(),
            Step::Continue => Some(config.filled(&config.continue_prompt)),
            Step::AutoAccept | Step::LeaveLimitMenu | Step::Dismiss | Step::Interrupt => None,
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

    /// Nothing that the machine itself began is still open.
    fn is_undisturbed(&self) -> bool {
        self.keys_are_settled() && self.state.trouble.is_none()
    }

    pub(super) fn settle_cycle(&mut self) {
        let turn_is_over = self.is_free() && self.is_undisturbed();
        let working = shows_a_turn(&self.state.screen);
        match self.state.phase {
            Phase::Watching | Phase::ConfirmingIdle => self.settle_detecting(turn_is_over),
            Phase::AiChecking if self.state.idle_check.ticket.is_none() => {
                self.enter(Phase::Watching)
            }
            Phase::SendingClear
                if self
                    .state
                    .cycle
                    .as_ref()
                    .is_some_and(|it| it.outdated && !it.rescue) =>
            {
                self.enter(Phase::SendingUpdate)
            }
            Phase::SendingUpdate
            | Phase::SendingClear
            | Phase::SendingInit
            | Phase::SendingKickstart => {
                self.settle_sending();
            }
            Phase::WaitingClear if turn_is_over => self.finish_step(),
            Phase::WaitingClear => {
                let screen = &self.state.screen;
                let held = self.awaits_proof()
                    || matches!(screen.state, AgentState::Blocked | AgentState::Working);
                self.keep(
                    Timer::ClearFallback,
                    (!held).then(|| self.now + self.config.clear_fallback),
                );
            }
            Phase::WaitingUpdate | Phase::WaitingInit | Phase::WaitingKickstart => {
                self.keep(
                    Timer::StepConfirm,
                    turn_is_over.then(|| self.confirmed_at()),
                );
            }
            // A goal's kickstart carries the goal, so other work cannot stand in for it.
            Phase::MonitoringInit if working && self.host.goal_brief.is_none() => {
                self.notice(Notice::StepCompleted { step: Step::Init });
                self.notice(Notice::StepSkipped {
                    step: Step::Kickstart,
                    reason: "init set the agent to work".into(),
                });
                self.end_cycle();
            }
            Phase::MonitoringInit => {
                self.keep(
                    Timer::InitMonitor,
                    turn_is_over
                        .then(|| self.confirmed_at().max(self.now + self.config.init_grace)),
                );
            }
            Phase::AiChecking | Phase::Stopped => {}
        }
    }

    pub(super) fn begin_cycle(&mut self, rescue: bool) {
        if let Some(reason) = self.reached_cap() {
            return self.stop(reason);
        }
        self.state.cycles = self.state.cycles.saturating_add(1);
        self.state.cycle = Some(Cycle {
            started_at: self.now,
            rescue,
            outdated: false,
            outdated_unseen: 0,
        });
        self.notice(Notice::CycleStarted {
            cycle: self.state.cycles,
        });
        self.enter(if rescue {
            Phase::SendingClear
        } else {
            Phase::SendingUpdate
        });
    }

    /// The context is full: no hand-off can be had.
    pub(super) fn rescue_context(&mut self) {
        self.state.step_spoiled = false;
        self.state.awaiting_direction = None;
        if self.current_step() == Some(Step::Kickstart) {
            return self.end_cycle();
        }
        if self.state.phase == Phase::WaitingKickstart {
            self.state.errands.pop_front();
        }
        match &mut self.state.cycle {
            Some(cycle) => {
                cycle.rescue = true;
                self.enter(Phase::SendingClear);
            }
            None => self.begin_cycle(true),
        }
    }

    fn settle_sending(&mut self) {
        let screen = &self.state.screen;
        let clearing = self.state.phase == Phase::SendingClear;
        let context_is_full =
            (screen.state, screen.kind) == (AgentState::Error, Some(Kind::Context));
        let at_prompt = screen.state == AgentState::Idle
            || clearing && context_is_full && screen.menu.is_none();
        let box_is_ours = screen.draft == Some(false) || self.draft_is_ours();
        let ready = (self.is_free() || at_prompt && box_is_ours)
            && self.is_undisturbed()
            && !(clearing && self.waits_for_background());
        let earliest = if self.state.disturbed {
            self.confirmed_at()
        } else {
            self.state.hold_until
        };
        self.keep(
            Timer::StepDelay,
            ready.then(|| earliest.max(self.now + self.config.inter_step_delay)),
        );
    }

    pub(super) fn send_step(&mut self) {
        let Some(step) = self.current_step() else {
            return;
        };
        let Some(text) = self.text_of(step) else {
            return self.move_past(step);
        };
        if let Some(cycle) = self.state.cycle.as_mut().filter(|_| step == Step::Update) {
            cycle.outdated = false;
        }
        self.type_text(step, text);
        self.enter_waiting(step);
    }

    pub(super) fn enter_waiting(&mut self, step: Step) {
        self.state.step_spoiled = false;
        self.enter(match step {
            Step::Update => Phase::WaitingUpdate,
            Step::Clear => Phase::WaitingClear,
            Step::Init => Phase::WaitingInit,
            _ => Phase::WaitingKickstart,
        });
    }

    /// Clearing a screen that is empty already changes nothing on it.
    pub(super) fn on_clear_fallback(&mut self) {
        self.state
            .delivery
            .take_if(|delivery| delivery.step == Step::Clear);
        self.state.screen_is_old = false;
        self.forget_setbacks();
        self.finish_step();
    }

    pub(super) fn finish_step(&mut self) {
        let Some(step) = self.current_step() else {
            return;
        };
        // A person may cut any other step short, but a clear without its hand-off costs the context.
        let lacks_hand_off = step == Step::Update && self.state.screen.interrupted;
        if std::mem::take(&mut self.state.step_spoiled) || lacks_hand_off {
            return self.enter_sending(step);
        }
        if step == Step::Init && self.text_of(Step::Kickstart).is_some() {
            return self.enter(Phase::MonitoringInit);
        }
        self.notice(Notice::StepCompleted { step });
        match self.signalled_stop().filter(|_| step != Step::Clear) {
            Some(reason) => {
                if step == Step::Kickstart {
                    self.complete_cycle();
                }
                self.stop(reason);
            }
            None => self.move_past(step),
        }
    }

    pub(super) fn on_init_quiet(&mut self) {
        self.notice(Notice::StepCompleted { step: Step::Init });
        self.move_past(Step::Init);
    }

    pub(super) fn move_past(&mut self, step: Step) {
        let rescue = self.state.cycle.as_ref().is_some_and(|cycle| cycle.rescue);
        let low_context = self
            .state
            .context_percent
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
            (Step::Update | Step::Clear, _)
                if self.config.send_init && self.host.init_command.is_some() && !rescue =>
            {
                self.enter(Phase::SendingInit);
            }
            (Step::Update | Step::Clear | Step::Init, _)
                if self.text_of(Step::Kickstart).is_some() =>
            {
                self.enter(Phase::SendingKickstart);
            }
            (Step::Prompt, _) => {
                self.state.errands.pop_front();
                self.enter(Phase::Watching);
            }
            _ => self.end_cycle(),
        }
    }

    fn complete_cycle(&mut self) {
        if let Some(cycle) = self.state.cycle.take() {
            self.state.cycles_completed = self.state.cycles_completed.saturating_add(1);
            self.state.hung_recoveries = 0;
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
        // A goal still gets its checks after the last cycle.
        match self
            .reached_cap()
            .filter(|_| self.host.goal_brief.is_none())
        {
            Some(reason) => self.stop(reason),
            None => self.keep(Timer::CycleGap, Some(self.now)),
        }
    }

    pub(super) fn owe_kickstart(&mut self) {
        if let Some(text) = self
            .text_of(Step::Kickstart)
            .filter(|text| !self.state.errands.contains(text))
        {
            self.queue_errand(&text);
        }
    }

    /// Gives up on a cycle whose keys do not get through.
    pub(super) fn abandon_cycle(&mut self) {
        // An agent with an empty context would write an empty hand-off, so the kickstart stays owed.
        if matches!(self.current_step(), Some(Step::Init | Step::Kickstart)) {
            self.owe_kickstart();
        }
        if self.state.cycle.take().is_some() {
            self.notice(Notice::CycleAbandoned {
                cycle: self.state.cycles,
            });
        }
        self.enter(Phase::Watching);
    }
}
