//! Starting the AI checks, and acting on their answers.

use super::Driver;
use crate::machine::action::{Action, Check};
use crate::machine::checker::{CheckRules, Checker};
use crate::machine::cycle::Cycle;
use crate::machine::event::AiVerdict;
use crate::machine::notice::Notice;
use crate::machine::phase::Phase;
use crate::machine::reasons::Attention;
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::Kind;

const CHECKS: [Check; 2] = [Check::Idle, Check::Plan];

impl Driver<'_> {
    fn checker(&mut self, check: Check) -> &mut Checker {
        match check {
            Check::Idle => &mut self.state.idle_check,
            Check::Plan => &mut self.state.plan_check,
        }
    }

    /// A check spends quota, so none starts while a reserve or a budget holds.
    pub(super) fn can_check(&self, check: Check) -> bool {
        let checker = if check == Check::Idle {
            &self.state.idle_check
        } else {
            &self.state.plan_check
        };
        !checker.disabled && self.supply.hold.is_none()
    }

    pub(super) fn settle_checks(&mut self) {
        for check in CHECKS {
            let rules = CheckRules::of(check, self.config);
            let Checker {
                ticket,
                cooldown_until,
                ..
            } = *self.checker(check);
            self.keep(
                rules.timeout_timer,
                ticket.map(|_| self.now + rules.timeout),
            );
            self.keep(rules.cooldown_timer, cooldown_until);
        }
    }

    pub(super) fn start_check(&mut self, check: Check) {
        let ticket = self.state.new_ticket();
        self.checker(check).ticket = Some(ticket);
        if check == Check::Idle {
            self.advance(Cycle::await_idle_check);
        }
        self.notice(Notice::AiCheckStarted { check });
        self.act(Action::AiCheck { ticket, check });
    }

    /// A cancelled check counts as no error, and starts no cooldown.
    pub(super) fn cancel_checks(&mut self) {
        for check in CHECKS {
            if let Some(ticket) = self.checker(check).ticket.take() {
                self.cancel(CheckRules::of(check, self.config).timeout_timer);
                self.state.stillness.set_silence_handled(false);
                self.notice(Notice::AiCheckCancelled { check });
                self.act(Action::CancelAiCheck { ticket });
            }
        }
    }

    pub(super) fn on_check_timeout(&mut self, check: Check) {
        if let Some(ticket) = self.checker(check).ticket {
            self.act(Action::CancelAiCheck { ticket });
            self.on_check_result(ticket, AiVerdict::Error, "no answer in time");
        }
    }

    pub(super) fn on_check_result(&mut self, ticket: u64, verdict: AiVerdict, reason: &str) {
        let Some(check) = CHECKS
            .into_iter()
            .find(|check| self.checker(*check).ticket == Some(ticket))
        else {
            return self.notice(Notice::StaleReply { ticket });
        };
        let (rules, reason) = (CheckRules::of(check, self.config), one_line(reason, 300));
        self.checker(check).ticket = None;
        self.cancel(rules.timeout_timer);
        if verdict != rules.yes && verdict != rules.no {
            return self.on_check_error(check, &rules, reason);
        }
        self.checker(check).errors = 0;
        self.notice(Notice::AiCheckCompleted {
            check,
            verdict,
            reason,
        });
        if verdict == rules.no {
            let period = self.checker(check).count_refusal(&rules);
            self.rest(check, period);
        } else if check == Check::Plan {
            self.answer_dialog();
        } else {
            self.state.stillness.presume_idle();
            if self.state.phase() == Phase::AiChecking && self.state.awaiting_direction.is_none() {
                self.on_turn_over();
            }
        }
    }

    fn on_check_error(&mut self, check: Check, rules: &CheckRules, reason: String) {
        self.notice(Notice::AiCheckFailed { check, reason });
        match self.checker(check).count_error(rules) {
            Some(period) => self.rest(check, period),
            None => {
                self.state.stillness.set_silence_handled(false);
                self.notice(Notice::AiCheckDisabled { check });
            }
        }
    }

    fn rest(&mut self, check: Check, period: Period) {
        let until = Some(self.now + period);
        self.checker(check).cooldown_until = until;
        self.state.stillness.set_silence_handled(false);
        self.notice(Notice::AiCheckCooldown { check, until });
        if check == Check::Plan && self.state.screen.kind == Some(Kind::Plan) {
            self.call_person(Attention::Plan);
        }
    }

    pub(super) fn end_cooldown(&mut self, check: Check) {
        self.checker(check).cooldown_until = None;
        self.notice(Notice::AiCheckCooldown { check, until: None });
    }

    /// Setting a checker's mode gives it a fresh start.
    pub(super) fn on_reconfigured(&mut self, keys: &[String]) {
        for (check, key) in [
            (Check::Idle, "ai_idle_check"),
            (Check::Plan, "ai_plan_check"),
        ] {
            if keys.iter().any(|changed| changed == key) {
                self.checker(check).revive();
            }
        }
    }
}
