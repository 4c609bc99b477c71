//! Makes a run's decisions again from its journal. Nothing is run: each outcome is an input like any other.

use anyhow::{Context, Result, ensure};

use super::{Moment, agent_summary};
use crate::session::journal::{Line, Snapshot};

/// Returns the numbers of the first lines on which the machine now decides otherwise than the run did.
pub fn replay_journal(
    lines: impl Iterator<Item = Result<(usize, String)>>,
    tell: &mut dyn FnMut(Moment) -> Result<()>,
) -> Result<Vec<usize>> {
    let (mut current, mut differing) = (None, Vec::new());
    for line in lines {
        let (number, text) = line?;
        match (
            Line::parse(&text).with_context(|| format!("line {number}"))?,
            &mut current,
        ) {
            (Line::Snapshot(snapshot), _) => current = Some(*snapshot),
            (Line::Entry(entry), Some(Snapshot { setup, session, .. })) => {
                let before = agent_summary(session);
                let effects = session.step(setup, entry.at, &entry.input);
                if (&effects.actions, &effects.jobs) != (&entry.actions, &entry.jobs)
                    && differing.len() < 10
                {
                    differing.push(number);
                }
                Moment::of(entry.at, &before, session, &effects)
                    .into_iter()
                    .try_for_each(&mut *tell)?;
            }
            (Line::Entry(_) | Line::Torn, _) => {}
        }
    }
    ensure!(
        current.is_some(),
        "the journal's first line is cut off, so there is no state to start from"
    );
    Ok(differing)
}
