//! What `status`, its live view and `report` say about runs.
//!
//! `overview` finds runs in the state folder. `gather` turns a run's record, and what git knows, into the plain data
//! of `status` and `morning`. That data is the JSON, and everything else here only lays it out: `describe` and `live`
//! for a status, and for a report `text` and `html`, which share their `sections`.

mod changes;
pub mod describe;
mod failure;
mod gather;
pub mod html;
pub mod live;
pub mod morning;
pub mod overview;
mod redaction;
mod sections;
pub mod status;
pub mod summary;
pub mod text;
mod to_do;
pub mod words;

#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
