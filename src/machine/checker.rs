//! The two AI checkers, which give a second opinion on an idle screen and on a plan.

use serde::{Deserialize, Serialize};

use super::action::Check;
use super::event::AiVerdict;
use super::timer::Timer;
use crate::settings::Config;
use crate::time::{Period, Timestamp};

const MAX_ERRORS: u32 = 3;

/// How the two checkers differ.
pub struct CheckRules {
    pub yes: AiVerdict,
    pub no: AiVerdict,
    pub timeout_timer: Timer,
    pub timeout: Period,
    pub cooldown_timer: Timer,
    cooldown: Period,
    error_back_off: Period,
}

impl CheckRules {
    pub fn of(check: Check, config: &Config) -> Self {
        match check {
            Check::Idle => Self {
                yes: AiVerdict::Idle,
                no: AiVerdict::Working,
                timeout_timer: Timer::IdleCheckTimeout,
                timeout: config.ai_idle_timeout,
                cooldown_timer: Timer::IdleCheckCooldown,
                cooldown: config.ai_idle_cooldown,
                error_back_off: Period::seconds(60),
            },
            Check::Plan => Self {
                yes: AiVerdict::PlanMode,
                no: AiVerdict::NotPlanMode,
                timeout_timer: Timer::PlanCheckTimeout,
                timeout: config.ai_plan_timeout,
                cooldown_timer: Timer::PlanCheckCooldown,
                cooldown: config.ai_plan_cooldown,
                error_back_off: Period::seconds(30),
            },
        }
    }
}

/// One of the two AI checkers. Scripts may read this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checker {
    /// The ticket of the check that is running.
    pub ticket: Option<u64>,
    pub cooldown_until: Option<Timestamp>,
    /// Errors in a row.
    pub errors: u32,
    /// Negative answers about the present screen.
    pub refusals: u32,
    pub disabled: bool,
}

impl Checker {
    /// Returns how long to rest. The rest grows, or questions about one screen would spend the agent's quota.
    pub(super) fn count_refusal(&mut self, rules: &CheckRules) -> Period {
        let rest = rules.cooldown.doubled(self.refusals, Period::minutes(30));
        self.refusals = self.refusals.saturating_add(1);
        rest
    }

    /// Returns how long to rest, or `None` if this error has turned the checker off.
    pub(super) fn count_error(&mut self, rules: &CheckRules) -> Option<Period> {
        let rest = rules
            .error_back_off
            .doubled(self.errors, Period::minutes(5));
        self.errors = self.errors.saturating_add(1);
        self.disabled = self.errors >= MAX_ERRORS;
        (!self.disabled).then_some(rest)
    }

    /// Forgets errors and rests. A check that is running goes on.
    pub(super) fn revive(&mut self) {
        *self = Self {
            ticket: self.ticket,
            ..Self::default()
        };
    }
}
