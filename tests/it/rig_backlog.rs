//! Backlogs, with real agents.
