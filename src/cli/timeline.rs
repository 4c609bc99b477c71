//! How `replay` and `run` print what happens.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::output;
use crate::session::replay::Moment;
use crate::time::Timestamp;

/// The local time of day.
pub fn clock(at: Timestamp) -> String {
    TimeZone::system()
        .to_datetime(at)
        .strftime("%H:%M:%S")
        .to_string()
}

/// The agent's states go in one column, and what codeman does in the next.
pub fn print(moment: &Moment, verb: &str, clock: impl Fn(Timestamp) -> String) -> Result<()> {
    let (time, mut agent) = (clock(moment.at), moment.agent_line());
    for line in moment.machine_lines(verb, &clock) {
        output::line(format_args!(
            "{time}  {:18}  {line}",
            agent.take().unwrap_or_default()
        ))?;
    }
    agent.map_or(Ok(()), |agent| {
        output::line(format_args!("{time}  {agent}"))
    })
}
