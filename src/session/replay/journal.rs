//! Makes a run's decisions again from its journal. Nothing is run: each outcome is an input like any other.

use anyhow::{Context, Result, ensure};

use super::moment::Moment;
use crate::session::journal::{JournalLine, Snapshot};

const MOST_DIFFERENCES: usize = 10;

/// Returns the numbers of the first lines on which the machine now decides otherwise than the run did.
pub fn replay_journal(
    lines: impl Iterator<Item = Result<(usize, String)>>,
    tell: &mut dyn FnMut(Moment) -> Result<()>,
) -> Result<Vec<usize>> {
    let (mut current, mut differing) = (None, Vec::new());
    for line in lines {
        let (number, text) = line?;
        match (
            JournalLine::parse(&text).with_context(|| format!("line {number}"))?,
            &mut current,
        ) {
            (JournalLine::Snapshot(snapshot), _) => current = Some(*snapshot),
            (JournalLine::Entry(entry), Some(Snapshot { setup, session, .. })) => {
                let (effects, moment) =
                    session.step_and_tell(setup, entry.at, entry.job, &entry.input);
                if !entry.agrees_with(&effects) && differing.len() < MOST_DIFFERENCES {
                    differing.push(number);
                }
                if let Some(moment) = moment {
                    tell(moment)?;
                }
            }
            (JournalLine::Entry(_) | JournalLine::Torn, _) => {}
        }
    }
    ensure!(
        current.is_some(),
        "the journal's first line is cut off, so there is no state to start from"
    );
    Ok(differing)
}
