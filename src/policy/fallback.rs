//! Which of a run's agents can work. They are numbered in the user's order of preference, from 0.

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use crate::machine::Outage;
use crate::settings::Settings;
use crate::time::{Period, Timestamp};

/// How long an agent is passed over after its API errors have outlasted their retries.
const REST_AFTER_ERRORS: Period = Period::minutes(30);
/// The same after a login or billing error, which a person may mend during the night.
const REST_AFTER_ACCOUNT_ERROR: Period = Period::minutes(6 * 60);

/// For each agent, until when it is known to be out. Runs and journals store this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outages(Vec<Option<Timestamp>>);

impl Outages {
    pub fn note(&mut self, agent: usize, outage: Outage, now: Timestamp) {
        if self.0.len() <= agent {
            self.0.resize(agent + 1, None);
        }
        let running = self.0[agent].filter(|until| *until > now);
        self.0[agent] = match outage {
            Outage::Limit { until } => Some(until),
            Outage::Account => running.or(Some(now + REST_AFTER_ACCOUNT_ERROR)),
            Outage::ApiErrors => running.or(Some(now + REST_AFTER_ERRORS)),
        };
    }
}

/// The agents of a run at one moment.
pub struct Roster {
    /// For each agent, when it can work again; `None` if it can now.
    out_until: Vec<Option<Timestamp>>,
}

impl Roster {
    pub fn new(
        agents: usize,
        outages: &Outages,
        budget: &Budget,
        settings: &Settings,
        now: Timestamp,
    ) -> Self {
        let out_until = |agent| {
            let outage = outages
                .0
                .get(agent)
                .copied()
                .flatten()
                .filter(|until| *until > now);
            outage
                .max(budget.reserved_until(agent, settings, now))
                .max(budget.used_up_until(agent, settings, now))
        };
        Self {
            out_until: (0..agents).map(out_until).collect(),
        }
    }

    /// The most preferred agent that can work now.
    pub fn best(&self) -> Option<usize> {
        self.out_until.iter().position(Option::is_none)
    }

    pub fn out_until(&self, agent: usize) -> Option<Timestamp> {
        self.out_until.get(agent).copied().flatten()
    }

    /// The earliest time at which an agent other than this one can work.
    pub fn relief_at(&self, agent: usize, now: Timestamp) -> Option<Timestamp> {
        let others = self
            .out_until
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != agent);
        others.map(|(_, until)| until.unwrap_or(now)).min()
    }
}
