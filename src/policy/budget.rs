//! What a run has spent, and how much of each agent's quota is used. All jobs of a run share one budget.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::credits::Credits;
use crate::agent::print_reply::Spent;
use crate::agent::signal::Usage;
use crate::machine::StopReason;
use crate::settings::Settings;
use crate::time::Timestamp;
use crate::verdict::{QuotaWindow, is_default};

/// Each clear starts a new meter, and only the newest few of each job still move.
const METERS_KEPT: usize = 128;
const WINDOWS_KEPT: usize = 8;

/// The last totals that were reported under one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Meter {
    name: String,
    tokens: u64,
    cost: f64,
}

/// Runs and journals hold this type, so its keys are a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    /// All that was reported, which may not be all that was spent. Null until there is any.
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    /// By the agent's place in the run's list of agents.
    quota: BTreeMap<String, Vec<QuotaWindow>>,
    /// Newest first.
    meters: VecDeque<Meter>,
    #[serde(skip_serializing_if = "is_default")]
    pub coverage: Coverage,
    #[serde(skip_serializing_if = "is_default")]
    pub credits: Credits,
}

impl Budget {
    /// Takes in an agent's report, and returns what is new in it.
    pub fn count(
        &mut self,
        agent: usize,
        usage: &Usage,
        settings: &Settings,
        now: Timestamp,
    ) -> Spent {
        for window in &usage.quota {
            self.note_window(agent, window, settings, now);
        }
        if usage.tokens.is_none() && usage.cost.is_none() {
            return Spent::default();
        }
        let known = self
            .meters
            .iter()
            .position(|meter| meter.name == usage.meter)
            .and_then(|at| self.meters.remove(at));
        let mut cost_before = 0.0;
        if known.is_none() && usage.began_earlier {
            // The first report does not say how much of it is the run's own.
            cost_before = usage.cost.unwrap_or(0.0);
            self.coverage.on_missed_cost();
        }
        let mut meter = known.unwrap_or(Meter {
            name: usage.meter.clone(),
            tokens: 0,
            cost: cost_before,
        });
        let mut new = Spent::default();
        // A total that has at least halved was started again from zero. One that fell less is a report that came late.
        if let Some(total) = usage.tokens {
            let counted = if total <= meter.tokens / 2 {
                0
            } else {
                meter.tokens
            };
            new.tokens = total.saturating_sub(counted);
            meter.tokens = total.max(counted);
            self.tokens.get_or_insert(0);
        }
        if let Some(total) = usage.cost {
            let counted = if total <= meter.cost / 2.0 {
                0.0
            } else {
                meter.cost
            };
            new.cost = (total - counted).max(0.0);
            meter.cost = total.max(counted);
            self.cost.get_or_insert(0.0);
        }
        self.meters.push_front(meter);
        self.meters.truncate(METERS_KEPT);
        self.add(&new);
        new
    }

    /// Counts what a verifier or an AI check has spent.
    pub fn add(&mut self, spent: &Spent) {
        if spent.unpriced {
            self.coverage.on_unpriced_question();
        }
        if spent.tokens > 0 {
            self.tokens = Some(self.tokens.unwrap_or(0).saturating_add(spent.tokens));
        }
        if spent.cost > 0.0 {
            self.cost = Some(self.cost.unwrap_or(0.0) + spent.cost);
        }
    }

    /// The tokens of the run, unless an agent has worked without reporting its own.
    pub fn whole_tokens(&self) -> Option<u64> {
        // A run of an earlier release has no coverage, and only its meters show whose figures these are.
        let is_agents = self.meters.iter().any(|meter| meter.tokens > 0);
        let is_whole = self.coverage.has_all_tokens() && (is_agents || self.tokens == Some(0));
        if is_whole { self.tokens } else { None }
    }

    /// The cost of the run, unless an agent, a verifier or an AI check has not reported its own.
    pub fn whole_cost(&self) -> Option<f64> {
        let is_agents = self.meters.iter().any(|meter| meter.cost > 0.0);
        let is_whole = self.coverage.has_all_cost() && (is_agents || self.cost == Some(0.0));
        if is_whole { self.cost } else { None }
    }

    pub fn note_window(
        &mut self,
        agent: usize,
        window: &QuotaWindow,
        settings: &Settings,
        now: Timestamp,
    ) {
        let windows = self.quota.entry(agent.to_string()).or_default();
        // One job's report can be older than another's, and within one window the use only grows.
        let is_older = |known: &QuotaWindow| {
            known.name == window.name
                && window.resets_at.is_some()
                && known.resets_at == window.resets_at
                && known.used_percent > window.used_percent
        };
        if windows.iter().any(is_older) || window.resets_at.is_some_and(|at| at <= now) {
            return;
        }
        windows.retain(|known| known.name != window.name);
        windows.truncate(WINDOWS_KEPT - 1);
        // Only a new turn brings a new figure, so a window with no reset time is looked at again after a while.
        let resets_at = window
            .resets_at
            .or(Some(now + settings.machine.limit_probe));
        windows.push(QuotaWindow {
            resets_at,
            ..window.clone()
        });
    }

    pub fn quota(&self, agent: usize) -> &[QuotaWindow] {
        self.quota
            .get(&agent.to_string())
            .map_or(&[], Vec::as_slice)
    }

    /// Of the windows that are used up now, the one that resets last.
    pub fn full_window(&self, agent: usize, now: Timestamp) -> Option<&QuotaWindow> {
        let windows = self.quota(agent).iter();
        let full = windows.filter(|window| window.is_full() && window.resets_at > Some(now));
        full.max_by_key(|window| window.resets_at)
    }

    /// Until when any request would be refused or paid for, unless the user is willing to pay.
    pub fn used_up_until(
        &self,
        agent: usize,
        settings: &Settings,
        now: Timestamp,
    ) -> Option<Timestamp> {
        if settings.paid_usage {
            return None;
        }
        let full = self.quota(agent).iter().filter(|window| window.is_full());
        let ends = full.filter_map(|window| Some(window.resets_at? + settings.machine.limit_grace));
        let on_credits = self.credits.spell(agent, now).map(|spell| spell.until);
        ends.chain(on_credits).max().filter(|at| *at > now)
    }

    /// When the last of the windows that have reached the reserve resets.
    pub fn reserved_until(
        &self,
        agent: usize,
        settings: &Settings,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let reached = self
            .quota(agent)
            .iter()
            .filter(|window| settings.reserve.is_reached_at(window.used_percent));
        reached
            .filter_map(|window| window.resets_at)
            .max()
            .filter(|at| *at > now)
    }

    pub fn exhaustion(&self, settings: &Settings) -> Option<StopReason> {
        if settings.max_tokens > 0 && self.tokens >= Some(settings.max_tokens) {
            Some(StopReason::MaxTokens)
        } else if settings.max_cost > 0.0 && self.cost >= Some(settings.max_cost) {
            Some(StopReason::MaxCost)
        } else {
            None
        }
    }
}
