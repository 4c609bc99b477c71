//! Whether the tokens and the cost that were reported cover all of a run's work. A part is never shown as the total.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::agent::signal::Usage;

/// Runs and journals store this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// By job. The same command reports its cost in one start and not in the next, if the settings have changed.
    shifts: BTreeMap<String, Shift>,
    /// What was left out for good, as by a shift that is over.
    missed_tokens: bool,
    missed_cost: bool,
    /// A verifier or an AI check has not said what it cost.
    missed_question: bool,
}

/// The work of one job since its agent was last started or joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shift {
    has_worked: bool,
    gave_tokens: bool,
    gave_cost: bool,
    /// The agent and the meter of the newest cost, in this shift or an earlier one.
    cost_source: Option<(usize, String)>,
}

impl Shift {
    fn lacks_tokens(&self) -> bool {
        self.has_worked && !self.gave_tokens
    }

    fn lacks_cost(&self) -> bool {
        self.has_worked && !self.gave_cost
    }
}

impl Coverage {
    fn shift(&mut self, job: usize) -> &mut Shift {
        self.shifts.entry(job.to_string()).or_default()
    }

    pub fn on_agent_started(&mut self, job: usize) {
        let Some(shift) = self.shifts.get_mut(&job.to_string()) else {
            return;
        };
        self.missed_tokens |= shift.lacks_tokens();
        self.missed_cost |= shift.lacks_cost();
        (shift.has_worked, shift.gave_tokens, shift.gave_cost) = (false, false, false);
    }

    pub fn on_turn_completed(&mut self, job: usize) {
        self.shift(job).has_worked = true;
    }

    /// `new_tokens` are those of this report that had not been counted before.
    pub fn on_usage(&mut self, job: usize, agent: usize, usage: &Usage, new_tokens: u64) {
        let shift = self.shift(job);
        shift.has_worked |= new_tokens > 0;
        shift.gave_tokens |= usage.tokens.is_some();
        // The last report of an agent can be read after the next one has started.
        let is_from_another_agent = (shift.cost_source.as_ref())
            .is_some_and(|(owner, meter)| *meter == usage.meter && *owner != agent);
        if usage.cost.is_some() && !is_from_another_agent {
            shift.gave_cost = true;
            shift.cost_source = Some((agent, usage.meter.clone()));
        }
    }

    pub fn on_missed_cost(&mut self) {
        self.missed_cost = true;
    }

    pub fn on_unpriced_question(&mut self) {
        self.missed_question = true;
    }

    pub fn has_all_tokens(&self) -> bool {
        !self.missed_tokens && !self.shifts.values().any(Shift::lacks_tokens)
    }

    pub fn has_all_cost(&self) -> bool {
        !self.missed_cost && !self.missed_question && !self.shifts.values().any(Shift::lacks_cost)
    }

    /// Whether this job's agent has reported its tokens, and its cost, since it was started.
    pub fn given_by(&self, job: usize) -> (bool, bool) {
        let shift = self.shifts.get(&job.to_string());
        shift.map_or((false, false), |shift| (shift.gave_tokens, shift.gave_cost))
    }
}
