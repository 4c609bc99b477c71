//! What `status` and `report` say about runs.

pub mod overview;
