//! A backlog.
