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
    let job = moment
        .job
        .map(|job| format!("  job {job}"))
        .unwrap_or_default();
    let (start, mut agent) = (clock(moment.at) + &job, moment.agent_line());
    for line in moment.machine_lines(verb, &clock) {
        output::line(format_args!(
            "{start}  {:18}  {line}",
            agent.take().unwrap_or_default()
        ))?;
    }
    agent.map_or(Ok(()), |agent| {
        output::line(format_args!("{start}  {agent}"))
    })
}
