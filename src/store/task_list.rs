//! The frozen list of a backlog.
