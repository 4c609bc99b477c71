//! An agent that exits, and one that is started again.

use super::{Action, Attention, Machine, Phase, Step, StopReason, Timer};
use crate::verdict::AgentState;

impl Machine<'_> {
    pub(super) fn settle_exit(&mut self) {
        // A shell where no agent has been seen yet is waited at: someone may be about to start one.
        let was_there = self.state.first_screen.is_some() || self.host.owns_agent;
        let gone =
            self.state.screen.state == AgentState::Exited && was_there && !self.state.restarting;
        self.keep(
            Timer::ExitConfirm,
            gone.then(|| self.state.agent_state_since + self.config.completion_confirm),
        );
    }

    pub(super) fn on_exit_confirmed(&mut self) {
        if !self.host.owns_agent || self.state.restarts >= self.config.max_restarts {
            self.call_person(Attention::Exited);
            return self.stop(StopReason::AgentExited);
        }
        self.state.restarts += 1;
        self.state.restarting = true;
        let ticket = self.new_ticket();
        self.act(Action::RestartAgent { ticket });
    }

    /// A new agent is as good as a cleared one.
    pub(super) fn on_agent_restarted(&mut self) {
        self.on_reattached();
        self.forget_setbacks();
        self.state.delivery = None;
        self.state.trouble = None;
        self.state.step_spoiled = false;
        match self.current_step() {
            Some(Step::Update | Step::Clear) => self.move_past(Step::Clear),
            Some(step @ (Step::Init | Step::Kickstart)) => self.enter_sending(step),
            _ => {
                // A goal's prompts assume its brief.
                if self.host.goal_brief.is_some() {
                    self.state.errands.clear();
                }
                if self.state.errands.is_empty() {
                    self.owe_kickstart();
                }
                self.enter(Phase::Watching);
            }
        }
    }
}
