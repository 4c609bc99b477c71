//! Turns a run's record into a status, and with git's help into a report. Only this folder knows the record's parts.

mod report;
mod stages;
mod status;
