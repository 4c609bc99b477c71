//! The only dialogs that the machine answers: a plan, a usage limit's menu and a survey.

use super::{Action, AiMode, Check, Key, Machine, Step, Timer};
use crate::verdict::{AgentState, GENERIC, Kind, Role};

pub(super) enum Answer {
    Row(Step, String),
    Dismiss,
}

impl Machine<'_> {
    /// A bare menu can be a plan only when there is no frame to look for.
    fn plan_is_certain(&self) -> bool {
        self.state.screen.kind == Some(Kind::Plan) && self.state.screen.agent != GENERIC
    }

    fn plan_needs_check(&self) -> bool {
        match self.config.ai_plan_check {
            AiMode::Off => false,
            AiMode::WhenUnsure => !self.plan_is_certain(),
            AiMode::Always => true,
        }
    }

    pub(super) fn dialog_answer(&self) -> Option<Answer> {
        let screen = &self.state.screen;
        if screen.state == AgentState::Blocked && screen.dismissible && screen.draft == Some(false)
        {
            return Some(Answer::Dismiss);
        }
        let menu = screen.menu.as_ref()?;
        // A checker that has given up leaves the plan to a person.
        let unchecked = self.plan_needs_check() && self.state.plan_check.disabled;
        let (step, row) = match (screen.state, screen.kind) {
            (AgentState::Limited, _) => (
                Step::LeaveLimitMenu,
                menu.rows
                    .iter()
                    .position(|row| row.roles.contains(&Role::Wait))?,
            ),
            (AgentState::Blocked, Some(Kind::Plan))
                if self.config.auto_accept && !self.state.asking_hook && !unchecked =>
            {
                (Step::AutoAccept, self.config.plan_choice.pick(menu)?)
            }
            _ => return None,
        };
        Some(Answer::Row(step, menu.rows.get(row)?.label.clone()))
    }

    fn answer_awaits_check(&self) -> bool {
        matches!(self.dialog_answer(), Some(Answer::Row(Step::AutoAccept, _)))
            && self.plan_needs_check()
    }

    pub(super) fn settle_dialog(&mut self) {
        let check = &self.state.plan_check;
        let check_is_busy =
            check.ticket.is_some() || self.answer_awaits_check() && check.cooldown_until.is_some();
        let wanted = self.dialog_answer().is_some() && self.keys_are_settled() && !check_is_busy;
        let settled_at =
            (self.state.quiet_since + self.config.auto_accept_delay).max(self.state.hold_until);
        self.keep(Timer::AutoAccept, wanted.then_some(settled_at));
    }

    pub(super) fn on_dialog_settled(&mut self) {
        if self.answer_awaits_check() {
            self.start_check(Check::Plan)
        } else {
            self.answer_dialog()
        }
    }

    pub(super) fn answer_dialog(&mut self) {
        let kind = self.state.screen.kind;
        match self
            .dialog_answer()
            .filter(|_| self.now >= self.state.hold_until)
        {
            Some(Answer::Row(step, label)) => {
                self.send_keys(step, String::new(), |ticket| Action::Choose {
                    ticket,
                    step,
                    label,
                    kind,
                });
            }
            Some(Answer::Dismiss) => {
                self.send_keys(Step::Dismiss, String::new(), |ticket| Action::Press {
                    ticket,
                    key: Key::Dismiss,
                });
            }
            None => {}
        }
    }
}
