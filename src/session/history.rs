//! What a run has been through, in bounded space, for the morning report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::machine::{Notice, State};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

const KEPT: usize = 500;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Working,
    Waiting,
    /// A usage limit or an API error.
    Limited,
    /// Only a person could help.
    Blocked,
    /// Paused, or codeman was not running.
    Off,
}

impl Activity {
    pub const ALL: [Self; 5] = [
        Self::Working,
        Self::Waiting,
        Self::Limited,
        Self::Blocked,
        Self::Off,
    ];

    pub fn of(state: &State) -> Self {
        match (state.screen.state, state.screen.kind) {
            _ if state.paused => Self::Off,
            _ if state.attention.is_some() => Self::Blocked,
            (AgentState::Working, _) => Self::Working,
            (AgentState::Limited, _) | (_, Some(Kind::Api)) => Self::Limited,
            (AgentState::Blocked | AgentState::Error | AgentState::Exited, _) => Self::Blocked,
            (AgentState::Idle | AgentState::Unknown, _) => Self::Waiting,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Span {
    #[schemars(with = "String")]
    pub from: Timestamp,
    pub activity: Activity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct PastCycle {
    pub cycle: u32,
    #[schemars(with = "String")]
    pub ended_at: Timestamp,
    pub duration: Period,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Call {
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub started_at: Timestamp,
    pub until: Timestamp,
    /// Each lasts until the next. The shortest are dropped when there are too many; `totals` stays exact.
    pub spans: Vec<Span>,
    pub totals: BTreeMap<Activity, Period>,
    pub cycles: Vec<PastCycle>,
    /// The times that a person was needed.
    pub calls: Vec<Call>,
}

fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    items.drain(..items.len().saturating_sub(KEPT - 1));
    items.push(item);
}

impl History {
    pub fn new(now: Timestamp) -> Self {
        let spans = vec![Span {
            from: now,
            activity: Activity::Waiting,
        }];
        Self {
            started_at: now,
            until: now,
            spans,
            totals: BTreeMap::new(),
            cycles: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// Books the time since the last call to the activity so far, and goes on with `activity`.
    pub fn advance(&mut self, now: Timestamp, activity: Activity) {
        let current = self.spans.last().map_or(activity, |span| span.activity);
        let total = self.totals.entry(current).or_default();
        *total = *total
            + Period::between(self.started_at, now)
                .saturating_sub(Period::between(self.started_at, self.until));
        self.until = self.until.max(now);
        if current != activity {
            self.spans.push(Span {
                from: self.until,
                activity,
            });
        }
        if self.spans.len() > KEPT {
            let length =
                |at: &usize| Period::between(self.spans[*at].from, self.spans[at + 1].from);
            if let Some(shortest) = (1..self.spans.len() - 1).min_by_key(length) {
                self.spans.remove(shortest);
            }
        }
    }

    pub fn note(&mut self, at: Timestamp, notice: &Notice) {
        match notice {
            Notice::CycleCompleted { cycle, duration } => {
                push_bounded(
                    &mut self.cycles,
                    PastCycle {
                        cycle: *cycle,
                        ended_at: at,
                        duration: *duration,
                    },
                );
            }
            Notice::NeedsPerson { message, .. } => push_bounded(
                &mut self.calls,
                Call {
                    at,
                    message: message.clone(),
                },
            ),
            _ => {}
        }
    }

    /// The activity that took most of each of `width` equal parts of the run.
    pub fn bar(&self, width: u64) -> Vec<Activity> {
        let offset = |at| Period::between(self.started_at, at).as_millis() * width;
        let whole = Period::between(self.started_at, self.until).as_millis();
        let ends = || {
            self.spans
                .iter()
                .skip(1)
                .map(|span| span.from)
                .chain([self.until])
        };
        let share = |cell: u64, activity: Activity| -> u64 {
            let overlap = |(span, end): (&Span, _)| {
                offset(end)
                    .min((cell + 1) * whole)
                    .saturating_sub(offset(span.from).max(cell * whole))
            };
            self.spans
                .iter()
                .zip(ends())
                .filter(|(span, _)| span.activity == activity)
                .map(overlap)
                .sum()
        };
        (0..width)
            .filter_map(|cell| {
                Activity::ALL
                    .into_iter()
                    .max_by_key(|activity| share(cell, *activity))
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Activity::*;

    fn at(seconds: u64) -> Timestamp {
        Timestamp::UNIX_EPOCH + Period::seconds(seconds)
    }

    #[test]
    fn the_bar_shows_what_took_most_of_each_part() {
        let mut history = History::new(at(0));
        for (seconds, activity) in [(1, Working), (19, Blocked), (21, Limited), (40, Waiting)] {
            history.advance(at(seconds), activity);
        }
        assert_eq!(history.bar(4), [Working, Working, Limited, Limited]);
    }

    #[test]
    fn totals_stay_exact_while_spans_stay_bounded() {
        let mut history = History::new(at(0));
        (1..=4000).for_each(|second| {
            history.advance(at(second), if second % 2 == 1 { Working } else { Waiting })
        });
        assert_eq!(
            (history.spans.len(), history.totals[&Working]),
            (KEPT, Period::seconds(2000))
        );
    }
}
