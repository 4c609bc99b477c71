//! Makes a run's decisions again from its journal. Nothing is run: each outcome is an input like any other.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::moment::Moment;
use crate::format::RUN_VERSION;
use crate::session::journal::{Entry, Snapshot};
use crate::session::migration::RecordedEntry;

const MAX_DIFFERENCES: usize = 10;

/// Returns the numbers of the first lines on which the machine now decides otherwise than the run did.
pub fn replay_journal(
    lines: impl Iterator<Item = Result<(usize, String)>>,
    tell: &mut dyn FnMut(Moment) -> Result<()>,
) -> Result<Vec<usize>> {
    let (mut current, mut differing) = (None, Vec::new());
    for line in lines {
        let (number, text) = line?;
        let damage = || format!("line {number}: the journal is damaged");
        // A line that is no JSON was cut short by a crash or a full disk.
        let Ok(json) = serde_json::from_str::<Value>(&text) else {
            continue;
        };
        if json.get("journal").is_some() {
            current = Some(Snapshot::from_json(json).with_context(|| format!("line {number}"))?);
            continue;
        }
        let Some((Snapshot { setup, session, .. }, version)) = &mut current else {
            ensure!(json.get("input").is_some(), damage());
            continue;
        };
        let has_gates = session.backlog.is_some() || session.first().goal().is_some();
        let moment = if *version < RUN_VERSION && has_gates {
            let entry: RecordedEntry = serde_json::from_value(json).with_context(damage)?;
            entry.tell(session)
        } else {
            let entry: Entry = serde_json::from_value(json).with_context(damage)?;
            let (effects, moment) = session.step_and_tell(setup, entry.at, entry.job, &entry.input);
            if !entry.agrees_with(&effects) && differing.len() < MAX_DIFFERENCES {
                differing.push(number);
            }
            moment
        };
        if let Some(moment) = moment {
            tell(moment)?;
        }
    }
    ensure!(
        current.is_some(),
        "the journal's first line is cut off, so there is no state to start from"
    );
    Ok(differing)
}
