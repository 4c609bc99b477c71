//! What stands in the way of the prompt, and who removes it.
//!
//! The machine itself accepts a plan, leaves a usage limit's menu, dismisses a survey or an offer and, if the user has asked
//! for that, declines a dialog that nobody answers. For anything else it calls a person.

use super::Driver;
use crate::machine::action::{Action, Check, Key, Step};
use crate::machine::notice::Notice;
use crate::machine::reasons::Attention;
use crate::machine::timer::Timer;
use crate::settings::AiMode;
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::{AgentState, GENERIC, Kind, Role, Verdict};

enum DialogKeys {
    Row(Step, String),
    Dismiss,
}

impl Driver<'_> {
    fn plan_needs_check(&self) -> bool {
        // The generic profile takes any bare menu for a plan.
        let is_certain =
            self.state.screen.kind == Some(Kind::Plan) && self.state.screen.agent != GENERIC;
        match self.config.ai_plan_check {
            AiMode::Off => false,
            AiMode::WhenUnsure => !is_certain,
            AiMode::Always => true,
        }
    }

    fn dialog_keys(&self) -> Option<DialogKeys> {
        let screen = &self.state.screen;
        let wait_row = |step| {
            let rows = &screen.menu.as_ref()?.rows;
            let row = rows.iter().find(|row| row.roles.contains(&Role::Wait))?;
            Some(DialogKeys::Row(step, row.label.clone()))
        };
        if screen.state == AgentState::Blocked && screen.dismissible && screen.draft == Some(false)
        {
            return wait_row(Step::Dismiss).or(Some(DialogKeys::Dismiss));
        }
        let menu = screen.menu.as_ref()?;
        // A plan that needs a check and cannot get one is left to a person.
        let is_unchecked = self.plan_needs_check() && !self.can_check(Check::Plan);
        let accepts_plan = self.config.auto_accept
            && !self.supply.is_used_up
            && !self.state.testimony.is_asking()
            && !is_unchecked;
        match (screen.state, screen.kind) {
            (AgentState::Limited, _) => wait_row(Step::LeaveLimitMenu),
            (AgentState::Blocked, Some(Kind::Plan)) if accepts_plan => {
                let row = menu.rows.get(self.config.plan_choice.pick(menu)?)?;
                Some(DialogKeys::Row(Step::AutoAccept, row.label.clone()))
            }
            _ => None,
        }
    }

    fn answer_awaits_check(&self) -> bool {
        matches!(
            self.dialog_keys(),
            Some(DialogKeys::Row(Step::AutoAccept, _))
        ) && self.plan_needs_check()
    }

    pub(super) fn settle_dialog(&mut self) {
        let (check, screen) = (&self.state.plan_check, &self.state.screen);
        let is_settled = self.state.deliveries.are_settled();
        let after =
            |delay: Period| (self.state.stillness.since() + delay).max(self.keys_held_until());

        let check_is_busy =
            check.ticket.is_some() || self.answer_awaits_check() && check.cooldown_until.is_some();
        let answer_at = (self.dialog_keys().is_some() && is_settled && !check_is_busy)
            .then(|| after(self.config.auto_accept_delay));

        let asks = screen.state == AgentState::Blocked
            && matches!(screen.kind, Some(Kind::Permission | Kind::Question));
        let declines = asks
            && is_settled
            && screen.draft != Some(true)
            && self.config.decline_after > Period::ZERO;
        let decline_at = declines.then(|| after(self.config.decline_after));

        self.keep(Timer::AutoAccept, answer_at);
        self.set(Timer::Decline, decline_at);
    }

    pub(super) fn on_dialog_settled(&mut self) {
        if self.answer_awaits_check() {
            self.start_check(Check::Plan)
        } else {
            self.answer_dialog()
        }
    }

    pub(super) fn answer_dialog(&mut self) {
        if self.now < self.keys_held_until() {
            return;
        }
        let kind = self.state.screen.kind;
        match self.dialog_keys() {
            Some(DialogKeys::Row(step, label)) => {
                let menu = self.state.screen.menu.as_ref();
                let accept_edits = step == Step::AutoAccept
                    && menu.is_some_and(|menu| self.config.plan_choice.misses_edits(menu));
                self.send_keys(step, String::new(), |ticket| Action::Choose {
                    ticket,
                    step,
                    label,
                    kind,
                    accept_edits,
                });
            }
            Some(DialogKeys::Dismiss) => {
                self.send_keys(Step::Dismiss, String::new(), |ticket| Action::Press {
                    ticket,
                    key: Key::Dismiss,
                });
            }
            None => {}
        }
    }

    pub(super) fn decline_dialog(&mut self) {
        let Verdict {
            kind,
            asks,
            fingerprint,
            ..
        } = self.state.screen.clone();
        if !self.state.deliveries.has_setbacks() {
            self.notice(Notice::DialogDeclined { kind, asks });
        }
        self.send_keys(Step::Decline, String::new(), |ticket| Action::Decline {
            ticket,
            fingerprint,
        });
    }

    /// Tells a person of something that does not hold the loop. `detail` may be empty.
    pub(super) fn tell_person(&mut self, reason: Attention, detail: &str) {
        let message = if detail.is_empty() {
            reason.to_string()
        } else {
            format!("{reason}: {detail}")
        };
        self.notice(Notice::NeedsPerson { reason, message });
    }

    /// Tells a person of something that only they can resolve, once for as long as it lasts.
    pub(super) fn call_person(&mut self, reason: Attention) {
        if self.state.attention.replace(reason) != Some(reason) {
            self.tell_person(reason, &describe_dialog(&self.state.screen));
        }
    }

    /// What on this screen only a person can resolve.
    fn obstacle(&self) -> Option<Attention> {
        let screen = &self.state.screen;
        if self.dialog_keys().is_some() {
            return None;
        }
        match self.state.condition() {
            (AgentState::Blocked, Some(Kind::Plan)) => Some(Attention::Plan),
            (AgentState::Blocked, Some(Kind::Permission)) => Some(Attention::Permission),
            (AgentState::Blocked, Some(Kind::Question)) => Some(Attention::Question),
            (AgentState::Blocked, Some(Kind::Trust)) => Some(Attention::Trust),
            (AgentState::Blocked, _) => Some(Attention::Menu),
            (AgentState::Limited, _) if screen.menu.is_some() => Some(Attention::Menu),
            (AgentState::Error, Some(Kind::Auth)) => Some(Attention::Auth),
            (AgentState::Error, Some(Kind::Billing)) => Some(Attention::Billing),
            (AgentState::Error, Some(Kind::Context)) if !self.config.send_clear => {
                Some(Attention::ContextFull)
            }
            (AgentState::Exited, _) if !self.state.presence.was_seen() => Some(Attention::Exited),
            _ if screen.is_at_prompt() && !self.box_is_ours() => Some(Attention::Draft),
            _ => None,
        }
    }

    pub(super) fn settle_attention(&mut self) {
        let obstacle = self.obstacle();
        let (state, still_since) = (self.state.screen.state, self.state.stillness.since());
        let still_holds = match self.state.attention {
            Some(Attention::UnknownScreen) => state == AgentState::Unknown,
            Some(Attention::Hung) => state == AgentState::Working,
            Some(Attention::Undelivered) => self.state.deliveries.has_setbacks(),
            Some(Attention::Plan) => self.state.screen.kind == Some(Kind::Plan),
            told => told == obstacle,
        };
        if !still_holds {
            self.state.attention = None;
        }
        let is_untold = obstacle.is_some() && obstacle != self.state.attention;
        self.keep(
            Timer::Attention,
            is_untold.then(|| still_since + self.config.completion_confirm),
        );

        let check = &self.state.idle_check;
        let check_is_busy =
            self.wants_idle_check() && (check.ticket.is_some() || check.cooldown_until.is_some());
        let is_silent = state == AgentState::Unknown
            && !self.state.stillness.is_silence_handled()
            && !check_is_busy;
        self.keep(
            Timer::NoOutputFallback,
            is_silent.then(|| still_since + self.config.no_output_timeout),
        );
    }

    pub(super) fn on_attention_due(&mut self) {
        if let Some(reason) = self.obstacle() {
            self.call_person(reason);
        }
    }

    fn wants_idle_check(&self) -> bool {
        self.config.ai_idle_check != AiMode::Off && self.can_check(Check::Idle)
    }

    /// An unknown screen has been still for `no_output_timeout`.
    pub(super) fn on_silence(&mut self) {
        self.state.stillness.set_silence_handled(true);
        // A conversation that ends in an unanswered prompt never looks idle, so the agent starts without it.
        if self.state.presence.resume_is_untried() && self.host.owns_agent {
            return self.switch_agent();
        }
        if !self.state.screen.is_named_generic() {
            self.call_person(Attention::UnknownScreen);
        }
        if self.wants_idle_check() {
            self.start_check(Check::Idle);
        } else {
            self.state.stillness.presume_idle();
        }
    }
}

/// What an open dialog asks, and its numbered choices. Empty if the screen shows neither.
fn describe_dialog(screen: &Verdict) -> String {
    let rows = screen.menu.iter().flat_map(|menu| &menu.rows).zip(1..);
    let choices: Vec<_> = rows
        .map(|(row, number)| format!("{number}. {}", one_line(&row.label, 60)))
        .collect();
    let asks = one_line(screen.asks.as_deref().unwrap_or_default(), 300);
    if choices.is_empty() {
        asks
    } else {
        one_line(&format!("{asks} ({})", choices.join(" / ")), 700)
    }
}
