//! How `replay` and `run` print what happens.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::output;
use crate::session::replay::Moment;
use crate::time::{Timestamp, clock_time};

/// The local time of day, with its date if that is not today.
pub fn clock(at: Timestamp) -> String {
    clock_time(at, Timestamp::now(), &TimeZone::system())
}

/// The agent's states go in one column, and what codeman does in the next.
pub fn print(moment: &Moment, verb: &str, clock: impl Fn(Timestamp) -> String) -> Result<()> {
    let start = |job: Option<usize>| match (moment.job, job) {
        (None, _) => clock(moment.at),
        (Some(_), Some(job)) => format!("{}  job {job:<2}", clock(moment.at)),
        (Some(_), None) => format!("{}  {:6}", clock(moment.at), ""),
    };
    let mut agent = moment.agent_line();
    for (job, line) in moment.machine_lines(verb, &clock) {
        let state = agent.take_if(|_| job == moment.job).unwrap_or_default();
        output::line(format_args!("{}  {state:18}  {line}", start(job)))?;
    }
    agent.map_or(Ok(()), |agent| {
        output::line(format_args!("{}  {agent}", start(moment.job)))
    })
}
