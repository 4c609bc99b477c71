//! The two AI checkers: when they run, rest, back off and give up.

use serde::{Deserialize, Serialize};

use super::{Action, AiVerdict, Attention, Check, Machine, Notice, Phase, Timer};
use crate::text::one_line;
use crate::time::{Period, Timestamp};

const MOST_ERRORS: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checker {
    /// Of the check that is running.
    pub ticket: Option<u64>,
    pub cooldown_until: Option<Timestamp>,
    /// In a row.
    pub errors: u32,
    /// Negative answers about the present screen.
    pub refusals: u32,
    pub disabled: bool,
}

/// How the two checkers differ.
struct Traits {
    yes: AiVerdict,
    no: AiVerdict,
    timeout: (Timer, Period),
    cooldown: (Timer, Period),
    back_off: Period,
}

impl Machine<'_> {
    fn checker(&mut self, check: Check) -> &mut Checker {
        match check {
            Check::Idle => &mut self.state.idle_check,
            Check::Plan => &mut self.state.plan_check,
        }
    }

    fn traits(&self, check: Check) -> Traits {
        match check {
            Check::Idle => Traits {
                yes: AiVerdict::Idle,
                no: AiVerdict::Working,
                timeout: (Timer::IdleCheckTimeout, self.config.ai_idle_timeout),
                cooldown: (Timer::IdleCheckCooldown, self.config.ai_idle_cooldown),
                back_off: Period::seconds(60),
            },
            Check::Plan => Traits {
                yes: AiVerdict::PlanMode,
                no: AiVerdict::NotPlanMode,
                timeout: (Timer::PlanCheckTimeout, self.config.ai_plan_timeout),
                cooldown: (Timer::PlanCheckCooldown, self.config.ai_plan_cooldown),
                back_off: Period::seconds(30),
            },
        }
    }

    pub(super) fn settle_checks(&mut self) {
        for check in [Check::Idle, Check::Plan] {
            let Traits {
                timeout, cooldown, ..
            } = self.traits(check);
            let Checker {
                ticket,
                cooldown_until,
                ..
            } = *self.checker(check);
            self.keep(timeout.0, ticket.map(|_| self.now + timeout.1));
            self.keep(cooldown.0, cooldown_until);
        }
    }

    pub(super) fn start_check(&mut self, check: Check) {
        let ticket = self.new_ticket();
        self.checker(check).ticket = Some(ticket);
        if check == Check::Idle && self.state.phase.is_detecting() {
            self.enter(Phase::AiChecking);
        }
        self.notice(Notice::AiCheckStarted { check });
        self.act(Action::AiCheck { ticket, check });
    }

    /// Counts as no error, and starts no cooldown.
    pub(super) fn cancel_checks(&mut self) {
        for check in [Check::Idle, Check::Plan] {
            if let Some(ticket) = self.checker(check).ticket.take() {
                self.cancel(self.traits(check).timeout.0);
                self.state.silence_handled = false;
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
        let Some(check) = [Check::Idle, Check::Plan]
            .into_iter()
            .find(|it| self.checker(*it).ticket == Some(ticket))
        else {
            return self.notice(Notice::StaleReply { ticket });
        };
        let (traits, reason) = (self.traits(check), one_line(reason, 300));
        self.checker(check).ticket = None;
        self.cancel(traits.timeout.0);
        if verdict != traits.yes && verdict != traits.no {
            return self.on_check_error(check, traits.back_off, reason);
        }
        self.checker(check).errors = 0;
        self.notice(Notice::AiCheckCompleted {
            check,
            verdict,
            reason,
        });
        match check {
            _ if verdict == traits.no => {
                // Asking about the same screen all night would spend the quota that the agent needs.
                let refusals = self.checker(check).refusals;
                self.checker(check).refusals = refusals.saturating_add(1);
                self.rest(
                    check,
                    traits.cooldown.1.doubled(refusals, Period::minutes(30)),
                );
            }
            Check::Plan => self.answer_dialog(),
            Check::Idle => {
                self.state.vouched = true;
                if self.state.phase == Phase::AiChecking && self.state.awaiting_direction.is_none()
                {
                    self.pass_idle_gate();
                }
            }
        }
    }

    fn on_check_error(&mut self, check: Check, back_off: Period, reason: String) {
        self.notice(Notice::AiCheckFailed { check, reason });
        let checker = self.checker(check);
        let earlier_errors = checker.errors;
        checker.errors = earlier_errors.saturating_add(1);
        if checker.errors < MOST_ERRORS {
            return self.rest(check, back_off.doubled(earlier_errors, Period::minutes(5)));
        }
        checker.disabled = true;
        self.state.silence_handled = false;
        self.notice(Notice::AiCheckDisabled { check });
    }

    fn rest(&mut self, check: Check, period: Period) {
        let until = Some(self.now + period);
        self.checker(check).cooldown_until = until;
        self.state.silence_handled = false;
        self.notice(Notice::AiCheckCooldown { check, until });
        if check == Check::Plan && self.state.screen.kind == Some(crate::verdict::Kind::Plan) {
            self.call_person(Attention::Plan);
        }
    }

    pub(super) fn end_cooldown(&mut self, check: Check) {
        self.checker(check).cooldown_until = None;
        self.notice(Notice::AiCheckCooldown { check, until: None });
    }

    /// Setting a checker's mode gives it a fresh start.
    pub(super) fn revive_checkers(&mut self, keys: &[String]) {
        for (check, key) in [
            (Check::Idle, "ai_idle_check"),
            (Check::Plan, "ai_plan_check"),
        ] {
            if keys.iter().any(|it| it == key) {
                let checker = self.checker(check);
                *checker = Checker {
                    ticket: checker.ticket,
                    ..Checker::default()
                };
            }
        }
    }
}
