//! Reading a goal file.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::os::files::read_text;
use crate::policy::goal::{Goal, Judgement};
use crate::settings::Settings;

/// With `settings`, it must also be a goal that they can decide.
pub fn read(path: &Path, settings: Option<&Settings>, more_checks: &[String]) -> Result<Goal> {
    let mut goal = Goal::parse(&read_text(path)?).with_context(|| path.display().to_string())?;
    goal.checks.extend_from_slice(more_checks);
    if goal.checks.is_empty() && settings.is_some_and(|settings| !settings.uses_verifier()) {
        bail!("{}", Judgement::nothing_to_go_by().details);
    }
    Ok(goal)
}
